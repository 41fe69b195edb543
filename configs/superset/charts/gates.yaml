slice_name: Gates, and the failures of 30 days before
viz_type: table
params:
  # A row is in the dataset once for each choice of the filters that shows it, and here once in all.
  query_mode: aggregate
  groupby: [as_of, outcome, message]
  timeseries_limit_metric: first_place
  order_desc: false
  row_limit: 1000
  allow_render_html: false
  show_cell_bars: false
  table_timestamp_format: "%Y-%m-%d"
  column_config:
    as_of: {columnWidth: 90}
    outcome: {columnWidth: 80}
  conditional_formatting:
    - {column: outcome, operator: "=", targetValue: FAILED, colorScheme: "#f5b5b5"}
    - {column: outcome, operator: "=", targetValue: not judged, colorScheme: "#f5e2a8"}
    - {column: outcome, operator: "=", targetValue: no history, colorScheme: "#f5e2a8"}
uuid: 829a524a-60e8-5b95-a870-78582f21afdd
dataset_uuid: aa34f5db-3ce6-500e-8756-2d27a7840749
version: 1.0.0
