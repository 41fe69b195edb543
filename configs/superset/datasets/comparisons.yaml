table_name: tagscore_comparisons
description: Each model's micro F1 less the reference's, on all articles and in each slice value.
schema: tagscore
sql: |
  select
      daily_runs.name,
      daily_runs.as_of,
      case when daily_runs.age = 1 then 'latest' else daily_runs.as_of::text end as night,
      models.model,
      part,
      case when slice = 'all' then 'all articles' else slice || ': ' || slice_value end as label,
      comparisons.model || ' - ' || compared_to as pair,
      difference,
      lower,
      upper,
      case
          when doubt is not null then 'in doubt'
          when beyond_noise then 'yes'
          when not beyond_noise then 'no'
      end as beyond_noise,
      10 * age + case when slice = 'all' then -2 else difference end as place
  from comparisons
  inner join daily_runs using (run_id)
  cross join lateral (values (comparisons.model), (compared_to)) as models (model)
  cross join lateral (values ('all articles'), (case when slice = 'all' then 'all articles' else slice || ': ' || slice_value end)) as parts (part)
  where metric = 'micro_f1'
columns:
  - {column_name: name, type: TEXT, verbose_name: Config}
  - {column_name: night, type: TEXT}
  - {column_name: as_of, type: DATE, is_dttm: true, verbose_name: Date}
  - {column_name: model, type: TEXT}
  - {column_name: part, type: TEXT}
  - {column_name: label, type: TEXT, verbose_name: Slice}
  - {column_name: pair, type: TEXT, verbose_name: Models}
  - {column_name: difference, type: DOUBLE PRECISION, verbose_name: Difference}
  - {column_name: lower, type: DOUBLE PRECISION, verbose_name: 95% from}
  - {column_name: upper, type: DOUBLE PRECISION, verbose_name: 95% to}
  - {column_name: beyond_noise, type: TEXT, verbose_name: Beyond noise}
  - {column_name: place, type: DOUBLE PRECISION}
metrics:
  - {metric_name: first_place, expression: min(place)}
uuid: fb42572f-c4bf-51cb-b97a-f701fec01f21
database_uuid: 135d7737-30d7-59ee-8e6f-55d14fabecba
version: 1.0.0
