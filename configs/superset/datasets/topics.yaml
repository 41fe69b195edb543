table_name: tagscore_topics
description: Each model's 20 costliest topics on the latest date.
schema: tagscore
sql: |
  select name, model, coalesce(topic_name, topic) as topic, cost, support, fn, fp, f1
  from latest_topics
  where slice = 'all' and cost_rank <= 20
columns:
  - {column_name: name, type: TEXT}
  - {column_name: model, type: TEXT, verbose_name: Model}
  - {column_name: topic, type: TEXT, verbose_name: Topic}
  - {column_name: cost, type: DOUBLE PRECISION, verbose_name: Cost}
  - {column_name: support, type: BIGINT, verbose_name: Articles}
  - {column_name: fn, type: BIGINT, verbose_name: Missed}
  - {column_name: fp, type: BIGINT, verbose_name: Invented}
  - {column_name: f1, type: DOUBLE PRECISION, verbose_name: F1}
uuid: 721093cd-5e9c-5a19-9c7a-96c086d69e17
database_uuid: 135d7737-30d7-59ee-8e6f-55d14fabecba
version: 1.0.0
