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
  scale: auto
  long: true
  data: ../../times.csv
  n_clusters: 2
  weights: null
  metric: precomputed
  metric_params: null
  sites: null
  fixed: []
  eligible: null
  categorical: null
initial:
  type: divide
  initial:
    type: sample
    search:
      type: vns
      initial: {type: kmeans++, tries: 3}
      shake:
      - {type: jump, most: 2, tries: 5, local: 0.3}
      - {type: probe, size: 128}
      neighbourhood: {type: all}
      local_search: {type: settle, candidates: 8, slack: 0.05, tolerance: 1e-05, hope: 0.3}
      objective: null
      acceptance: {type: better}
      change: {type: sequential, at_last: wrap}
      stop:
        converged: {gain: 0.0003, window: 100, per_centre: 0.5}
    size: null
  each:
    type: vns
    initial: {type: kmeans++, tries: 3}
    shake:
    - {type: jump, most: 2, tries: 5, local: 0.3}
    - {type: probe, size: 128}
    neighbourhood: {type: all}
    local_search: {type: settle, candidates: 8, slack: 0.05, tolerance: 1e-05, hope: 0.3}
    objective: null
    acceptance: {type: better}
    change: {type: sequential, at_last: wrap}
    stop:
      converged: {gain: 0.0003, window: 100, per_centre: 0.5}
  least: 2000
  centres: 300
  rounds: 2
shake:
- {type: jump, most: 1, tries: 5, local: 0.3}
- {type: jump, most: 2, tries: 2, local: 0.4}
- {type: probe, size: 128}
- {type: relax, steps: 120}
neighbourhood: {type: all}
local_search: {type: settle, candidates: 8, slack: 0.05, tolerance: 1e-05, hope: 0.3}
objective: {type: sum_of_distances}
acceptance: {type: wander, deviation: 0.1, failures: 40, per_centre: 1.0}
change: {type: escalate, failures: 40, per_centre: 2.0}
stop:
  converged: {gain: 0.0003, window: 40, per_centre: 0.5}
seed: 0
