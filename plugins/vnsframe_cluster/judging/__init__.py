"""How well a solution divides its rows: the criteria for k, and whether there is any structure."""
