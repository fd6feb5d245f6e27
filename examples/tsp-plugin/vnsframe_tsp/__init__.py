"""The travelling salesman problem, as a vnsframe plugin."""
