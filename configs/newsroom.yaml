# The config of `tagscore demo`. Paths are relative to this file; docs/config.md has every key.
truth: archive/truth
predictions:
  live: archive/live
  candidate: archive/candidate
articles: archive/articles
topics: topics.csv

slices: [desk, language]
dates: {column: date, recent: [1, 7]}  # on a live archive, add `lag_days: 1` to judge yesterday
examples: {columns: [headline]}

gates:
  - {metric: micro_f1, min: 0.7}
  - {metric: micro_f1, slice: recent, slice_value: last_1d, max_drop: 0.05, against: median_of_7}
  # - {finding: shift}  # would fail tonight's run, since an incident is open

schedule: {cron: "0 2 * * *"}
output: reports
