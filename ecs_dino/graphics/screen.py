"""Draws a stack of scenes into the window or a picture."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ecs_dino.assets.colors import packed, rgba
from ecs_dino.assets.effects import Effect, checked_effect
from ecs_dino.graphics import context
from ecs_dino.graphics.canvas import Canvas
from ecs_dino.graphics.inspector import draw_inspector, mark_inspected
from ecs_dino.graphics.overlay import draw_bodies, draw_panel
from ecs_dino.graphics.painter import Painter, light_scene, time_of, transform_of
from ecs_dino.graphics.quads import HUD_LAYER, IMMEDIATE, QuadList, origin
from ecs_dino.jit.records import Array
from ecs_dino.systems.render.camera import rectangle_of

if TYPE_CHECKING:
    from ecs_dino.graphics.gpu import Device, Target
    from ecs_dino.world.world import World

_BLACK, _WHITE, _CLEAR = (0, 0, 0, 255), (255, 255, 255), (0, 0, 0, 0)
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


def letterbox(view: Any, width: int, height: int) -> tuple[int, int, int, int]:
    """The left, bottom, width and height of the picture in a window of this many pixels."""
    scale = min(width / view.size[0], height / view.size[1])
    if view.pixel_art and scale >= 1:
        scale = int(scale)
    wide, high = (max(round(side * scale), 1) for side in view.size)
    return (width - wide) // 2, (height - high) // 2, wide, high


def to_window(frames: Sequence[SceneFrame], width: int, height: int, status: str = "") -> None:
    from ecs_dino.graphics.gpu import Target, device

    target = Target(0, *letterbox(frames[0].view, width, height))
    if (target.width, target.height) != (width, height):
        device().clear(Target(0, 0, 0, width, height), _BLACK)
    with device().frame():
        _draw(device(), frames, target, status)


def to_array(frames: Sequence[SceneFrame], scale: float, *, has_alpha: bool = False) -> Array:
    with context.current():
        from ecs_dino.graphics.gpu import device

        width, height = (max(round(side * scale), 1) for side in frames[0].view.size)
        with device().frame():
            target = device().surface("picture", width, height)
            _draw(device(), frames, target, "", has_alpha=has_alpha)
            return device().read(target, has_alpha=has_alpha)


@contextlib.contextmanager
def _quad_list(*, sort_by_y: bool = False) -> Iterator[QuadList]:
    """A system may draw another world in the midst of its own."""
    quads = _spare_lists.pop() if _spare_lists else QuadList()
    quads.clear(sort_by_y=sort_by_y)
    try:
        yield quads
    finally:
        _spare_lists.append(quads)


@contextlib.contextmanager
def _through(
    gpu: "Device", effects: Any, time: float, target: "Target", crisp: bool, purpose: str
) -> Iterator["Target"]:
    """Gives what to draw on, so that it reaches `target` through the effects."""
    if not isinstance(effects, list | tuple):
        raise TypeError(f"effects must be a list of Effects, got {effects!r:.60}.")
    if not effects:
        yield target
        return
    source, spare = (gpu.surface(f"{purpose} {n}", target.width, target.height) for n in range(2))
    gpu.clear(source, _CLEAR)
    yield source
    *first, last = (checked_effect("Each of the effects", each) for each in effects)
    for effect in first:
        gpu.apply(effect, source, spare, time, crisp, is_over=False)
        source, spare = spare, source
    gpu.apply(last, source, target, time, crisp, is_over=purpose == "overlay")


def _draw(
    gpu: "Device", frames: Sequence[SceneFrame], target: "Target", status: str, *,
    has_alpha: bool = False,
) -> None:  # fmt: skip
    """The lowest scene decides the resolution, and the highest whether the overlay shows."""
    base, top = frames[0].view, frames[-1]
    crisp = bool(base.pixel_art)
    with _through(gpu, top.effects, top.time, target, crisp, "window") as whole:
        enlarged = crisp and base.size != (whole.width, whole.height)
        surface = gpu.surface("pixel art", *base.size) if enlarged else whole
        for number, frame in enumerate(frames):
            time, purpose = time_of(frame.world, frame.alpha), "overlay" if number else "scene"
            with _through(gpu, frame.view.effects, time, surface, crisp, purpose) as scene:
                *color, alpha = rgba("background", frame.view.background)
                if not number:
                    alpha = alpha if has_alpha else 255
                    gpu.clear(scene, (*(each * alpha / 255 for each in color), alpha))
                elif alpha < 255:
                    _veil(gpu, scene, (*color, alpha))
                _draw_scene(gpu, frame, scene, crisp)
        if enlarged:
            gpu.enlarge(surface, whole)
        if top.darkness:
            _veil(gpu, whole, (0, 0, 0, 255 * top.darkness))
    if top.view.debug:
        _draw_overlay(gpu, top, target, status)


def _veil(gpu: "Device", target: "Target", color: Any) -> None:
    with _quad_list() as quads:
        veil = quads.add(1, IMMEDIATE, 0, packed("background", color))
        veil["across_x"], veil["up_y"] = target.width, target.height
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


def _draw_scene(gpu: "Device", frame: SceneFrame, target: "Target", crisp: bool) -> None:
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
                    _veil(gpu, part, camera.background)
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

        light_map = lighting(gpu).make_map(scene, canvas._transform, ambient, screen)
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


def _draw_overlay(gpu: "Device", frame: SceneFrame, target: "Target", status: str) -> None:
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
