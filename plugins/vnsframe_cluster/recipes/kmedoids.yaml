problem: {type: medoids, data: blobs, n_clusters: 15}
initial:
  type: sample
  search: {initial: kmeans++, shake: jump, neighbourhood: all, local_search: settle, stop: {converged: 0.002}}
shake: jump
neighbourhood: all
local_search: settle
objective: sum_of_distances
stop: {converged: 0.0002}
