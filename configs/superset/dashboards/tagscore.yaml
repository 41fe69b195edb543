dashboard_title: Tagger quality
slug: tagscore
published: true
metadata:
  color_scheme: supersetColors
  label_colors: {predicting nothing: "#999999"}
  cross_filters_enabled: false
  filter_bar_orientation: HORIZONTAL
  native_filter_configuration:
    # Several configs can share a schema, so exactly one name is always chosen.
    - id: NATIVE_FILTER-name
      type: NATIVE_FILTER
      name: Config name
      filterType: filter_select
      targets:
        - {column: {name: name}, datasetUuid: ba590ebf-cbd8-5e57-a045-5c44f4206e2f}
      controlValues:
        defaultToFirstItem: true
        enableEmptyFilter: true
        multiSelect: false
        creatable: false
        sortAscending: true
      requiredFirst: true
      defaultDataMask: {extraFormData: {}, filterState: {}}
      cascadeParentIds: []
      scope: {rootPath: [ROOT_ID], excluded: []}
position:
  DASHBOARD_VERSION_KEY: v2
  ROOT_ID: {id: ROOT_ID, type: ROOT, children: [GRID_ID]}
  GRID_ID: {id: GRID_ID, type: GRID, children: [ROW-trends, ROW-verdict, ROW-weak]}

  ROW-trends:
    id: ROW-trends
    type: ROW
    children: [CHART-f1_trend, CHART-f1_last_day, CHART-hamming_loss]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-f1_trend:
    id: CHART-f1_trend
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-trends]
    meta: {chartId: 1, width: 4, height: 46, uuid: ec5caf9b-5e3e-5b7b-b883-63af97cd35d0}
  CHART-f1_last_day:
    id: CHART-f1_last_day
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-trends]
    meta: {chartId: 2, width: 4, height: 46, uuid: c6d7383c-e0f9-5c1c-988e-e28ef9d9a4ab}
  CHART-hamming_loss:
    id: CHART-hamming_loss
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-trends]
    meta: {chartId: 3, width: 4, height: 46, uuid: badf83be-9279-50f2-97c9-91d140e8287e}

  ROW-verdict:
    id: ROW-verdict
    type: ROW
    children: [CHART-gates, CHART-findings]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-gates:
    id: CHART-gates
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-verdict]
    meta: {chartId: 4, width: 6, height: 41, uuid: 829a524a-60e8-5b95-a870-78582f21afdd}
  CHART-findings:
    id: CHART-findings
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-verdict]
    meta: {chartId: 5, width: 6, height: 41, uuid: ef13eb6c-fe6b-574b-9cfb-128d0b9fc91c}

  ROW-weak:
    id: ROW-weak
    type: ROW
    children: [CHART-topics, CHART-slices]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-topics:
    id: CHART-topics
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-weak]
    meta: {chartId: 6, width: 6, height: 54, uuid: 7246689c-e230-5618-a607-d088bc3e879e}
  CHART-slices:
    id: CHART-slices
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-weak]
    meta: {chartId: 7, width: 6, height: 54, uuid: 260d387e-7a0c-54cd-8240-cd679ca8302c}
uuid: 2fb729f0-18c7-5d71-9368-b7492d9c2df4
version: 1.0.0
