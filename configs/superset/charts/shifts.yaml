slice_name: What broke, likeliest cause first
viz_type: table
params:
  query_mode: raw
  all_columns: [as_of, model, message]
  order_by_cols: ['["position", true]', '["model", true]']
  row_limit: 1000
  allow_render_html: false
  show_cell_bars: false
  table_timestamp_format: "%Y-%m-%d"
  column_config:
    as_of: {columnWidth: 90}
uuid: 8346df9c-68aa-5ea8-8613-018a3707eebc
dataset_uuid: 5ff9e507-6002-5699-9fdf-5789c6912474
version: 1.0.0
