"""Draws a stack of scenes into the window or a picture."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ecs_dino.assets.colors import rgba
from ecs_dino.assets.effects import checked_effect
from ecs_dino.graphics import context
from ecs_dino.graphics.painter import time_of
from ecs_dino.graphics.scene import SceneFrame as SceneFrame
from ecs_dino.graphics.scene import draw_overlay, draw_scene, veil
from ecs_dino.jit.records import Array

if TYPE_CHECKING:
    from ecs_dino.graphics.gpu import Device, Target

_BLACK, _CLEAR = (0, 0, 0, 255), (0, 0, 0, 0)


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
                    veil(gpu, scene, (*color, alpha))
                draw_scene(gpu, frame, scene, crisp)
        if enlarged:
            gpu.enlarge(surface, whole)
        if top.darkness:
            veil(gpu, whole, (0, 0, 0, 255 * top.darkness))
    if top.view.debug:
        draw_overlay(gpu, top, target, status)
