"""Draws one scene through each of its cameras, and then its HUD."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ecs_dino.assets.colors import packed, rgba
from ecs_dino.assets.effects import Effect
from ecs_dino.graphics.canvas import Canvas
from ecs_dino.graphics.inspector import draw_inspector, mark_inspected
from ecs_dino.graphics.overlay import draw_bodies, draw_panel
from ecs_dino.graphics.painter import Painter, light_scene, time_of, transform_of
from ecs_dino.graphics.quads import HUD_LAYER, IMMEDIATE, QuadList, origin
from ecs_dino.systems.render.camera import rectangle_of

if TYPE_CHECKING:
    from ecs_dino.graphics.gpu import Device, Target
    from ecs_dino.world.world import World

_WHITE = 255, 255, 255
_OVERLAY_HEIGHT = 360  # The overlay's text grows by a whole size for each this many pixels.
_spare_lists: list[QuadList] = []


class SceneFrame(NamedTuple):
    """A scene at one moment. The top one also has what goes over all that has been drawn."""

    world: "World"
    view: Any  # Its RenderSystem.
    alpha: float = 1.0
    darkness: float = 0.0  # Of a fade.
    effects: Sequence[Effect] = ()  # The App's, and its time.
    time: float = 0.0


@contextlib.contextmanager
def _quad_list(*, sort_by_y: bool = False) -> Iterator[QuadList]:
    """A system may draw another world in the midst of its own."""
    quads = _spare_lists.pop() if _spare_lists else QuadList()
    quads.clear(sort_by_y=sort_by_y)
    try:
        yield quads
    finally:
        _spare_lists.append(quads)


def veil(gpu: "Device", target: "Target", color: Any) -> None:
    with _quad_list() as quads:
        quad = quads.add(1, IMMEDIATE, 0, packed("background", color))
        quad["across_x"], quad["up_y"] = target.width, target.height
        gpu.draw(gpu.load(quads.rows), target, False, _WHITE)


def _views(frame: SceneFrame, target: "Target") -> Iterator[tuple[Any, "Target", Any]]:
    """Each camera, with its part of the target and how the world falls on that."""
    for camera in frame.view.cameras:
        x, y, width, height = rectangle_of(camera, (target.width, target.height), round)
        if width > 0 and height > 0:
            part = target._replace(x=target.x + x, y=target.y + y, width=width, height=height)
            yield (
                camera,
                part,
                transform_of(*frame[:2], target.width, target.height, frame.alpha, camera),
            )


def draw_scene(gpu: "Device", frame: SceneFrame, target: "Target", crisp: bool) -> None:
    """The HUD goes once over all the cameras. With one that fills the screen, they share a list."""
    world, view, alpha = frame[:3]
    ambient, time = rgba("ambient", view.ambient), time_of(world, alpha)
    is_split = any(camera.viewport is not None for camera in view.cameras)
    whole = transform_of(world, view, target.width, target.height, alpha)
    whole = whole._replace(width=float(target.width), height=float(target.height), shows=HUD_LAYER)
    with _quad_list() as hud_quads:
        hud = Canvas(hud_quads, whole, on_hud=True)
        for number, (camera, part, transform) in enumerate(_views(frame, target)):
            with _quad_list(sort_by_y=view.sort_by_y) as quads, _quad_list() as unused:
                shows = transform.shows & ~HUD_LAYER if is_split else transform.shows
                canvas = Canvas(quads, transform._replace(shows=shows), camera=camera)
                if is_split:
                    canvas.hud = Canvas(unused, whole, on_hud=True) if number else hud
                with world:
                    # Systems go first: if one despawns a sprite, its image may cease to exist.
                    _let_systems_draw(world, canvas)
                    view.paint(canvas)
                if camera.background is not None:
                    veil(gpu, part, camera.background)
                _flush_world(
                    gpu, world, canvas, part, target, crisp, ambient if camera.lit else None, time
                )
                if not is_split:
                    _flush(gpu, canvas.hud, part, crisp, time, is_loaded=True)
        if is_split:
            Painter(hud_quads, world, whole).paint(view)
            _flush(gpu, hud, target, crisp, time)


def _flush_world(
    gpu: "Device", world: "World", canvas: Canvas, part: "Target", screen: "Target", crisp: bool,
    ambient: Sequence[int] | None, time: float,
) -> None:  # fmt: skip
    quads, light_map = canvas._quads, None
    if ambient is not None and (scene := light_scene(world)) is not None:
        from ecs_dino.graphics.lighting import lighting

        light_map = lighting(gpu).make_map(scene, canvas._transform, screen)
    runs = gpu.load(quads.rows, quads.sort_ys)
    gpu.draw(runs[~runs["hud"]], part, crisp, ambient or _WHITE, light_map, quads.pens, time)
    if light_map is not None:
        lighting(gpu).add_haze(part)
    gpu.draw_pyglet(canvas._drawables, part, *origin(canvas._transform))


def _flush(
    gpu: "Device", canvas: Canvas, target: "Target", crisp: bool = False, time: float = 0.0, *,
    is_loaded: bool = False,
) -> None:  # fmt: skip
    """With no light. If the list `is_loaded`, only its HUD is left to draw."""
    runs = gpu.loaded[gpu.loaded["hud"]] if is_loaded else gpu.load(canvas._quads.rows)
    gpu.draw(runs, target, crisp, _WHITE, None, canvas._quads.pens, time)
    gpu.draw_pyglet(canvas._drawables, target, *origin(canvas._transform, hud=True))


def draw_overlay(gpu: "Device", frame: SceneFrame, target: "Target", status: str) -> None:
    world, view, scale = frame.world, frame.view, float(max(target.height // _OVERLAY_HEIGHT, 1))
    entity = (
        view._inspected if view._inspected is not None and world.exists(view._inspected) else None
    )
    for _, part, transform in _views(frame, target):
        with _quad_list() as quads:
            draw_bodies(canvas := Canvas(quads, transform._replace(scale=scale, shows=-1)), world)
            if entity is not None:
                mark_inspected(canvas, world, entity)
            _flush(gpu, canvas, part)
    whole = transform_of(world, view, target.width, target.height, frame.alpha)
    with _quad_list() as quads:
        hud = Canvas(
            quads,
            whole._replace(scale=scale, width=float(target.width), height=float(target.height)),
        ).hud
        draw_panel(hud, world, status)
        if entity is not None:
            draw_inspector(hud, world, entity, view._lines_scrolled)
        _flush(gpu, hud, target)


def _let_systems_draw(world: "World", canvas: Canvas) -> None:
    world._adopt_systems()
    for system in list(world.systems):
        if callable(draw := getattr(system, "draw", None)):
            try:
                draw(canvas)
            except Exception as error:
                error.add_note(f"In {type(system).__name__}.draw, after step {world.steps}.")
                raise
