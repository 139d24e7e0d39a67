"""What a dino sees, as numbers for an agent."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_dino import System, World, system
from ecs_dino.components import Character, Position, PrevPosition
from ecs_dino.lookahead import colliders_ahead
from ecs_dino.runner.layout import DINO_WIDTH, DT, HAZARD, PIT, SIGHT

Array = NDArray[Any]
SEEN = 3  # Obstacles in an observation.
OBSERVATION_SIZE = 4 + 5 * SEEN
OBSERVATION_LIMIT = 4.0
_FAR = 2.0  # Seconds to an obstacle that is not there.
_CREEP = 1e-9  # px/s. It stands in for 0, should an obstacle keep pace with the dino.


def _clipped(value: float) -> float:
    return min(max(value, -OBSERVATION_LIMIT), OBSERVATION_LIMIT)


class Observer(System):
    """It is in no list, since most steps are not observed. The dinos' ids must be consecutive."""

    def __init__(self, world: World, dinos: Array) -> None:
        self.world, self._dinos = world, dinos
        self._first = int(dinos[0]) if len(dinos) else 0
        self._values = np.zeros((len(dinos), OBSERVATION_SIZE), np.float32)
        seen = self._look(world)
        self._memory = seen.reshape(-1).view(np.uint8).data
        self._layer, self._vx = seen["layer"], seen["vx"]
        self._left, self._right = seen["left"], seen["right"]
        self._bottom, self._top = seen["bottom"], seen["top"]

    def observe(self) -> Array:
        self._memory[:] = self._look(self.world).tobytes()
        self._describe(DT)
        return self._values.copy()

    def _look(self, world: World) -> Array:
        layers = HAZARD | PIT
        return colliders_ahead(world, self._dinos, SIGHT, count=SEEN, height=900.0, layers=layers)

    @system(compiled=True)
    def _describe(self, entity: int, me: Character, now: Position, before: PrevPosition) -> None:
        row = entity - self._first
        if not 0 <= row < len(self._values):
            return
        values, speed = self._values[row], max(me.run_speed, 1.0)
        values[0], values[1] = _clipped(speed / 1000), _clipped((now.y - before.y) / DT / 1000)
        values[2], values[3] = me.grounded, me.ducking
        for n in range(SEEN):
            at, layer = 4 + 5 * n, self._layer[row, n]
            values[at] = values[at + 1] = _FAR
            if layer:
                closing = (speed - self._vx[row, n]) or _CREEP
                values[at] = _clipped((self._left[row, n] - DINO_WIDTH) / closing)
                values[at + 1] = _clipped(self._right[row, n] / closing)
            values[at + 2] = _clipped(self._bottom[row, n] / 100)
            values[at + 3] = _clipped(self._top[row, n] / 100)
            values[at + 4] = layer == PIT
