"""Changes over time."""

from .tween import Tween

__all__ = ["Tween"]
