"""The view of a world."""

from collections.abc import Iterable
from typing import Any, Self

from ecs_dino.assets.colors import Color, checked_color
from ecs_dino.assets.effects import Effect
from ecs_dino.assets.pixels import MAX_IMAGE_SIDE
from ecs_dino.checks import Point, finite, point
from ecs_dino.components.camera import Camera
from ecs_dino.components.sprite import Animation
from ecs_dino.ecs.schedule import Schedule
from ecs_dino.ecs.tables import Tables
from ecs_dino.physics.bodies.table import BodyTable
from ecs_dino.systems.render.camera import advance_camera, centre_of, rectangle_of
from ecs_dino.systems.render.particles import ParticlePool
from ecs_dino.world.system import System
from ecs_dino.world.world import World


def _size(name: str, value: Any) -> tuple[int, int]:
    width, height = point(name, value)
    if not all(side.is_integer() and 0 < side <= MAX_IMAGE_SIDE for side in (width, height)):
        raise ValueError(
            f"{name} must be two whole numbers from 1 to {MAX_IMAGE_SIDE:,}, got {value!r}."
        )
    return int(width), int(height)


_USUAL_SIZE = (640, 360)
_CHECKS = {"size": _size, "background": checked_color, "ambient": checked_color}


class RenderSystem(System):
    """Says how a world is shown, and advances its animations, camera and particles. List it last.

    Its step needs no display and changes no result. `App` and `render` do the drawing, and add
    one of these to a world that has none. Every argument is also an attribute.

    Args:
        size: The width and height of the screen, in the game's pixels. A window scales it to fit.
            If it is not given, the App's counts.
        background: The colour behind everything. In an overlay scene, a colour with an alpha
            veils the scene below, and an opaque one is left out.
        pixel_art: Draw at `size`, then enlarge by a whole number. Otherwise draw at the window's
            own resolution.
        ambient: Tints all but the HUD and the background, as for night. Each `Light` adds to it.
        show_colliders: Colour in the colliders that have no Sprite or Fill. By default, only in a
            world with no Sprite, TileLayer or Backdrop.
        sort_by_y: Among Sprites, Fills and Texts of equal `z`, draw the one whose Position is lower
            on the screen in front, as a top-down game needs. The HUD is not sorted.
        effects: A list of `Effect`s, applied in order to this scene with its HUD.

    Attributes:
        debug: Whether the F3 overlay shows.
    """

    presentation = True

    def __init__(
        self,
        size: tuple[int, int] = _USUAL_SIZE,
        *,
        background: Color = "#1d2433",
        pixel_art: bool = False,
        ambient: Color = "white",
        show_colliders: bool | None = None,
        sort_by_y: bool = False,
        effects: Iterable[Effect] = (),
    ) -> None:
        self.size, self.background, self.ambient = size, background, ambient
        self.pixel_art, self.show_colliders, self.debug = pixel_art, show_colliders, False
        if not isinstance(effects, Iterable):
            raise TypeError(f"effects must be a list of Effects, got {effects!r:.60}.")
        self.sort_by_y, self.effects = sort_by_y, list(effects)
        self._inspected: int | None = None  # The entity that the overlay describes.
        self._lines_scrolled = 0
        self._particles, self._has_own_size = ParticlePool(), size is not _USUAL_SIZE

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, _CHECKS[name](name, value) if name in _CHECKS else value)
        if name == "size":
            self._has_own_size = True
            self._own_camera = Camera(self.size[0] / 2, self.size[1] / 2)

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    @classmethod
    def of(cls, world: World) -> "RenderSystem":
        """A world's RenderSystem, or the one that `run_system` has just run. Else it gets one."""
        systems = [world.resources[Schedule].stand_in, *world.systems]
        view = next((system for system in systems if isinstance(system, RenderSystem)), None)
        if view is None:
            world.systems.append(view := cls())
        view.world = world
        return view

    @property
    def _own_world(self) -> World:
        """One scene's system may ask about another scene's view."""
        return self._home or self.world

    @property
    def cameras(self) -> list[Camera]:
        """Those that are drawn, from the bottom up."""
        tables = self._own_world.resources[Tables]
        tables.sync_from_esper()
        if len(every := tables.every(Camera)) < 2:
            return every or [self._own_camera]
        whole = [each for each in every if each.viewport is None]
        return whole[-1:] + [each for each in every if each.viewport is not None]

    @property
    def camera(self) -> Camera:
        """The first of `cameras`. With none, it is one that has (0, 0) at the bottom left."""
        return self.cameras[0]

    def camera_at(self, x: float, y: float) -> Camera:
        """The topmost whose viewport has this screen position, or else the first."""
        x, y, cameras = finite("x", x), finite("y", y), self.cameras
        for camera in cameras[:0:-1]:
            left, bottom, width, height = rectangle_of(camera, self.size)
            if left <= x < left + width and bottom <= y < bottom + height:
                return camera
        return cameras[0]

    @property
    def visible(self) -> tuple[float, float, float, float]:
        """Left, bottom, right and top of the part of the world that `camera` shows."""
        x, y, width, height = rectangle_of(camera := self.camera, self.size)
        return (*self.to_world(x, y, camera), *self.to_world(x + width, y + height, camera))

    def to_world(self, x: float, y: float, camera: Camera | None = None) -> Point:
        """The point of the world at a screen position, by default through the camera there."""
        (centre_x, centre_y), (at_x, at_y), zoom = self._lens(camera or self.camera_at(x, y))
        return centre_x + (finite("x", x) - at_x) / zoom, centre_y + (finite("y", y) - at_y) / zoom

    def to_screen(self, x: float, y: float, camera: Camera | None = None) -> Point:
        """The screen position of a point of the world, by default through the first camera."""
        (centre_x, centre_y), (at_x, at_y), zoom = self._lens(camera or self.camera)
        return at_x + (finite("x", x) - centre_x) * zoom, at_y + (finite("y", y) - centre_y) * zoom

    def _lens(self, camera: Camera, alpha: float = 1.0) -> tuple[Point, Point, float]:
        """Its centre in the world and on the screen, and its zoom."""
        centre = centre_of(camera, self._own_world.resources[BodyTable], self.size, alpha)
        x, y, width, height = rectangle_of(camera, self.size)
        return centre, (x + width / 2, y + height / 2), camera.zoom * camera._fit

    def process(self, dt: float) -> None:
        if (world := self.world) is not self._home:
            self.world = world
        if world.is_resimulating:
            return
        tables, bodies = world.resources[Tables], world.resources[BodyTable]
        if len(animations := tables.rows(Animation)):
            animations["elapsed"] += animations["speed"] * dt
        for camera in self.cameras:
            advance_camera(camera, bodies, self.size, dt)
        self._particles.advance(tables, bodies, dt)

    def paint(self, canvas: Any) -> None:
        """Draw the entities on a camera's `Canvas`. Override it to draw them your own way."""
        canvas.entities(self)
