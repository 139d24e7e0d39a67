"""Fonts of plain rectangles, so that every pixel can be worked out. An em is 10 units of 100."""

import warnings

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

from ecs_dino.components import Text

# Each is its advance, and the left, bottom, right and top of its ink. A line is from -2 to 8.
BARS = {" ": (5, None), "a": (10, (1, 0, 9, 2)), "b": (10, (1, 0, 9, 4)), "-": (5, (1, 2, 4, 3))}


def made_font(path, letters=BARS, family="Bars", weight=400, italic=False, finish=None):
    """Returns the path. `finish` is given the builder. A glyph's name is as `uni0061`."""
    names = {letter: f"uni{ord(letter):04X}" for letter in letters}
    boxes = {".notdef": (10, (0, 0, 10, 8))} | {names[each]: letters[each] for each in letters}
    glyphs, metrics = {}, {}
    for name, (advance, box) in boxes.items():
        pen = TTGlyphPen(None)
        if box:
            left, bottom, right, top = (100 * side for side in box)
            pen.moveTo((left, bottom))
            for corner in (left, top), (right, top), (right, bottom):
                pen.lineTo(corner)
            pen.closePath()
        glyphs[name], metrics[name] = pen.glyph(), (100 * advance, 100 * box[0] if box else 0)
    builder = FontBuilder(1000)
    builder.setupGlyphOrder(list(boxes))
    builder.setupCharacterMap({ord(letter): name for letter, name in names.items()})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(metrics)
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": family, "fullName": f"{family} {weight}"})
    builder.updateHead(macStyle=2 * italic)
    builder.setupOS2(usWeightClass=weight, fsSelection=int(italic))
    builder.setupPost()
    if finish:
        finish(builder)
    path.parent.mkdir(parents=True, exist_ok=True)
    builder.save(path)
    return path


def is_installed(font):
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        Text("", font=font)
    return not warned
