# The shortest worst trip (p-centre): cover every client within ever smaller radii.
problem: {type: centre, places: {type: points, data: blobs}, n_sites: 15}
initial: spread
local_search: shrink_radius
objective: worst_trip
stop: {plateau: {limit: 40, gain: 2e-3}}
