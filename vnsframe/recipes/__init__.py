"""Recipes: from YAML to components, and back."""
