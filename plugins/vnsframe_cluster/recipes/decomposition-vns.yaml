# Decomposition VNS: cut the centres into groups, and search each group's part of the data on its own.
problem: {type: medoids, data: blobs-20000, n_clusters: 400}
initial: kmeans++
local_search:
  type: decompose
  centres: 50
  each: {shake: jump, neighbourhood: all, local_search: settle, acceptance: better_or_equal, stop: {iterations: 50}}
objective: sum_of_distances
stop: {iterations: 5}
