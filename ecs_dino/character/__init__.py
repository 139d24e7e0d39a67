"""The character controller's kernels."""
