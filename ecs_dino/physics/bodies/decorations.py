"""A restore leaves Decorations as they are, but one that is not finite would stop every step."""

import numpy as np

from ecs_dino.ecs.decoration import FIRST_DECORATION
from ecs_dino.ecs.resources import EngineResource
from ecs_dino.ecs.words import mask_of, words_of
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
        return self._bodies.rows.compress(self._bodies.entities >= FIRST_DECORATION)

    def restore(self, saved: Array) -> None:
        table, blank = self._bodies, np.frombuffer(self._bodies.blank, Body.dtype)
        if not len(now := self.save()):
            return
        is_sound = np.isfinite(words_of(now).view(np.float64)[:, _FLOAT_WORDS]).all(axis=1)
        for entity in now["entity"][~is_sound].tolist():
            slot = table.slot_of[entity]
            body, then = table.data[slot.row], [*saved[saved["entity"] == entity], *blank][0]
            for name in _FLOATS:
                if name in _PLACES or not np.isfinite(body[name]):
                    body[name] = then[name]
            table.touch(slot)
            table.shapes.note_change()  # So that its Pose is made again.
        spins = self._spins.rows
        for name in ("speed", "torque") if len(spins) else ():
            spins[name][~np.isfinite(spins[name]) & (spins["entity"] >= FIRST_DECORATION)] = 0
