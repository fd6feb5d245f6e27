# The default for k-means: a merged start, then jumps and Hartigan's moves.
problem: {type: means, data: blobs, n_clusters: 15}
initial: merge
opening:  # Each does nothing unless the problem is of its kind.
  - type: sample  # Many rows.
    each:
      <<: &inner
        shake: breathe
        local_search: {type: hartigan, rough: 2e-3}
        stop: {converged: {gain: 3e-4, window: 100, per_centre: 0.25}}
      opening: {type: together, each: *inner}
  - {type: decompose, each: *inner, least: 2000, centres: 300, rounds: 2, streamed: 600}  # Many centres.
  - type: together  # Long iterations.
    each:
      shake: jump
      local_search: hartigan
      stop: &stop {converged: {gain: 5e-4, window: 30, per_centre: 0.25, small: 8, sampled: true}}
shake: breathe
local_search: hartigan
objective: sum_of_squares
stop: *stop
