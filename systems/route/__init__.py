"""Bodies that find their way round walls."""

from .system import RouteSystem

__all__ = ["RouteSystem"]
