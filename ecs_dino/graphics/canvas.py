"""Drawing that lasts for one frame."""

import contextlib
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ecs_dino.assets.colors import Color, packed
from ecs_dino.assets.fonts import FontSource
from ecs_dino.assets.images import IMAGE_REGISTRY, NO_IMAGE, Image, ImageSource, as_image
from ecs_dino.checks import Point, finite, finite_array, non_negative, point, positive
from ecs_dino.components.camera import Camera
from ecs_dino.components.text import Text
from ecs_dino.geometry import Circle, Compound, Polygon, Shape
from ecs_dino.geometry.shapes import checked_shape
from ecs_dino.graphics.kernels import add_fills
from ecs_dino.graphics.painter import Painter, plain_fills
from ecs_dino.graphics.quads import (
    CANVAS_Z,
    HUD_Z,
    IMMEDIATE,
    Z_LIMIT,
    QuadList,
    ViewTransform,
    nearest,
    origin,
    span_lines,
)
from ecs_dino.graphics.text import lettered, spell_out
from ecs_dino.jit.records import Array
from ecs_dino.physics.bodies.body import Body
from ecs_dino.physics.bodies.poses import Pose

if TYPE_CHECKING:
    from ecs_dino.systems.render.system import RenderSystem

_FIRST, _NO_POSES = np.zeros(1, np.int64), Pose.zeros(0)


