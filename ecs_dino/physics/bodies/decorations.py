"""A restore leaves Decorations as they are, but one that is not finite would stop every step."""

import numpy as np

from ecs_dino.ecs.resources import EngineResource
from ecs_dino.ecs.words import mask_of
from ecs_dino.jit.records import Array
from ecs_dino.physics.bodies.body import Body
from ecs_dino.physics.bodies.poses import Poses

_FLOATS = [name for name in Body.dtype.names or () if Body.dtype[name].kind == "f"]
_FLOAT_WORDS = np.flatnonzero(mask_of(Body.dtype, _FLOATS))
_PLACES = "x", "y", "prev_x", "prev_y", "last_x", "last_y"  # Together, or it would gain speed.


class DecorationRepair(EngineResource):
    """Gives a broken Decoration its saved numbers, or if it is newer, those of a blank row."""

    def __init__(self, poses: Poses) -> None:
        self._bodies, self._spins = poses.bodies, poses.spins

    def save(self) -> Array:
        return self._words().reshape(-1).view(Body.dtype)

    def _words(self) -> Array:
        return self._bodies.words.take(self._bodies.sides()[1][1], axis=0)

    def restore(self, saved: Array) -> None:
        if not len(words := self._words()):
            return
        table, now = self._bodies, words.reshape(-1).view(Body.dtype)
        is_sound = np.isfinite(words.view(np.float64).take(_FLOAT_WORDS, axis=1)).all(axis=1)
        for entity in now["entity"][~is_sound].tolist():
            slot, blank = table.slot_of[entity], np.frombuffer(table.blank, Body.dtype)
            body, then = table.data[slot.row], [*saved[saved["entity"] == entity], *blank][0]
            for name in _FLOATS:
                if name in _PLACES or not np.isfinite(body[name]):
                    body[name] = then[name]
            table.touch(slot)
            table.shapes.note_change()  # So that its Pose is made again.
        spins, rows = self._spins.columns, self._spins.sides()[1][1]
        for name in ("speed", "torque") if len(rows) else ():
            spins[name][rows[~np.isfinite(spins[name][rows])]] = 0
