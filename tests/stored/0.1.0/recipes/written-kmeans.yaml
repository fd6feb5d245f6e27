# The default for k-means: a merged start, then jumps and Hartigan's moves.
problem: {type: means, data: blobs, n_clusters: 15}
# Many centres are first solved in parts, and many rows on a sample. Other problems simply start from `merge`.
initial:
  type: divide
  each: &inner
    initial: merge
    shake: jump
    neighbourhood: all
    local_search: hartigan
    stop: {converged: {gain: 3e-4, window: 100, per_centre: 0.25}}
  initial: {type: sample, search: *inner}
shake: jump
neighbourhood: all
local_search: hartigan
objective: sum_of_squares
stop: {converged: {gain: 5e-4, window: 30, per_centre: 0.25}}
