"""Words on the screen."""

import os
from typing import Any

from ecs_dino._checks import positive, truth, unknown
from ecs_dino.assets.colors import Color, checked_color
from ecs_dino.assets.files import find_asset
from ecs_dino.components._drawn import DrawnImage, Misnomer
from ecs_dino.components._looks import ColorField
from ecs_dino.ecs.component import attribute, component

ALIGNMENTS = {"left": 0.0, "center": 0.5, "right": 1.0}
FONT_FILES = (".ttf", ".otf", ".ttc")


def _words(name: str, value: Any) -> str:
    return str(value)


def _alignment(name: str, value: Any) -> str:
    if value not in ALIGNMENTS:
        raise unknown("alignment", value, ALIGNMENTS)
    return str(value)


def _optional_width(name: str, value: Any) -> float | None:
    return None if value is None else positive(name, value)


def _font(name: str, value: Any) -> str | None:
    if value is None:
        return None
    font = str(os.fspath(value))
    return str(find_asset("font", font)) if font.lower().endswith(FONT_FILES) else font


@component
class Text(DrawnImage):
    """A label at the entity's Position. With `hud=True` it stays on the screen.

    It also takes `anchor`, `offset`, `scale`, `rotation`, `z`, `opacity`, `parallax`, `hud` and
    `visible`, as a Sprite does.

    Args:
        text: What it says. A newline starts another line.
        color: Of the letters.
        size: In px. The pixel font is 8 px, and is enlarged by a whole number.
        font: The name of an installed font, or a font file. By default ASCII text is in the
            built-in pixel font, and other text is in the system's.
        align: How its lines line up: "left", "center" or "right".
        shadow: Adds a dark edge below and to the right.
        wrap: The width in px at which lines break, between words.
        bold: For a font other than the pixel font.
        italic: Likewise.
    """

    text: str = attribute(check=_words)
    color: Color = attribute(default="white", check=checked_color, kw_only=True, using=ColorField)
    size: float = attribute(default=16.0, check=positive, kw_only=True)
    font: str | None = attribute(default=None, check=_font, kw_only=True)
    align: str = attribute(default="left", check=_alignment, kw_only=True)
    shadow: bool = attribute(default=False, check=truth, kw_only=True)
    wrap: float | None = attribute(default=None, check=_optional_width, kw_only=True)
    bold: bool = attribute(default=False, check=truth, kw_only=True)
    italic: bool = attribute(default=False, check=truth, kw_only=True)
    colour, tint, font_size = Misnomer("color"), Misnomer("color"), Misnomer("size")

    def _derived(self) -> dict[str, Any]:
        return self._look()  # With no image, it is lettered again when next drawn.
