"""The drawing components for a map's layers and objects."""

from typing import Any

import numpy as np

from ecs_dino.components import (
    Animation,
    Backdrop,
    ParallaxOrigin,
    Position,
    Sprite,
    Text,
    TileLayer,
)
from ecs_dino.graphics import Clip, Image
from ecs_dino.levels.model import Caption, Grid, Layer, Map, MapObject, PlacedTile, Tile
from ecs_dino.levels.outlines import Outline

_ALIGNMENT = {"center": 0.5, "right": 1.0, "top": 1.0}
_LEAST_BACKGROUND_SCALE = 4096  # So that a few copies fill any view.


class Art:
    """Layers lie at z = -1 and below, in file order, so a game's own sprites are in front."""

    def __init__(self, model: Map) -> None:
        self._map = model
        self._looks: dict[Tile, Image | Clip] = {}
        self._z: dict[Layer | MapObject, float] = {}
        for place, layer in enumerate(model.layers, -len(model.layers)):
            z = self._z[layer] = place if layer.z is None else layer.z
            objects = sorted(layer.objects, key=lambda each: -each.pivot[1] * layer.sorts_by_y)
            self._z |= {each: z + n / len(objects) / 2 for n, each in enumerate(objects)}

    def scenery(self) -> list[tuple[Layer | None, list[Any]]]:
        """The components of each entity that the map needs, but for its objects."""
        model, entities = self._map, list[tuple[Layer | None, list[Any]]]()
        if model.background and model.background[3]:
            color = Image(np.full((2, 2, 4), model.background, np.uint8))
            left, bottom, right, top = model.bounds
            scale = max(right - left, top - bottom, _LEAST_BACKGROUND_SCALE)
            z = min([0, *self._z.values()]) - 1
            backdrop = Backdrop(color, repeat_y=True, scale=scale, parallax=0, z=z)
            entities.append((None, [Position(0, 0), backdrop]))
        if any(layer.parallax != (1, 1) for layer in model.layers):
            entities.append((None, [ParallaxOrigin(*model.parallax_origin)]))
        for layer in model.layers:
            if layer.grid and layer.grid.cells.any():
                corner = Position(layer.grid.left, layer.grid.bottom)
                entities.append((layer, [corner, self._tiles(layer.grid, layer)]))
            elif layer.image and layer.image.placed_tile:
                image, (across, upward) = layer.image.placed_tile.tile.picture(), layer.repeat
                style = self._style(layer)
                backdrop = Backdrop(Image(image), repeat_x=across, repeat_y=upward, **style)
                entities.append((layer, [Position(*layer.image.corner), backdrop]))
        return entities

    def of(self, map_object: MapObject, layer: Layer) -> list[Any]:
        """New components that draw an object, for an entity whose Position is its corner."""
        style = self._style(layer)
        style["z"] = self._z.get(map_object, style["z"])
        style["opacity"] *= map_object.opacity
        style["visible"] &= map_object.visible
        if map_object.caption:
            return [_text(map_object.caption, map_object, style)]
        if map_object.placed_tile is None:
            return []
        tile = map_object.placed_tile.tile
        if tile.is_marker and tile.look is None:
            return []
        look = self._look(tile)
        if isinstance(look, Image):
            return [_sprite(look, map_object.placed_tile, map_object, style)]
        sprite = _sprite(look.frames[0], map_object.placed_tile, map_object, style)
        return [sprite, Animation({"tile": look}, playing="tile")]

    def _style(self, layer: Layer) -> dict[str, Any]:
        *tint, opacity = layer.tint
        return {
            "tint": tuple(round(share * 255) for share in tint),
            "opacity": opacity,
            "parallax": layer.parallax,
            "visible": layer.visible,
            "z": self._z[layer],
        }

    def _look(self, tile: Tile) -> Image | Clip:
        if tile.look is not None:
            return tile.look
        if tile not in self._looks:
            if tile.frames:
                frames = [Image(picture()) for picture, _ in tile.frames]
                self._looks[tile] = Clip(frames, durations=[time for _, time in tile.frames])
            else:
                self._looks[tile] = Image(tile.picture())
        return self._looks[tile]

    def _tiles(self, grid: Grid, layer: Layer) -> TileLayer:
        drawn = {n: each for n, each in enumerate(grid.placed_tiles, 1) if not each.tile.is_marker}
        flips = np.array([0, *map(_flip_bits, grid.placed_tiles)], np.uint8)
        return TileLayer(
            grid.cells,
            {n: self._look(each.tile) for n, each in drawn.items()},
            layer.cells_in(self._map),
            flips=flips[grid.cells] if flips.any() else None,
            tile_offsets={n: each.frame.bounds[:2] for n, each in drawn.items()},
            tile_sizes={n: each.drawn_size for n, each in drawn.items()},
            **self._style(layer),
        )


def _flip_bits(placed_tile: PlacedTile) -> int:
    return (
        placed_tile.flip_x * TileLayer.FLIP_X
        | placed_tile.flip_y * TileLayer.FLIP_Y
        | placed_tile.transposed * TileLayer.FLIP_DIAGONAL
    )


def _sprite(
    image: Image, placed_tile: PlacedTile, map_object: MapObject, style: dict[str, Any]
) -> Sprite:
    flip_x, flip_y, turn = placed_tile.flip_x, placed_tile.flip_y, 0
    if placed_tile.transposed:  # Which is a flip and then a quarter turn.
        flip_x, flip_y, turn = not placed_tile.flip_y, placed_tile.flip_x, 90
    (left, bottom, right, top), (width, height) = map_object.bounds, placed_tile.drawn_size
    return Sprite(
        image,
        anchor=(0.5, 0.5),
        offset=((right - left) / 2, (top - bottom) / 2),
        scale=(width / image.width, height / image.height),
        rotation=map_object.rotation + turn,
        flip_x=flip_x,
        flip_y=flip_y,
        **style,
    )


def _text(caption: Caption, map_object: MapObject, style: dict[str, Any]) -> Text:
    anchor = _ALIGNMENT.get(caption.align_x, 0.0), _ALIGNMENT.get(caption.align_y, 0.0)
    left, bottom, right, top = map_object.outline.bounds
    held = left + anchor[0] * (right - left), bottom + anchor[1] * (top - bottom)
    x, y = map_object.in_world(Outline("line", np.array([held]))).points[0] - map_object.corner
    color = np.multiply(caption.color, (*style.pop("tint"), 255)) // 255
    # Tiled fits a box to one line in its own font, which may be narrower than ours.
    wraps = caption.wraps and right > left and top - bottom >= 2 * caption.size
    return Text(
        caption.text,
        color=tuple(color.tolist()),
        size=caption.size,
        # Only a name: Text would look for anything that ends in .ttf as a file.
        font=caption.font.partition(".")[0] or "sans-serif",
        align=caption.align_x if caption.align_x in ("center", "right") else "left",
        wrap=right - left if wraps else None,
        bold=caption.bold,
        italic=caption.italic,
        anchor=anchor,
        offset=(x, y),
        rotation=map_object.rotation,
        **style,
    )
