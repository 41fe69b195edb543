table_name: tagscore_topics
description: Each topic's errors. In a weighted run, the counts are estimates.
schema: tagscore
sql: |
  select
      daily_runs.name,
      daily_runs.as_of,
      case when daily_runs.age = 1 then 'latest' else daily_runs.as_of::text end as night,
      case when slice = 'all' then 'all articles' else slice || ': ' || slice_value end as part,
      model,
      coalesce(topic_name, topic) as topic,
      cost,
      coalesce(estimated_tp + estimated_fn, support) as support,
      coalesce(estimated_fn, fn) as fn,
      coalesce(estimated_fp, fp) as fp,
      f1
  from topic_metrics
  inner join daily_runs using (run_id)
  where cost > 0
columns:
  - {column_name: name, type: TEXT}
  - {column_name: night, type: TEXT}
  - {column_name: as_of, type: DATE, is_dttm: true, verbose_name: Date}
  - {column_name: part, type: TEXT, verbose_name: Slice}
  - {column_name: model, type: TEXT, verbose_name: Model}
  - {column_name: topic, type: TEXT, verbose_name: Topic}
  - {column_name: cost, type: DOUBLE PRECISION, verbose_name: Cost}
  - {column_name: support, type: DOUBLE PRECISION, verbose_name: True tags}
  - {column_name: fn, type: DOUBLE PRECISION, verbose_name: Missed}
  - {column_name: fp, type: DOUBLE PRECISION, verbose_name: Invented}
  - {column_name: f1, type: DOUBLE PRECISION, verbose_name: F1}
uuid: 721093cd-5e9c-5a19-9c7a-96c086d69e17
database_uuid: 135d7737-30d7-59ee-8e6f-55d14fabecba
version: 1.0.0
