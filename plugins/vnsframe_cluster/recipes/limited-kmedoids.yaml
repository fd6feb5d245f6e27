# The default for k-medoids and p-median with size limits, capacities or outliers: annealing in groups, and flows.
problem: {type: medoids, data: blobs, n_clusters: 15, balanced: true}
initial:
  type: unlimited
  search:
    initial: {type: kmeans++, batches: true}
    opening:
      - type: sample
        each:
          <<: &inner {shake: [jump, probe], local_search: settle}
          stop: {converged: {gain: 1e-3}}
      - reach
    <<: *inner
    neighbourhood: all
    stop: {converged: {gain: 1e-3, sampled: true}}
  sample:
    shake: relocate
    local_search: {type: allot, tolerance: 0.02, hope: 0.4}
    stop: {converged: {gain: 3e-3, window: 4, per_centre: 0}}
opening:
  - rank_sets  # Few candidates.
  - reclaim  # Unreachable pairs.
shake:
  - type: regroup
    each: {shake: [reshuffle, relocate], local_search: allot, stop: {iterations: 2}}
  - relocate
local_search: allot
objective: sum_of_distances
stop: {converged: {gain: 1e-3, window: 6, per_centre: 0, small: 4, sampled: true}}
