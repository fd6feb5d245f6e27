# Multi-start: descend from many new starts, side by side on all cores, and keep the best.
problem: {type: medoids, data: blobs, n_clusters: 15}
initial: kmeans++
local_search:
  type: multi_start
  starts: 8  # in each iteration
  each: {initial: kmeans++, neighbourhood: all, local_search: pam, stop: {iterations: 1}}
objective: sum_of_distances
stop: {iterations: 2}
