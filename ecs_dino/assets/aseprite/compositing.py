"""Draws a frame's cels over one another."""

from collections.abc import Collection

import numpy as np

from ecs_dino.assets.aseprite import blending
from ecs_dino.assets.aseprite.document import GROUP, Cel, Document, Frame, Layer, Tileset
from ecs_dino.checks import unknown
from ecs_dino.jit.records import Array

MAX_CEL_PIXELS = 1 << 28  # Unpacked and blended, over all frames.
_LEAST_COST = 1024  # What a cel counts as, in px, however small it is.
_ROWS_AT_ONCE = 256  # Blending takes 30 times the memory of its pixels.


class Compositor:
    """It checks all that can be known without unpacking, before it unpacks anything."""

    def __init__(self, document: Document, chosen: Collection[str] | None = None) -> None:
        self._document = document
        self._numbers = {layer: number for number, layer in enumerate(document.layers)}
        self._shown = _shown(document.layers, chosen)
        self._tiles: dict[Tileset, Array] = {}
        cost = sum(each.count * each.width * each.height for each in document.tilesets.values())
        for frame in document.frames:
            for contents in self._contents(frame).values():
                cost += sum(max(self._area(*each), _LEAST_COST) for each in contents)
            if cost > MAX_CEL_PIXELS:
                raise ValueError(
                    f"its cels unpack to more than the limit of {MAX_CEL_PIXELS:,} px; split it."
                )

    def picture(self, frame: Frame) -> Array:
        """Its (h, w, 4) RGBA bytes."""
        return self._drawn(None, self._contents(frame), frame.palette)

    def _contents(self, frame: Frame) -> dict[Layer | None, list[tuple[Layer, Cel | None]]]:
        """What is drawn into the picture (None) and into each group that is blended as a whole."""
        contents: dict[Layer | None, list[tuple[Layer, Cel | None]]] = {None: []}

        def enter(layer: Layer, cel: Cel | None) -> None:
            _mode_of(layer)
            holder = layer.parent if self._document.blends_groups else None
            if holder is not None and holder not in contents:
                enter(holder, None)
            contents.setdefault(holder, []).append((layer, cel))

        for number, cel in frame.cels.items():
            if (layer := self._document.layers[number]) in self._shown and layer.kind != GROUP:
                enter(layer, cel)
        return contents

    def _area(self, layer: Layer, cel: Cel | None) -> int:
        if cel is None:
            return int(self._document.size[0] * self._document.size[1])
        area = cel.content.width * cel.content.height
        if not cel.tile_masks:
            return area
        tileset = self._document.tilesets.get(layer.tileset)
        if (
            tileset is None
            or tileset.strip is None
            or not tileset.strip.width * tileset.strip.height
        ):
            raise ValueError(f"the tiles of layer {layer.name!r} are not in the file.")
        return area * tileset.width * tileset.height

    def _drawn(
        self, group: Layer | None, contents: dict[Layer | None, list[tuple[Layer, Cel | None]]],
        palette: Array,
    ) -> Array:  # fmt: skip
        def order(entry: tuple[Layer, Cel | None]) -> tuple[int, int]:
            z = entry[1].z if entry[1] else 0
            return self._numbers[entry[0]] + z, z

        canvas = np.zeros((*self._document.size[::-1], 4), np.uint8)
        for layer, cel in sorted(contents[group], key=order):
            if cel is None:
                _paint(canvas, self._drawn(layer, contents, palette), 0, 0, layer.opacity, layer)
            else:
                opacity = int(blending.times(cel.opacity, layer.opacity))
                _paint(canvas, self._pixels(layer, cel, palette), cel.x, cel.y, opacity, layer)
        return canvas

    def _pixels(self, layer: Layer, cel: Cel, palette: Array) -> Array:
        pixels = self._tiled(layer, cel) if cel.tile_masks else cel.content.unpacked()
        if pixels.shape[2] > 1:
            return pixels if pixels.shape[2] == 4 else pixels[..., [0, 0, 0, 1]]
        if not layer.is_background:
            palette = palette.copy()
            palette[self._document.clear_index] = 0
        return np.asarray(palette[pixels[..., 0]])

    def _tiled(self, layer: Layer, cel: Cel) -> Array:
        count, width, height, strip = tileset = self._document.tilesets[layer.tileset]
        assert strip is not None
        if tileset not in self._tiles:
            tiles = strip.unpacked().reshape(count, height, width, -1)
            blank = np.full_like(tiles[:1], self._document.clear_index * (strip.item_bytes == 1))
            self._tiles[tileset] = np.concatenate([tiles, blank])
        cells = cel.content.unpacked().view("<u4")[..., 0]
        ids, flip_x, flip_y, diagonal = (cells & mask for mask in cel.tile_masks)
        placed = self._tiles[tileset][np.minimum(ids, count)]
        if (turned := (diagonal != 0) & (ids < count)).any():
            if width != height:
                raise ValueError(f"layer {layer.name!r} has turned tiles that are not square.")
            placed[turned] = placed[turned].swapaxes(1, 2)
        placed[flip_x != 0] = placed[flip_x != 0][:, :, ::-1]
        placed[flip_y != 0] = placed[flip_y != 0][:, ::-1]
        shape = len(cells) * height, cells.shape[1] * width, strip.item_bytes
        return np.asarray(placed.swapaxes(1, 2).reshape(shape))


def _shown(layers: list[Layer], chosen: Collection[str] | None) -> set[Layer]:
    names = dict.fromkeys(layer.name for layer in layers)
    if strangers := [name for name in chosen or () if name not in names]:
        raise unknown("layer", strangers[0], names)
    shown: set[Layer] = set()
    for layer in layers:
        is_within = layer.parent in shown if layer.parent else chosen is None
        if (is_within and layer.is_visible) or layer.name in (chosen or ()):
            shown.add(layer)
    return shown


def _mode_of(layer: Layer) -> str:
    mode = dict(enumerate(blending.NAMES)).get(layer.blend_mode, f"number {layer.blend_mode}")
    if mode not in blending.DRAWN:
        raise ValueError(
            f"layer {layer.name!r} has the blend mode {mode}, and only {', '.join(blending.DRAWN)} "
            "are drawn; merge it down, or export the sprite as a sheet."
        )
    return mode


def _paint(canvas: Array, pixels: Array, x: int, y: int, opacity: int, layer: Layer) -> None:
    left, top, mode = max(x, 0), max(y, 0), _mode_of(layer)
    pixels = pixels[top - y :, left - x :]
    region = canvas[top : top + pixels.shape[0], left : left + pixels.shape[1]]
    pixels = pixels[: region.shape[0], : region.shape[1]]
    for row in range(0, len(region), _ROWS_AT_ONCE):
        below, above = region[row : row + _ROWS_AT_ONCE], pixels[row : row + _ROWS_AT_ONCE]
        inked = above[..., 3] > 0
        if mode == "normal" and opacity == 255:  # Most pixel art, which needs no arithmetic.
            np.copyto(below, above, where=(is_solid := above[..., 3] == 255)[..., None])
            inked &= ~is_solid
        if inked.any():
            pair = below[inked].astype(np.int32), above[inked].astype(np.int32)
            below[inked] = blending.blended(*pair, opacity, mode)
