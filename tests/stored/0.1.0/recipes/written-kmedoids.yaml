# The default for k-medoids and p-median: jumps and a fast swap descent, with a relaxation for when they stall.
problem: {type: medoids, data: blobs, n_clusters: 15}
# Many centres are first solved in parts, and many rows on a sample. Other problems simply start from k-means++.
initial:
  type: divide
  each: &inner
    initial: kmeans++
    shake: [jump, probe]
    neighbourhood: all
    local_search: settle
    stop: {converged: {gain: 3e-4, window: 100}}
  initial: {type: sample, search: *inner}
shake:
  - {type: jump, most: 1}
  - {type: jump, tries: 2, local: 0.4}  # Less choosy, so it reaches further.
  - probe
  - relax
change: escalate
neighbourhood: all
local_search: settle
objective: sum_of_distances
acceptance: wander
stop: {converged: 3e-4}
