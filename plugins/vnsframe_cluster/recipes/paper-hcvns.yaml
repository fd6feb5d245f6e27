# HC_VNS: from K random rows (Morg), search P times among the KN rows nearest each centre, and keep what is better.
# The steps are the paper's. KN = 2N/K, P = 40, the formula for Q(C) and its deciding what is better are our choices.
problem: {type: medoids, data: blobs, n_clusters: 15}
initial: random
neighbourhood: {type: knn, share: 2}  # KN = share × N/K; or give KN itself as `size`
local_search: clarans  # or pam, kmedoids, kmeans
objective: qc
acceptance: better
stop: {iterations: 40}  # P
seed: 0
start_title: Morg
