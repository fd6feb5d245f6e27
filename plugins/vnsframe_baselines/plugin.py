"""The entry point: what this package registers."""
