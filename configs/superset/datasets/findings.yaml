table_name: tagscore_findings
description: Each date's findings. One about truth or the whole run shows for every model.
schema: tagscore
sql: |
  select
      daily_runs.name,
      daily_runs.as_of,
      case when daily_runs.age = 1 then 'latest' else daily_runs.as_of::text end as night,
      models.model,
      coalesce(is_doubt, false) as is_doubt,
      level,
      message,
      10 * age + (level != 'warning')::int as place
  from findings
  inner join daily_runs using (run_id)
  left join (select distinct run_id, model from metrics where slice = 'all') as models
      on models.run_id = findings.run_id and models.model = coalesce(findings.model, models.model)
columns:
  - {column_name: name, type: TEXT, verbose_name: Config}
  - {column_name: night, type: TEXT}
  - {column_name: as_of, type: DATE, is_dttm: true, verbose_name: Date}
  - {column_name: model, type: TEXT}
  - {column_name: is_doubt, type: BOOLEAN}
  - {column_name: level, type: TEXT, verbose_name: Level}
  - {column_name: message, type: TEXT, verbose_name: Message}
  - {column_name: place, type: DOUBLE PRECISION}
metrics:
  - {metric_name: first_place, expression: min(place)}
uuid: 54be3372-eb5e-5c02-8b10-e1e9f3f6be63
database_uuid: 135d7737-30d7-59ee-8e6f-55d14fabecba
version: 1.0.0
