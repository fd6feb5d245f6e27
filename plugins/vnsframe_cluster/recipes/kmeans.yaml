# The default for k-means: a merged start, then jumps and Hartigan's moves.
problem: {type: means, data: blobs, n_clusters: 15}
initial:
  type: sample  # Small data skips the sample, and starts from `merge`.
  search:
    initial: merge
    shake: &jump {type: jump, tries: 6, local: 0.2}
    neighbourhood: all
    local_search: hartigan
    stop: &converged {converged: {gain: 5e-4, window: 20, per_centre: 0.25}}
shake: *jump
neighbourhood: all
local_search: hartigan
objective: sum_of_squares
stop: *converged
