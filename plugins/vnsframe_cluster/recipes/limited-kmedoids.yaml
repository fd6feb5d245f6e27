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
shake:
  - type: regroup
    each:
      shake: [reshuffle]
      stop: {iterations: 1}
  - {type: relocate, most: 1}
local_search: allot
objective: sum_of_distances
stop: {converged: {gain: 5e-4, window: 6, per_centre: 0, small: 2, sampled: true}}
