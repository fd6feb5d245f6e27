problem: {type: means, data: blobs, n_clusters: 15}
initial: merge
shake: jump
neighbourhood: all
local_search: hartigan
objective: sum_of_squares
stop: {converged: 0.0002}
