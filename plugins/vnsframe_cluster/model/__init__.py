"""Spaces, problems, solutions and drafts: all that components work with. It reads no file."""
