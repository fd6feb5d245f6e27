# Variable neighbourhood descent: widen the search only when it is stuck, and end when the widest fails.
problem: {type: medoids, data: blobs, n_clusters: 15}
initial: kmeans++
neighbourhood: [{type: knn, size: 10}, {type: knn, size: 50}, all]
local_search: pam
objective: sum_of_distances
change: {type: sequential, at_last: stop}
