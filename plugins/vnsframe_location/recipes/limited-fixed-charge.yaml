# Fixed charges with capacities: the search of limited-kmedoids.yaml, with a shake that opens and closes sites.
problem: {type: charged_medoids, data: blobs-600, n_clusters: 600, any_number: true, charges: 100, size_max: 50}
initial: uncapacitated
opening: [rank_sets]  # Few candidates.
shake:
  - &regroup
    type: regroup
    each: {shake: [reshuffle, relocate], local_search: allot, stop: {iterations: 2}}
  - type: resize
    each: {shake: *regroup, local_search: allot, stop: {iterations: 1}}
  - relocate
local_search: allot
objective: charged_sum
stop: {converged: {gain: 1e-3, window: 14, per_centre: 0, small: 3}}
