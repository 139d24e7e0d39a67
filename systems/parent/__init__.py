"""Children follow their parents."""

from .system import ParentSystem

__all__ = ["ParentSystem"]
