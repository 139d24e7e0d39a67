"""All that one step sees of the controls, and that as JSON, with nothing for what is idle."""

import json
from collections.abc import Set
from typing import Any, NamedTuple

from ecs_dino.checks import Point, finite, fraction, point, whole
from ecs_dino.input.bindings import Source

MAX_BYTES = 16_384
_ORIGIN = 0.0, 0.0
_compact = json.JSONEncoder(separators=(",", ":")).encode


class Frame(NamedTuple):
    """The first four are as in `Presses`, before the step has consumed anything."""

    levels: dict[Source, float]
    held: Set[Source]
    held_before: Set[Source]
    consumed: Set[Source]
    mouse: Point = _ORIGIN
    mouse_screen: Point = _ORIGIN
    scroll: float = 0.0
    typed: str = ""


def encoded(frame: Frame) -> bytes:
    """Each control is its name, its player, its level, and a bit for each set that it is in."""
    levels, *sets = frame[:4]
    controls = [
        (
            *source,
            levels.get(source, 0),
            sum(1 << n for n, each in enumerate(sets) if source in each),
        )
        for source in sorted(set(levels).union(*sets))
    ]
    content = dict(zip("cmpst", (controls, *frame[4:]), strict=True))
    content = {key: each for key, each in content.items() if each and each != _ORIGIN}
    return _compact(content).encode() if content else b""


def decoded(data: bytes) -> Frame:
    if not isinstance(data, bytes | bytearray):
        raise TypeError(f"A frame is the bytes that capture() gave, got {data!r:.60}.")
    try:
        if len(data) > MAX_BYTES:
            raise ValueError(f"it is over the limit of {MAX_BYTES:,} bytes")
        return _frame(json.loads(data or b"{}"))
    except (AttributeError, OverflowError, RecursionError, TypeError, ValueError) as error:
        raise ValueError(f"{bytes(data[:30])!r} is not a frame of input: {error!s:.100}") from None


def _frame(content: dict[str, Any]) -> Frame:
    levels, sets, typed = {}, [set[Source]() for _ in range(3)], content.get("t", "")
    for name, player, level, bits in content.get("c", ()):
        if type(name) is not str:
            raise TypeError("a name must be text")
        source = name, whole("player", player)
        if level:
            levels[source] = fraction("level", level)
        for n, each in enumerate(sets):
            each.update([source] * (bits >> n & 1))
    if type(typed) is not str or not content.keys() <= set("cmpst"):
        raise TypeError("it has something else in it")
    mouse, on_screen = (point("mouse", content.get(key, _ORIGIN)) for key in "mp")
    return Frame(
        levels,
        sets[0],
        sets[1],
        sets[2],
        mouse,
        on_screen,
        finite("scroll", content.get("s", 0)),
        typed,
    )
