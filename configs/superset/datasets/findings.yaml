table_name: tagscore_findings
description: Each date's findings.
schema: tagscore
sql: |
  select
      daily_runs.name,
      daily_runs.as_of,
      case when daily_runs.age = 1 then 'latest' else daily_runs.as_of::text end as night,
      level,
      message
  from findings
  inner join daily_runs using (run_id)
columns:
  - {column_name: name, type: TEXT}
  - {column_name: night, type: TEXT}
  - {column_name: as_of, type: DATE, is_dttm: true, verbose_name: Date}
  - {column_name: level, type: TEXT, verbose_name: Level}
  - {column_name: message, type: TEXT, verbose_name: Finding}
uuid: 54be3372-eb5e-5c02-8b10-e1e9f3f6be63
database_uuid: 135d7737-30d7-59ee-8e6f-55d14fabecba
version: 1.0.0
