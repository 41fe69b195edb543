table_name: tagscore_incidents
description: The faults that are open on each date, and those that have just ended. One on all articles shows in every slice value, and all show in a window.
schema: tagscore
sql: |
  select
      daily_runs.name,
      daily_runs.as_of,
      case when daily_runs.age = 1 then 'latest' else daily_runs.as_of::text end as night,
      models.model,
      case when its_slice = 'all' then 'all articles' else its_slice || ': ' || its_value end as part,
      coalesce(incidents.model, '(input)') as whose,
      status,
      message,
      10 * age + (status != 'open')::int as place
  from incidents
  inner join daily_runs using (run_id)
  inner join (select distinct run_id, model from metrics where slice = 'all') as models
      on models.run_id = incidents.run_id and models.model = coalesce(incidents.model, models.model)
  inner join (
      select run_id, slice as its_slice, slice_value as its_value
      from metrics
      where metric = 'tagged_share'
      group by 1, 2, 3
  ) as parts
      on parts.run_id = incidents.run_id
      and (slice = 'all' or its_slice in ('all', 'recent') or (its_slice = slice and its_value = slice_value))
columns:
  - {column_name: name, type: TEXT, verbose_name: Config}
  - {column_name: night, type: TEXT}
  - {column_name: as_of, type: DATE, is_dttm: true, verbose_name: Date}
  - {column_name: model, type: TEXT}
  - {column_name: part, type: TEXT}
  - {column_name: whose, type: TEXT, verbose_name: Model}
  - {column_name: status, type: TEXT, verbose_name: Status}
  - {column_name: message, type: TEXT, verbose_name: Fault}
  - {column_name: place, type: DOUBLE PRECISION}
metrics:
  - {metric_name: first_place, expression: min(place)}
uuid: 25a05c06-3700-5783-be69-2c7ee1346f81
database_uuid: 135d7737-30d7-59ee-8e6f-55d14fabecba
version: 1.0.0
