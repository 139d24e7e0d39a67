"""Steering kinematic bodies through waypoints."""

import math

from ecs_dino.components.steering import FollowPath
from ecs_dino.jit.compiler import kernel
from ecs_dino.jit.records import Array, Rows
from ecs_dino.physics.bodies.body import Body


@kernel
def follow_paths(
    bodies: Rows[Body], paths: Rows[FollowPath], firsts: Array, points: Array, dt: float
) -> None:
    """Set each velocity so that the next Verlet step ends on the path."""
    for n in range(len(paths)):
        path, count = paths[n], firsts[n + 1] - firsts[n]
        body, legs = bodies[path.body], count if path.loop else max(2 * count - 2, 1)
        x, y, time = body.x, body.y, dt
        for _ in range(legs + 1):
            pause = min(path._waiting, time)
            path._waiting, time = path._waiting - pause, time - pause
            if time <= 0:
                break
            leg = path._target % legs
            goal = firsts[n] + (leg if leg < count else legs - leg)
            dx, dy = points[goal, 0] - x, points[goal, 1] - y
            distance = math.sqrt(dx * dx + dy * dy)
            if distance > path.speed * time:
                share = path.speed * time / distance
                x, y = x + dx * share, y + dy * share
                break
            x, y, path._target = x + dx, y + dy, leg + 1
            if distance > 0:
                time, path._waiting = time - distance / path.speed, path.wait
        body.vx, body.vy = (x - body.x) / dt, (y - body.y) / dt
