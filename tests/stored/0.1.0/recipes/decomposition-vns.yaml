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
initial: {type: kmeans++, tries: 3}
shake: []
neighbourhood: []
local_search:
  type: decompose
  each:
    type: vns
    initial: null
    shake: {type: jump, most: 2, tries: 5, local: 0.3}
    neighbourhood: {type: all}
    local_search: {type: settle, candidates: 8, slack: 0.05, tolerance: 1e-05, hope: 0.3}
    objective: null
    acceptance: {type: better_or_equal}
    change: {type: sequential, at_last: wrap}
    stop: {iterations: 50}
  centres: 50
objective: {type: sum_of_distances}
acceptance: {type: better}
change: {type: sequential, at_last: stay}
stop: {iterations: 5}
seed: 1
