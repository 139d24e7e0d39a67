"""Splits a paragraph into runs of one font, script and direction, which is what can be shaped."""

import functools
import itertools
import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

from ecs_dino.assets.faces import Face
from ecs_dino.assets.fonts import AnyFace, face_for
from ecs_dino.assets.unicode import bidi_levels, graphemes

_RIGHT_TO_LEFT = {"R", "AL", "AN", "RLE", "RLO", "RLI"}


class TextRun(NamedTuple):
    start: int
    end: int
    face: AnyFace
    level: int  # Of Unicode's bidirectional algorithm. Odd levels read from right to left.


def runs_of(
    text: str, own: tuple[AnyFace, ...], bold: bool, italic: bool, icons: Mapping[int, AnyFace]
) -> list[TextRun]:
    """In reading order. Each of the `icons`, by its place, is a run of its own."""
    if text.isascii() and own[0].has(text):
        return [TextRun(0, len(text), own[0], 0)]

    levels, start, face, script = _levels(text), 0, own[0], None
    runs: list[TextRun] = []
    for grapheme in graphemes(text):
        end = start + len(grapheme)
        if start in icons:
            runs.append(TextRun(start, end, icons[start], levels[start]))
            start = end
            continue
        face = face_for(grapheme, own, bold, italic) or face
        before = script
        if isinstance(face, Face):  # A font of pictures shapes all its scripts alike.
            script = _script(grapheme[0]) or script
        if runs and runs[-1][2:] == (face, levels[start]) and before in (script, None):
            runs[-1] = TextRun(runs[-1].start, end, face, levels[start])
        else:
            runs.append(TextRun(start, end, face, levels[start]))
        start = end
    return runs


def left_to_right(runs: list[TextRun]) -> list[TextRun]:
    """The runs of one line as they are seen: rule L2 of the bidirectional algorithm."""
    for level in range(max((run.level for run in runs), default=0), 0, -1):
        groups = itertools.groupby(runs, lambda run: run.level >= level)  # noqa: B023
        runs = [run for turns, group in groups for run in list(group)[:: -1 if turns else 1]]
    return runs


def _levels(text: str) -> list[int]:
    if _RIGHT_TO_LEFT.isdisjoint(map(unicodedata.bidirectional, text)):
        return [0] * len(text)
    return bidi_levels(text)


@functools.lru_cache(maxsize=16_384)
def _script(character: str) -> str | None:
    """None for digits, punctuation and whatever else all scripts share."""
    import uharfbuzz as hb

    buffer = hb.Buffer()
    buffer.add_str(character)
    buffer.guess_segment_properties()
    script: str | None = buffer.script
    return script
