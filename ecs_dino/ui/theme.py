"""How every widget looks and sounds."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from ecs_dino.assets.colors import Color, checked_color
from ecs_dino.assets.fonts import FontSource, checked_font
from ecs_dino.assets.images import Image, optional_image
from ecs_dino.audio import Sound
from ecs_dino.checks import positive, whole
from ecs_dino.jit.records import Array

_FRAME = """
    ..ooo..
    .o###o.
    o#####o
    o#####o
    o#####o
    .o###o.
    ..ooo..
"""


@dataclass(frozen=True, kw_only=True)
class Theme:
    """Give one to the App, or to a `MenuSystem`.

    Args:
        font: As for `Text`.
        size: Of the text, in px. Gaps and borders grow with it. By default it suits the screen.
        text: The colour of words.
        accent: Of what is chosen, and of what sliders and bars hold.
        muted: Of what is disabled or empty, and of the plain panel's edge.
        background: Of the plain panel.
        panel: An image to use in place of that. Its corners stay, and the rest repeats.
        border: The side of those corners, in the image's pixels.
        move_sound: Plays as the focus moves or a value changes.
        choose_sound: Plays as something is chosen.
    """

    font: FontSource = None
    size: float | None = None
    text: Color = "#f4efe1"
    accent: Color = "#ffd24d"
    muted: Color = "#66708c"
    background: Color = "#161a2b"
    panel: Any = None
    border: int = 3
    move_sound: Sound | None = None
    choose_sound: Sound | None = None

    def __post_init__(self) -> None:
        held = vars(self)
        for name in ("text", "accent", "muted", "background"):
            held[name] = checked_color(f"Theme.{name}", held[name])
        held["font"] = checked_font("Theme.font", self.font)
        held["panel"] = optional_image("Theme.panel", self.panel)
        if self.size is not None:
            positive("Theme.size", self.size)
        if 2 * whole("Theme.border", self.border) >= min(self._frame.size):
            width, height = self._frame.size
            raise ValueError(
                f"Theme.border of {self.border} leaves no middle in a panel of {width} x {height}."
            )

    @functools.cached_property
    def _frame(self) -> Image:
        palette = {"o": self.muted, "#": self.background}
        frame: Image = self.panel or Image.from_text(_FRAME, palette)
        return frame


@functools.lru_cache(maxsize=32)
def nine_slice(image: Image, border: int, width: int, height: int, scale: int) -> Image:
    """The image at another size, with each of its pixels `scale` wide."""
    rows = _sources(image.height * scale, border * scale, height) // scale
    columns = _sources(image.width * scale, border * scale, width) // scale
    return Image(image.pixels[np.ix_(rows, columns)])


def _sources(length: int, border: int, wanted: int) -> Array:
    """For each pixel along one side, the one of the image that it shows."""
    places = np.arange(max(wanted, 2 * border, 1))
    sources = border + (places - border) % (length - 2 * border)
    sources[:border] = places[:border]
    sources[len(places) - border :] = np.arange(length - border, length)
    return sources
