"""The part of a World that answers questions about space."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ecs_dino._checks import ALL_LAYERS, Point, finite, integer, layer_bits, point, point_array
from ecs_dino.ecs.entities import Entities
from ecs_dino.geometry import Shape
from ecs_dino.geometry.pieces import Baked, box_piece, circle_piece
from ecs_dino.geometry.shapes import checked_shape
from ecs_dino.jit.records import Array, with_room
from ecs_dino.physics.bodies.body import COLLIDES
from ecs_dino.physics.collision.space import EVERYTHING
from ecs_dino.physics.pipeline import Pipeline
from ecs_dino.physics.queries.casts import (
    NO_ENTITY,
    RAY,
    HitRow,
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


class Queries(Entities):
    """Each query sees colliders where they are now, and takes three filters.

    `layers` is a mask that a collider's layer must match, `sensors` says whether those count,
    and `ignore` is an entity to leave out.
    """

    def __init__(self) -> None:
        super().__init__()
        self._physics = Pipeline(self._store.bodies)
        self._found = HitRow.zeros(1)

    def query_point(
        self,
        xy: Point,
        *,
        layers: int = ALL_LAYERS,
        sensors: bool = True,
        ignore: int | None = None,
    ) -> list[int]:
        """The entities whose collider holds or touches a point, in id order."""
        found = self._near(_POINT, point("xy", xy), 0.0, _filter(layers, sensors, ignore))
        return sorted(found["entity"].tolist())

    def query_region(
        self, corner: Point, opposite: Point, *,
        layers: int = ALL_LAYERS, sensors: bool = True, ignore: int | None = None,
    ) -> list[int]:  # fmt: skip
        """The entities whose collider overlaps the box between two corners, in id order."""
        xs, ys = map(sorted, zip(point("corner", corner), point("opposite", opposite), strict=True))
        region = box_piece(xs[0], ys[0], xs[1], ys[1])
        found = self._near(region, (0.0, 0.0), 0.0, _filter(layers, sensors, ignore))
        return sorted(found["entity"].tolist())

    def query_shape(
        self, shape: Shape, xy: Point, *,
        layers: int = ALL_LAYERS, sensors: bool = True, ignore: int | None = None,
    ) -> list[int]:  # fmt: skip
        """The entities whose collider overlaps `shape` placed at `xy`, in id order."""
        baked = checked_shape("shape", shape)._baked
        found = self._near(baked, point("xy", xy), 0.0, _filter(layers, sensors, ignore))
        return sorted(found["entity"].tolist())

    def nearest(
        self, xy: Point, max_distance: float = math.inf, *,
        layers: int = ALL_LAYERS, sensors: bool = True, ignore: int | None = None,
    ) -> Hit | None:  # fmt: skip
        """The collider whose surface is closest to a point, if one is within `max_distance`."""
        xy, wanted = point("xy", xy), _filter(layers, sensors, ignore)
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

    def raycast(
        self, start: Point, end: Point, *,
        layers: int = ALL_LAYERS, sensors: bool = False, ignore: int | None = None,
    ) -> Hit | None:  # fmt: skip
        """The first collider on the segment from `start` to `end`."""
        hits = self._cast(RAY, start, end, _filter(layers, sensors, ignore), every=False)
        return hits[0] if hits else None

    def raycast_all(
        self, start: Point, end: Point, *,
        layers: int = ALL_LAYERS, sensors: bool = False, ignore: int | None = None,
    ) -> list[Hit]:  # fmt: skip
        """Every collider on the segment, nearest first."""
        return self._cast(RAY, start, end, _filter(layers, sensors, ignore), every=True)

    def raycast_many(
        self, starts: ArrayLike, ends: ArrayLike, *,
        layers: int = ALL_LAYERS, sensors: bool = False, ignore: int | None = None,
    ) -> RayHits:  # fmt: skip
        """`raycast` for (n, 2) arrays of starts and ends."""
        first, last = point_array("starts", starts), point_array("ends", ends)
        if len(first) != len(last):
            raise ValueError(f"There are {len(first)} starts but {len(last)} ends.")
        self._synced()
        found, space = np.empty(len(first), HitRow.dtype), self._physics.space(EVERYTHING)
        wanted = _filter(layers, sensors, ignore)
        cast_many(space, EVERYTHING, RAY.pieces, RAY.vertices, first, last, *wanted, False, found)
        missed = found["entity"] == NO_ENTITY
        distances = found["distance"] * np.where(missed, 1, np.hypot(*(last - first).T))
        points, normals = (np.stack([found[x], found[y]], 1) for x, y in (("x", "y"), ("nx", "ny")))
        return RayHits(found["entity"], distances, points, normals)

    def shape_cast(
        self, shape: Shape, start: Point, end: Point, *,
        layers: int = ALL_LAYERS, sensors: bool = False, ignore: int | None = None,
    ) -> Hit | None:  # fmt: skip
        """The first collider that `shape` meets as it moves from `start` to `end`."""
        baked = checked_shape("shape", shape)._baked
        hits = self._cast(baked, start, end, _filter(layers, sensors, ignore), every=False)
        return hits[0] if hits else None

    def _measure(self, pairs: list[tuple[int, int]]) -> list[Touching]:
        slots = self._synced().slots
        solid = {e for e, slot in slots.items() if slot.has & COLLIDES == COLLIDES}
        pairs = [pair for pair in pairs if solid.issuperset(pair)]
        rows = np.array([(slots[a].row, slots[b].row) for a, b in pairs], np.int64).reshape(-1, 2)
        found = np.empty(len(rows), HitRow.dtype)
        measure_pairs(self._physics.space(), rows, found)
        return [
            Touching(*pair, (nx, ny), 0 - gap, (x, y))
            for pair, (_, gap, x, y, nx, ny) in zip(pairs, found.tolist(), strict=True)
            if gap != math.inf
        ]

    def _near(self, shape: Baked, xy: Point, within: float, wanted: tuple[int, bool, int]) -> Array:
        self._found = with_room(self._found, len(self._synced().slots))
        space, (pieces, vertices) = self._physics.space(EVERYTHING), shape
        count = find_near(
            space, EVERYTHING, pieces, vertices, xy[0], xy[1], within, *wanted, self._found
        )
        return self._found[:count]

    def _cast(
        self, shape: Baked, start: Point, end: Point, wanted: tuple[int, bool, int], *, every: bool
    ) -> list[Hit]:
        start, end = point("start", start), point("end", end)
        self._found = with_room(self._found, len(self._synced().slots))
        space, path = self._physics.space(EVERYTHING), np.array([start, end])
        count = cast_many(
            space,
            EVERYTHING,
            shape.pieces,
            shape.vertices,
            path[:1],
            path[1:],
            *wanted,
            every,
            self._found,
        )
        length = math.dist(start, end)
        return [
            Hit(entity, share * length, (x, y), (nx, ny))
            for entity, share, x, y, nx, ny in _in_order(self._found[:count]).tolist()
        ]


def _filter(layers: int, sensors: bool, ignore: int | None) -> tuple[int, bool, int]:
    left_out = NO_ENTITY if ignore is None else integer("ignore", ignore)
    return layer_bits("layers", layers), bool(sensors), left_out


def _in_order(found: Array) -> Array:
    return found[np.lexsort((found["entity"], found["distance"]))] if len(found) > 1 else found
