format: 1
problem:
  type: means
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
initial: {type: random}
shake: []
neighbourhood: {type: all}
local_search: {type: kmeans}
objective: {type: sum_of_squares}
acceptance: {type: better}
change: {type: sequential, at_last: stop}
stop: {iterations: 1}
seed: 1
