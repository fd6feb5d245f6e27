# HC_VNS as its complexity analysis reads: the inner search counts cost on the neighbours alone.
# All else is as in paper-hcvns.yaml.
problem: {type: medoids, data: blobs, n_clusters: 15}
initial: random
neighbourhood: {type: knn, share: 2, scope: neighbours}
local_search: clarans  # or pam, kmedoids, kmeans
objective: qc
acceptance: better
stop: {iterations: 40}  # P
seed: 0
start_title: Morg
