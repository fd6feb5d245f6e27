"""Road networks: reading them, placing clients and sites on them, and searching them without a matrix."""
