# The least sum of opening costs and weighted trips: sites are opened, closed and swapped.
problem: {type: fixed_charge, places: {type: points, data: blobs, opening_costs: 300}}
initial: spread
shake: toggle
local_search: open_close
objective: total_cost
acceptance: better_or_equal
stop: {plateau: {limit: 150, gain: 1e-4}}
