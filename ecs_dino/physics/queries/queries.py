"""Answers to questions about space."""

import math
from typing import NamedTuple

import numpy as np

from ecs_dino._checks import Point, finite, integer, layer_bits, point
from ecs_dino.ecs.resources import Resource
from ecs_dino.ecs.tables import Tables
from ecs_dino.geometry.pieces import Baked, box_piece, circle_piece
from ecs_dino.jit.arithmetic import lengths
from ecs_dino.jit.records import Array, with_room
from ecs_dino.physics.bodies.body import COLLIDER, NO_ENTITY
from ecs_dino.physics.collision.colliders import Colliders
from ecs_dino.physics.collision.space import EVERYTHING, Space
from ecs_dino.physics.queries.casts import (
    RAY,
    HitRow,
    QueryFilter,
    cast_many,
    find_near,
    measure_pairs,
)

_POINT = circle_piece((0, 0), 0)  # Gaps from a circle are true distances.
_FIRST_SEARCH = 32.0  # px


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


class Queries(Resource):
    """Each sees the colliders where they are now."""

    def __init__(self, tables: Tables, colliders: Colliders) -> None:
        self._tables, self._colliders = tables, colliders
        self._found = HitRow.zeros(1)

    def at_point(self, xy: Point, wanted: QueryFilter) -> list[int]:
        return self.overlapping(_POINT, xy, wanted)

    def in_region(self, corner: Point, opposite: Point, wanted: QueryFilter) -> list[int]:
        xs, ys = map(sorted, zip(corner, opposite, strict=True))
        return self.overlapping(box_piece(xs[0], ys[0], xs[1], ys[1]), (0.0, 0.0), wanted)

    def overlapping(self, shape: Baked, xy: Point, wanted: QueryFilter) -> list[int]:
        return sorted(self._near(shape, xy, 0.0, wanted)["entity"].tolist())

    def nearest(self, xy: Point, max_distance: float, wanted: QueryFilter) -> Hit | None:
        if max_distance != math.inf and finite("max_distance", max_distance) < 0:
            raise ValueError(f"max_distance must be 0 or more, got {max_distance!r}.")
        reach, limit = _FIRST_SEARCH, min(float(max_distance), 1e150)
        while not len(found := self._near(_POINT, xy, min(reach, limit), wanted)):
            if reach >= limit:
                return None
            reach *= 4 if reach < 1e9 else reach
        found["distance"] = np.maximum(found["distance"], 0)
        entity, distance, _, _, nx, ny = _in_order(found)[0].item()
        return Hit(entity, distance, (xy[0] - nx * distance, xy[1] - ny * distance), (nx, ny))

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
        space, path = self._space(), np.array([start, end])
        count = cast_many(space, wanted, shape, path[:1], path[1:], every, self._found)
        length = math.dist(start, end)
        return [
            Hit(entity, share * length, (x, y), (nx, ny))
            for entity, share, x, y, nx, ny in _in_order(self._found[:count]).tolist()
        ]

    def cast_rays(self, starts: Array, ends: Array, wanted: QueryFilter) -> RayHits:
        if len(starts) != len(ends):
            raise ValueError(f"There are {len(starts)} starts but {len(ends)} ends.")
        found = np.empty(len(starts), HitRow.dtype)
        cast_many(self._space(), wanted, RAY, starts, ends, False, found)
        missed = found["entity"] == NO_ENTITY
        distances = found["distance"] * np.where(missed, 1, lengths(*(ends - starts).T))
        points, normals = (np.stack([found[x], found[y]], 1) for x, y in (("x", "y"), ("nx", "ny")))
        return RayHits(found["entity"], distances, points, normals)

    def measure(self, pairs: list[tuple[int, int]]) -> list[Touching]:
        self._tables.catch_up()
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
        count = find_near(self._space(), wanted, shape, *xy, within, self._found)
        return self._found[:count]

    def _space(self) -> Space:
        self._tables.catch_up()
        self._found = with_room(self._found, len(self._colliders.bodies.slots))
        return self._colliders.space(EVERYTHING)


def checked_filter(layers: int, sensors: bool, ignore: int | None) -> QueryFilter:
    left_out = NO_ENTITY if ignore is None else integer("ignore", ignore)
    if not 0 <= left_out < 2**63:  # No entity has such an id, and a kernel cannot take it.
        left_out = NO_ENTITY
    return QueryFilter(EVERYTHING, layer_bits("layers", layers), bool(sensors), left_out)


def _in_order(found: Array) -> Array:
    return found[np.lexsort((found["entity"], found["distance"]))] if len(found) > 1 else found
