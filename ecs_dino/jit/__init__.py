"""Compiling kernels: the only home of numba and llvmlite."""
