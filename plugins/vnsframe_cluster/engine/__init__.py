"""Arrays laid out for the compiled kernels, and the kernels themselves. It knows no metric, problem or run."""
