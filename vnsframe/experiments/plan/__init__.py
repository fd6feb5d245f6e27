"""From an experiment's file to its tasks."""
