format: 1
problem:
  type: medoids
  sep: null
  decimal: null
  header: null
  encoding: null
  sheet: null
  sites_sheet: null
  columns: []
  ignore: []
  weight: null
  label: null
  scale: none
  long: false
  data: blobs-150
  n_clusters: 15
  weights: null
  metric: euclidean
  metric_params: null
  sites: null
  fixed: []
  eligible: null
  categorical: null
initial: {type: random}
shake: []
neighbourhood: {type: knn, size: 10, growth: 2.0, radius: null, scope: data}
local_search: {type: clarans, maxneighbor: null}
objective: {type: qc}
acceptance: {type: better}
change: {type: sequential, at_last: stay}
stop: {iterations: 100}
seed: 1
start_title: Morg
