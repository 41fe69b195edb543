slice_name: Gates, latest date and recent failures
viz_type: table
params:
  query_mode: raw
  all_columns: [as_of, outcome, message]
  order_by_cols: ['["outcome", true]', '["as_of", false]', '["message", true]']
  row_limit: 1000
  allow_render_html: false
  show_cell_bars: false
  table_timestamp_format: "%Y-%m-%d"
  column_config:
    as_of: {columnWidth: 90}
  conditional_formatting:
    - {column: outcome, operator: "=", targetValue: FAILED, colorScheme: "#f5b5b5"}
uuid: 829a524a-60e8-5b95-a870-78582f21afdd
dataset_uuid: aa34f5db-3ce6-500e-8756-2d27a7840749
version: 1.0.0
