table_name: tagscore_timeline
description: Micro F1 by the articles' day, as each date's run has it.
schema: tagscore
sql: |
  select
      daily_runs.name, age, first_day, model, line.value,
      case when daily_runs.age = 1 then 'latest' else daily_runs.as_of::text end as night,
      model || line.suffix as series,
      case when line.suffix = '' then 'line' else 'band' end as shape
  from timeline
  inner join daily_runs using (run_id)
  cross join lateral (
      values ('', value), ('__yhat_lower', lower), ('__yhat_upper', upper)
  ) as line (suffix, value)
  where metric = 'micro_f1' and period = 'day'
columns:
  - {column_name: name, type: TEXT}
  - {column_name: age, type: BIGINT}
  - {column_name: night, type: TEXT}
  - {column_name: first_day, type: DATE, is_dttm: true}
  - {column_name: model, type: TEXT}
  - {column_name: series, type: TEXT}
  - {column_name: shape, type: TEXT}
  - {column_name: value, type: DOUBLE PRECISION}
metrics:
  # As the latest of the chosen dates has it. Blank, rather than a blend, for several names.
  - metric_name: F1
    expression: case when count(distinct name) = 1 then (array_agg(value order by age))[1] end
uuid: 1a4c56ac-284b-576b-84d6-70930e2c8062
database_uuid: 135d7737-30d7-59ee-8e6f-55d14fabecba
version: 1.0.0
