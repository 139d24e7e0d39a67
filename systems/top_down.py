"""Walking, seen from above."""

import math

from ecs_dino import TIME_TOLERANCE, System, system
from ecs_dino.components import Dash, Motion, Thrown, Velocity

from ..components.top_down import TopDown


def _length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


class TopDownSystem(System):
    """Sets the velocity of each `TopDown`; resolution then slides it along what it meets.

    It goes after `ControlSystem` and whatever else steers, and before Verlet.
    """

    runs = (TopDown,)

    def process(self, dt: float) -> None:
        self._dash(dt)
        self._walk(dt)
        self._recover(dt)

    @system
    def _dash(self, dash: Dash, mover: TopDown, velocity: Velocity, entity: int, dt: float) -> None:
        if dash.count_down(dt):
            self.world.remove(entity, Dash)
            (vx, vy), speed = velocity, _length(*velocity)
            if speed > mover.speed and not self.world.has(entity, Thrown):
                self.world.set_velocity(entity, vx * mover.speed / speed, vy * mover.speed / speed)
            return
        dash.begin()
        velocity.x, velocity.y = dash.vx, dash.vy
        if speed := _length(dash.vx, dash.vy):
            mover.facing_x, mover.facing_y = dash.vx / speed, dash.vy / speed

    @system(compiled=True, without=Dash)
    def _walk(self, mover: TopDown, velocity: Velocity, motion: Motion, dt: float) -> None:
        if mover.stunned or motion.is_driven:
            return
        push = _length(mover.move_x, mover.move_y)
        if push > 0:
            mover.facing_x, mover.facing_y = mover.move_x / push, mover.move_y / push
        pace = mover.speed / max(push, 1.0)
        dx, dy = mover.move_x * pace - velocity.x, mover.move_y * pace - velocity.y
        # One that was thrown faster than it walks brakes harder, as a Character does.
        most = max(mover.speed, _length(velocity.x, velocity.y)) * dt
        needed = _length(dx, dy) * mover.acceleration_time
        share = most / needed if needed > most else 1.0
        velocity.x += dx * share
        velocity.y += dy * share

    @system(compiled=True)
    def _recover(self, mover: TopDown, dt: float) -> None:
        mover.stunned = mover.stunned - dt if mover.stunned - dt > TIME_TOLERANCE else 0.0
