dashboard_title: Tagger quality
slug: tagscore
published: true
metadata:
  color_scheme: supersetColors
  label_colors: {predicting nothing: "#999999", articles judged: "#e3e6ea"}
  cross_filters_enabled: false
  filter_bar_orientation: HORIZONTAL
  native_filter_configuration:
    # A filter acts on each chart whose dataset has its column.
    # None is required, since "Clear All" would then blank every chart. If one is left empty, tables
    # start with the latest date, and lines are of the latest run and of all articles.
    - id: NATIVE_FILTER-name
      type: NATIVE_FILTER
      name: Config name
      filterType: filter_select
      targets: [{column: {name: name}, datasetUuid: ba590ebf-cbd8-5e57-a045-5c44f4206e2f}]
      controlValues: {defaultToFirstItem: true, sortAscending: true, multiSelect: false, creatable: false}
      requiredFirst: true
      defaultDataMask: {extraFormData: {}, filterState: {}}
      cascadeParentIds: []
      scope: {rootPath: [ROOT_ID], excluded: []}
    - id: NATIVE_FILTER-night
      type: NATIVE_FILTER
      name: Date
      filterType: filter_select
      targets: [{column: {name: night}, datasetUuid: ba590ebf-cbd8-5e57-a045-5c44f4206e2f}]
      controlValues: {sortAscending: false, multiSelect: false, creatable: false}
      defaultDataMask:
        extraFormData: {filters: [{col: night, op: IN, val: [latest]}]}
        filterState: {value: [latest], label: latest}
      cascadeParentIds: [NATIVE_FILTER-name]
      scope: {rootPath: [ROOT_ID], excluded: []}
    - id: NATIVE_FILTER-model
      type: NATIVE_FILTER
      name: Model
      filterType: filter_select
      targets: [{column: {name: model}, datasetUuid: 8997d40f-ca37-585a-b3e0-e00898b02888}]
      controlValues: {multiSelect: true, creatable: false, sortAscending: true}
      defaultDataMask: {extraFormData: {}, filterState: {}}
      cascadeParentIds: [NATIVE_FILTER-name, NATIVE_FILTER-night]
      scope: {rootPath: [ROOT_ID], excluded: []}
    - id: NATIVE_FILTER-part
      type: NATIVE_FILTER
      name: Slice
      filterType: filter_select
      targets: [{column: {name: part}, datasetUuid: 8997d40f-ca37-585a-b3e0-e00898b02888}]
      controlValues: {sortAscending: true, multiSelect: false, creatable: false}
      defaultDataMask:
        extraFormData: {filters: [{col: part, op: IN, val: [all articles]}]}
        filterState: {value: [all articles], label: all articles}
      cascadeParentIds: [NATIVE_FILTER-name, NATIVE_FILTER-night]
      scope: {rootPath: [ROOT_ID], excluded: []}
position:
  DASHBOARD_VERSION_KEY: v2
  ROOT_ID: {id: ROOT_ID, type: ROOT, children: [GRID_ID]}
  GRID_ID: {id: GRID_ID, type: GRID, children: [ROW-faults, ROW-days, ROW-verdict, ROW-models, ROW-weak, ROW-more, ROW-runs]}

  ROW-faults:
    id: ROW-faults
    type: ROW
    children: [CHART-doubts, CHART-incidents]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-doubts:
    id: CHART-doubts
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-faults]
    meta: {chartId: 11, width: 5, height: 32, uuid: 86ebe1af-2172-58f4-87b0-70d4c5cbf2af}
  CHART-incidents:
    id: CHART-incidents
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-faults]
    meta: {chartId: 12, width: 7, height: 32, uuid: e8ee6f08-3213-57f4-afbf-38a33c849079}

  ROW-days:
    id: ROW-days
    type: ROW
    children: [CHART-timeline, CHART-f1_last_day]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-timeline:
    id: CHART-timeline
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-days]
    meta: {chartId: 1, width: 6, height: 44, uuid: f48469bb-dca8-561d-8fb3-bba80e3a4ba1}
  CHART-f1_last_day:
    id: CHART-f1_last_day
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-days]
    meta: {chartId: 2, width: 6, height: 44, uuid: c6d7383c-e0f9-5c1c-988e-e28ef9d9a4ab}

  ROW-verdict:
    id: ROW-verdict
    type: ROW
    children: [CHART-gates, CHART-shifts]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-gates:
    id: CHART-gates
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-verdict]
    meta: {chartId: 3, width: 7, height: 42, uuid: 829a524a-60e8-5b95-a870-78582f21afdd}
  CHART-shifts:
    id: CHART-shifts
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-verdict]
    meta: {chartId: 4, width: 5, height: 42, uuid: 8346df9c-68aa-5ea8-8613-018a3707eebc}

  ROW-models:
    id: ROW-models
    type: ROW
    children: [CHART-comparisons]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-comparisons:
    id: CHART-comparisons
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-models]
    meta: {chartId: 13, width: 12, height: 40, uuid: 832820b6-497f-5721-9f4e-fdfe603faf66}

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
    meta: {chartId: 5, width: 7, height: 50, uuid: 7246689c-e230-5618-a607-d088bc3e879e}
  CHART-slices:
    id: CHART-slices
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-weak]
    meta: {chartId: 6, width: 5, height: 50, uuid: 260d387e-7a0c-54cd-8240-cd679ca8302c}

  ROW-more:
    id: ROW-more
    type: ROW
    children: [CHART-groups, CHART-findings]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-groups:
    id: CHART-groups
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-more]
    meta: {chartId: 7, width: 7, height: 46, uuid: 0818dfb3-24a5-5897-917f-ecc0bb7bfd29}
  CHART-findings:
    id: CHART-findings
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-more]
    meta: {chartId: 8, width: 5, height: 46, uuid: ef13eb6c-fe6b-574b-9cfb-128d0b9fc91c}

  ROW-runs:
    id: ROW-runs
    type: ROW
    children: [CHART-f1_trend, CHART-hamming_loss]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-f1_trend:
    id: CHART-f1_trend
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-runs]
    meta: {chartId: 9, width: 6, height: 44, uuid: ec5caf9b-5e3e-5b7b-b883-63af97cd35d0}
  CHART-hamming_loss:
    id: CHART-hamming_loss
    type: CHART
    children: []
    parents: [ROOT_ID, GRID_ID, ROW-runs]
    meta: {chartId: 10, width: 6, height: 44, uuid: badf83be-9279-50f2-97c9-91d140e8287e}
uuid: 2fb729f0-18c7-5d71-9368-b7492d9c2df4
version: 1.0.0
