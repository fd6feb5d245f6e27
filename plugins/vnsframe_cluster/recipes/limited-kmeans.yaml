# The default for k-means with size limits or outliers: Lloyd's steps by cheapest flows, and jumps.
problem: {type: means, data: blobs, n_clusters: 15, balanced: true}
initial:
  type: unlimited
  search: {initial: merge, stop: {iterations: 0}}
shake:
  - relocate
  - reshuffle
local_search: allot
objective: sum_of_squares
stop: {converged: {gain: 5e-4, window: 30, per_centre: 0, small: 4, sampled: true}}
