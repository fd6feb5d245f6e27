"""A plan as people see it: in a terminal, as a page with a map, and as files."""

FILES = ("report.html", "sites.csv", "clients.csv", "sites.geojson", "clients.geojson", "curve.csv")
"""What a plan may save beside the files of any run."""
