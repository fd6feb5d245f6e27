"""The generic components, which work on any problem."""
