# Iterated tabu search for a bit vector, by flips. Name yours with --set problem=... --set objective=...
initial: random
shake: {type: flip, most: 10}
neighbourhood: flip
local_search: tabu
acceptance: better_or_equal
stop: {seconds: 10}
