# The default for k-medoids and p-median: jumps and a fast swap descent, with a relaxation for when they stall.
problem: {type: medoids, data: blobs, n_clusters: 15}
initial: {type: kmeans++, batches: true}
opening:  # Each does nothing unless the problem is of its kind.
  - exhaustive  # Few sets of sites.
  - type: sample  # Many rows.
    each:
      <<: &inner
        shake: [jump, probe]
        local_search: settle
        stop: {converged: {gain: 3e-4, window: 100}}
      opening: [screen, {type: together, each: *inner}]
  - {type: decompose, each: *inner, least: 2000, centres: 300, rounds: 2, streamed: 600}  # Many centres.
  - screen  # Many columns.
  - reach  # Unreachable pairs.
  - type: together  # Long iterations.
    each:
      shake: [jump, probe]
      local_search: settle
      stop: &stop {converged: {gain: 3e-4, small: 8, sampled: true}}
shake:
  - {type: jump, most: 1}
  - {type: kick, otherwise: {type: jump, tries: 2, local: 0.4}}  # Less choosy, so it reaches further.
  - probe
  - {type: relax, descent: pam}
change: escalate
neighbourhood: all
local_search: settle
objective: sum_of_distances
acceptance: wander
stop: *stop
