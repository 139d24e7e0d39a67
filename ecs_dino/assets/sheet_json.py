"""Sprite sheets, as Aseprite and TexturePacker export them in JSON."""

import json
import os
import re
import reprlib
import warnings
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

import numpy as np

from ecs_dino.assets.frames import (
    DIRECTIONS,
    USUAL_MILLISECONDS,
    Frame,
    Run,
    Tag,
    inside,
    refuse_past,
)
from ecs_dino.assets.images import Image, as_image
from ecs_dino.assets.pixels import MAX_IMAGE_SIDE, check_size
from ecs_dino.checks import unknown

MAX_SHEET_BYTES = 16 << 20
MAX_RESTORED_PIXELS = MAX_IMAGE_SIDE**2  # In all of its trimmed and rotated frames.
# Aseprite's usual name for a frame: its sprite, perhaps a layer and a tag, and its number.
_FRAME_NAME = re.compile(r"(.*?)( \(.*\))?( #.*?)?(?: (\d{1,9}))?\.\w+")


def read(file: Path) -> tuple[list[Frame], Iterator[Run]]:
    root = _read(file)
    entries, meta = _entries(root), root.child("meta")
    frames = _frames(entries, _packed_image(file, meta))
    return frames, _runs(root, frames)


class _Node(dict[str, Any]):
    """A JSON object. `pairs` keeps a key that comes twice, as the name of a frame can."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs

    def field(self, key: str, kind: Any, what: str, default: Any = None) -> Any:
        value = default if self.get(key) is None else self[key]
        if value is None:
            raise ValueError(f"{key!r} is missing; export it again as JSON, array or hash.")
        return _checked(repr(key), value, kind, what)

    def child(self, key: str) -> "_Node":
        node: _Node = self.field(key, _Node, "an object", _Node([]))
        return node

    def count(self, key: str, default: int | None = None) -> int:
        """Aseprite writes some numbers as text."""
        value = self.field(key, int | float | str, "a number", default)
        if not (digits := re.fullmatch(r"(\d{1,9})(\.0)?", str(value))):
            raise ValueError(f"{key!r} must be a whole number from 0, got {reprlib.repr(value)}.")
        return int(digits[1])


def _checked(name: str, value: Any, kind: Any, what: str) -> Any:
    if not isinstance(value, kind):
        raise ValueError(f"{name} must be {what}, got {reprlib.repr(value)}.")
    return value


def _read(file: Path) -> _Node:
    if (size := file.stat().st_size) > MAX_SHEET_BYTES:
        raise ValueError(f"{size:,} bytes is past the limit of {MAX_SHEET_BYTES:,}.")
    try:
        content = json.loads(file.read_bytes(), object_pairs_hook=_Node)
    except ValueError as error:
        raise ValueError(
            f"it is not JSON in Unicode, or is damaged ({error}); give the exported .json file."
        ) from None
    root: _Node = _checked("its content", content, _Node, "an object")
    return root


def _entries(root: _Node) -> list[tuple[str, _Node]]:
    """Each frame's name and fields, in the order by which tags count them."""
    listed = root.field("frames", list | _Node, "a list or an object")
    nodes = listed if isinstance(listed, list) else [node for _, node in listed.pairs]
    if not [_checked("a frame", node, _Node, "an object") for node in nodes]:
        raise ValueError("it has no frames.")
    if isinstance(listed, list):
        return [(str(node.get("filename", number)), node) for number, node in enumerate(nodes)]
    # A tool that sorts a hash's keys puts "hero 10" before "hero 2".
    numbered = [re.fullmatch(r"(.*\D)?(\d{1,9})(\D*)", name) for name, _ in listed.pairs]
    numbers = {match[0]: int(match[2]) for match in numbered if match}
    is_series = all(numbered) and len({match.group(1, 3) for match in numbered if match}) == 1
    return sorted(listed.pairs, key=lambda pair: numbers[pair[0]] if is_series else 0)


def _packed_image(file: Path, meta: _Node) -> Image:
    """It may be named by a path on the artist's machine, or have been renamed with its sheet."""
    written = PureWindowsPath(meta.field("image", str, "text", f"{file.stem}.png"))
    names = written.as_posix(), written.name, file.stem + written.suffix
    path = next(filter(os.path.isfile, (file.parent / name for name in names)), None)
    if path is None:
        raise ValueError(f"its image {written.as_posix()!r} is missing; put it in {file.parent}.")
    image, size = as_image("Its image", path), meta.child("size")
    width, height = size.count("w", image.width), size.count("h", image.height)
    if image.size != (width, height):
        raise ValueError(
            f"it describes an image of {width} x {height} px, but {path.name} is "
            f"{image.width} x {image.height}; export the two together."
        )
    return image


class _Cut(NamedTuple):
    """Where a frame is in the packed image, and where that part belongs in the whole frame."""

    box: tuple[int, int, int, int]
    rotated: bool
    corner: tuple[int, int]
    size: tuple[int, int]

    @property
    def is_whole(self) -> bool:
        return not self.rotated and self.box[2:] == self.size

    def image(self, packed: Image) -> Image:
        part = packed.region(*self.box)
        if self.is_whole:
            return part
        kept = np.rot90(part.pixels) if self.rotated else part.pixels  # It was turned clockwise.
        pixels, (left, top) = np.zeros((*self.size[::-1], 4), np.uint8), self.corner
        pixels[top : top + kept.shape[0], left : left + kept.shape[1]] = kept
        return Image(pixels)


