"""The end of a Dash, for both of the systems that move one."""

import math

from ecs_dino.components import Character, Dash, Thrown, TopDown
from ecs_dino.systems.timer import DUE
from ecs_dino.world import World


def count_down_dashes(world: World, kind: type[Character | TopDown], dt: float) -> None:
    """Charge each for the step that it has moved, and take off those that are spent."""
    for entity, dash, mover in list(world.query(Dash, kind)):
        if not dash._begun:
            continue
        if dash.seconds - dt > DUE:
            dash.seconds -= dt
            continue
        world.remove(entity, Dash)
        limit = mover.run_speed if isinstance(mover, Character) else mover.speed
        falls, (vx, vy) = dash.gravity and kind is Character, world.velocity(entity)
        speed = abs(vx) if falls else math.sqrt(vx * vx + vy * vy)
        if speed > limit and not world.has(entity, Thrown):
            world.set_velocity(entity, vx * limit / speed, vy if falls else vy * limit / speed)
