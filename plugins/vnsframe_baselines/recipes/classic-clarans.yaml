# Classical CLARANS: random swaps from K random rows, and the better of two such starts.
problem: {type: medoids, data: blobs, n_clusters: 15}
initial: random
shake: restart
neighbourhood: all
local_search: clarans
objective: sum_of_distances
stop: {iterations: 1}  # Restarts, after the first descent.
