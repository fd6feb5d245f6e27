# General VNS for the travelling salesman: double-bridge shakes, then a descent by 2-opt and by moving single cities.
problem: {type: tsp, data: random}  # or a TSPLIB EUC_2D file
initial: random
shake: double_bridge
local_search:
  type: vns
  neighbourhood: [reverse, insert]
  local_search: best_improvement
  change: {type: sequential, at_last: stop}
objective: length
stop: {stagnation: 4000, seconds: 9}
