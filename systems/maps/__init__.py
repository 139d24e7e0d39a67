"""A game of many maps."""

from .system import MapSystem

__all__ = ["MapSystem"]
