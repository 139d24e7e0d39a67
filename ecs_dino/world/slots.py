"""What a menu of saved games shows of each one."""

import base64
import io
import os
from pathlib import Path
from typing import Any, NamedTuple

from ecs_dino.assets import plain_png
from ecs_dino.assets.decoding import UnreadableImage, read_pixels
from ecs_dino.assets.images import Image, ImageSource, optional_image
from ecs_dino.files import BadFile
from ecs_dino.files.packed import Unfit
from ecs_dino.state.saves.file import SAVE

MAX_CAPTION, MAX_PICTURE_SIDE = 1000, 512


class Slot(NamedTuple):
    """What `read_slot` gives.

    Attributes:
        caption: As given to `world.save`, or "".
        picture: An `Image`, or None.
    """

    caption: str
    picture: Image | None


def read_slot(path: str | os.PathLike[str]) -> Slot:
    """A saved game's caption and picture. Only the start of the file is read, however large it is.

    Raises:
        FileNotFoundError: There is no such file.
        BadFile: It is damaged, foreign or newer. Damage further on is found only by a load.
    """
    try:
        match SAVE.read_head(Path(path)):
            case {"caption": str(caption), "picture": str(png)} if len(caption) <= MAX_CAPTION:
                file = io.BytesIO(base64.b64decode(png))
                return Slot(caption, Image(read_pixels(file, MAX_PICTURE_SIDE)) if png else None)
            case None:
                return Slot("", None)
        raise Unfit("its caption is damaged")
    except (Unfit, ValueError) as error:
        cause = f"its picture: {error.cause}" if isinstance(error, UnreadableImage) else error
        raise BadFile(f"Cannot read {os.fspath(path)}: {cause}.") from None


def head_of(caption: str, picture: ImageSource | None) -> dict[str, Any]:
    if not isinstance(caption, str):
        raise TypeError(f"caption must be a string, got {caption!r:.60}.")
    if len(caption := str(caption)) > MAX_CAPTION:
        raise ValueError(f"A caption has up to {MAX_CAPTION:,} characters, got {len(caption):,}.")
    png = b""
    if (image := optional_image("picture", picture)) is not None:
        if max(image.size) > MAX_PICTURE_SIDE:
            raise ValueError(
                f"A save's picture is up to {MAX_PICTURE_SIDE} px a side, got {image.width} x "
                f"{image.height}; give render_image a scale below 1."
            )
        png = plain_png.encode(image.pixels)
    return {"caption": caption, "picture": base64.b64encode(png).decode()}
