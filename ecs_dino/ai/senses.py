"""What walking enemies can tell about the ground, by rays cast for all of them at once."""

import functools

import numpy as np

from ecs_dino.jit.arithmetic import cos_sin
from ecs_dino.jit.records import Array
from ecs_dino.physics.bodies.body import COLLIDER, NO_ENTITY
from ecs_dino.physics.collision.colliders import Colliders
from ecs_dino.physics.collision.space import PLATFORMS, STATICS
from ecs_dino.physics.queries.casts import RAY, HitRow, QueryFilter, cast_many

_ARC_SEGMENTS = 24
_SOLIDS = STATICS | PLATFORMS


def bounds_of(colliders: Colliders, rows: Array) -> tuple[Array, Array, Array, Array]:
    """Left, bottom, right and top. A body with no collider is a point."""
    bodies, pieces = colliders.bodies.data, np.asarray(colliders.space().pieces)
    x, y, shapes = bodies["x"][rows], bodies["y"][rows], bodies["shape"][rows]
    solid = bodies["has"][rows] & COLLIDER != 0
    x0, y0, x1, y1 = (pieces[side][shapes * solid] * solid for side in ("x0", "y0", "x1", "y1"))
    return x + x0, y + y0, x + x1, y + y1


_cos_sin = functools.lru_cache(maxsize=64)(cos_sin)


class Senses:
    """The view of some characters. Each method takes and returns arrays with a row for each."""

    def __init__(self, colliders: Colliders, characters: Array, dt: float) -> None:
        self._colliders, self._characters, self._dt = colliders, characters, dt
        table, rows = colliders.bodies, characters["body"]
        self.left, self.bottom, self.right, self.top = bounds_of(colliders, rows)
        self._layers = table.data["collides_with"][rows]
        slopes = list(map(_cos_sin, characters["max_slope"].tolist()))
        self._flat_enough, sines = np.array(slopes).reshape(-1, 2).T
        self._incline = sines / self._flat_enough

    def subset(self, chosen: Array) -> "Senses":
        return Senses(self._colliders, self._characters[chosen], self._dt)

    def front(self, direction: Array) -> Array:
        return np.where(direction > 0, self.right, self.left)

    def stopping_distance(self, pace: Array | float) -> Array:
        speed = self._characters["run_speed"] * pace
        return np.asarray(speed * (self._characters["acceleration_time"] / 2 + self._dt) + 1)

    def rays(self, x0: Array, y0: Array, x1: Array, y1: Array) -> Array:
        """Cast at the solids that each collides with. The arrays may have a second axis."""
        x0, y0, x1, y1 = np.broadcast_arrays(x0, y0, x1, y1)
        found, space = np.empty(x0.shape, HitRow.dtype), self._colliders.space(_SOLIDS)
        for layers in np.unique(self._layers).tolist():
            chosen = self._layers == layers
            starts = np.stack([x0[chosen].ravel(), y0[chosen].ravel()], axis=1)
            ends = np.stack([x1[chosen].ravel(), y1[chosen].ravel()], axis=1)
            hits = np.empty(len(starts), HitRow.dtype)
            wanted = QueryFilter(_SOLIDS, layers, sensors=False, ignore=NO_ENTITY)
            cast_many(space, wanted, RAY, starts, ends, False, hits)
            found[chosen] = hits.reshape(-1, *x0.shape[1:])
        return found

    def is_clear(self, x0: Array, y0: Array, x1: Array, y1: Array) -> Array:
        return np.asarray(self.rays(x0, y0, x1, y1)["entity"] == NO_ENTITY)

    def ledge_ahead(self, direction: Array, look: Array) -> Array:
        """Whether the ground `look` px ahead is further down than a step or a slope would be."""
        fall = self._characters["step_height"] + look * self._incline
        # On the way down a slope, the front of a box hangs above it.
        top = self.bottom + fall
        bottom = self.bottom - fall - (self.right - self.left) * self._incline
        offsets = np.stack([-0.5 + 0 * look, look], 1)
        x = self.front(direction)[:, None] + direction[:, None] * offsets
        under, ahead = self.rays(x, top[:, None], x, bottom[:, None]).T
        return np.asarray((ahead["entity"] == NO_ENTITY) | (under["y"] - ahead["y"] > fall))

    def can_land(self, x: Array, direction: Array, gravity: Array, depth: Array) -> Array:
        """Whether a full jump with its front at `x` finds footing at most `depth` px down."""
        c = self._characters
        launch = np.sqrt(2 * gravity * c["jump_height"])
        flight = (launch + np.sqrt(2 * gravity * (c["jump_height"] + depth))) / gravity
        t = flight[:, None] * np.linspace(0, 1, _ARC_SEGMENTS + 1)
        # Allow for the run-up that it may lack.
        lag = c["acceleration_time"] / np.maximum(2 * c["air_control"], 0.1) + self._dt
        xs = x[:, None] + (direction * c["run_speed"])[:, None] * np.maximum(t - lag[:, None], 0)
        ys = (self.bottom + 0.1)[:, None] + launch[:, None] * t - gravity[:, None] * t * t / 2
        hits = self.rays(xs[:, :-1], ys[:, :-1], xs[:, 1:], ys[:, 1:])
        first = hits[np.arange(len(hits)), (hits["entity"] != NO_ENTITY).argmax(axis=1)]
        return np.asarray(first["ny"] >= self._flat_enough)

    def can_mount(self, direction: Array) -> Array:
        """Whether the wall in front is lower than a jump."""
        y = self.bottom + self._characters["jump_height"] - 1
        x = self.front(direction)
        return self.is_clear(x - direction, y, x + 2 * direction, y)
