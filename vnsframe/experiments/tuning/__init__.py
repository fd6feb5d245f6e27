"""Searching for the parameters of a recipe."""
