slice_name: Weakest slices
viz_type: table
params:
  query_mode: raw
  all_columns: [as_of, label, model, articles, value]
  order_by_cols: ['["value", true]', '["label", true]']
  row_limit: 100
  allow_render_html: false
  show_cell_bars: false
  table_timestamp_format: "%Y-%m-%d"
  column_config:
    as_of: {columnWidth: 90}
    articles: {d3NumberFormat: ",.1~f"}
    value: {d3NumberFormat: ".3f", showCellBars: true, colorPositiveNegative: false}
uuid: 260d387e-7a0c-54cd-8240-cd679ca8302c
dataset_uuid: db7b9504-cb46-5490-b1ff-1dae98993087
version: 1.0.0
