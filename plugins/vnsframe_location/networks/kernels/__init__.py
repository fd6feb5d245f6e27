"""The compiled searches of a network."""
