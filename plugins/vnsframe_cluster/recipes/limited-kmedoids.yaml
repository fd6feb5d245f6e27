# The default for k-medoids and p-median with size limits, capacities or outliers.
problem: {type: medoids, data: blobs, n_clusters: 15, balanced: true}
initial:
  type: unlimited
  search:
    initial: kmeans++
    shake: [jump, probe]
    neighbourhood: all
    local_search: settle
    stop: {converged: {gain: 1e-3, sampled: true}}
opening:
  type: subsample  # Many rows.
  each:
    shake: relocate
    local_search: {type: allot, tolerance: 1e-2}
    stop: {converged: {gain: 1e-3, window: 5, per_centre: 0.1}}
  descent: {type: allot, tolerance: 0.05}
shake:
  - type: regroup
    each:
      shake: [reshuffle]
      stop: {iterations: 1}
  - {type: relocate, most: 1}
local_search: allot
objective: sum_of_distances
stop: {converged: {gain: 5e-4, window: 6, per_centre: 0, small: 2, sampled: true}}
