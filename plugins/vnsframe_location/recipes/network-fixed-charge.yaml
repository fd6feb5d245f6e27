# The default for fixed charges on a road network. Its jumps also open and close sites.
problem:
  type: fixed_charge
  places:
    type: network
    graph: [[a, b, 4], [b, c, 3], [c, d, 9], [d, e, 2], [e, f, 5], [f, a, 12], [b, e, 14]]
    opening_costs: 10
initial: scatter
opening:
  - type: coarsen  # Many nodes.
    each: {opening: [slide], shake: venture, stop: {stagnation: {limit: 10, gain: 2e-4}}}
  - slide
shake: venture
objective: total_cost
stop: {plateau: {limit: 10, gain: 2e-4, large: 40000}}
