table_name: tagscore_slices
description: Micro F1 in each slice value. A window of days shows only if it is chosen.
schema: tagscore
sql: |
  select
      daily_runs.name,
      daily_runs.as_of,
      case when daily_runs.age = 1 then 'latest' else daily_runs.as_of::text end as night,
      model,
      part,
      slice || ': ' || slice_value as label,
      articles,
      value,
      10 * age + value as place
  from metrics
  inner join daily_runs using (run_id)
  cross join lateral (values ('all articles'), (case when slice = 'all' then 'all articles' else slice || ': ' || slice_value end)) as parts (part)
  where
      metric = 'micro_f1'
      and slice != 'all'
      and (part != 'all articles' or 'recent' != all(string_to_array(slice, '/')))
columns:
  - {column_name: name, type: TEXT, verbose_name: Config}
  - {column_name: night, type: TEXT}
  - {column_name: as_of, type: DATE, is_dttm: true, verbose_name: Date}
  - {column_name: model, type: TEXT, verbose_name: Model}
  - {column_name: part, type: TEXT}
  - {column_name: label, type: TEXT, verbose_name: Slice}
  - {column_name: articles, type: BIGINT, verbose_name: Articles}
  - {column_name: value, type: DOUBLE PRECISION, verbose_name: Micro F1}
  - {column_name: place, type: DOUBLE PRECISION}
metrics:
  - {metric_name: first_place, expression: min(place)}
uuid: db7b9504-cb46-5490-b1ff-1dae98993087
database_uuid: 135d7737-30d7-59ee-8e6f-55d14fabecba
version: 1.0.0
