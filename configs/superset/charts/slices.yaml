slice_name: Weakest slices
viz_type: table
params:
  # A row is in the dataset once for each choice of the filters that shows it, and here once in all.
  query_mode: aggregate
  groupby: [as_of, label, model, articles, value]
  timeseries_limit_metric: first_place
  order_desc: false
  row_limit: 100
  allow_render_html: false
  show_cell_bars: false
  table_timestamp_format: "%Y-%m-%d"
  column_config:
    as_of: {columnWidth: 90}
    articles: {d3NumberFormat: ",.1~f"}
    value: {d3NumberFormat: ".3f"}
uuid: 260d387e-7a0c-54cd-8240-cd679ca8302c
dataset_uuid: db7b9504-cb46-5490-b1ff-1dae98993087
version: 1.0.0
