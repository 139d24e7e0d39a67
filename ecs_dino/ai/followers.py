"""Sorting the bodies that follow routes into crowds, and setting their velocities."""

import math
from typing import NamedTuple

import numpy as np

from ecs_dino._checks import ALL_LAYERS
from ecs_dino._tolerances import ROUNDING
from ecs_dino.components.route import FollowRoute, RouteState
from ecs_dino.jit.compiler import inlined, kernel
from ecs_dino.jit.records import NO_ROW, Array1, Array2, Record, Rows
from ecs_dino.physics.bodies.body import COLLIDER, KINEMATIC, Body
from ecs_dino.physics.collision.space import Space

_MOVING, _ARRIVED, _UNREACHABLE = map(int, RouteState)
_DETOUR = 1.09  # In open ground, a route in eight directions is at most this much longer.
# Two bodies that meet head on would push for ever, as would a fast one whose step cuts a rough
# corner. So one that makes under a share of its move picks a pace at random, for a spell of steps.
_HELD_UP, _PACES, _SPELL = 0.25, (1.0, 1.0, 0.3, 0.01), 32


class Crowd(Record):
    """What the followers that share a flow field have in common."""

    target: int
    x: float
    y: float
    radius: float
    layer: int
    collides_with: int


class Muster(NamedTuple):
    """A row for each follower."""

    crowds: Array1[np.int64]  # NO_ROW if it cannot move.
    centers: Array2[np.float64]
    lengths: Array1[np.float64]  # Of its move in this step.


class Orders(NamedTuple):
    """A row for each member of one crowd."""

    members: Array1[np.int64]
    starts: Array2[np.float64]
    ends: Array2[np.float64]
    distances: Array1[np.float64]
    goal_x: float
    goal_y: float


class Tick(NamedTuple):
    dt: float
    steps: int
    cell_size: float


@inlined
def _square_round(space: Space, body: Body) -> tuple[float, float, float]:
    """The centre and the width of a square that holds its collider."""
    if not body.has & COLLIDER:
        return body.x, body.y, 0.0
    box = space.pieces[body.shape]
    width = max(box.x1 - box.x0, box.y1 - box.y0)
    return body.x + (box.x0 + box.x1) / 2, body.y + (box.y0 + box.y1) / 2, width


@inlined
def _pace_of(follower: FollowRoute, body: Body, steps: int) -> float:
    """The share of its speed that it uses in this step."""
    dx, dy, least = body.x - body.prev_x, body.y - body.prev_y, _HELD_UP * follower._tried
    if body.kind == KINEMATIC or dx * dx + dy * dy >= least * least:
        return 1.0
    mixed = (body.entity + 40_503 * (steps // _SPELL)) & 0xFFFF_FFFF
    for _ in range(2):
        mixed = (mixed ^ mixed >> 16) * 0x45D_9F3B & 0xFFFF_FFFF
    return _PACES[(mixed >> 16) % len(_PACES)]


@inlined
def _join(crowds: Rows[Crowd], count: int, follower: FollowRoute, body: Body, radius: float) -> int:
    """The row of the follower's crowd. If it is the first, that is `count`."""
    has_collider = body.has & COLLIDER != 0
    layer = body.layer if has_collider else ALL_LAYERS
    collides_with = body.collides_with if has_collider else ALL_LAYERS
    new = crowds[count]
    new.target, new.x, new.y = follower._target, follower._x, follower._y
    new.radius, new.layer, new.collides_with = radius, layer, collides_with
    for n in range(count):
        old = crowds[n]
        has_same_goal = (old.target == new.target) & (old.x == new.x) & (old.y == new.y)
        has_same_layers = (old.layer == layer) & (old.collides_with == collides_with)
        if has_same_goal & has_same_layers & (old.radius == radius):
            return n
    return count


@kernel
def muster_followers(
    space: Space, followers: Rows[FollowRoute], tick: Tick, muster: Muster, crowds: Rows[Crowd]
) -> int:
    """Returns the number of crowds. Widths round up to whole cells, so that there are few."""
    count = 0
    for n in range(len(followers)):
        follower, muster.crowds[n] = followers[n], NO_ROW
        if follower.body == NO_ROW or space.bodies[follower.body].kind < KINEMATIC:
            continue
        body = space.bodies[follower.body]
        muster.centers[n, 0], muster.centers[n, 1], width = _square_round(space, body)
        muster.lengths[n] = follower.speed * _pace_of(follower, body, tick.steps) * tick.dt
        radius = max(np.ceil(width / tick.cell_size - ROUNDING), 1.0) * tick.cell_size / 2
        muster.crowds[n] = _join(crowds, count, follower, body, radius)
        count = max(count, muster.crowds[n] + 1)
    return count


@inlined
def _state_of(follower: FollowRoute, orders: Orders, n: int, cell_size: float) -> int:
    if orders.distances[n] == math.inf:
        return _UNREACHABLE
    dx, dy = orders.goal_x - orders.starts[n, 0], orders.goal_y - orders.starts[n, 1]
    is_near = math.sqrt(dx * dx + dy * dy) <= follower.within + ROUNDING
    is_direct = orders.distances[n] <= _DETOUR * follower.within + 2 * cell_size
    return _ARRIVED if is_near and is_direct else _MOVING


@kernel
def steer_followers(
    bodies: Rows[Body], followers: Rows[FollowRoute], tick: Tick, orders: Orders
) -> None:
    """Set each member's state, and the velocity that takes it from its start to its end."""
    for n in range(len(orders.members)):
        follower = followers[orders.members[n]]
        body, state = bodies[follower.body], _state_of(follower, orders, n, tick.cell_size)
        dx, dy = orders.ends[n, 0] - orders.starts[n, 0], orders.ends[n, 1] - orders.starts[n, 1]
        if state != _MOVING:
            dx = dy = 0.0
        follower.state, follower._tried = state, math.sqrt(dx * dx + dy * dy)
        if body.kind == KINEMATIC:
            body.vx, body.vy = dx / tick.dt, dy / tick.dt
        else:
            body.prev_x, body.prev_y = body.x - dx, body.y - dy
