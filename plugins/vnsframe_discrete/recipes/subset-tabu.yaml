# Iterated tabu search for a subset, by exchanges. Name yours with --set problem=... --set objective=...
initial: random
shake: {type: exchange, most: 20, share: 0.02}
neighbourhood: exchange
local_search: tabu
acceptance: better_or_equal
stop: {seconds: 10}
