# The most weight within a radius: annealing, on all sites and on those that it has found good.
problem: {type: max_cover, places: {type: points, data: blobs}, n_sites: 10, radius: 3}
initial: spread
shake:
  - anneal
  - {type: anneal, pool: true, work: 100}
  - {type: anneal, pool: true, work: 100, centres: 25}
  - press
change: cyclic
local_search: refine
objective: covered_weight
acceptance: better_or_equal
stop: {plateau: {limit: 16, gain: 3e-4}}
