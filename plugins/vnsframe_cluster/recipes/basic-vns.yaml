# Basic VNS: shake, descend, and shake harder after each failure.
problem: {type: medoids, data: blobs, n_clusters: 15}
initial: kmeans++
shake: {type: swap, most: 3}
neighbourhood: {type: knn, size: 20}
local_search: pam
objective: sum_of_distances
stop: {iterations: 200}