class Canvas:
    """Draws over the world for one frame. A system that has `draw(self, canvas)` is handed one.

    Positions are in the world, and those of `canvas.hud` on the screen. The widths of lines and
    the sizes of text are in screen pixels at any zoom. Later calls draw over earlier ones.

    A call with a `z` is drawn among the entities: over those of that z or less, under the rest,
    and tinted by `ambient` as they are. With `sort_by_y` it is sorted among those of equal z by its
    `y`; each line and box is sorted by its lowest point.

    Attributes:
        hud: A canvas whose (0, 0) is the bottom left of the screen.
        size: The width and height of the screen, or of the camera's part of it.
        alpha: How far this frame is from the step before last (0) to the last (1).
        camera: The one that it draws through. With several, `draw` is called for each, and only the
            first call's `hud` counts.
    """

    def __init__(
        self,
        quads: QuadList,
        lens: ViewTransform,
        *,
        on_hud: bool = False,
        camera: Camera | None = None,
    ) -> None:
        self.camera = camera
        self._quads, self._transform, self._on_hud = quads, lens, on_hud
        x, y, self._zoom = origin(lens, hud=on_hud)
        self._zero = np.array([x, y])
        self._drawables: list[Any] = []
        self._images: list[Image] = []  # Keeps them numbered until the frame is drawn.
        self.size: Point = lens.width / lens.scale, lens.height / lens.scale
        self.alpha = lens.alpha
        self.hud: Canvas = self if on_hud else Canvas(quads, lens, on_hud=True)

    def line(
        self, start: Point, end: Point, color: Color = "white", width: float = 1, *,
        z: float | None = None,
    ) -> None:  # fmt: skip
        """A straight line."""
        self.lines([(point("start", start), point("end", end))], color, width, z=z)

    def lines(
        self, segments: ArrayLike, color: Color = "white", width: float = 1, *,
        z: float | None = None,
    ) -> None:  # fmt: skip
        """Many lines, from an (n, 2, 2) array of starts and ends."""
        (ends, lowest), thickness = self._on_screen("segments", segments), self._thickness(width)
        span_lines(self._add(len(ends), color, z, lowest), ends, thickness)

    def box(
        self, x: float, y: float, width: float, height: float, color: Color = "white",
        filled: bool = False, *, z: float | None = None,
    ) -> None:  # fmt: skip
        """A rectangle that extends up and right from (x, y)."""
        self.boxes([((x, y), (x + width, y + height))], color, filled, z=z)

    def boxes(
        self, corners: ArrayLike, color: Color = "white", filled: bool = False, *,
        z: float | None = None,
    ) -> None:  # fmt: skip
        """Many rectangles, from an (n, 2, 2) array of opposite corners."""
        edge, screen = self._thickness(1), (self._transform.width, self._transform.height)
        corners, lowest = self._on_screen("corners", corners)
        corners = np.sort(nearest(corners), axis=1)
        (left, bottom), (right, top) = corners.clip(-edge, np.add(screen, edge)).transpose(1, 2, 0)
        sides = [(left, bottom, right, top)]
        if not filled:
            sides = [
                (left, bottom, right, bottom + edge),
                (left, top - edge, right, top),
                (left, bottom + edge, left + edge, top - edge),
                (right - edge, bottom + edge, right, top - edge),
            ]
        x0, y0, x1, y1 = np.concatenate(sides, axis=1)
        added = self._add(len(x0), color, z, np.concatenate([lowest] * len(sides)))
        added["x"], added["y"], added["across_x"], added["up_y"] = x0, y0, x1 - x0, y1 - y0

    def circle(
        self, x: float, y: float, radius: float, color: Color = "white", filled: bool = False, *,
        z: float | None = None,
    ) -> None:  # fmt: skip
        """A circle about (x, y)."""
        self.shape(Circle(radius), x, y, color, filled, z=z)

    def shape(
        self, shape: Shape, x: float, y: float, color: Color = "white", filled: bool = False, *,
        z: float | None = None,
    ) -> None:  # fmt: skip
        """Any shape from `ecs_dino.geometry`, as it would be at the Position (x, y)."""
        shape, x, y = checked_shape("shape", shape), finite("x", x), finite("y", y)
        placed, first, depth = np.add(shape.offset, (x, y)), self._quads.count, self._depth(z)
        if isinstance(shape, Compound) and not filled:
            for part in shape.parts:
                self.shape(part, *placed, color=color, z=z)  # type: ignore[misc]
        elif isinstance(shape, Polygon) and not filled:  # Its outline, and not its convex pieces.
            points = np.add(shape.points, placed)
            self.lines(np.stack([points, np.roll(points, -1, axis=0)], axis=1), color, z=z)
        else:
            fill, body = plain_fills(1), Body.zeros(1)
            body["x"], body["y"] = x, y
            fill["_color"], fill["hud"] = packed("color", color), self._on_hud
            fill["_outline"] = 0 if filled else self._thickness(1)
            drawn = fill, _FIRST, body, IMAGE_REGISTRY.regions, _NO_POSES
            pool = tuple(shape._baked)
            self._quads.fill(add_fills, drawn, pool, pool, self._transform._replace(shows=-1))
            added = self._quads.rows[first:]
            added["z"], added["rank"], added["glow"] = depth, IMMEDIATE, 255 * (depth > Z_LIMIT)
        self._sort_by(y, first)  # As one thing, however many parts or edges it has.

    def text(
        self, text: object, x: float, y: float, color: Color = "white", size: float = 8,
        anchor: Point = (0, 0), shadow: bool = False, *, font: FontSource = None,
        align: str = "left", wrap: float | None = None, bold: bool = False, italic: bool = False,
        outline: float = 0, outline_color: Color = "black", shown: float | None = None,
        z: float | None = None,
    ) -> None:  # fmt: skip
        """A label, with the arguments of `Text`."""
        label = Text(
            str(text), size=size, shadow=shadow, font=font, align=align, wrap=wrap, bold=bold,
            italic=italic, outline=outline, outline_color=outline_color, shown=shown,
        )  # fmt: skip
        scale = self._transform.scale
        self._place(lettered(label, math.ceil(scale)), x, y, scale, anchor, color, z)
        spell_out(self._quads, self._quads.count - 1)

    def image(
        self, image: ImageSource, x: float, y: float, tint: Color = "white", anchor: Point = (0, 0),
        *, z: float | None = None, scale: float = 1,
    ) -> None:  # fmt: skip
        """An image, with the arguments of `Sprite`."""
        zoom = self._zoom * positive("scale", scale)
        self._place(as_image("image", image), x, y, zoom, anchor, tint, z)

    @contextlib.contextmanager
    def clip(self, x: float, y: float, width: float, height: float) -> Iterator[None]:
        """`with canvas.clip(...):` keeps what is drawn within a rectangle. They can be nested.

        It does not hold pyglet objects.
        """
        corner = finite("x", x), finite("y", y)
        size = non_negative("width", width), non_negative("height", height)
        pixels = nearest(np.array([corner, np.add(corner, size)]) * self._zoom + self._zero)
        screen, first = (self._transform.width, self._transform.height), self._quads.count
        yield
        self._quads.clip(first, tuple(pixels.clip(0, screen).astype(int).reshape(-1).tolist()))

    def entities(self, view: "RenderSystem") -> None:
        """The sprites, fills, tiles, text and particles of a RenderSystem's world, by their z."""
        Painter(self._quads, view._own_world, self._transform).paint(view)

    def pyglet(self, drawable: Any) -> None:
        """Draw a pyglet Batch, shape, Sprite or Label in this canvas's coordinates, on top."""
        if not callable(getattr(drawable, "draw", None)):
            raise TypeError(f"canvas.pyglet needs something with a draw(), got {drawable!r}.")
        self._drawables.append(drawable)

    def _add(
        self, count: int, color: Color, z: float | None, y: float | Array, image: int = NO_IMAGE
    ) -> Array:
        first = self._quads.count
        added = self._quads.add(count, IMMEDIATE, self._depth(z), packed("color", color), image)
        self._sort_by(y, first)
        return added

    def _depth(self, z: float | None) -> float:
        """The z of a call's quads."""
        depth = CANVAS_Z if z is None else min(max(finite("z", z), -Z_LIMIT), Z_LIMIT)
        return depth + (HUD_Z if self._on_hud else 0)

    def _sort_by(self, y: float | Array, first: int) -> None:
        """Give the quads from `first` on their height in the world, if the view sorts by y."""
        if len(self._quads.sort_ys):
            self._quads.sort_ys[first : self._quads.count] = y

    def _thickness(self, width: float) -> float:
        return max(round(positive("width", width) * self._transform.scale), 1)

    def _on_screen(self, name: str, pairs: ArrayLike) -> tuple[Array, Array]:
        """The pairs of points whose box is on the screen, in pixels, and each one's lower y."""
        array = finite_array(name, pairs)
        if array.size and array.shape[1:] != (2, 2):
            raise ValueError(f"{name} must be an (n, 2, 2) array, got shape {array.shape}.")
        array = array.reshape(-1, 2, 2)
        pixels = array * self._zoom + self._zero
        screen = self._transform.width, self._transform.height
        shown = ((pixels.max(axis=1) >= 0) & (pixels.min(axis=1) <= screen)).all(axis=1)
        return pixels[shown], np.minimum(array[:, 0, 1], array[:, 1, 1])[shown]

    def _place(
        self, image: Image, x: float, y: float, scale: float, anchor: Point, color: Color,
        z: float | None,
    ) -> None:  # fmt: skip
        self._images.append(image)
        region = IMAGE_REGISTRY.regions[image._number]
        width, height = region["width"] * scale, region["height"] * scale
        (x, y), (across, up) = point("x and y", (x, y)), point("anchor", anchor)
        added = self._add(1, color, z, y, image._number)[0]
        added["x"] = nearest(x * self._zoom + self._zero[0] - width * across)
        added["y"] = nearest(y * self._zoom + self._zero[1] - height * up)
        added["across_x"], added["up_y"] = width, height
