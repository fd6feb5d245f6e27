"""How kernels are compiled and kept. Numba's internals are used in this folder alone."""
