"""Colours as users write them, and as the GPU reads them."""

import contextlib
import functools
import re
from collections.abc import Sequence
from typing import Any

from ecs_dino.assets.decoding import color_names, parse_color
from ecs_dino.checks import finite, unknown

Color = str | Sequence[float]
WHITE = 0xFFFF_FFFF
_HEX = re.compile("#([0-9a-fA-F]{2}){3,4}")


def rgba(name: str, value: Any) -> tuple[int, ...]:
    """A check for a colour, as in `ecs_dino.checks`: red, green, blue and alpha, from 0 to 255."""
    if isinstance(value, str):
        if _HEX.fullmatch(value):  # The engine's own are of this form, and so load no Pillow.
            return (*bytes.fromhex(value[1:]), 255)[:4]
        try:
            value = parse_color(value)
        except ValueError:
            raise unknown(f"colour for {name}:", value, color_names()) from None
    try:
        channels = [finite(name, channel) for channel in value]
    except TypeError:
        channels = []
    if len(channels) not in (3, 4) or not all(0 <= channel <= 255 for channel in channels):
        raise ValueError(
            f"{name} must be a name, '#rrggbb', or 3 or 4 numbers from 0 to 255, got {value!r}."
        )
    return (*map(round, channels), 255)[:4]


def packed(name: str, value: Any) -> int:
    """The four bytes of a colour as one little-endian number."""
    try:
        return _remembered(name, value)
    except TypeError:  # A list or an array, which cannot be a key.
        return _pack(name, value)


def _pack(name: str, value: Any) -> int:
    if type(value) is tuple and len(value) == 3 and set(map(type, value)) == {int}:
        with contextlib.suppress(ValueError):
            return int.from_bytes(bytes((*value, 255)), "little")
    return int.from_bytes(bytes(rgba(name, value)), "little")


_remembered = functools.lru_cache(maxsize=1024)(_pack)


def checked_color(name: str, value: Any) -> Color:
    packed(name, value)
    return value if isinstance(value, str) else tuple(value)
