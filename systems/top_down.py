"""Walking, seen from above."""

import math

import numpy as np

from ecs_dino.components import Dash, TopDown, Velocity
from ecs_dino.ecs.system import System
from ecs_dino.ecs.tables import Tables
from ecs_dino.jit.arithmetic import lengths
from ecs_dino.systems.dashes import count_down_dashes
from ecs_dino.systems.timer import DUE


class TopDownSystem(System):
    """Sets the velocity of each `TopDown`; resolution then slides it along what it meets.

    It goes after `ControlSystem` and whatever else steers, and before Verlet.
    """

    runs = (TopDown,)

    def process(self, dt: float) -> None:
        tables = self.world.resources[Tables]
        if not tables.count(TopDown):
            return
        if tables.count(Dash):
            count_down_dashes(self.world, TopDown, dt)
            self._dash()
        self._walk(dt)
        with self.world.select(TopDown) as (_, mover):
            mover.stunned = np.where(mover.stunned - dt > DUE, mover.stunned - dt, 0.0)

    def _dash(self) -> None:
        for _, dash, mover, velocity in self.world.query(Dash, TopDown, Velocity):
            velocity.x, velocity.y, dash._begun = dash.vx, dash.vy, True
            if speed := math.sqrt(dash.vx * dash.vx + dash.vy * dash.vy):
                mover.facing_x, mover.facing_y = dash.vx / speed, dash.vy / speed

    def _walk(self, dt: float) -> None:
        with self.world.select(TopDown, Velocity, without=Dash) as (_, mover, velocity):
            is_free, push = mover.stunned == 0, lengths(mover.move_x, mover.move_y)
            turns = is_free & (push > 0)
            mover.facing_x[turns] = mover.move_x[turns] / push[turns]
            mover.facing_y[turns] = mover.move_y[turns] / push[turns]
            pace = mover.speed / np.maximum(push, 1.0)
            dx, dy = mover.move_x * pace - velocity.x, mover.move_y * pace - velocity.y
            # One that was thrown faster than it walks brakes harder, as a Character does.
            most = np.maximum(mover.speed, lengths(velocity.x, velocity.y)) * dt
            needed = lengths(dx, dy) * mover.acceleration_time
            share = np.divide(most, needed, out=np.ones_like(most), where=needed > most) * is_free
            velocity.x += dx * share
            velocity.y += dy * share
