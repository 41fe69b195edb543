table_name: tagscore_names
description: The configs that share the schema.
schema: tagscore
sql: |
  select name from daily_runs where age = 1
columns:
  - {column_name: name, type: TEXT}
uuid: ba590ebf-cbd8-5e57-a045-5c44f4206e2f
database_uuid: 135d7737-30d7-59ee-8e6f-55d14fabecba
version: 1.0.0
