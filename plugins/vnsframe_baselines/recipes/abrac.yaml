# ABRAC, reconstructed: nine local optima, and a descent from the solution of the instance that their backbone leaves.
problem: {type: medoids, data: blobs, n_clusters: 15}
initial: random
neighbourhood: all
local_search: {type: abrac, local_search: pam, optima: 9}
objective: qc
stop: {iterations: 1}
