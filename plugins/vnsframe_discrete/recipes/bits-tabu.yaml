# Iterated tabu search for a bit vector, by flips. Name yours with --set problem=... --set objective=...
initial: random
shake: {type: flip, most: 20, share: 0.02}
neighbourhood: flip
local_search: tabu
acceptance: better_or_equal
stop: {seconds: 10}
