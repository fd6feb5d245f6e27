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
  scale: auto
  long: false
  data: ../../people.csv
  n_clusters: 3
  weights: null
initial:
  type: divide
  initial:
    type: sample
    search:
      type: vns
      initial: {type: merge, surplus: 2.0}
      shake: {type: jump, most: 2, tries: 5, local: 0.3}
      neighbourhood: {type: all}
      local_search: {type: hartigan, passes: 8, tolerance: 1e-06, hope: 0.2}
      objective: null
      acceptance: {type: better}
      change: {type: sequential, at_last: wrap}
      stop:
        converged: {gain: 0.0003, window: 100, per_centre: 0.25}
    size: null
  each:
    type: vns
    initial: {type: merge, surplus: 2.0}
    shake: {type: jump, most: 2, tries: 5, local: 0.3}
    neighbourhood: {type: all}
    local_search: {type: hartigan, passes: 8, tolerance: 1e-06, hope: 0.2}
    objective: null
    acceptance: {type: better}
    change: {type: sequential, at_last: wrap}
    stop:
      converged: {gain: 0.0003, window: 100, per_centre: 0.25}
  least: 2000
  centres: 300
  rounds: 2
shake: {type: jump, most: 2, tries: 5, local: 0.3}
neighbourhood: {type: all}
local_search: {type: hartigan, passes: 8, tolerance: 1e-06, hope: 0.2}
objective: {type: sum_of_squares}
acceptance: {type: better}
change: {type: sequential, at_last: wrap}
stop:
  converged: {gain: 0.0005, window: 30, per_centre: 0.25}
seed: 0
