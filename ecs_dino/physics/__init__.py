"""The data that the stages of collision hand to each other, in `world.resources`."""

from ecs_dino.physics.collision.contacts import Contacts
from ecs_dino.physics.collision.pairs import Pairs

__all__ = ["Contacts", "Pairs"]
