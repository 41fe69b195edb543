table_name: tagscore_findings
description: The findings of the latest date.
schema: tagscore
sql: |
  select findings.name, level, message
  from findings
  inner join daily_runs using (run_id)
  where age = 1
columns:
  - {column_name: name, type: TEXT}
  - {column_name: level, type: TEXT, verbose_name: Level}
  - {column_name: message, type: TEXT, verbose_name: Finding}
uuid: 54be3372-eb5e-5c02-8b10-e1e9f3f6be63
database_uuid: 135d7737-30d7-59ee-8e6f-55d14fabecba
version: 1.0.0
