# The fewest sites that put every client within a radius: cover them all with ever fewer.
problem: {type: set_cover, places: {type: points, data: blobs}, radius: 5}
initial: spread
local_search: drop_sites
objective: site_count
stop: {plateau: {limit: 40, gain: 1e-3}}
