slice_name: What broke, likeliest cause first
viz_type: table
params:
  # A row is in the dataset once for each choice of the filters that shows it, and here once in all.
  query_mode: aggregate
  groupby: [as_of, model, message]
  timeseries_limit_metric: first_place
  order_desc: false
  row_limit: 1000
  allow_render_html: false
  show_cell_bars: false
  table_timestamp_format: "%Y-%m-%d"
  column_config:
    as_of: {columnWidth: 90}
uuid: 8346df9c-68aa-5ea8-8613-018a3707eebc
dataset_uuid: 5ff9e507-6002-5699-9fdf-5789c6912474
version: 1.0.0
