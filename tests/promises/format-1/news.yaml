truth: inputs/truth
predictions:
  live: {path: inputs/live.csv, article: doc, topic: tags, separator: "|"}
  candidate: {path: inputs/candidate, threshold: 0.6}
articles: inputs/articles.parquet
topics: inputs/topics.csv
aliases: {soccer: football}
beta: 2
costs: {missed: 2, topics: {elections: {invented: 5}}}
slices: [desk, [desk, language]]
dates: {column: date, recent: [1, 2]}
examples: {per_topic: 2, columns: [headline]}
gates:
  - {metric: micro_f1, min: 0.5}
  - {metric: micro_f1, max_drop: 0.05}
  - {metric: recall, topic: elections, model: candidate, max_drop: 0.01, against: live}
  - {metric: micro_f1, slice: recent, slice_value: last_1d, min: 0.9, min_articles: 500}
  - {metric: hamming_loss, slice: desk, max_drop: 0.02, against: median_of_3}
output: reports
