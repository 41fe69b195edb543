slice_name: Hamming loss (lower is better)
viz_type: echarts_timeseries_line
params:
  x_axis: as_of
  metrics: [score]
  groupby: [series]
  truncate_metric: true
  row_limit: 50000
  x_axis_time_format: "%b %d"
  tooltipTimeFormat: "%Y-%m-%d"
  markerEnabled: true
  markerSize: 4
  show_legend: true
  rich_tooltip: true
  showTooltipTotal: false
  showTooltipPercentage: false
  y_axis_format: ".3~r"
uuid: badf83be-9279-50f2-97c9-91d140e8287e
dataset_uuid: 8a003f4b-dd9c-52af-94b8-5b00686d7d6f
version: 1.0.0
