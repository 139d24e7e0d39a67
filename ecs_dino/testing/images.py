"""Comparing a frame with a stored picture."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from ecs_dino.checks import whole


def assert_same_image(
    actual: ArrayLike | Image.Image,
    expected: str | os.PathLike[str],
    *,
    tolerance: int = 0,
    max_pixels: int = 0,
) -> None:
    """Fail unless a frame matches a PNG file.

    A failure writes NAME.actual.png and NAME.diff.png, with the differing pixels in red, beside
    that file. To accept a new frame, rename the first.

    Args:
        actual: What `ecs_dino.graphics.render` returned, or a Pillow image.
        expected: The file.
        tolerance: How far, out of 255, a channel may be off. GPUs differ slightly.
        max_pixels: How many pixels may be further off than that.
    """
    __tracebackhide__ = True
    tolerance, max_pixels = whole("tolerance", tolerance), whole("max_pixels", max_pixels)
    if not isinstance(actual, Image.Image) and np.ndim(actual) < 2:
        raise TypeError(f"actual must be a frame, as from render(world), got {actual!r}.")
    path = Path(expected)
    frame = Image.fromarray(np.asarray(actual)) if not isinstance(actual, Image.Image) else actual
    frame = frame.convert("RGB")
    problem = _compare(frame, path, tolerance, max_pixels)
    if problem:
        path.parent.mkdir(parents=True, exist_ok=True)
        frame.save(path.with_suffix(".actual.png"))
        raise AssertionError(f"{problem} The frame is in {path.with_suffix('.actual.png')}.")


def _compare(frame: Image.Image, path: Path, tolerance: int, max_pixels: int) -> str | None:
    if not path.exists():
        return f"There is no picture {path} yet."
    with Image.open(path) as stored:
        wanted = np.asarray(stored.convert("RGB"))
        if stored.size != frame.size:
            return f"The frame is {frame.size}, but {path} is {stored.size}."
    wrong = np.abs(np.asarray(frame, np.int16) - wanted).max(axis=2) > tolerance
    if wrong.sum() <= max_pixels:
        return None
    diff = np.where(wrong[..., None], np.array([255, 0, 0], np.uint8), wanted // 3)
    Image.fromarray(diff).save(path.with_suffix(".diff.png"))
    return f"{wrong.sum()} pixels differ from {path}; see {path.with_suffix('.diff.png')}."
