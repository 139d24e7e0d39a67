"""Sprite sheets, from whichever kind of file."""

import functools
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, TypeVar

from ecs_dino.assets import sheet_json
from ecs_dino.assets.aseprite.compositing import Compositor
from ecs_dino.assets.aseprite.document import Document, is_aseprite
from ecs_dino.assets.decoding import gif_frames, is_gif
from ecs_dino.assets.files import FilePath, find_asset, find_named, name_for_saves
from ecs_dino.assets.frames import (
    DIRECTIONS,
    MAX_CLIP_FRAMES,
    USUAL_MILLISECONDS,
    Frame,
    Run,
    Tag,
    inside,
    refuse_past,
)
from ecs_dino.assets.images import Clip, Image
from ecs_dino.assets.pixels import MAX_FRAME_PIXELS
from ecs_dino.checks import unknown
from ecs_dino.jit.records import Array

_T = TypeVar("_T")
_Layers = tuple[str, ...] | None
_TOO_BRIEF = 10  # Milliseconds. Browsers show such a frame of a GIF for the usual time.


class SpriteSheet:
    """The frames and animations of an Aseprite file, a GIF, or JSON from Aseprite or TexturePacker.

    Args:
        path: The file, looked for as an `Image` is.
        layers: The names of the layers or groups of an Aseprite file to draw, hidden or not. By
            default, those that are visible.

    Attributes:
        images: Each frame's `Image` by its name, in order. A trimmed or rotated frame is as it was
            before packing.
        clips: Each tag's `Clip` by its name, ready for `Animation`. A sheet with no tags has one
            clip of all its frames, "default".

    Raises:
        ValueError: The sheet or its image cannot be used. The message names the file and the cause.
    """

    presentation = True

    def __init__(self, path: FilePath, *, layers: Iterable[str] | None = None) -> None:
        file = find_asset("sprite sheet", path)
        chosen = None if layers is None else (layers,) if isinstance(layers, str) else (*layers,)
        with inside(f"Cannot read the sprite sheet {file}"):
            frames, runs = _read(file, chosen)
            self.images: dict[str, Image] = _Named("frame", [frame[:2] for frame in frames])
            clips = _clips(runs) or _clips([Run("default", frames, True)])
            self.clips: dict[str, Clip] = _Named("clip", clips)
        name = name_for_saves(file)
        for kind, parts in (("images", self.images), ("clips", self.clips)):
            for key, part in parts.items():
                part._origin = SheetPart(name, chosen, kind, key)

    def __repr__(self) -> str:
        return f"<SpriteSheet of {len(self.images)} images and {len(self.clips)} clips>"


class SheetPart(NamedTuple):
    """What a save has in place of a frame or a clip that it does not embed."""

    file: str
    layers: _Layers
    kind: str
    name: str

    def _to_save(self) -> dict[str, Any]:
        return self._asdict()

    @classmethod
    def _from_save(cls, file: str, layers: _Layers, kind: str, name: str) -> Image | Clip:
        path = find_named("sprite sheet", file)
        sheet = _recent(path, path.stat().st_mtime_ns, layers)
        parts = sheet.clips if kind == "clips" else sheet.images
        if name not in parts:  # An artist's edit must not cost a player the game.
            gone, name = name, next(iter(parts))
            warnings.warn(f"{path} no longer has {gone!r}, so {name!r} is used.", stacklevel=1)
        return parts[name]


@functools.lru_cache(maxsize=32)
def _recent(path: Path, modified: int, layers: _Layers) -> SpriteSheet:
    return SpriteSheet(path, layers=layers)


class _Named(dict[str, _T]):
    """A name that comes again becomes "name 2". A missing one gets a hint."""

    def __init__(self, what: str, pairs: list[tuple[str, _T]]) -> None:
        self._what, counts = what, dict.fromkeys((name for name, _ in pairs), 1)
        for name, value in pairs:
            key = name
            while key in self or (key != name and key in counts):
                counts[name] += 1
                key = f"{name} {counts[name]}"
            self[key] = value

    def __missing__(self, name: str) -> NoReturn:
        raise KeyError(str(unknown(self._what, name, self)))


def _read(file: Path, layers: _Layers) -> tuple[list[Frame], Iterable[Run]]:
    with file.open("rb") as stream:
        if is_aseprite(stream) or file.suffix.lower() in (".ase", ".aseprite"):
            return _from_aseprite(file, Document(stream), layers)
        if layers is not None:
            raise ValueError("only an .aseprite file has layers to choose from.")
        if not is_gif(stream) and file.suffix.lower() != ".gif":
            return sheet_json.read(file)
        pictures, delays, repeats = gif_frames(stream)
    delays = [each if each > _TOO_BRIEF else USUAL_MILLISECONDS for each in delays]
    frames = _numbered(file, pictures, delays)
    repeats *= repeats * len(frames) <= MAX_CLIP_FRAMES  # Some tools write 65,535 for "for ever".
    return frames, [Tag("default", 0, len(frames) - 1, repeats=repeats).run(frames)]


def _from_aseprite(
    file: Path, document: Document, layers: _Layers
) -> tuple[list[Frame], Iterable[Run]]:
    (width, height), count = document.size, len(document.frames)
    refuse_past(MAX_FRAME_PIXELS, width * height * count, "px in all frames")
    pictures = map(Compositor(document, layers).picture, document.frames)
    frames = _numbered(file, pictures, [each.milliseconds for each in document.frames])
    tags = (Tag(*tag[:3], DIRECTIONS[tag.direction], tag.repeats) for tag in document.tags)
    return frames, (tag.run(frames) for tag in tags)


def _numbered(file: Path, pictures: Iterable[Array], delays: list[int]) -> list[Frame]:
    """Named as Aseprite's JSON would name them."""
    names = [f"{file.stem} {number}{file.suffix}" for number in range(len(delays))]
    listed = zip(names if delays[1:] else [file.name], pictures, delays, strict=True)
    return [Frame(name, Image(pixels), max(delay, 1) / 1000) for name, pixels, delay in listed]


def _clips(runs: Iterable[Run]) -> list[tuple[str, Clip]]:
    clips, total = [], 0
    for name, frames, loops in runs:
        refuse_past(MAX_CLIP_FRAMES, total := total + len(frames), "frames in clips")
        images, durations = [each.image for each in frames], [each.seconds for each in frames]
        clips.append((name, Clip(images, loop=loops, durations=durations)))
    return clips
