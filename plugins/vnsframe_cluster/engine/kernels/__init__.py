"""Compiled kernels: free functions over named tuples of arrays."""
