"""What a walker can tell about the ground. Compiled systems can call these too."""

from ecs_dino.components.character import Character
from ecs_dino.components.collider import Collider
from ecs_dino.jit.arithmetic import cos_sin
from ecs_dino.world.world import World


def stopping_distance(character: Character, pace: float, dt: float) -> float:
    """How far ahead it must look to stop in time from a share of its run speed, in px."""
    return character.run_speed * pace * (character.acceleration_time / 2 + dt) + 1


def ledge_ahead(world: World, entity: int, direction: float, distance: float) -> bool:
    """Whether the ground ahead of a Character is further down than a step or a slope would be.

    Args:
        world: Its statics and moving platforms are the ground.
        entity: It needs a Collider.
        direction: 1 for right, -1 for left.
        distance: From its front, in px.
    """
    character, layers = world.get(entity, Character), world.get(entity, Collider).collides_with
    left, feet, right, _ = world.bounds(entity)
    cos, sin = cos_sin(character.max_slope)
    fall = character.step_height + distance * (sin / cos)
    # On the way down a slope, the front of a box hangs above it.
    top, bottom = feet + fall, feet - fall - (right - left) * (sin / cos)
    front = right if direction > 0 else left
    here, there = front - direction * 0.5, front + direction * distance
    ahead = world.raycast((there, top), (there, bottom), layers=layers, dynamic=False)
    if ahead is None:
        return True
    under = world.raycast((here, top), (here, bottom), layers=layers, dynamic=False)
    return under is not None and under.point[1] - ahead.point[1] > fall
