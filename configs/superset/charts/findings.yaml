slice_name: Other findings, on all articles
viz_type: table
params:
  # A row is in the dataset once for each choice of the filters that shows it, and here once in all.
  query_mode: aggregate
  groupby: [as_of, level, message]
  timeseries_limit_metric: first_place
  order_desc: false
  row_limit: 1000
  allow_render_html: false
  show_cell_bars: false
  table_timestamp_format: "%Y-%m-%d"
  column_config:
    as_of: {columnWidth: 90}
  adhoc_filters:
    - {expressionType: SQL, clause: WHERE, sqlExpression: not is_doubt}
uuid: ef13eb6c-fe6b-574b-9cfb-128d0b9fc91c
dataset_uuid: 54be3372-eb5e-5c02-8b10-e1e9f3f6be63
version: 1.0.0
