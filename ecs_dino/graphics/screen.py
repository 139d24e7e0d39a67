"""Draws a stack of scenes into the window or a picture."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ecs_dino.assets.colors import packed, rgba
from ecs_dino.graphics import context
from ecs_dino.graphics.canvas import Canvas
from ecs_dino.graphics.inspector import draw_inspector
from ecs_dino.graphics.overlay import draw_overlay
from ecs_dino.graphics.painter import transform_of
from ecs_dino.graphics.quads import BACKDROPS, Z_LIMIT, QuadList, origin
from ecs_dino.jit.records import Array

if TYPE_CHECKING:
    from ecs_dino.graphics.gpu import Device, Target
    from ecs_dino.world.world import World

_BLACK, _WHITE = (0, 0, 0, 255), (255, 255, 255)
_OVERLAY_HEIGHT = 360  # The overlay's text grows by a whole size for each this many pixels.
_quads = QuadList()


class SceneFrame(NamedTuple):
    """A scene at one moment."""

    world: "World"
    view: Any  # Its RenderSystem.
    alpha: float = 1.0
    darkness: float = 0.0  # Of a fade, over all that has been drawn.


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
    if target[3:] != (width, height):
        device().clear(Target(0, 0, 0, width, height), _BLACK)
    _draw(device(), frames, target, status)


def to_array(frames: Sequence[SceneFrame], scale: float) -> Array:
    with context.current():
        from ecs_dino.graphics.gpu import device

        width, height = (max(round(side * scale), 1) for side in frames[0].view.size)
        target = device().surface("picture", width, height)
        _draw(device(), frames, target, "")
        return device().read(target)


def _draw(gpu: "Device", frames: Sequence[SceneFrame], target: "Target", status: str) -> None:
    """The lowest scene decides the resolution, and the highest whether the overlay shows."""
    base, top = frames[0].view, frames[-1]
    enlarged = base.pixel_art and base.size != target[3:]
    surface = gpu.surface("pixel art", *base.size) if enlarged else target
    gpu.clear(surface, rgba("background", base.background))
    for number, frame in enumerate(frames):
        _draw_scene(gpu, frame, surface, bool(base.pixel_art), is_overlay=number > 0)
    if enlarged:
        gpu.enlarge(surface, target)
    if not (top.darkness or top.view.debug):
        return
    transform = transform_of(top.world, top.view, target.width, target.height, top.alpha)
    if top.darkness:
        _quads.clear()
        canvas = Canvas(_quads, transform)
        canvas.hud.box(0, 0, *canvas.size, (0, 0, 0, 255 * top.darkness), filled=True)
        _flush(gpu, canvas, target, False, _WHITE)
    if top.view.debug:
        _quads.clear()
        scale = float(max(target.height // _OVERLAY_HEIGHT, 1))
        canvas = Canvas(_quads, transform._replace(scale=scale))
        draw_overlay(canvas, top.world, status)
        if (entity := top.view._inspected) is not None and top.world.exists(entity):
            draw_inspector(canvas, top.world, entity, top.view._lines_scrolled)
        _flush(gpu, canvas, target, False, _WHITE)


def _draw_scene(
    gpu: "Device", frame: SceneFrame, target: "Target", crisp: bool, is_overlay: bool
) -> None:
    world, view, alpha, _ = frame
    transform = transform_of(world, view, target.width, target.height, alpha)
    _quads.clear(sort_by_y=view.sort_by_y)
    if is_overlay and rgba("background", view.background)[3] < 255:
        veil = _quads.add(1, BACKDROPS, -2 * Z_LIMIT, packed("background", view.background))
        veil["across_x"], veil["up_y"], veil["lit"] = target.width, target.height, False
    canvas = Canvas(_quads, transform)
    with world:
        # Systems go first: if one despawns a sprite, the sprite's image may cease to exist.
        _let_systems_draw(world, canvas)
        view.paint(canvas)
    _flush(gpu, canvas, target, crisp, rgba("ambient", view.ambient))


def _let_systems_draw(world: "World", canvas: Canvas) -> None:
    world._adopt_systems()
    for system in list(world.systems):
        if callable(draw := getattr(system, "draw", None)):
            try:
                draw(canvas)
            except Exception as error:
                error.add_note(f"In {type(system).__name__}.draw, after step {world.steps}.")
                raise


def _flush(
    gpu: "Device", canvas: Canvas, target: "Target", crisp: bool, ambient: Sequence[int]
) -> None:
    runs = gpu.load(_quads.rows, _quads.sort_ys)
    for hud, layer in ((False, canvas), (True, canvas.hud)):
        gpu.draw(runs[runs["hud"] == hud], target, crisp, ambient)
        if layer._drawables:
            gpu.draw_pyglet(layer._drawables, target, *origin(layer._transform, hud=hud))
