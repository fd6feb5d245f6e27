# Iterated local search: one strength of shake, a descent, and an acceptance rule that can climb.
problem: {type: medoids, data: blobs, n_clusters: 15}
initial: kmeans++
shake: {type: jump, most: 1}
neighbourhood: {type: knn, size: 20}
local_search: pam
objective: sum_of_distances
acceptance: annealing
stop: {iterations: 200}
