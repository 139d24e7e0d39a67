"""The character controller's kernels, and what a hit does."""
