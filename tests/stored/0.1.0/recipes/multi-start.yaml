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
  type: multi_start
  each:
    type: vns
    initial: {type: kmeans++, tries: 3}
    shake: []
    neighbourhood: {type: all}
    local_search: {type: pam, swap: eager}
    objective: null
    acceptance: {type: better}
    change: {type: sequential, at_last: stay}
    stop: {iterations: 1}
  starts: 8
objective: {type: sum_of_distances}
acceptance: {type: better}
change: {type: sequential, at_last: stay}
stop: {iterations: 2}
seed: 1