def _cut(entry: _Node) -> _Cut:
    if "vertices" in entry:
        raise ValueError("it is packed as a polygon; export it with a rectangular trim mode.")
    x, y, width, height = map(entry.field("frame", _Node, "an object").count, "xywh")
    kept, source = entry.child("spriteSourceSize"), entry.child("sourceSize")
    padding = (width - kept.count("w", width)) // 2  # Aseprite's "inner padding".
    if padding > 0 and height - kept.count("h", height) == 2 * padding:
        x, y, width, height = x + padding, y + padding, width - 2 * padding, height - 2 * padding
    left, top = kept.count("x", 0), kept.count("y", 0)
    size = source.count("w", left + width), source.count("h", top + height)
    check_size(*size)
    if left + width > size[0] or top + height > size[1]:
        raise ValueError(
            f"{width} x {height} px at ({left}, {top}) does not fit in its sourceSize, "
            f"{size[0]} x {size[1]}."
        )
    rotated = entry.field("rotated", bool, "true or false", False)
    box = (x, y, height, width) if rotated else (x, y, width, height)
    return _Cut(box, rotated, (left, top), size)


def _frames(entries: list[tuple[str, _Node]], packed: Image) -> list[Frame]:
    frames, restored = [], 0
    images: dict[_Cut, Image] = {}  # Both tools pack equal frames once.
    for name, entry in entries:
        with inside(f"frame {name!r}"):
            if (cut := _cut(entry)) not in images:
                restored += 0 if cut.is_whole else cut.size[0] * cut.size[1]
                refuse_past(MAX_RESTORED_PIXELS, restored, "px of trimmed and rotated frames")
                images[cut] = cut.image(packed)
            milliseconds = max(entry.count("duration", USUAL_MILLISECONDS), 1)
            frames.append(Frame(name, images[cut], milliseconds / 1000))
    return frames


def _runs(root: _Node, frames: list[Frame]) -> Iterator[Run]:
    """Aseprite's tags, and TexturePacker's animations."""
    tags = list(map(_tag, root.child("meta").field("frameTags", list, "a list", [])))
    # Aseprite writes "frame" first. A tool that has sorted those keys has sorted the sprites too.
    listed = root["frames"]
    is_in_order = isinstance(listed, list) or next(iter(listed.pairs[0][1])) == "frame"
    for tag, own in zip(tags, _frames_of_tags(tags, frames, is_in_order), strict=True):
        yield tag.run(own)
    by_name, animations = {frame.name: frame for frame in frames}, root.child("animations")
    for name in animations:
        names = [str(each) for each in animations.field(name, list, "a list")]
        if strangers := [each for each in names if each not in by_name]:
            raise ValueError(f"animation {name!r}: there is no frame {strangers[0]!r}.")
        yield Run(name, [by_name[each] for each in names], True)


def _tag(node: Any) -> Tag:
    name = _checked("a tag", node, _Node, "an object").field("name", str, "text")
    with inside(f"tag {name!r}"):
        if (direction := node.field("direction", str, "text", "forward")) not in DIRECTIONS:
            raise unknown("direction", direction, DIRECTIONS)
        return Tag(name, node.count("from"), node.count("to"), direction, node.count("repeat", 0))


def _sprites(frames: list[Frame]) -> dict[str, list[Frame]]:
    """The frames of each file that went into the sheet, if their names tell."""
    numbered: dict[str, list[tuple[int, Frame]]] = {}
    for frame in frames:
        if not (match := _FRAME_NAME.fullmatch(frame.name)):
            return {}
        number = 0 if match[2] or match[3] else int(match[4] or 0)
        numbered.setdefault(match[1], []).append((number, frame))
    return {
        title: [frame for _, frame in sorted(pairs, key=lambda pair: pair[0])]
        for title, pairs in numbered.items()
    }


def _frames_of_tags(tags: list[Tag], frames: list[Frame], is_in_order: bool) -> list[list[Frame]]:
    """Aseprite counts a tag's frames within its own sprite, and does not say which that is.

    It lists tags sprite by sprite, each sprite's by first frame and then from the longest.
    """
    sprites = _sprites(frames)
    if len(sprites) < 2 or any(tag.last >= max(map(len, sprites.values())) for tag in tags):
        return [frames] * len(tags)
    by_name = [max(filter(tag.name.startswith, sprites), key=len, default=None) for tag in tags]
    if None not in by_name:
        return [sprites[str(title)] for title in by_name]
    titles, restarts = list(sprites), 0
    owners: list[str] = []
    for before, tag in zip([None, *tags], tags, strict=False):
        is_next = bool(before and (tag.first, -tag.last) <= (before.first, -before.last))
        restarts += is_next
        later = titles[titles.index(owners[-1]) + is_next :] if owners else titles
        fitting = (each for each in (*later, *titles[::-1]) if tag.last < len(sprites[each]))
        owners.append(next(fitting))
    if not (is_in_order and restarts + 1 == len(set(owners)) == len(titles)):
        guess = ", ".join(
            f"{tag.name!r} to {each!r}" for tag, each in zip(tags, owners, strict=True)
        )
        warnings.warn(
            f"A sheet does not say which sprite each tag is of, so the guess gives {guess:.200}. "
            'Export it with --tagname-format "{title}-{tag}".',
            stacklevel=5,
        )
    return [sprites[each] for each in owners]
