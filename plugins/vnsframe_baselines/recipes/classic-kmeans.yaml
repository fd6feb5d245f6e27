# Classical K-means: Lloyd's steps from K random rows.
problem: {type: means, data: blobs, n_clusters: 15}
initial: random
local_search: kmeans
objective: sum_of_squares
change: {type: sequential, at_last: stop}
stop: {iterations: 1}
