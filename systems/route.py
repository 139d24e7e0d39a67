"""Bodies that find their way round walls."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ecs_dino._checks import Point, positive
from ecs_dino.ai.followers import Crowd, Muster, Orders, Tick, muster_followers, steer_followers
from ecs_dino.ai.senses import bounds_of
from ecs_dino.components import FollowRoute
from ecs_dino.ecs.system import System
from ecs_dino.ecs.tables import Tables
from ecs_dino.jit.records import Array
from ecs_dino.physics.bodies.body import NO_ENTITY
from ecs_dino.physics.collision.colliders import Colliders
from ecs_dino.routes import FlowField, RouteGrid, checked_bounds

MAX_FIELD_CELLS = 128_000_000  # In all the fields of one step. Each takes four bytes.
_SPARE_GRIDS = 8  # Kept though no follower needs them: a spinning box's width comes and goes.
_Key = tuple[Any, ...]


class RouteSystem(System):
    """Sets the velocity and the state of each body with a `FollowRoute`. It goes before Verlet.

    Followers with the same goal, the same layers and the same width in cells share a flow field.

    Args:
        cell_size: As for `RouteGrid`. Half a tile is the largest that suits every body.
        bounds: As for `RouteGrid`.
    """

    runs = (FollowRoute,)

    def __init__(self, cell_size: float = 8.0, *, bounds: Sequence[float] | None = None) -> None:
        self.cell_size = positive("cell_size", cell_size)
        self.bounds = checked_bounds("bounds", bounds)
        self._forget()

    def _forget(self) -> None:
        self._made_for: object = None
        self._grids: dict[_Key, RouteGrid] = {}
        self._fields: dict[_Key, FlowField] = {}

    def process(self, dt: float) -> None:
        tables = self.world.resources[Tables]
        if not (count := tables.count(FollowRoute)):
            return
        colliders, followers = self.world.resources[Colliders], tables.rows(FollowRoute)
        tick = Tick(float(dt), self.world.steps, positive("cell_size", self.cell_size))
        muster = Muster(np.empty(count, np.int64), np.empty((count, 2)), np.empty(count))
        crowds = np.empty(count, Crowd.dtype)
        crowds = crowds[: muster_followers(colliders.space(), followers, tick, muster, crowds)]
        for n, field in enumerate(self._fields_for(crowds.tolist())):
            orders = _orders(field, muster, np.flatnonzero(muster.crowds == n))
            steer_followers(colliders.bodies.data, followers, tick, orders)
        colliders.bodies.note_moves()

    def _fields_for(self, crowds: list[_Key]) -> list[FlowField | None]:
        """For each crowd, its field with the goal up to date, or None if the goal is nowhere."""
        grids = self._grids_for({crowd[3:] for crowd in crowds})
        if (cells := sum(grids[crowd[3:]].cell_count for crowd in crowds)) > MAX_FIELD_CELLS:
            raise ValueError(
                f"RouteSystem: {len(crowds):,} flow fields would have {cells:,} cells, and the "
                f"limit is {MAX_FIELD_CELLS:,}. Share goals, or give it a larger cell_size."
            )
        before, self._fields = self._fields, {}
        # A point that has moved makes a new crowd, but is often in the same cell.
        spare = {crowd[3:]: before[crowd] for crowd in before.keys() - set(crowds)}
        for crowd in crowds:
            (target, x, y), grid = crowd[:3], grids[crowd[3:]]
            goal = grid.nearest((x, y)) if target == NO_ENTITY else self._center_of(target)
            if goal is not None:
                field = before.get(crowd) or spare.pop(crowd[3:], None) or grid.flow_field(goal)
                self._fields[crowd], field.goal = field, goal
        return list(map(self._fields.get, crowds))

    def _grids_for(self, bodies: set[_Key]) -> dict[_Key, RouteGrid]:
        """A grid for each radius, layer and mask."""
        world, size, bounds = settings = self.world, self.cell_size, self.bounds
        if self._made_for != settings or len(self._grids) > len(bodies) + _SPARE_GRIDS:
            self._forget()
            self._made_for = settings
        for radius, layer, mask in bodies - self._grids.keys():
            grid = RouteGrid(world, size, radius, bounds=bounds, layer=layer, collides_with=mask)
            self._grids[radius, layer, mask] = grid
        return self._grids

    def _center_of(self, entity: int) -> Point | None:
        colliders = self.world.resources[Colliders]
        if (slot := colliders.bodies.slot_of.get(entity)) is None:
            return None
        left, bottom, right, top = bounds_of(colliders, np.array([slot.row]))
        return (left + right).item() / 2, (bottom + top).item() / 2

    def __getstate__(self) -> dict[str, Any]:
        """Grids and fields are caches."""
        return {"cell_size": self.cell_size, "bounds": self.bounds}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._forget()


def _orders(field: FlowField | None, muster: Muster, members: Array) -> Orders:
    starts = muster.centers.take(members, axis=0)
    if field is None:
        return Orders(members, starts, starts, np.full(len(members), np.inf), 0.0, 0.0)
    return Orders(members, starts, *field.follow(starts, muster.lengths[members]), *field.goal)
