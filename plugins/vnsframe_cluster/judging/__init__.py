"""How far to trust a clustering: whether there are groups, how many, and how stable they are."""
