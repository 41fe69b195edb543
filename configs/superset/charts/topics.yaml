slice_name: Costliest topics, in the chosen slice
viz_type: table
params:
  query_mode: raw
  all_columns: [as_of, part, topic, model, cost, support, fn, fp, f1]
  order_by_cols: ['["as_of", false]', '["cost", false]', '["topic", true]']
  row_limit: 100
  allow_render_html: false
  show_cell_bars: false
  table_timestamp_format: "%Y-%m-%d"
  column_config:
    as_of: {columnWidth: 90}
    cost: {d3NumberFormat: ",.6~r", showCellBars: true, colorPositiveNegative: false}
    support: {d3NumberFormat: ",.1~f"}
    fn: {d3NumberFormat: ",.1~f"}
    fp: {d3NumberFormat: ",.1~f"}
    f1: {d3NumberFormat: ".3f"}
uuid: 7246689c-e230-5618-a607-d088bc3e879e
dataset_uuid: 721093cd-5e9c-5a19-9c7a-96c086d69e17
version: 1.0.0
