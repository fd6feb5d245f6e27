"""Permutations, bit vectors and subsets: the parts of a search that a new problem need not write."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
