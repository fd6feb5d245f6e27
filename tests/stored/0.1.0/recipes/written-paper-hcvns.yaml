# HC_VNS: from random rows (Morg), search again and again among the rows nearest each centre.
# KN starts at 10, doubles after each failure until it covers N/K rows, and returns to 10 on success.
# The doubling and the formula for Q(C) are reconstructions; paper-hcvns-literal.yaml keeps KN fixed.
problem: {type: medoids, data: blobs, n_clusters: 15}
initial: random
neighbourhood: {type: knn, size: 10, growth: 2}
local_search: clarans  # or pam, kmedoids, kmeans
objective: qc
acceptance: better
stop: {iterations: 100}
seed: 0
start_title: Morg
