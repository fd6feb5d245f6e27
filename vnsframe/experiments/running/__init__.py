"""Carrying out tasks, and keeping what became of them."""
