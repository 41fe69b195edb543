slice_name: Incidents
viz_type: table
params:
  # A row is in the dataset once for each choice of the filters that shows it, and here once in all.
  query_mode: aggregate
  groupby: [as_of, whose, status, message]
  timeseries_limit_metric: first_place
  order_desc: false
  row_limit: 1000
  allow_render_html: false
  show_cell_bars: false
  table_timestamp_format: "%Y-%m-%d"
  column_config:
    as_of: {columnWidth: 90}
  conditional_formatting:
    - {column: status, operator: "=", targetValue: open, colorScheme: "#f5b5b5"}
uuid: e8ee6f08-3213-57f4-afbf-38a33c849079
dataset_uuid: 25a05c06-3700-5783-be69-2c7ee1346f81
version: 1.0.0
