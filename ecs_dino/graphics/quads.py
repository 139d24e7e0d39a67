"""The one primitive that the GPU draws, and the list of them that makes a frame.

Everything is placed in float64 relative to the camera, and only then narrowed to float32, so a
picture is as exact a billion pixels from the origin as beside it.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Annotated, Any, NamedTuple

import numpy as np

from ecs_dino.assets.images import NO_IMAGE
from ecs_dino.jit.compiler import inlined
from ecs_dino.jit.records import Array, Float32, Int32, Record, UInt8, UInt16, UInt32, with_room
from ecs_dino.physics.bodies.body import STATIC

Int16 = Annotated[int, np.int16]

PARALLELOGRAM, TRIANGLE, DISC, RING = range(4)  # Values of `Quad.form`.
SOLID, STRETCHED, REPEATED = range(3)  # Values of `Quad.paint`.
# Values of `Quad.rank`: the order at equal z. Only odd ranks are regrouped by atlas page.
# That of text is even, so that no outline comes to lie over its letters.
BACKDROPS, TILES, TALL_TILES, FILLS, SPRITES, PARTICLES, TEXTS, IMMEDIATE = 0, 1, 2, 3, 5, 7, 8, 10
Z_LIMIT = 1e9
CANVAS_Z = 2 * Z_LIMIT  # Of immediate drawing, which lies over every component.
HUD_Z = 4 * Z_LIMIT  # Added to the z of whatever is on the HUD.
HUD_LAYER = 256
# For rounding. Just off a half, so that error cannot tip a followed body back and forth.
HALF = 0.5 + 2.0**-12
_NO_SORT_YS = np.empty(0)


class Quad(Record):
    x: Float32  # The bottom left corner, in the target's pixels.
    y: Float32
    across_x: Float32  # From there to the bottom right.
    across_y: Float32
    up_x: Float32  # And to the top left.
    up_y: Float32
    u: UInt16  # Its texels; `arrange` fills these in.
    v: UInt16
    w: UInt16
    h: UInt16
    tile_x: Float32  # One copy of a repeated image. A ring keeps its thickness in `tile_x`.
    tile_y: Float32
    tile_w: Float32
    tile_h: Float32
    color: UInt32
    form: UInt8
    paint: UInt8
    glow: UInt8  # From 0 to 255, how far it is spared the ambient colour and the lights.
    rank: UInt8
    flash: UInt8  # This and the next are from 0 to 255.
    additive: UInt8
    page: Int16
    image: Int32
    pen: Int32  # Its row of `QuadList.pens`.
    z: float


class Run(Record):
    """Quads that one call draws."""

    start: int
    end: int
    page: int
    pen: int
    image: int  # Of them all, if the pen is not the first.
    hud: bool
    plain: bool  # It holds only stretched images.
    aligned: bool  # And each texel covers whole pixels, so filtering would change nothing.
    effects: bool  # Some of it flashes or is additive.


class ViewTransform(NamedTuple):
    """How the world maps to the target in one frame."""

    x: float
    y: float
    origin_x: float  # Of parallax.
    origin_y: float
    zoom: float  # The target's pixels for each of the world's.
    scale: float  # And for each of the screen's.
    width: float
    height: float
    alpha: float  # How far through the last step.
    shows: int = -1  # Bits: the view layers, and HUD_LAYER.


class Pen(NamedTuple):
    """What takes a draw call of its own."""

    clip: tuple[int, int, int, int] | None = None  # Left, bottom, right and top, in pixels.
    shader: Any = None


class Placement(NamedTuple):
    """Where something is drawn, in the target's pixels."""

    x: float  # Of its entity.
    y: float
    zero_x: float  # Of its layer's origin.
    zero_y: float
    zoom: float


@inlined
def view_of(transform: ViewTransform, drawn: Any) -> tuple[float, float, float]:
    """Where the world's origin falls for a drawn component, and its zoom."""
    if drawn.hud:
        return 0.0, 0.0, transform.scale
    seen_x = transform.x - (transform.x - transform.origin_x) * (1 - drawn._parallax_x)
    seen_y = transform.y - (transform.y - transform.origin_y) * (1 - drawn._parallax_y)
    zoom = transform.zoom
    return transform.width / 2 - seen_x * zoom, transform.height / 2 - seen_y * zoom, zoom


def is_shown(transform: ViewTransform, drawn: Any) -> bool:
    """Python and kernels both call this."""
    layers = HUD_LAYER if drawn.hud else np.int64(drawn._view_layers)
    return bool(drawn.visible and transform.shows & layers != 0)


