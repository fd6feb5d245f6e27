"""Where clients and sites are: GIS layers, columns of coordinates, and their systems."""
