# Classical K-medoids: from K random rows, assign the rows and choose each cluster's medoid in turn.
problem: {type: medoids, data: blobs, n_clusters: 15}
initial: random
neighbourhood: all
local_search: kmedoids
objective: sum_of_distances
change: {type: sequential, at_last: stop}
stop: {iterations: 1}
