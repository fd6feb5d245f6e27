# The default for k-means with size limits or outliers: Lloyd's steps by cheapest flows, and jumps.
problem: {type: means, data: blobs, n_clusters: 15, balanced: true}
initial:
  type: unlimited
  search:
    initial: merge
    opening:
      type: sample
      each: {shake: breathe, local_search: hartigan, stop: {converged: {gain: 2e-3, window: 20, per_centre: 0}}}
    stop: {iterations: 1}
  sample:
    shake: relocate
    local_search: {type: allot, tolerance: 0.02, hope: 0.4}
    stop: {converged: {gain: 3e-3, window: 4, per_centre: 0}}
shake:
  - relocate
  - type: regroup
    each: {shake: [{type: reshuffle, work: 3e4}, relocate], local_search: allot, stop: {iterations: 3}}
local_search: allot
objective: sum_of_squares
stop: {converged: {gain: 5e-4, window: 24, per_centre: 0, small: 4, sampled: true}}
