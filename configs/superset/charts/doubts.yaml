slice_name: Doubts, which hold for every slice; settle them before you rely on any number
viz_type: table
params:
  # A row is in the dataset once for each choice of the filters that shows it, and here once in all.
  query_mode: aggregate
  groupby: [as_of, message]
  timeseries_limit_metric: first_place
  order_desc: false
  row_limit: 1000
  allow_render_html: false
  show_cell_bars: false
  table_timestamp_format: "%Y-%m-%d"
  column_config:
    as_of: {columnWidth: 90}
  adhoc_filters:
    - {expressionType: SQL, clause: WHERE, sqlExpression: is_doubt}
uuid: 86ebe1af-2172-58f4-87b0-70d4c5cbf2af
dataset_uuid: 54be3372-eb5e-5c02-8b10-e1e9f3f6be63
version: 1.0.0
