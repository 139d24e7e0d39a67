"""Public names for drawing."""

__all__: list[str] = []
