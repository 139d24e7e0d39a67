"""Online play for two to four, by rollback. Nothing listens until a game makes a `Udp`."""

from ecs_dino.net.links import Link, SimulatedNetwork, Udp
from ecs_dino.net.session import Desync, PlayerLeft, Session

__all__ = ["Desync", "Link", "PlayerLeft", "Session", "SimulatedNetwork", "Udp"]
