"""Sorts followers into groups that share a flow field, and steers each along its group's."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ecs_dino import TIME_TOLERANCE, System, World, system
from ecs_dino.checks import ALL_LAYERS, positive
from ecs_dino.checks import bounds as checked_bounds
from ecs_dino.components import (
    Character,
    Collider,
    Dash,
    Kinematic,
    Motion,
    Position,
    PrevPosition,
    TopDown,
    Velocity,
)
from ecs_dino.routes import FlowField, RouteGrid

from ...components.route import FollowRoute, RouteState
from .fields import Build, Group, SharedFields

_ROUNDING = 1e-9
_DETOUR = 1.09  # In open ground, a route in eight directions is at most this much longer.
# Two bodies that meet head on would push for ever, as would a fast one whose step cuts a rough
# corner. So one that makes under a share of its move picks a pace at random, for a spell of steps.
_HELD_UP, _PACES, _SPELL = 0.25, (1.0, 1.0, 0.3, 0.01), 32


class RouteSystem(System):
    """Sets the velocity and the state of each body with a `FollowRoute`. It goes before Verlet.

    Followers with the same goal, the same layers and the same width in cells share a flow field.

    Args:
        cell_size: As for `RouteGrid`. Half a tile is the largest that suits every body.
        bounds: As for `RouteGrid`.
    """

    runs = (FollowRoute,)
    precompiles = (RouteGrid, FlowField)

    def __init__(self, cell_size: float = 8.0, *, bounds: Sequence[float] | None = None) -> None:
        self.cell_size = positive("cell_size", cell_size)
        self.bounds = None if bounds is None else checked_bounds("bounds", bounds)
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._fields: SharedFields | None = None
        self._make_room(0)

    def _make_room(self, count: int) -> None:
        """A row for each follower, in id order, and for each group."""
        self._starts, self._ends, self._goals = (np.zeros((count, 2)) for _ in range(3))
        self._lengths, self._distances = np.zeros(count), np.zeros(count)
        self._group_of, self._groups = np.zeros(count, np.int64), np.zeros((count, 6))
        self._row = self._group_count = 0

    def process(self, dt: float) -> None:
        if not (count := len(self.world.columns(FollowRoute))):
            return
        if count > len(self._starts):
            self._make_room(2 * count)
        self.cell_size, self._row, self._group_count = positive("cell_size", self.cell_size), 0, 0
        self._yield_on_foot(dt)
        self._yield_from_above(dt)
        self._gather(dt)
        self._follow_fields(self._group_of[: self._row])
        self._row = 0
        self._steer(dt)

    @system(compiled=True)
    def _yield_on_foot(self, route: FollowRoute, me: Character, entity: int, world: World) -> None:
        if me.stunned or world.has(entity, Dash):
            route.stunned = max(route.stunned, world.dt)

    @system(compiled=True)
    def _yield_from_above(self, route: FollowRoute, me: TopDown, entity: int, world: World) -> None:
        if me.stunned or world.has(entity, Dash):
            route.stunned = max(route.stunned, world.dt)

    @system(compiled=True)
    def _gather(
        self, route: FollowRoute, at: Position, _: Velocity, entity: int, world: World
    ) -> None:
        """Widths round up to whole cells, so that there are few groups."""
        (x, y), width, layer, collides_with = at, 0.0, ALL_LAYERS, ALL_LAYERS
        if world.has(entity, Collider):
            (x, y), (left, bottom, right, top) = world.center(entity), world.bounds(entity)
            collider, width = world.get(entity, Collider), max(right - left, top - bottom)
            layer, collides_with = collider.layer, collider.collides_with
        radius = max(math.ceil(width / self.cell_size - _ROUNDING), 1) * self.cell_size / 2
        key = float(route._target), route._x, route._y, radius, float(layer), float(collides_with)
        row, self._row = self._row, self._row + 1
        self._starts[row, 0], self._starts[row, 1], self._group_of[row] = x, y, self._join(key)
        self._lengths[row] = route.speed * _pace(world, entity, route, at) * world.dt

    def _join(self, key: tuple[float, float, float, float, float, float]) -> int:
        """The number of the group with this key, which may be a new one."""
        for group in range(self._group_count - 1, -1, -1):  # The newest is the likeliest.
            it = self._groups[group]
            if (it[0], it[1], it[2], it[3], it[4], it[5]) == key:
                return group
        for n in range(len(key)):
            self._groups[self._group_count, n] = key[n]
        self._group_count += 1
        return self._group_count - 1

    def _follow_fields(self, group_of: Any) -> None:
        settings = self.world, self.cell_size, self.bounds
        if self._fields is None or self._fields.settings != settings:
            self._fields = SharedFields(*settings)
        groups = [
            Group(int(target), (x, y), Build(radius, int(layer), int(mask)))
            for target, x, y, radius, layer, mask in self._groups[: self._group_count].tolist()
        ]
        for group, field in enumerate(self._fields.of(groups)):
            rows = np.flatnonzero(group_of == group)
            if field is None:
                self._distances[rows] = math.inf
                continue
            ends, distances = field.follow(self._starts.take(rows, axis=0), self._lengths[rows])
            self._ends[rows, 0], self._ends[rows, 1] = ends.T
            self._distances[rows], self._goals[group] = distances, field.goal

    @system(compiled=True)
    def _steer(
        self, route: FollowRoute, at: Position, _: Velocity, motion: Motion, entity: int,
        world: World,
    ) -> None:  # fmt: skip
        row, self._row = self._row, self._row + 1
        route.state, dx, dy = self._state(route, row), 0.0, 0.0
        is_stunned, left = route.stunned > 0, route.stunned - world.dt
        route.stunned = left if left > TIME_TOLERANCE else 0.0
        if route.state == RouteState.MOVING and not is_stunned:
            dx = self._ends[row, 0] - self._starts[row, 0]
            dy = self._ends[row, 1] - self._starts[row, 1]
        route._tried = math.sqrt(dx * dx + dy * dy)
        if world.has(entity, Kinematic):
            kinematic = world.get(entity, Kinematic)
            kinematic.vx, kinematic.vy = dx / world.dt, dy / world.dt
        elif not is_stunned:
            before = world.get(entity, PrevPosition)
            before.x, before.y = at.x - dx, at.y - dy
            motion.drive()

    def _state(self, route: FollowRoute, row: int) -> RouteState:
        if self._distances[row] == math.inf:
            return RouteState.UNREACHABLE
        goal, start = self._goals[self._group_of[row]], self._starts[row]
        dx, dy = goal[0] - start[0], goal[1] - start[1]
        is_near = math.sqrt(dx * dx + dy * dy) <= route.within + _ROUNDING
        is_direct = self._distances[row] <= _DETOUR * route.within + 2 * self.cell_size
        return RouteState.ARRIVED if is_near and is_direct else RouteState.MOVING

    def __getstate__(self) -> dict[str, Any]:
        """The rest is a cache."""
        return {"cell_size": self.cell_size, "bounds": self.bounds}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._start_afresh()


def _pace(world: World, entity: int, route: FollowRoute, at: Position) -> float:
    """The share of its speed that it uses in this step."""
    if world.has(entity, Kinematic):
        return 1.0
    before = world.get(entity, PrevPosition)
    dx, dy, least = at.x - before.x, at.y - before.y, _HELD_UP * route._tried
    if dx * dx + dy * dy >= least * least:
        return 1.0
    mixed = (entity + 40_503 * (world.steps // _SPELL)) & 0xFFFF_FFFF
    for _ in range(2):
        mixed = (mixed ^ mixed >> 16) * 0x45D_9F3B & 0xFFFF_FFFF
    return _PACES[(mixed >> 16) % len(_PACES)]
