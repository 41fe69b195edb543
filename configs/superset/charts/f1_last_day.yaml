slice_name: Micro F1, last day (95% band)
viz_type: mixed_timeseries
params:
  # A mixed chart, because the plain line chart drops a band once its axis leaves out zero.
  x_axis: as_of
  x_axis_time_format: "%b %d"
  tooltipTimeFormat: "%Y-%m-%d"
  y_axis_format: ".3f"
  truncateYAxis: true
  show_legend: true
  rich_tooltip: true
  showTooltipTotal: false
  showTooltipPercentage: false
  # The lines
  metrics: [F1]
  groupby: [series]
  row_limit: 50000
  markerEnabled: true
  markerSize: 4
  adhoc_filters:
    - {expressionType: SIMPLE, clause: WHERE, subject: slice, operator: "==", comparator: recent}
    - {expressionType: SIMPLE, clause: WHERE, subject: slice_value, operator: "==", comparator: last_1d}
    - {expressionType: SIMPLE, clause: WHERE, subject: shape, operator: "==", comparator: line}
  # The bands
  metrics_b: [F1]
  groupby_b: [series]
  row_limit_b: 50000
  opacityB: 0.25
  adhoc_filters_b:
    - {expressionType: SIMPLE, clause: WHERE, subject: slice, operator: "==", comparator: recent}
    - {expressionType: SIMPLE, clause: WHERE, subject: slice_value, operator: "==", comparator: last_1d}
    - {expressionType: SIMPLE, clause: WHERE, subject: shape, operator: "==", comparator: band}
  # Nothing is shifted in time: this only gives each band the colour of its line.
  time_compare: [yhat_lower, yhat_upper]
  comparison_type: ""
  timeShiftColor: true
uuid: c6d7383c-e0f9-5c1c-988e-e28ef9d9a4ab
dataset_uuid: 11924505-04fb-5cd1-a398-db0c01179a42
version: 1.0.0
