"""Finding plugins, and reading what their classes declare."""
