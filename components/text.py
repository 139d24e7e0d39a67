"""Words on the screen."""

import functools
import operator
from typing import Any, NamedTuple

from ecs_dino.assets.colors import Color, checked_color
from ecs_dino.assets.fonts import FontSource, checked_font
from ecs_dino.assets.images import NO_IMAGE
from ecs_dino.assets.rich_text import Styles, styles_of
from ecs_dino.assets.text_layout import ALIGNMENTS, Look, laid_out
from ecs_dino.checks import Check, non_negative, optional, positive, truth, unknown
from ecs_dino.components._drawn import DrawnImage, Misnomer
from ecs_dino.components._looks import ColorField
from ecs_dino.ecs.component import attribute, component

MAX_CHARACTERS, MAX_SIZE, MAX_OUTLINE = 20_000, 16_384, 64
_style_of = operator.itemgetter(*Look._fields)


def _words(name: str, value: Any) -> str:
    if len(words := str(value)) > MAX_CHARACTERS:
        raise ValueError(
            f"{name} has {len(words):,} characters ({words[:20]!r}...), past the limit of "
            f"{MAX_CHARACTERS:,}; cut it, or split it into several labels."
        )
    return words


def _alignment(name: str, value: Any) -> str:
    if value not in ALIGNMENTS:
        raise unknown("alignment", value, ALIGNMENTS)
    return str(value)


def _up_to(limit: int, check: Check) -> Check:
    def checked(name: str, value: Any) -> Any:
        if (number := check(name, value)) > limit:
            raise ValueError(f"{name} must be at most {limit:,} px, got {value!r}; use `scale`.")
        return number

    return checked


class TextSize(NamedTuple):
    width: int
    height: int
    lines: tuple[str, ...]


@functools.lru_cache(maxsize=256)  # A menu measures the same words on every frame.
def _measured(text: str, styles: Styles, style: tuple[Any, ...]) -> TextSize:
    return TextSize(*laid_out(text, Look(*style))[:3])


@component(sealed=True)
class Text(DrawnImage):
    """A label at the entity's Position. With `hud=True` it stays on the screen.

    It also takes `anchor`, `offset`, `scale`, `rotation`, `z`, `opacity`, `parallax`, `hud` and
    `visible`, as a Sprite does.

    Args:
        text: What it says: plain text, or what `ui.tr` or `ui.markup` gave. A newline starts
            another line.
        color: Of the letters.
        size: In px. The pixel font is 8 px, and is enlarged by a whole number.
        font: A font file, TrueType or BMFont, the name of an installed font, or a list of those to
            try in turn. None is the pixel font. What they lack comes from an installed font.
        align: How its lines line up: "left", "center" or "right".
        shadow: Adds a dark edge below and to the right.
        wrap: The width in px at which lines break.
        bold: For a font other than the pixel font or a BMFont.
        italic: Likewise.
        outline: The thickness in px of an edge around the letters.
        outline_color: Of that edge.
        shown: Draws only this many characters, each where it is in the whole text. None is all.
    """

    text: str = attribute(check=_words)
    color: Color = attribute(default="white", check=checked_color, kw_only=True, using=ColorField)
    size: float = attribute(default=16.0, check=_up_to(MAX_SIZE, positive), kw_only=True)
    font: FontSource = attribute(default=None, check=checked_font, kw_only=True)
    align: str = attribute(default="left", check=_alignment, kw_only=True)
    shadow: bool = attribute(default=False, check=truth, kw_only=True)
    wrap: float | None = attribute(default=None, check=optional(positive), kw_only=True)
    bold: bool = attribute(default=False, check=truth, kw_only=True)
    italic: bool = attribute(default=False, check=truth, kw_only=True)
    outline: float = attribute(default=0.0, check=_up_to(MAX_OUTLINE, non_negative), kw_only=True)
    outline_color: Color = attribute(default="black", check=checked_color, kw_only=True)
    shown: float | None = attribute(default=None, check=optional(non_negative), kw_only=True)
    colour, tint, font_size = Misnomer("color"), Misnomer("color"), Misnomer("size")

    def measure(self) -> TextSize:
        """Its `width` and `height` in px before `scale`, and its `lines`. It needs no window.

        Each line has the spaces or the newline that end it, so together they make up `text`.
        """
        return _measured(text := str(self.text), styles_of(text), self._style())

    def _style(self) -> tuple[Any, ...]:
        """The fields of a Look, as a plain tuple, which is quicker to make."""
        return _style_of(self.__dict__)  # type: ignore[no-any-return]

    def _changed(self, name: str) -> None:
        if name in ("text", "shown"):  # These change on every frame, and touch no other column.
            self._image = NO_IMAGE
        else:
            super()._changed(name)

    def _derived(self) -> dict[str, Any]:
        return self._look()  # With no image, it is lettered again when next drawn.
