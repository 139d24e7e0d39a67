"""Pictures of a world, with no window."""

import io
import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ecs_dino.assets.files import FilePath
from ecs_dino.assets.images import Image
from ecs_dino.checks import positive
from ecs_dino.files import write_atomically
from ecs_dino.graphics.screen import SceneFrame, to_array
from ecs_dino.jit.records import Array
from ecs_dino.systems.render.system import RenderSystem
from ecs_dino.world.world import World

if TYPE_CHECKING:
    import PIL.Image

_FASTEST_GIF = 50  # Viewers slow a faster one right down.


def render(world: World, scale: float = 1) -> Array:
    """Draw a world as its RenderSystem says, and return an (h, w, 3) array with row 0 on top."""
    if not isinstance(world, World):
        raise TypeError(f"render takes a World, got {world!r}.")
    return to_array([SceneFrame(world, RenderSystem.of(world))], positive("scale", scale))


def render_image(world: World, scale: float = 1) -> Image:
    """As `render`, but as an `Image` for a sprite or an Effect. The background's alpha counts."""
    if not isinstance(world, World):
        raise TypeError(f"render_image takes a World, got {world!r}.")
    frame = SceneFrame(world, RenderSystem.of(world))
    return Image(to_array([frame], positive("scale", scale), has_alpha=True))


def save_png(source: World | Array, path: FilePath, scale: float = 1) -> None:
    """Write a PNG of a world, or of an array from `render`."""
    picture = _picture(source, scale)
    _write(picture, path, format="PNG")


def save_gif(frames: Iterable[World | Array], path: FilePath, fps: float = 30) -> None:
    """Write a looping GIF of arrays from `render`, at up to 50 frames a second.

    `frames` may be a generator that steps a world and yields it.
    """
    if positive("fps", fps) > _FASTEST_GIF:
        raise ValueError(f"A GIF plays at up to {_FASTEST_GIF} fps, got {fps}; skip some frames.")
    pictures = [_picture(frame, 1).convert("RGB") for frame in frames]
    if not pictures:
        raise ValueError("save_gif: there are no frames; give at least one.")
    if len(sizes := {picture.size for picture in pictures}) > 1:
        raise ValueError(f"save_gif: the frames must be of one size, got {sorted(sizes)}.")
    pictures = [_with_palette(picture) for picture in pictures]
    # A GIF counts hundredths of a second. Rounding the times, not the delays, keeps the pace.
    times = [round(100 * number / fps) * 10 for number in range(len(pictures) + 1)]
    delays = [end - start for start, end in itertools.pairwise(times)]
    options = {"append_images": pictures[1:], "duration": delays if pictures[1:] else delays[0]}
    _write(pictures[0], path, format="GIF", save_all=True, loop=0, **options)


def _with_palette(picture: "PIL.Image.Image") -> "PIL.Image.Image":
    """Exact up to 255 colours. That leaves one to mark the pixels that a frame does not change."""
    import PIL.Image

    return picture.quantize(255, dither=PIL.Image.Dither.NONE)


def _picture(source: World | Array, scale: float) -> "PIL.Image.Image":
    import PIL.Image

    if isinstance(source, World):
        return PIL.Image.fromarray(render(source, scale))
    if np.ndim(source) < 2:
        raise TypeError(f"The first argument must give a World or a frame of one, got {source!r}.")
    picture = PIL.Image.fromarray(np.asarray(source))
    width, height = (max(round(side * positive("scale", scale)), 1) for side in picture.size)
    return picture.resize((width, height), PIL.Image.Resampling.NEAREST)


def _write(picture: "PIL.Image.Image", path: FilePath, **options: Any) -> None:
    """Encode first, so that a failure leaves an earlier file whole."""
    encoded = io.BytesIO()
    picture.save(encoded, **options)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, encoded.getvalue())
