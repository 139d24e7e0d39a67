"""Decides what collides in a map that does not say, from its layers' names and contents."""

import re
from collections.abc import Iterator

import numpy as np

from ecs_dino._tolerances import MAX_MASK_SIDE
from ecs_dino.geometry import Mask, fit_hull
from ecs_dino.levels.marks import Marks
from ecs_dino.levels.model import Layer, MapObject, PlacedTile, Tile
from ecs_dino.levels.outlines import Outline

_SCENERY = "scenery"
# Tried in order, so "Background walls" is scenery and "One-way platforms" is one-way.
_NAMES = {
    "ladder": r"ladder|vines?\b",
    "one_way": r"one ?way|semi ?solid|jump ?thr",
    "sensor": r"sensor|trigger|hazard|spike|lava|death|danger|don.?t touch",
    _SCENERY: r"no[nt]? ?(colli|solid)|back|fore|bg\b|fg\b|deco|sky|cloud|parallax|shad|fringe|"
    r"water|detail|props?\b|coin|gem|item|pick ?up|collect|bomb|enem|player|character|"
    r"spawn|text",
    "solid": r"solid|colli|ground|platform|wall|floor|terrain|block|brick|dirt|bound|obstacle",
}
# A layer as full as this leaves no room to walk: it is a backdrop, or a floor seen from above.
_FULL = 0.95
# A share of a tile. Ragged grass and rounded corners within it are squared off, and so can merge.
_NEARLY = 0.1


def guess_collision(layers: list[Layer]) -> None:
    """Mark the unmarked layers, unless something in the map is already solid."""
    if any(marks.collision == "solid" for layer in layers for marks in _all_marks(layer)):
        return
    if _guess_int_grids([each for each in layers if each.is_int_grid and each.parallax == (1, 1)]):
        return
    layers = [each for each in layers if not (each.is_overlay or each.is_int_grid)]
    guesses = {
        layer: _by_name(_names(layer))
        for layer in layers
        if not layer.marks.collision and layer.parallax == (1, 1) and _has_content(layer)
    }
    solids = [layer for layer, kind in guesses.items() if kind == "solid"]
    # Beside a layer that was drawn to collide, "floor" and "walls" only say what the art shows.
    if any(map(_is_named_collision, solids)):
        guesses |= {layer: None for layer in solids if not _is_named_collision(layer)}
    unnamed = [layer for layer, kind in guesses.items() if kind is None]
    for layer, kind in guesses.items():
        if kind and kind != _SCENERY:
            _mark(layer, kind)
    # Someone who draws a collision shape on a tile means it to collide.
    for layer in unnamed:
        if any(placed_tile.tile.hitboxes for placed_tile in _placed_tiles(layer)):
            layer.only_hitboxes = True
            _mark(layer, "solid")
    for kind in ("tiles", "objects"):
        if not any(layer.marks.collision == "solid" for layer in layers):
            for layer in unnamed:
                if layer.kind == kind and all(map(_is_bare_outline, layer.objects)):
                    _mark(layer, "solid")


def _guess_int_grids(layers: list[Layer]) -> bool:
    """They are drawn for the game's rules, so a value is solid unless a name says otherwise."""
    kinds = {layer: _by_name(_names(layer)) for layer in layers if not layer.marks.collision}
    named = [layer for layer, kind in kinds.items() if kind == "solid"]
    solids = [*filter(_is_named_collision, named)] or named
    solids = solids or [layer for layer, kind in kinds.items() if kind is None]
    for layer, kind in kinds.items():
        if layer in solids or kind not in (None, "solid", _SCENERY):
            _mark(layer, kind or "solid")
            for tile in (placed_tile.tile for placed_tile in _placed_tiles(layer)):
                own = tile.marks.collision or _by_name([_words(tile.class_name)])
                tile.marks = Marks("none" if own == _SCENERY else None if own == "solid" else own)
    return bool(solids)


def _mark(layer: Layer, kind: str) -> None:
    layer.marks = layer.marks._replace(collision=kind)
    if layer.grid and layer.visible and kind == "solid" and not layer.only_hitboxes:
        for tile in dict.fromkeys(placed_tile.tile for placed_tile in layer.grid.placed_tiles):
            tile.silhouette = None if tile.hitboxes else _silhouette(tile)


def _silhouette(tile: Tile) -> Outline | None:
    """A box or a hull around its pixels, so that a slope is not a stair nor a slab a block."""
    pixels = tile.picture()[..., 3] > 127
    if pixels.all() or not pixels.any() or max(pixels.shape) > MAX_MASK_SIDE:
        return None
    hull = Outline("area", np.array(fit_hull(Mask(pixels)).points) / pixels.shape[::-1])
    (left, bottom, right, top), (x, y) = hull.bounds, hull.points.T
    area = (x * np.roll(y, -1) - y * np.roll(x, -1)).sum() / 2
    if area >= (1 - _NEARLY) * (right - left) * (top - bottom):
        sides = [round(side) if abs(side - round(side)) < _NEARLY else side for side in hull.bounds]
        is_kept = sides[0] < sides[2] and sides[1] < sides[3]
        hull = Outline.rectangle(*(sides if is_kept else hull.bounds))
    return hull.scaled(*tile.size)


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\d_-]", " ", name).lower()


def _names(layer: Layer) -> list[str]:
    """Its own and its groups', as words in lower case."""
    return [*map(_words, (layer.name, *layer.groups))]


def _by_name(names: list[str]) -> str | None:
    for words in names:
        for kind, pattern in _NAMES.items():
            if re.search(rf"\b(?:{pattern})", words):
                return kind
    return None


def _is_named_collision(layer: Layer) -> bool:
    return any(re.search(r"\bcolli", words) for words in _names(layer))


def _has_content(layer: Layer) -> bool:
    if layer.grid is None:
        return bool(layer.objects)
    return bool(0 < np.count_nonzero(layer.grid.cells) < _FULL * layer.grid.cells.size)


def _is_bare_outline(map_object: MapObject) -> bool:
    return not (map_object.placed_tile or map_object.class_name or map_object.caption)


def _placed_tiles(layer: Layer) -> list[PlacedTile]:
    if layer.grid:
        return layer.grid.placed_tiles
    return [each.placed_tile for each in layer.objects if each.placed_tile]


def _all_marks(layer: Layer) -> Iterator[Marks]:
    yield layer.marks
    yield from (map_object.marks for map_object in layer.objects)
    for placed_tile in _placed_tiles(layer):
        yield placed_tile.tile.marks
        yield from (marks for _, marks in placed_tile.tile.hitboxes)
