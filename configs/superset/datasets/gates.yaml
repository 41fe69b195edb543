table_name: tagscore_gates
description: Every gate of a date, and the failures of the 30 days before it.
schema: tagscore
sql: |
  select
      daily_runs.name,
      gates.as_of,
      case when daily_runs.age = 1 then 'latest' else daily_runs.as_of::text end as night,
      models.model,
      part,
      case
          when not passed then 'FAILED'
          when status = 'no_history' then 'no history'
          when status = 'not_judged' or (status is null and bound is null) then 'not judged'
          else 'passed'
      end as outcome,
      message,
      10 * recent.age + passed::int as place
  from daily_runs
  inner join daily_runs as recent
      on recent.name = daily_runs.name and daily_runs.as_of - recent.as_of between 0 and 30
  inner join gates on gates.run_id = recent.run_id
  inner join (select distinct run_id, model from metrics where slice = 'all') as models
      on models.run_id = gates.run_id and models.model = coalesce(gates.model, models.model)
  cross join lateral (values ('all articles'), (case when slice = 'all' then 'all articles' else slice || ': ' || slice_value end)) as parts (part)
  where recent.as_of = daily_runs.as_of or not passed
columns:
  - {column_name: name, type: TEXT, verbose_name: Config}
  - {column_name: night, type: TEXT}
  - {column_name: as_of, type: DATE, is_dttm: true, verbose_name: Date}
  - {column_name: model, type: TEXT}
  - {column_name: part, type: TEXT}
  - {column_name: outcome, type: TEXT, verbose_name: Outcome}
  - {column_name: message, type: TEXT, verbose_name: Gate}
  - {column_name: place, type: DOUBLE PRECISION}
metrics:
  - {metric_name: first_place, expression: min(place)}
uuid: aa34f5db-3ce6-500e-8756-2d27a7840749
database_uuid: 135d7737-30d7-59ee-8e6f-55d14fabecba
version: 1.0.0
