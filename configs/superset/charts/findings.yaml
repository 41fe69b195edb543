slice_name: Findings
viz_type: table
params:
  query_mode: raw
  all_columns: [as_of, level, message]
  order_by_cols: ['["level", false]', '["message", true]']
  row_limit: 1000
  allow_render_html: false
  show_cell_bars: false
  table_timestamp_format: "%Y-%m-%d"
  column_config:
    as_of: {columnWidth: 90}
uuid: ef13eb6c-fe6b-574b-9cfb-128d0b9fc91c
dataset_uuid: 54be3372-eb5e-5c02-8b10-e1e9f3f6be63
version: 1.0.0
