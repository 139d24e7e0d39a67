"""Breaks text into lines and places its glyphs, in the game's pixels and with no GL.

Nothing here depends on the window, so text measures and wraps the same at any resolution.
"""

import itertools
import math
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from ecs_dino.assets.fonts import AnyFace, Font, own_faces
from ecs_dino.assets.icons import icon_face
from ecs_dino.assets.pixel_font import PIXEL_FACE
from ecs_dino.assets.rich_text import styles_of
from ecs_dino.assets.text_runs import TextRun, left_to_right, runs_of
from ecs_dino.assets.unicode import graphemes, line_break_units

ALIGNMENTS = {"left": 0.0, "center": 0.5, "right": 1.0}
_PARAGRAPH_END = re.compile("(\r\n|[\n\v\f\x85\u2028\u2029])")
_SURROGATE = re.compile("[\ud800-\udfff]")
# One character for another, so that places in the text stay as they are.
_CONTROLS = dict.fromkeys([*range(32), *range(127, 160)], "\N{WORD JOINER}") | {9: " "}
_SPACES, _SOFT_HYPHEN = " \N{IDEOGRAPHIC SPACE}", "\xad"
_TAB_COLUMNS = 4
_BREAKS_TRIED = 3  # Of each kind, for a line. With no limit, some texts would take quadratic time.
_SLACK = 0.01  # px. Advances are rounded, and their sum may be a hair over a whole number.

Placed = tuple[AnyFace, int, float, float, int]  # A glyph's face, id, x, y and place in the text.


class Look(NamedTuple):
    """The arguments of `Text` that change its glyphs."""

    size: float
    font: Font
    align: str
    wrap: float | None
    bold: bool
    italic: bool
    shadow: bool
    outline: float


class Layout(NamedTuple):
    """Glyphs are placed from the bottom left. Their ink may reach outside."""

    width: int
    height: int
    lines: tuple[str, ...]
    glyphs: list[Placed]
    shadow_drop: int


class _Line(NamedTuple):
    end: int
    width: int
    glyphs: list[Placed]
    faces: set[AnyFace]


def laid_out(text: str, look: Look) -> Layout:
    own = own_faces(look.font, look.bold, look.italic)
    lines: list[tuple[int, _Line]] = []  # Each with the start of its paragraph.
    starts, start, parts = [], 0, _PARAGRAPH_END.split(text)
    for words, ending in itertools.zip_longest(parts[::2], parts[1::2], fillvalue=""):
        line_start = 0
        icons = styles_of(text).icons and styles_of(text).part(start, start + len(words)).icons
        for line in _Paragraph(words, look, own, {at: icon_face(i) for at, i in icons}).lines():
            lines.append((start, line))
            starts.append(start + line_start)
            line_start = line.end
        start += len(words) + len(ending)
    width, height, gap, baselines = max(line.width for _, line in lines), 0, 0, []
    for _, line in lines:
        metrics = [face.metrics(look.size) for face in line.faces]
        ascent, descent, next_gap = map(max, *metrics) if metrics[1:] else metrics[0]
        baselines.append(height + gap + ascent)
        height, gap = baselines[-1] + descent, next_gap
    grain = PIXEL_FACE.scale(look.size) if own[0] is PIXEL_FACE else 1
    glyphs: list[Placed] = []
    for (start, line), baseline in zip(lines, baselines, strict=True):
        left = int((width - line.width) * ALIGNMENTS[look.align] / grain) * grain
        up = height - baseline
        glyphs += [(face, id_, left + x, up + y, start + at) for face, id_, x, y, at in line.glyphs]
    drop = look.shadow * (grain if own[0] is PIXEL_FACE else max(round(look.size / 16), 1))
    texts = tuple(text[start:end] for start, end in itertools.pairwise([*starts, len(text)]))
    return Layout(width + drop, max(height, 1), texts, glyphs, drop)


class _Paragraph:
    def __init__(
        self, text: str, look: Look, own: tuple[AnyFace, ...], icons: dict[int, AnyFace]
    ) -> None:
        self._tabs: dict[int, int] = {}  # How many spaces each stands for.
        if not text.isprintable():
            added = 0
            for tab in re.finditer("\t", text):
                self._tabs[tab.start()] = _TAB_COLUMNS - (tab.start() + added) % _TAB_COLUMNS
                added += self._tabs[tab.start()] - 1
            text = _SURROGATE.sub("\ufffd", text.translate(_CONTROLS))
        self._text, self._look, self._own = text, look, own
        self._runs = runs_of(text, own, look.bold, look.italic, icons)
        is_pixels = len(self._runs) == 1 and self._runs[0].face is PIXEL_FACE
        self._last_gap = PIXEL_FACE.scale(look.size) if is_pixels else 0

    def lines(self) -> Iterator[_Line]:
        advances = [0.0] * len(self._text)
        whole, wrap = self._shaped(0, self._text, advances), self._look.wrap
        if wrap is None or whole.width <= wrap:
            yield whole
            return
        text, start = self._text, 0
        reach = list(itertools.accumulate(advances, initial=0))
        words = list(itertools.accumulate(map(len, line_break_units(text))))
        letters = list(itertools.accumulate(map(len, graphemes(text))))
        while start < len(text):
            furthest = bisect_right(reach, reach[start] + wrap + self._last_gap + _SLACK) - 1
            furthest = max(furthest, letters[bisect_right(letters, start)])
            while furthest < len(text) and text[furthest] in _SPACES:
                furthest += 1
            # A line is shaped again by itself, and may grow: by a hyphen, or a letter's last form.
            ends = [*_last_breaks(words, start, furthest), *_last_breaks(letters, start, furthest)]
            tried = (self._broken(start, end) for end in ends)
            line = next((line for line in tried if line.width <= wrap), None)
            yield (line := line or self._broken(start, ends[0]))
            start = line.end

    def _broken(self, start: int, end: int) -> _Line:
        text = self._text[start:end].rstrip(_SPACES)
        if end < len(self._text) and self._text[end - 1] == _SOFT_HYPHEN:
            text = text[:-1] + "-"
        return self._shaped(start, text, None)._replace(end=end)

    def _shaped(self, start: int, text: str, advances: list[float] | None) -> _Line:
        """`text` is the part of the paragraph from `start`. This adds to `advances`, if given."""
        runs, end, pen = self._runs, start + len(text), 0.0
        if len(runs) > 1:
            first, last = (bisect_right(runs, at, key=_start_of) for at in (start, end - 1))
            runs = left_to_right(runs[first - 1 : last])
        glyphs: list[Placed] = []
        faces, indent = {self._own[0]}, len(text) - len(text.lstrip(" "))
        for run_start, run_end, face, level in runs if text else ():
            faces.add(face)
            span = max(run_start, start) - start, min(run_end, end) - start
            shaped = face.shape(text, *span, level % 2 == 1, self._look.size)
            for glyph, at, advance, x, y in shaped:
                if indent and at == indent and not level:
                    pen = round(pen)  # So that a line looks the same however it is indented.
                glyphs.append((face, glyph, pen + x, y, at := start + at))
                pen += (advance := advance * self._tabs.get(at, 1))
                if advances:
                    advances[at] += advance
        return _Line(end, max(math.ceil(pen - self._last_gap - _SLACK), 0), glyphs, faces)


def _start_of(run: TextRun) -> int:
    return run.start


def _last_breaks(breaks: list[int], start: int, furthest: int) -> list[int]:
    last = bisect_right(breaks, furthest)
    return [end for end in reversed(breaks[max(last - _BREAKS_TRIED, 0) : last]) if end > start]
