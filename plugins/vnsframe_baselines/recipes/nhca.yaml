# NHCA, reconstructed: ten descents while noise on the data falls to zero.
problem: {type: medoids, data: blobs, n_clusters: 15}
initial: random
neighbourhood: all
local_search: {type: nhca, local_search: pam, rounds: 10}
objective: qc
stop: {iterations: 1}
