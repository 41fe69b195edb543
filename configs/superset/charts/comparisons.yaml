slice_name: Differences in micro F1, and whether they are beyond noise
viz_type: table
params:
  # A row is in the dataset once for each choice of the filters that shows it, and here once in all.
  query_mode: aggregate
  groupby: [as_of, label, pair, difference, lower, upper, beyond_noise]
  timeseries_limit_metric: first_place
  order_desc: false
  row_limit: 100
  allow_render_html: false
  show_cell_bars: false
  table_timestamp_format: "%Y-%m-%d"
  column_config:
    as_of: {columnWidth: 90}
    difference: {d3NumberFormat: "+.3f"}
    lower: {d3NumberFormat: "+.3f"}
    upper: {d3NumberFormat: "+.3f"}
  conditional_formatting:
    - {column: beyond_noise, operator: "=", targetValue: in doubt, colorScheme: "#f5e2a8"}
uuid: 832820b6-497f-5721-9f4e-fdfe603faf66
dataset_uuid: fb42572f-c4bf-51cb-b97a-f701fec01f21
version: 1.0.0
