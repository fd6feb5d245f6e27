# The default for k-medoids and p-median: jumps and a fast swap descent, with a relaxation for when they stall.
problem: {type: medoids, data: blobs, n_clusters: 15}
initial:
  type: sample  # Small data skips the sample, and starts from k-means++.
  search: {initial: kmeans++, shake: jump, neighbourhood: all, local_search: settle, stop: {converged: 3e-4}}
shake: [jump, relax]
change: escalate
neighbourhood: all
local_search: settle
objective: sum_of_distances
acceptance: better_or_equal
stop: {converged: 3e-4}
