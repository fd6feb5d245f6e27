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
shake:
- {type: jump, most: 2, tries: 5, local: 0.3}
- {type: swap, most: 3}
neighbourhood: []
local_search:
  type: vns
  initial: null
  shake: []
  neighbourhood:
  - {type: knn, size: 5, growth: 1.0, radius: null, scope: data}
  - {type: knn, size: 25, growth: 1.0, radius: null, scope: data}
  local_search: {type: pam, swap: eager}
  objective: null
  acceptance: {type: better}
  change: {type: sequential, at_last: stop}
  stop: []
objective: {type: sum_of_distances}
acceptance: {type: better}
change: {type: sequential, at_last: wrap}
stop: {iterations: 50}
seed: 1
