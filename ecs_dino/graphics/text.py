"""Draws labels as a quad for each glyph, so that new words need no new texture.

A label is first placed as one blank image, exactly as a sprite is. `spell_out` then puts its
glyphs in the place of that quad.
"""

import struct
from collections import OrderedDict
from typing import Any

import numpy as np

from ecs_dino.assets.colors import WHITE, packed
from ecs_dino.assets.faces import PictureFace
from ecs_dino.assets.images import IMAGE_REGISTRY, Image
from ecs_dino.assets.rich_text import THEME_COLORS, styles_of
from ecs_dino.assets.text_layout import Look, laid_out
from ecs_dino.components.text import Text
from ecs_dino.graphics.glyphs import INK, OUTLINE, SHADOW, GlyphImages, glyph_images
from ecs_dino.graphics.quads import Quad, QuadList

_SHADOW_COLOR, _RGB = 0xBF00_0000, 0xFF_FFFF
_SHIFTS = 4  # Positions within a texel at which a small glyph is drawn, for even spacing.
_SMALL = 48  # Texels to the em.
# Past these many texels a side, for a glyph and for all of a label's, glyphs are enlarged instead.
_GLYPH_SIDE, _LABEL_SIDE = 1024, 4096
_KEPT_BYTES, _BYTES_EACH = 2**25, 1500  # For recent labels, and for the objects of one.
_KEPT_LABELS = 1024  # A full garbage collection visits them all, and must fit in a frame.

# One quad of a label. Its rectangle is in shares of the label's. `tint` masks the label's colour.
_PIECE = np.dtype(
    [(name, "f8") for name in ("x", "y", "width", "height")]
    + [(name, "u4") for name in ("image", "color", "tint", "place")]
)
_pack = struct.Struct("4d4I").pack
_FIELDS: Any = Quad.dtype.fields
# A quad's three vectors as complex numbers, which makes each sum one operation.
_VECTORS = np.dtype(
    {
        "names": ["corner", "across", "up"],
        "formats": ["c8"] * 3,
        "offsets": [_FIELDS[name][1] for name in ("x", "across_x", "up_x")],
        "itemsize": Quad.dtype.itemsize,
    }
)
_BLANK = Image(np.zeros((1, 1, 4), np.uint8))


class Lettering(Image):
    """A blank image of a label's size, and the pieces that are drawn for it."""

    def __init__(self, box: tuple[int, int], pieces: bytes, glyphs: list[GlyphImages]) -> None:
        super().__init__(_BLANK)
        self.box, self.pieces, self.glyphs = box, pieces, glyphs  # Keeps their images alive.
        regions = IMAGE_REGISTRY.regions
        regions["width"][self._number], regions["height"][self._number] = box


class _Recent:
    """Limited by memory as well as by count, since a label may be a number or a page."""

    def __init__(self) -> None:
        self.kept: OrderedDict[Any, tuple[Lettering, int]] = OrderedDict()
        self._bytes = 0

    def keep(self, key: Any, lettering: Lettering) -> None:
        while self._bytes > _KEPT_BYTES or len(self.kept) >= _KEPT_LABELS:
            self._bytes -= self.kept.popitem(last=False)[1][1]
        cost = _BYTES_EACH + len(lettering.pieces) + 8 * len(lettering.glyphs)
        for glyph in lettering.glyphs:
            cost, glyph.uncounted_bytes = cost + glyph.uncounted_bytes, 0
        self.kept[key] = lettering, cost
        self._bytes += cost


_recent = _Recent()


def lettered(label: Text, density: int) -> Lettering:
    """`density` is how many texels a scalable font gets for each of the game's pixels."""
    text, shown, look = str(label.text), label.shown, label._style()
    if (key := (text, styles_of(text), look, label.outline_color, density)) not in _recent.kept:
        outline_color = packed("outline_color", label.outline_color)
        _recent.keep(key, _lettering(text, Look(*look), outline_color, density))
    whole = _recent.kept[key][0]
    if shown is None or shown >= len(text):
        return whole
    pieces = np.frombuffer(whole.pieces, _PIECE)
    return Lettering(whole.box, pieces[pieces["place"] < int(shown)].tobytes(), whole.glyphs)


def _lettering(text: str, look: Look, outline_color: int, density: float) -> Lettering:
    layout, size, outline = laid_out(text, look), look.size, look.outline
    width, height, drop = max(layout.width, 1), layout.height, layout.shadow_drop
    distinct = len(set(text)) or 1
    density = min(density, min(_GLYPH_SIDE, _LABEL_SIDE / distinct**0.5) / (size + 2 * outline))
    shifts = _SHIFTS if size * density < _SMALL else 1
    paints = {SHADOW: (_SHADOW_COLOR, 0), OUTLINE: (outline_color, 0), INK: (WHITE & ~_RGB, _RGB)}
    layers: tuple[list[bytes], ...] = [], [], []
    glyphs, inks = [], dict[int, tuple[int, int]]()
    for start, end, name in styles_of(text).colors:
        ink = paints[INK] if name in THEME_COLORS else (packed("A colour in markup", name), 0)
        inks |= dict.fromkeys(range(start, end), ink)
    for face, glyph, x, y, place in layout.glyphs:
        if isinstance(face, PictureFace):
            x, shift = round(x), 0
        else:
            texel, shift = divmod(round(x * density * shifts), shifts)
            x, y = texel / density, round(y * density) / density
        images = glyph_images(face, glyph, size, density, shift / shifts, outline, drop)
        glyphs.append(images)
        if images.layers:
            x, y = (x + images.left) / width, (y + images.bottom) / height
            wide, high = images.width / width, images.height / height
            for layer, image in images.layers.items():
                color, tint = paints[layer]
                if layer == INK and (inks or images.has_color):
                    color, tint = (WHITE, 0) if images.has_color else inks.get(place, paints[INK])
                layers[layer].append(_pack(x, y, wide, high, image._number, color, tint, place))
    return Lettering((width, height), b"".join(layers[0] + layers[1] + layers[2]), glyphs)


def spell_out(quads: QuadList, first: int) -> None:
    """Replace each quad from `first` on, which shows a Lettering, with those of its glyphs."""
    labels = quads.rows[first:].copy()
    images: Any = IMAGE_REGISTRY.images
    spellings = [images[number].pieces for number in labels["image"].tolist()]
    pieces = np.frombuffer(b"".join(spellings), _PIECE)
    owners = np.arange(len(labels)).repeat([len(each) // _PIECE.itemsize for each in spellings])
    quads.count = first + len(pieces)
    quads._reserve(quads.count + 1)
    added = labels.take(owners, out=quads.rows[first:], mode="clip")
    if len(quads.sort_ys):
        quads.sort_ys[first : quads.count] = quads.sort_ys[first + owners]
    vectors = added.view(_VECTORS)
    corner, across, up = vectors["corner"], vectors["across"], vectors["up"]
    corner += across * pieces["x"] + up * pieces["y"]
    across *= pieces["width"]
    up *= pieces["height"]
    color, own = added["color"], pieces["color"]
    alpha = (color >> 24) * (own >> 24) // 255
    added["color"] = color & pieces["tint"] | own & _RGB | alpha << 24
    added["image"] = pieces["image"]
