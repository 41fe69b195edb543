slice_name: Weakest groups of topics, on all articles
viz_type: table
params:
  query_mode: raw
  all_columns: [as_of, label, model, topics, support, micro_f1, macro_f1]
  order_by_cols: ['["as_of", false]', '["micro_f1", true]', '["label", true]']
  row_limit: 100
  allow_render_html: false
  show_cell_bars: false
  table_timestamp_format: "%Y-%m-%d"
  column_config:
    as_of: {columnWidth: 90}
    topics: {d3NumberFormat: ",.1~f"}
    support: {d3NumberFormat: ",.1~f"}
    micro_f1: {d3NumberFormat: ".3f", showCellBars: true, colorPositiveNegative: false}
    macro_f1: {d3NumberFormat: ".3f"}
uuid: 0818dfb3-24a5-5897-917f-ecc0bb7bfd29
dataset_uuid: ec7ad222-8261-558e-b3b9-0676bb94e4ef
version: 1.0.0
