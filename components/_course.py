"""Public names for course."""

__all__: list[str] = []
