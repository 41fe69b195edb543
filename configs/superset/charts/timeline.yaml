slice_name: Micro F1 on all articles, by their day, up to the chosen date (95% band)
viz_type: mixed_timeseries
params:
  # A mixed chart, because the plain line chart drops a band once its axis leaves out zero.
  x_axis: first_day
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
  # The lines
  metrics: [F1]
  groupby: [series]
  row_limit: 50000
  markerEnabled: true
  markerSize: 4
  adhoc_filters:
    - {expressionType: SIMPLE, clause: WHERE, subject: shape, operator: "==", comparator: line}
  # The bands
  metrics_b: [F1]
  groupby_b: [series]
  row_limit_b: 50000
  opacityB: 0.25
  adhoc_filters_b:
    - {expressionType: SIMPLE, clause: WHERE, subject: shape, operator: "==", comparator: band}
  # Nothing is shifted in time: this only gives each band the colour of its line.
  time_compare: [yhat_lower, yhat_upper]
  comparison_type: ""
  timeShiftColor: true
uuid: f48469bb-dca8-561d-8fb3-bba80e3a4ba1
dataset_uuid: 1a4c56ac-284b-576b-84d6-70930e2c8062
version: 1.0.0
