# Classical PAM: BUILD, then the best of all swaps until none helps.
problem: {type: medoids, data: blobs, n_clusters: 15}
initial: build
neighbourhood: all
local_search: {type: pam, swap: best}
objective: sum_of_distances
change: {type: sequential, at_last: stop}
stop: {iterations: 1}
