"""Keeps what stands on a moving platform from trembling on it.

Each body is drawn at the nearest pixel, so two that are 4.4 px apart would be drawn 4 and 5 px
apart by turns as they move. A rider is drawn a whole number of pixels from its platform instead.
"""

import numpy as np

from ecs_dino._tolerances import RIDING_NORMAL
from ecs_dino.graphics.quads import HALF
from ecs_dino.jit.records import NO_ROW, Array
from ecs_dino.physics.bodies.body import CHARACTER, COLLIDER
from ecs_dino.physics.bodies.table import BodyTable
from ecs_dino.physics.collision.broad import entities_of

# px a step. Moves that differ by less are the same. A prime, so that no round speed is on a tie.
_SAME_MOVE = 1 / 307


def as_drawn(bodies: BodyTable, touches: Array, zoom: float) -> Array:
    """The body rows, or a copy of them in which riders are moved by up to half a pixel."""
    riders, platforms = _standing(bodies, touches)
    if not len(riders):
        return bodies.data
    movers = bodies.movers
    drawn = bodies.data.view(np.uint8).copy().view(movers.dtype)  # As bytes it is far quicker.
    moves = movers["x"] - movers["last_x"], movers["y"] - movers["last_y"]
    companions, leaders = _keeping_pace(movers, moves, riders)
    # Riders come last, so that each keeps to its own platform.
    riders = np.concatenate([companions, riders])
    platforms = np.concatenate([platforms[leaders], platforms])
    for axis, move in zip("xy", moves, strict=True):
        is_carried = np.abs(move[riders] - move[platforms]) < _SAME_MOVE
        rows, under = riders[is_carried], platforms[is_carried]
        gap = np.floor((movers[axis][rows] - movers[axis][under]) * zoom + HALF) / zoom
        for field in (axis, f"last_{axis}"):
            drawn[field][rows] = movers[field][under] + gap
    return drawn


def _is_platform(rows: Array) -> Array:
    return np.asarray((rows["kind"] < CHARACTER) & (rows["has"] & COLLIDER != 0) & ~rows["sensor"])


def _standing(bodies: BodyTable, touches: Array) -> tuple[Array, Array]:
    """The rows of the bodies that are on top of a platform, and of their platforms."""
    if not (len(touches) and (is_platform := _is_platform(bodies.movers)).any()):
        return np.empty(0, np.int64), np.empty(0, np.int64)
    pairs = np.stack(entities_of(touches["key"][touches["ny"] > RIDING_NORMAL]))
    rows = bodies.rows_of(pairs[:, np.isin(pairs[1], bodies.movers["entity"][is_platform])])
    riders = bodies.data[rows[0]]
    rows = rows[:, (rows[0] != NO_ROW) & (riders["kind"] >= CHARACTER) & ~riders["sensor"]]
    return rows[0], rows[1]


def _keeping_pace(movers: Array, moves: tuple[Array, Array], riders: Array) -> tuple[Array, Array]:
    """The rows that move just as a rider does, such as its hat, and which rider each goes with."""
    paces = np.rint(moves[0] / _SAME_MOVE) + 1j * np.rint(moves[1] / _SAME_MOVE)
    known, first = np.unique(paces[riders], return_index=True)
    nearest = np.searchsorted(known, paces).clip(max=len(known) - 1)
    rows = np.flatnonzero((known[nearest] == paces) & (paces != 0) & ~_is_platform(movers))
    return rows, first[nearest[rows]]
