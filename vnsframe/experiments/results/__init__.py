"""The tables, tests, figures and report of finished runs."""
