"""Turns tile layers and backdrops into quads."""

import math

import numpy as np

from ecs_dino.assets.images import Clip, Image
from ecs_dino.components._looks import as_pair
from ecs_dino.components.layers import Backdrop, TileLayer
from ecs_dino.graphics.quads import (
    BACKDROPS,
    REPEATED,
    TALL_TILES,
    TILES,
    QuadList,
    ViewTransform,
    locate,
    nearest,
    style,
)
from ecs_dino.jit.records import Array


class _Palette:
    """A layer's tileset as arrays, sorted by id."""

    def __init__(self, layer: TileLayer) -> None:
        ids = sorted(layer.tileset)
        tiles: list[Image | Clip] = [layer.tileset[key] for key in ids]
        stills = [tile.frames[0] if isinstance(tile, Clip) else tile for tile in tiles]
        sizes, offsets = layer.tile_sizes or {}, layer.tile_offsets or {}
        self.tiles = tiles  # Keeps their images numbered if the tileset is edited in place.
        self.ids = np.array(ids, np.int64)
        self.clips = {slot: tile for slot, tile in enumerate(tiles) if isinstance(tile, Clip)}
        self.images = np.array([still._number for still in stills], np.int32)
        self.sizes = np.array(
            [sizes.get(k, still.size) for k, still in zip(ids, stills, strict=True)], float
        )
        self.offsets = np.array([offsets.get(key, (0, 0)) for key in ids], float)
        self.stretched = np.isin(self.ids, list(sizes))
        frames = [frame.size for clip in self.clips.values() for frame in clip.frames]
        every_size = np.concatenate([self.sizes, np.reshape(frames, (-1, 2))])
        # How far a tile can reach from its cell's corner, turned either way.
        self.reach = float(every_size.max() + np.abs(self.offsets).max())
        self.overlaps = self.reach > min(as_pair(layer.tile_size)) and (
            self.offsets.any() or (every_size != as_pair(layer.tile_size)).any()
        )

    def show(self, slots: Array, time: float) -> None:
        """Bring the animated tiles among `slots` up to date."""
        if self.clips:
            for slot in self.clips.keys() & set(np.unique(slots).tolist()):
                frame = self.clips[slot].frames[self.clips[slot]._frame_at(time)]
                self.images[slot] = frame._number
                if not self.stretched[slot]:
                    self.sizes[slot] = frame.size


def add_tiles(
    quads: QuadList,
    layer: TileLayer,
    row: Array,
    body: Array,
    transform: ViewTransform,
    time: float,
) -> None:
    if not layer.tileset:
        return
    palette = vars(layer).get("_palette") or vars(layer).setdefault("_palette", _Palette(layer))
    at = locate(transform, row, body)
    x, y, zoom = at.x, at.y, at.zoom
    (cell_w, cell_h), (height, width) = as_pair(layer.tile_size), layer.tiles.shape
    across = _cells(-x, transform.width, palette.reach, cell_w, zoom, width)
    upward = _cells(-y, transform.height, palette.reach, cell_h, zoom, height)[::-1]
    window = np.ix_(height - 1 - upward, across)
    ids = layer.tiles[window].astype(np.int64)
    slots = np.searchsorted(palette.ids, ids).clip(max=len(palette.ids) - 1)
    rows, columns = cells = np.nonzero(palette.ids[slots] == ids)
    slots = slots[cells]
    palette.show(slots, time)
    flips = np.zeros(len(slots), int) if layer.flips is None else layer.flips[window][cells]
    diagonal = flips & TileLayer.FLIP_DIAGONAL != 0
    sizes = np.where(diagonal[:, None], palette.sizes[slots, ::-1], palette.sizes[slots])
    starts = np.stack([across[columns] * cell_w, upward[rows] * cell_h], axis=1)
    starts = starts + palette.offsets[slots]
    # Neighbours round the same number for their shared edge, so no zoom opens a seam.
    edges = nearest(np.stack([starts, starts + sizes]) * zoom) + np.array([x, y])
    for axis, bit in enumerate((TileLayer.FLIP_X, TileLayer.FLIP_Y)):
        mirrored = (flips & bit != 0) ^ diagonal
        edges[:, mirrored, axis] = edges[::-1, mirrored, axis]
    color, z = style(row)
    rank = TALL_TILES if palette.overlaps else TILES
    added = quads.add(len(slots), rank, z, color, palette.images[slots])
    added["glow"] |= row["_glow"]
    (added["x"], added["y"]), (wide, high) = edges[0].T, (edges[1] - edges[0]).T
    added["across_x"], added["across_y"] = wide * ~diagonal, high * diagonal
    added["up_x"], added["up_y"] = wide * diagonal, high * ~diagonal


def _cells(
    start: float, length: float, reach: float, cell: float, zoom: float, count: int
) -> Array:
    """The cells of one axis whose tiles can show in a stretch of pixels.

    Those that fall between two pixels are left out, so a distant view costs at most a tile a pixel.
    """
    ends = np.array([start / zoom - reach, (start + length) / zoom + reach]) / cell
    first, last = np.nan_to_num(ends).clip(0, count)
    cells = np.arange(math.floor(first), math.ceil(last))
    shown: Array = cells[nearest(cells * cell * zoom) < nearest((cells * cell + cell) * zoom)]
    return shown


def add_backdrop(
    quads: QuadList,
    backdrop: Backdrop,
    row: Array,
    body: Array,
    transform: ViewTransform,
    time: float,
) -> None:
    at = locate(transform, row, body)
    x, y, zoom = at.x, at.y, at.zoom
    size = np.multiply(backdrop.image.size, as_pair(backdrop.scale)) * zoom
    corner = nearest(np.multiply(backdrop.velocity, time * zoom) + np.array([x, y]))
    repeats, screen = (backdrop.repeat_x, backdrop.repeat_y), (transform.width, transform.height)
    low = np.where(repeats, 0, corner.clip(0, screen))
    high = np.where(repeats, screen, np.floor(corner + size).clip(0, screen))
    if (low < high).all():
        color, z = style(row)
        added = quads.add(1, BACKDROPS, z, color, row["_image"])
        added["paint"], added["glow"] = REPEATED, added["glow"] | row["_glow"]
        (added["x"], added["y"]), (added["across_x"], added["up_y"]) = low, high - low
        (added["tile_x"], added["tile_y"]), (added["tile_w"], added["tile_h"]) = corner % size, size
