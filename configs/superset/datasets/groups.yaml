table_name: tagscore_groups
description: How each group of topics does, on all articles.
schema: tagscore
sql: |
  select
      daily_runs.name,
      daily_runs.as_of,
      case when daily_runs.age = 1 then 'latest' else daily_runs.as_of::text end as night,
      model,
      grouped_by || ': ' || coalesce(group_name, topic_group) as label,
      topics,
      support,
      micro_f1,
      macro_f1
  from group_metrics
  inner join daily_runs using (run_id)
  where support > 0
columns:
  - {column_name: name, type: TEXT}
  - {column_name: night, type: TEXT}
  - {column_name: as_of, type: DATE, is_dttm: true, verbose_name: Date}
  - {column_name: model, type: TEXT, verbose_name: Model}
  - {column_name: label, type: TEXT, verbose_name: Group}
  - {column_name: topics, type: BIGINT, verbose_name: Topics}
  - {column_name: support, type: DOUBLE PRECISION, verbose_name: True tags}
  - {column_name: micro_f1, type: DOUBLE PRECISION, verbose_name: Micro F1}
  - {column_name: macro_f1, type: DOUBLE PRECISION, verbose_name: Macro F1}
uuid: ec7ad222-8261-558e-b3b9-0676bb94e4ef
database_uuid: 135d7737-30d7-59ee-8e6f-55d14fabecba
version: 1.0.0
