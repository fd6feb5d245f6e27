# Reduced VNS: shake and keep what is better, with no local search.
problem: {type: medoids, data: blobs, n_clusters: 15}
initial: kmeans++
shake: {type: swap, most: 2}
objective: sum_of_distances
stop: {iterations: 5000}
