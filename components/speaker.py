"""Sounds that come from a place."""

from typing import Any, ClassVar

from ecs_dino import checked, component
from ecs_dino.audio import Sound
from ecs_dino.checks import fraction, optional, positive
from ecs_dino.components import Position


def _sound(name: str, value: Any) -> Sound:
    if not isinstance(value, Sound):
        raise TypeError(f'{name} must be a Sound("fire.ogg"), got {value!r:.60}.')
    return value


@component(requires=(Position,), sealed=True)
class Speaker:
    """Loops a sound at its entity, as the camera hears it. `SpeakerSystem` plays it.

    Args:
        sound: A `Sound`.
        volume: From 0 to 1, at the middle of the view.
        reach: The distance at which it has died away, in px. By default the width of the view.
    """

    presentation: ClassVar[bool] = True

    sound: Sound = checked(_sound)
    volume: float = checked(fraction, default=1.0)
    reach: float | None = checked(optional(positive), default=None)
