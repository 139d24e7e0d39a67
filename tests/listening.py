"""Asks the mixer for samples, as a device would."""

import numpy as np

from ecs_dino.audio import mixer

RATE = 48_000


class Listener:
    def __init__(self, name, rate, mix, prepare):
        assert rate == RATE
        self.mix, self.prepare = mix, prepare

    def close(self):
        pass


def hear(seconds, frames=480):
    parts = []
    for _ in range(round(seconds * RATE / frames)):
        mixer._advance(frames / RATE)
        mixer._stream.prepare()
        parts.append(mixer._stream.mix(frames))
    mixer._advance(0)
    return np.concatenate(parts)
