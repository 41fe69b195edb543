table_name: tagscore_gates
description: Every check of the latest date, and the failed checks of the last 30 dates.
schema: tagscore
sql: |
  select
      gates.name,
      gates.as_of,
      case when passed then 'passed' else 'FAILED' end as outcome,
      message
  from gates
  inner join daily_runs using (run_id)
  where age = 1 or (age <= 30 and not passed)
columns:
  - {column_name: name, type: TEXT}
  - {column_name: as_of, type: DATE, is_dttm: true, verbose_name: Date}
  - {column_name: outcome, type: TEXT, verbose_name: Outcome}
  - {column_name: message, type: TEXT, verbose_name: Check}
uuid: aa34f5db-3ce6-500e-8756-2d27a7840749
database_uuid: 135d7737-30d7-59ee-8e6f-55d14fabecba
version: 1.0.0
