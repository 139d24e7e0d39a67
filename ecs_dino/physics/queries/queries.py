"""Answers to questions about space."""

import math
from typing import NamedTuple

import numpy as np

from ecs_dino.checks import Point, between, integer, layer_bits, point
from ecs_dino.ecs.resources import EngineResource
from ecs_dino.ecs.tables import Tables
from ecs_dino.geometry.pieces import Baked, box_piece, circle_piece
from ecs_dino.jit.arithmetic import lengths
from ecs_dino.jit.records import Array, with_room
from ecs_dino.physics.bodies.body import COLLIDER, NO_ENTITY
from ecs_dino.physics.collision.colliders import Colliders
from ecs_dino.physics.collision.space import Space
from ecs_dino.physics.queries.casts import (
    RAY,
    HitRow,
    QueryFilter,
    cast_many,
    find_in_box,
    find_near,
    measure_pairs,
    trees_for,
)
from ecs_dino.spatial.box_tree import Aabb

POINT = circle_piece((0, 0), 0)  # Gaps from a circle are true distances.
_DISTANCE = between(0, math.inf)
FIRST_SEARCH, LAST_SEARCH = 32.0, 1e150  # px from a point, in a search for the nearest.


class Hit(NamedTuple):
    """What a ray, a moving shape or a search found.

    Attributes:
        entity: Whose collider it is.
        distance: In px from the start; 0 if that is inside the collider.
        point: Where, on the collider.
        normal: The unit vector out of the collider there.
    """

    entity: int
    distance: float
    point: Point
    normal: Point


class RayHits(NamedTuple):
    """The fields of `Hit`, with a row for each ray. A miss has entity -1 and distance inf."""

    entity: Array
    distance: Array
    point: Array
    normal: Array


class Touching(NamedTuple):
    """Two colliders in contact.

    Attributes:
        a: The lower entity.
        b: The other.
        normal: A unit vector from `b` towards `a`.
        depth: Their overlap in px; slightly negative if they rest just apart.
        point: Where they meet.
    """

    a: int
    b: int
    normal: Point
    depth: float
    point: Point


class Queries(EngineResource):
    """Each sees the colliders where they are now."""

    def __init__(self, tables: Tables, colliders: Colliders) -> None:
        self._tables, self._colliders = tables, colliders
        self.found = HitRow.zeros(1)

    def at_point(self, xy: Point, wanted: QueryFilter) -> list[int]:
        return self.overlapping(POINT, xy, wanted)

    def in_region(
        self, corner: Point, opposite: Point, wanted: QueryFilter, exact: bool
    ) -> list[int]:
        (x0, x1), (y0, y1) = map(sorted, zip(corner, opposite, strict=True))
        if exact:
            return self.overlapping(box_piece(x0, y0, x1, y1), (0.0, 0.0), wanted)
        count = find_in_box(self.space(wanted.trees), self.found, wanted, Aabb(x0, y0, x1, y1))
        return sorted(self.found["entity"][:count].tolist())

    def overlapping(self, shape: Baked, xy: Point, wanted: QueryFilter) -> list[int]:
        return sorted(self._near(shape, xy, 0.0, wanted)["entity"].tolist())

    def nearest(self, xy: Point, max_distance: float, wanted: QueryFilter) -> Hit | None:
        _DISTANCE("max_distance", max_distance)
        reach, limit = FIRST_SEARCH, min(float(max_distance), LAST_SEARCH)
        while not len(found := self._near(POINT, xy, min(reach, limit), wanted)):
            if reach >= limit:
                return None
            reach *= 4 if reach < 1e9 else reach
        return _hits_around(xy, found, 1)[0]

    def nearest_all(self, xy: Point, max_distance: float, wanted: QueryFilter) -> list[Hit]:
        reach = min(_DISTANCE("max_distance", max_distance), LAST_SEARCH)
        return _hits_around(xy, self._near(POINT, xy, reach, wanted))

    def cast(
        self,
        start: Point,
        end: Point,
        wanted: QueryFilter,
        shape: Baked = RAY,
        *,
        every: bool = False,
    ) -> list[Hit]:
        start, end = point("start", start), point("end", end)
        space, path = self.space(wanted.trees), np.array([start, end])
        count = cast_many(space, self.found, shape, path[:1], path[1:], wanted, every)
        length = math.dist(start, end)
        return [
            Hit(entity, share * length, (x, y), (nx, ny))
            for entity, share, x, y, nx, ny in _in_order(self.found[:count]).tolist()
        ]

    def cast_rays(self, starts: Array, ends: Array, wanted: QueryFilter) -> RayHits:
        if len(starts) != len(ends):
            raise ValueError(f"There are {len(starts)} starts but {len(ends)} ends.")
        found = np.empty(len(starts), HitRow.dtype)
        cast_many(self.space(wanted.trees), found, RAY, starts, ends, wanted, False)
        missed = found["entity"] == NO_ENTITY
        distances = found["distance"] * np.where(missed, 1, lengths(*(ends - starts).T))
        points, normals = (np.stack([found[x], found[y]], 1) for x, y in (("x", "y"), ("nx", "ny")))
        return RayHits(found["entity"], distances, points, normals)

    def measure(self, pairs: list[tuple[int, int]]) -> list[Touching]:
        self._tables.sync_from_esper()
        table, entities = self._colliders.bodies, np.array(pairs, np.int64).reshape(-1, 2)
        rows = table.rows_of(entities)
        solid = (table.data["has"][rows] & COLLIDER).all(axis=1)
        found = np.empty(solid.sum(), HitRow.dtype)
        measure_pairs(self._colliders.space(), rows[solid], found)
        measured = zip(entities[solid].tolist(), found.tolist(), strict=True)
        return [
            Touching(a, b, (nx, ny), 0 - gap, (x, y))
            for (a, b), (_, gap, x, y, nx, ny) in measured
            if gap != math.inf
        ]

    def _near(self, shape: Baked, xy: Point, within: float, wanted: QueryFilter) -> Array:
        count = find_near(self.space(wanted.trees), self.found, shape, wanted, *xy, within)
        return self.found[:count]

    def space(self, trees: int) -> Space:
        """It also makes room in `found` for every body."""
        self._tables.sync_from_esper()
        self.found = with_room(self.found, len(self._colliders.bodies.slots))
        return self._colliders.space(trees)


def checked_filter(layers: int, sensors: bool, ignore: int | None, dynamic: bool) -> QueryFilter:
    left_out = NO_ENTITY if ignore is None else integer("ignore", ignore)
    if not 0 <= left_out < 2**63:  # No entity has such an id, and a kernel cannot take it.
        left_out = NO_ENTITY
    layers, sensors, dynamic = layer_bits("layers", layers), bool(sensors), bool(dynamic)
    return QueryFilter(trees_for(sensors, dynamic), layers, sensors, left_out, dynamic)


def _hits_around(xy: Point, found: Array, count: int | None = None) -> list[Hit]:
    found["distance"] = np.maximum(found["distance"], 0)
    return [
        Hit(entity, distance, (xy[0] - nx * distance, xy[1] - ny * distance), (nx, ny))
        for entity, distance, _, _, nx, ny in _in_order(found)[:count].tolist()
    ]


def _in_order(found: Array) -> Array:
    return found[np.lexsort((found["entity"], found["distance"]))] if len(found) > 1 else found
