"""The kernels that the built-in systems run, and their buffers. Internal."""

__all__: list[str] = []
