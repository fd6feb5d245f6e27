# Iterated tabu search for a permutation, by swaps. Name yours with --set problem=... --set objective=...
initial: random
shake: {type: swap, most: 20, share: 0.02}
neighbourhood: swap
local_search: tabu
acceptance: better_or_equal
stop: {seconds: 10}
