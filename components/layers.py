"""Scenery that is larger than the screen."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

import numpy as np

from ecs_dino.assets.colors import Color, checked_color
from ecs_dino.assets.images import Clip, Image, as_image
from ecs_dino.checks import Point, optional, point, positive, truth, whole
from ecs_dino.components._drawn import Drawn, number_or_pair
from ecs_dino.components._looks import ColorField, as_pair
from ecs_dino.ecs.component import attribute, column, component
from ecs_dino.jit.records import Array
from ecs_dino.physics.bodies.parts import OnBody


def _grid(name: str, value: Any) -> Array:
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(f"{name} must have rows of one length; fill them out with -1.") from None
    if array.ndim != 2 or (array.dtype.kind not in "iu" and array.size):
        raise ValueError(
            f"{name} must be a 2D array of whole numbers, got {array.dtype} of shape {array.shape}."
        )
    return array


def _tileset(name: str, value: Any) -> dict[int, Image | Clip]:
    if isinstance(value, str) or not isinstance(value, Iterable):
        raise TypeError(
            f"{name} must be a list or a dict of images, as from Image.split, got {value!r}."
        )
    entries = value.items() if isinstance(value, Mapping) else enumerate(value)
    return {
        whole(f"An id in {name}", key): tile if isinstance(tile, Clip) else as_image(name, tile)
        for key, tile in entries
        if tile is not None
    }


def _extent(name: str, value: Any) -> float | Point:
    checked = number_or_pair(name, value)
    positive(name, min(as_pair(checked)))
    return checked


def _points_by_id(name: str, value: Any) -> dict[int, Point]:
    return {key: point(name, pair) for key, pair in (value or {}).items()}


@component(sealed=True)
class TileLayer(Drawn):
    """A grid of tiles whose bottom left corner is the entity's Position. It only draws.

    It also takes `z`, `opacity`, `parallax`, `hud` and `visible`, as a Sprite does.

    Args:
        tiles: A 2D array of ids, with row 0 on top. It is not copied, and edits to it show at once.
            An id that the tileset lacks, such as -1, is an empty cell.
        tileset: The `Image` or `Clip` of each id, as a list or a dict. Assign it again to edit it.
        tile_size: The size of a cell. A tile of another size stands on the cell's bottom left.
        flips: An array like `tiles`, of FLIP_X, FLIP_Y and FLIP_DIAGONAL bits. The diagonal flip
            swaps the top right and bottom left corners, and comes first.
        tile_offsets: How far to move the tiles of some ids.
        tile_sizes: The size to which to stretch the tiles of some ids.
        tint: Multiplies its colours.
    """

    FLIP_X: ClassVar[int] = 4
    FLIP_Y: ClassVar[int] = 2
    FLIP_DIAGONAL: ClassVar[int] = 1

    tiles: Any = attribute(check=_grid)
    tileset: Any = attribute(check=_tileset)
    tile_size: float | Point = attribute(check=_extent)
    flips: Any = attribute(default=None, check=optional(_grid), kw_only=True)
    tile_offsets: Mapping[int, Point] | None = attribute(
        default=None, check=_points_by_id, kw_only=True
    )
    tile_sizes: Mapping[int, Point] | None = attribute(
        default=None, check=_points_by_id, kw_only=True
    )
    tint: Color = attribute(default="white", check=checked_color, kw_only=True, using=ColorField)

    def _derived(self) -> dict[str, Any]:
        if self.flips is not None and self.flips.shape != self.tiles.shape:
            raise ValueError(
                f"TileLayer.flips must have the shape of tiles, {self.tiles.shape}, "
                f"got {self.flips.shape}."
            )
        return self._look()

    def _changed(self, name: str) -> None:
        super()._changed(name)
        if name.startswith("tile"):
            self.__dict__.pop("_palette", None)

    def __getstate__(self) -> dict[str, Any]:
        return {name: held for name, held in super().__getstate__().items() if name != "_palette"}


@component(sealed=True)
class Backdrop(Drawn):
    """An image that repeats without end. One copy has its bottom left on the entity's Position.

    It also takes `z`, `opacity`, `parallax`, `hud` and `visible`, as a Sprite does.

    Args:
        image: An `Image`, or anything that makes one.
        repeat_x: Whether it repeats sideways.
        repeat_y: Whether it repeats upwards and downwards.
        scale: One factor, or one for each axis.
        velocity: Makes it drift, in px/s.
        tint: Multiplies its colours.
    """

    image: Any = attribute(check=as_image)
    repeat_x: bool = attribute(default=True, check=truth, kw_only=True)
    repeat_y: bool = attribute(default=False, check=truth, kw_only=True)
    scale: float | Point = attribute(default=1.0, check=_extent, kw_only=True)
    velocity: Point = attribute(default=(0.0, 0.0), check=point, kw_only=True)
    tint: Color = attribute(default="white", check=checked_color, kw_only=True, using=ColorField)

    def _derived(self) -> dict[str, Any]:
        return self._look(self.image)


@component(sealed=True)
class ParallaxOrigin(OnBody):
    """The centre of the view at which every parallax layer is at its true Position.

    A world without one lines them up when its (0, 0) is at the bottom left of the screen.
    """

    presentation: ClassVar[bool] = True

    x: float = column()
    y: float = column()
