# The default for k-means with size limits or outliers: Lloyd's steps by cheapest flows, and jumps.
problem: {type: means, data: blobs, n_clusters: 15, balanced: true}
initial:
  type: unlimited
  search: {initial: merge, stop: {iterations: 0}}
opening:
  type: subsample  # Many rows.
  each:
    shake: relocate
    local_search: {type: allot, tolerance: 1e-2}
    stop: {converged: {gain: 1e-3, window: 5, per_centre: 0.1}}
  descent: {type: allot, tolerance: 0.05}
shake:
  - relocate
  - reshuffle
local_search: allot
objective: sum_of_squares
stop: {converged: {gain: 5e-4, window: 30, per_centre: 0, small: 4, sampled: true}}
