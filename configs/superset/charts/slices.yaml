slice_name: Weakest slices by micro F1, latest date
viz_type: echarts_timeseries_bar
params:
  x_axis: part
  metrics: [score]
  groupby: [model]
  truncate_metric: true
  row_limit: 1000
  orientation: horizontal
  x_axis_sort: min
  x_axis_sort_asc: false
  y_axis_format: ".2f"
  show_legend: true
  rich_tooltip: true
  showTooltipTotal: false
  showTooltipPercentage: false
uuid: 260d387e-7a0c-54cd-8240-cd679ca8302c
dataset_uuid: db7b9504-cb46-5490-b1ff-1dae98993087
version: 1.0.0
