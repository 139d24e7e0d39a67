"""Does Pillow's work at build time, since a page has none."""

import contextlib
import json
from pathlib import Path

from ecs_dino.assets import decoding, plain_png
from ecs_dino.assets.aseprite.document import is_aseprite


def for_page(path: Path) -> bytes:
    """A picture file in the form that a page reads. Raises UnreadableImage for a bad one."""
    pixels, animation = decoding.read_pixels(path), None
    with path.open("rb") as stream:
        if is_aseprite(stream):  # The engine reads these itself, with their layers and tags.
            return stream.read()
        with contextlib.suppress(ValueError):  # It is no GIF, or one that is good only as an Image.
            animation = plain_png.Animation(*decoding.gif_frames(stream))
    return plain_png.encode(pixels, animation)


def generated_files() -> dict[str, bytes]:
    """What the browser's side needs besides our source, by its path in the package."""
    colors = {name: decoding.parse_color(name) for name in sorted(decoding.color_names())}
    return {"ecs_dino/assets/color_names.json": json.dumps(colors).encode()}
