slice_name: Hamming loss run by run, in the chosen slice (lower is better)
viz_type: echarts_timeseries_line
params:
  x_axis: as_of
  x_axis_time_format: "%b %d"
  tooltipTimeFormat: "%Y-%m-%d"
  y_axis_format: ".3~r"
  show_legend: true
  rich_tooltip: true
  showTooltipTotal: false
  showTooltipPercentage: false
  show_empty_columns: true  # so that a day without a value breaks its line
  # Colours go to the series in the order in which any chart first draws them, so all agree on it.
  sort_series_type: name
  sort_series_ascending: true
  metrics: [score]
  groupby: [series]
  truncate_metric: true
  row_limit: 50000
  markerEnabled: true
  markerSize: 4
uuid: badf83be-9279-50f2-97c9-91d140e8287e
dataset_uuid: 8a003f4b-dd9c-52af-94b8-5b00686d7d6f
version: 1.0.0