def locate(transform: ViewTransform, drawn: Any, body: Any) -> Placement:
    """Place a drawn component.

    Python and kernels both call this. A body at rest rounds as the scenery does, and one in motion
    rounds against the camera, so that neither trembles beside what it keeps pace with.
    """
    shift_x, shift_y, zoom = view_of(transform, drawn)
    zero_x, zero_y = np.floor(shift_x + HALF), np.floor(shift_y + HALF)
    x, y = body.x, body.y
    moves = body.kind != STATIC
    if moves and x != body.last_x:
        x = np.floor((x - (x - body.last_x) * (1 - transform.alpha)) * zoom + shift_x + HALF)
    else:
        x = np.floor(x * zoom + HALF) + zero_x
    if moves and y != body.last_y:
        y = np.floor((y - (y - body.last_y) * (1 - transform.alpha)) * zoom + shift_y + HALF)
    else:
        y = np.floor(y * zoom + HALF) + zero_y
    return Placement(x, y, zero_x, zero_y, zoom)


def sort_y(transform: ViewTransform, drawn: Any, body: Any) -> float:
    """How high a drawn component's entity appears, in the world's units.

    It is not rounded, or two that walk less than a pixel apart would keep changing places.
    """
    y: float = body.y
    if body.kind != STATIC:
        y -= (y - body.last_y) * (1 - transform.alpha)
    parallax: float = drawn._parallax_y
    return y + (transform.y - transform.origin_y) * (1 - parallax)


def style(drawn: Any) -> tuple[int, float]:
    """The colour and depth of a drawn component's quads. Python and kernels both call this."""
    color = np.int64(drawn._color)
    alpha = np.int64((color >> 24) * min(max(drawn.opacity, 0.0), 1.0) + 0.5)
    depth = min(max(drawn.z, -Z_LIMIT), Z_LIMIT) + (HUD_Z if drawn.hud else 0.0)
    return color & 0xFF_FFFF | alpha << 24, depth  # type: ignore[return-value]


def nearest(pixels: Any) -> Any:
    return np.floor(pixels + 0.5)


def origin(transform: ViewTransform, *, hud: bool = False) -> tuple[float, float, float]:
    """The pixel of the world's (0, 0), or the screen's, and the scale there."""
    layer = SimpleNamespace(hud=hud, _parallax_x=1.0, _parallax_y=1.0)
    at = locate(transform, layer, SimpleNamespace(x=0.0, y=0.0, kind=STATIC))
    return at.zero_x, at.zero_y, at.zoom


def span_lines(quads: Array, ends: Array, thickness: float) -> None:
    """Lay parallelograms along lines, from an (n, 2, 2) array of their ends in pixels."""
    along = ends[:, 1] - ends[:, 0]
    lengths = np.maximum(np.hypot(*along.T), 1e-9)
    side = along[:, ::-1] * (-thickness, thickness) / lengths[:, None]
    quads["x"], quads["y"] = (ends[:, 0] - side / 2).T
    (quads["across_x"], quads["across_y"]), (quads["up_x"], quads["up_y"]) = along.T, side.T


class QuadList:
    """A growing array of quads that is reused from frame to frame."""

    def __init__(self) -> None:
        self.data = Quad.zeros(1024)
        self.count, self.pens = 0, [Pen()]
        # By row, and empty unless sorting. As a field of Quad it would slow every game.
        self.sort_ys: Array = _NO_SORT_YS

    def clear(self, *, sort_by_y: bool = False) -> None:
        """Begin a frame."""
        self.count, self.pens = 0, [Pen()]
        self.sort_ys = with_room(self.sort_ys, len(self.data)) if sort_by_y else _NO_SORT_YS

    @property
    def rows(self) -> Array:
        return self.data[: self.count]

    def add(self, count: int, rank: int, z: Any, color: Any, image: Any = NO_IMAGE) -> Array:
        """New parallelograms, for the caller to place."""
        self._reserve(self.count + count + 1)
        added = self.data[self.count : self.count + count]
        self.count += count
        added.view(np.uint8)[:] = 0
        added["rank"], added["z"], added["color"], added["image"] = rank, z, color, image
        added["paint"] = np.where(added["image"] == NO_IMAGE, SOLID, STRETCHED)
        added["glow"] = 255 * (added["z"] > Z_LIMIT)
        return added

    def fill(self, kernel: Callable[..., int], *arguments: Any) -> None:
        """Run a kernel that appends quads, and that counts on past the end if they do not fit."""
        while (count := kernel(self.data, self.sort_ys, self.count, *arguments)) >= len(self.data):
            self._reserve(count + 1)
        self.count = count

    def clip(self, first: int, box: tuple[int, int, int, int]) -> None:
        """Keep the quads from `first` on within a box, as well as any that they are in."""
        pens = self.rows["pen"][first:]
        for number in np.unique(pens).tolist():
            old = (pen := self.pens[number]).clip or box
            both: Any = *map(max, old[:2], box[:2]), *map(min, old[2:], box[2:])
            pens[pens == number] = len(self.pens)
            self.pens.append(pen._replace(clip=both))

    def _reserve(self, count: int) -> None:
        self.data = with_room(self.data, count)
        if len(self.sort_ys):
            self.sort_ys = with_room(self.sort_ys, len(self.data))
