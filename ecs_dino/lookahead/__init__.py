"""Senses for an AI: the ground and what lies ahead of a character, and where presses lead.

None changes the world.
"""

from ecs_dino.lookahead.ground import ledge_ahead, stopping_distance
from ecs_dino.lookahead.plans import Button, End, Outcomes, colliders_ahead, motion, try_plans

__all__ = [
    "Button",
    "End",
    "Outcomes",
    "colliders_ahead",
    "ledge_ahead",
    "motion",
    "stopping_distance",
    "try_plans",
]
