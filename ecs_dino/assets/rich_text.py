"""Strings that are translated, and that have colours and icons.

Only a template is ever read as markup. The values that fill it, and every plain string, are text.
"""

import functools
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ecs_dino.assets.decoding import color_names
from ecs_dino.assets.images import Image
from ecs_dino.assets.languages import PLACEHOLDER, languages
from ecs_dino.checks import integer

ICON = "\N{OBJECT REPLACEMENT CHARACTER}"
THEME_COLORS = "accent", "muted"
_TOKEN = re.compile(rf"{PLACEHOLDER}|\[\[|\[(?P<tag>/|[a-z]+|#(?:[0-9a-fA-F]{{2}}){{3,4}})\]")


class Styles(NamedTuple):
    """By places in the text. A later colour paints over an earlier one."""

    colors: tuple[tuple[int, int, Any], ...] = ()
    icons: tuple[tuple[int, Image], ...] = ()

    def part(self, start: int, end: int) -> "Styles":
        return Styles(
            tuple((max(a - start, 0), b - start, c) for a, b, c in self.colors if b > start),
            tuple((at - start, icon) for at, icon in self.icons if start <= at < end),
        )


_PLAIN = Styles()


class Phrase(NamedTuple):
    """All that it takes to say something again in another language."""

    template: str
    values: Mapping[str, Any]
    is_translated: bool = False
    plural: str | None = None

    def said(self) -> "RichText":
        catalog, template = languages._catalog, self.template
        if self.plural is not None:
            template = catalog.ngettext(template, self.plural, abs(self.values["n"]))
        elif self.is_translated and template:  # To gettext, the empty string means its header.
            template = catalog.gettext(template)
        text = _filled(template, self.values)
        text._phrase, text._catalog = self, catalog
        return text


class RichText(str):
    """A string with styles. `str()` of it is the same thing in the language of the moment."""

    _styles = _PLAIN
    _phrase: Phrase | None = None
    _catalog: object = None
    _latest: "RichText | None" = None

    def __str__(self) -> str:
        latest = self if self._latest is None else self._latest
        if self._phrase is not None and latest._catalog is not languages._catalog:
            latest = self._latest = self._phrase.said()
        return latest

    def __repr__(self) -> str:
        """It stands for this in `state_hash`, so it is the same in every language."""
        if self._phrase is None:
            return super().__repr__()
        plain = {k: v for k, v in self._phrase.values.items() if isinstance(v, str | int | float)}
        return f"<{self._phrase.template!r}{f' with {plain}' * bool(plain)}>"

    def _to_save(self) -> dict[str, Any]:
        assert self._phrase is not None  # The others are made only to be drawn.
        return self._phrase._asdict()

    @classmethod
    def _from_save(cls, **phrase: Any) -> "RichText":
        return Phrase(**phrase).said()

    def __reduce__(self) -> tuple[Any, ...]:
        return Phrase.said, (self._phrase,)

    def __deepcopy__(self, memo: Any) -> "RichText":
        return self


def markup(template: str, /, **values: Any) -> str:
    """Words with colours and icons: `markup("[gold]{n}[/] {coin}", n=5, coin=COIN)`.

    Any widget, `Text` or `canvas.text` takes the result. Adding to it, or an f-string, gives
    plain text.

    Args:
        template: `[red]` or `[#ff0000]` starts a colour and `[/]` ends it. In a Menu, so do
            `[accent]` and `[muted]`. Other brackets are text, and `[[` and `{{` give one.
        values: For each `{name}` or `{name:format}`. An `Image` is an icon. A string is never
            read as markup, so this is where a player's text goes.
    """
    return Phrase(_template(template), values).said()


def tr(template: str, /, **values: Any) -> str:
    """As `markup`, but translated. What shows it follows any later change of language."""
    return Phrase(_template(template), values, True).said()


def trn(singular: str, plural: str, /, n: int, **values: Any) -> str:
    """As `tr`, in the form that the language has for a count: `trn("{n} key", "{n} keys", 3)`."""
    values["n"] = integer("n", n)
    return Phrase(_template(singular), values, True, _template(plural)).said()


def _template(text: object) -> str:
    if not isinstance(text, str):
        raise TypeError(f"A template must be a string, got {text!r:.60}.")
    if isinstance(text, RichText):  # It may hold a player's text by now.
        raise TypeError(f'{text!r:.60} is filled in already; pass it as a value: "{{words}}".')
    return text


def styles_of(text: str) -> Styles:
    """Equal strings may differ in these, so a cache needs both."""
    return text._styles if isinstance(text, RichText) else _PLAIN


def part_of(text: str, start: int, end: int) -> str:
    return _styled(text[start:end], styles_of(text).part(start, end))


def in_theme(text: str, theme: object) -> str:
    """With a theme's own colours in place of their names."""
    if not (styles := styles_of(text)).colors:
        return text
    colors = ((a, b, getattr(theme, c) if c in THEME_COLORS else c) for a, b, c in styles.colors)
    return _styled(text[:], styles._replace(colors=tuple(colors)))


def _styled(plain: str, styles: Styles) -> RichText:
    text = RichText(plain)
    text._styles = styles
    return text


def _filled(template: str, values: Mapping[str, Any]) -> RichText:
    text, done = "", 0
    colors: list[list[Any]] = []
    unclosed: list[list[Any]] = []
    icons: list[tuple[int, Image]] = []
    for token in _TOKEN.finditer(template):
        text, done = text + template[done : token.start()], token.end()
        name, tag, at = token["name"], token["tag"], len(text)
        if name is not None and name not in values:
            raise ValueError(f"{template!r:.80} needs a value for {{{name}}}; give {name}=...")
        if name is None and tag is None:
            text += token[0][0]
        elif tag == "/" and unclosed:
            unclosed.pop()[1] = at
        elif tag is not None and _is_color(tag):
            colors.append([at, None, tag])
            unclosed.append(colors[-1])
        elif tag is not None:
            text += token[0]
        elif isinstance(value := values[name], Image):
            icons.append((at, value))
            text += ICON
        else:
            words = (
                str(value) if isinstance(value, RichText) else format(value, token["spec"] or "")
            )
            colors += [[at + a, at + b, color] for a, b, color in styles_of(words).colors]
            icons += [(at + place, icon) for place, icon in styles_of(words).icons]
            text += words
    text += template[done:]
    spans = tuple((start, len(text) if end is None else end, color) for start, end, color in colors)
    return _styled(text, Styles(spans, tuple(icons)))


@functools.lru_cache(maxsize=256)
def _is_color(tag: str) -> bool:
    return tag in THEME_COLORS or tag.startswith("#") or tag in color_names()
