"""Health, and what takes it away."""

from .damage import Damage, Stompable
from .explosion import blast
from .health import Health, Team

__all__ = ["Damage", "Health", "Stompable", "Team", "blast"]
