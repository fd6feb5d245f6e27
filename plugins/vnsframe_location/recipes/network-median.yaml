# The default for the median on a road network: jumps and descents that search only the clusters which they disturb.
problem:
  type: median
  places:
    type: network
    graph: [[a, b, 4], [b, c, 3], [c, d, 9], [d, e, 2], [e, f, 5], [f, a, 12], [b, e, 14]]
  n_sites: 2
initial: scatter
opening:
  - type: coarsen  # Many nodes.
    each: {opening: [slide], shake: venture, stop: {stagnation: {limit: 10, gain: 2e-4}}}
  - slide
  - {type: slide, candidates: 48}
  - by_matrix  # Few pairs of a client and a site.
shake: venture
objective: total_cost
stop: {plateau: {limit: 10, gain: 7e-5, large: 40000}}
