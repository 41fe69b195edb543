slice_name: Micro F1 and articles on the last day of each run, on all articles
viz_type: mixed_timeseries
params:
  x_axis: as_of
  x_axis_time_format: "%b %d"
  tooltipTimeFormat: "%Y-%m-%d"
  y_axis_format: ".3f"
  show_legend: true
  rich_tooltip: true
  showTooltipTotal: false
  showTooltipPercentage: false
  show_empty_columns: true  # so that a day without a value breaks its line
  # Colours go to the series in the order in which any chart first draws them, so all agree on it.
  sort_series_type: name
  sort_series_ascending: true
  truncateYAxis: true
  metrics: [F1]
  groupby: [model]
  row_limit: 50000
  markerEnabled: true
  markerSize: 4
  # The bars show a night without articles, which has no F1.
  metrics_b: [articles judged]
  row_limit_b: 50000
  seriesTypeB: bar
  yAxisIndexB: 1
  y_axis_format_secondary: ",d"
uuid: c6d7383c-e0f9-5c1c-988e-e28ef9d9a4ab
dataset_uuid: bd97e651-89ea-5e60-b4b8-176b9a2db7a8
version: 1.0.0
