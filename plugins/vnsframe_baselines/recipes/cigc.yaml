# CIGC, reconstructed: nine local optima, and a descent from the weightiest groups that they share.
problem: {type: medoids, data: blobs, n_clusters: 15}
initial: random
neighbourhood: all
local_search: {type: cigc, local_search: pam, optima: 9}
objective: qc
stop: {iterations: 1}
