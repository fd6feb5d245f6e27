# HC_VNS as its complexity analysis reads: KN is fixed, and the inner search sees the neighbours alone.
problem: {type: medoids, data: blobs, n_clusters: 15}
initial: random
neighbourhood: {type: knn, size: 10, scope: neighbours}
local_search: clarans  # or pam, kmedoids, kmeans
objective: qc
acceptance: better
stop: {iterations: 100}
seed: 0
start_title: Morg
