# Skewed VNS: basic VNS that also accepts a slightly worse solution, if it lies far enough away.
problem: {type: medoids, data: blobs, n_clusters: 15}
initial: kmeans++
shake: {type: swap, most: 3}
neighbourhood: {type: knn, size: 20}
local_search: pam
objective: sum_of_distances
acceptance: {type: skewed, alpha: 0.05}
stop: {iterations: 200}
