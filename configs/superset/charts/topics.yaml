slice_name: Worst topics by cost of errors, latest date
viz_type: table
params:
  query_mode: raw
  all_columns: [topic, model, cost, support, fn, fp, f1]
  order_by_cols: ['["cost", false]']
  row_limit: 1000
  allow_render_html: false
  show_cell_bars: false
  column_config:
    cost: {d3NumberFormat: ",.6~r", showCellBars: true, colorPositiveNegative: false}
    support: {d3NumberFormat: ",d"}
    fn: {d3NumberFormat: ",d"}
    fp: {d3NumberFormat: ",d"}
    f1: {d3NumberFormat: ".3f"}
uuid: 7246689c-e230-5618-a607-d088bc3e879e
dataset_uuid: 721093cd-5e9c-5a19-9c7a-96c086d69e17
version: 1.0.0
