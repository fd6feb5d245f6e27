# General VNS: basic VNS whose local search is a descent through several neighbourhoods.
problem: {type: medoids, data: blobs, n_clusters: 15}
initial: kmeans++
shake: [jump, {type: swap, most: 3}]
local_search:
  type: vns
  neighbourhood: [{type: knn, size: 5}, {type: knn, size: 25}]
  local_search: pam
  change: {type: sequential, at_last: stop}
objective: sum_of_distances
stop: {iterations: 50}
