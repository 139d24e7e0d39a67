"""Reads the chunks of a file. Pixels stay packed until they are drawn."""

import struct
import zlib
from dataclasses import dataclass, field
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from ecs_dino.jit.records import Array

MAX_BYTES = 128 << 20
MAX_GROUP_DEPTH = 32
IMAGE_LAYER, GROUP, TILEMAP_LAYER = range(3)
_FILE_MAGIC, _FRAME_MAGIC = b"\xe0\xa5", 0xF1FA
_HAS_OPACITY, _GROUPS_ARE_BLENDED = 1, 2  # Flags of the file.
_VISIBLE, _BACKGROUND, _REFERENCE = 1, 8, 64  # Of a layer.
_TILES_ARE_INSIDE, _TILES_ARE_LINKED = 2, 1  # Of a tileset.
_RAW, _LINKED, _COMPRESSED, _TILEMAP = range(4)  # Kinds of cel.


def is_aseprite(stream: BinaryIO) -> bool:
    start = stream.read(6)
    stream.seek(0)
    return start[4:] == _FILE_MAGIC


def _from_the_future(what: str) -> ValueError:
    return ValueError(f"it has {what}, so it is damaged or is from a newer Aseprite.")


class _Bytes:
    def __init__(self, data: memoryview) -> None:
        self.rest = data

    def take(self, count: int) -> memoryview:
        if not 0 <= count <= len(self.rest):
            raise ValueError("it is cut short or damaged; save it again from Aseprite.")
        taken, self.rest = self.rest[:count], self.rest[count:]
        return taken

    def read(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(f"<{layout}", self.take(struct.calcsize(f"<{layout}")))

    def text(self) -> str:
        return str(self.take(*self.read("H")), "utf-8", "replace")


class Packed(NamedTuple):
    """Rows of pixels or of tiles."""

    data: memoryview
    width: int
    height: int
    item_bytes: int
    is_compressed: bool = True

    def unpacked(self) -> Array:
        """An array of (height, width, item_bytes)."""
        size, data = self.width * self.height * self.item_bytes, bytes(self.data)
        try:
            data = zlib.decompressobj().decompress(data, size + 1) if self.is_compressed else data
        except zlib.error as error:
            raise ValueError(f"its pixels are damaged ({error}).") from None
        if len(data) != size:
            raise ValueError(f"its data is not that of a cel of {self.width} x {self.height}.")
        return np.frombuffer(data, np.uint8).reshape(self.height, self.width, self.item_bytes)


@dataclass(eq=False)
class Layer:
    name: str
    kind: int
    parent: "Layer | None"
    is_visible: bool
    is_background: bool
    blend_mode: int
    opacity: int
    tileset: int


class Cel(NamedTuple):
    x: int
    y: int
    opacity: int
    z: int  # How many layers later it is drawn.
    content: Packed
    tile_masks: tuple[int, ...] = ()  # For the id, and for the x, y and diagonal flips.


class Tileset(NamedTuple):
    count: int  # type: ignore[assignment]
    width: int
    height: int
    strip: Packed | None  # The tiles, one below another. None if they are in another file.


@dataclass
class Frame:
    milliseconds: int
    palette: Array
    cels: dict[int, Cel] = field(default_factory=dict)  # By the number of the layer.


class Tag(NamedTuple):
    name: str
    first: int
    last: int
    direction: int
    repeats: int


class Document:
    """Attributes:
    pixel_bytes: 4 for RGBA, 2 for grey and alpha, or 1 for an index into the palette.
    blends_groups: Whether each group is drawn apart, and then blended as one layer.
    layers: From the bottom up, with each group before what it holds.
    """

    def __init__(self, stream: BinaryIO) -> None:
        if not is_aseprite(stream):
            raise ValueError("it is not an Aseprite file.")
        if (size := stream.seek(0, 2)) > MAX_BYTES:
            raise ValueError(f"{size:,} bytes is past the limit of {MAX_BYTES:,}.")
        stream.seek(0)
        file = _Bytes(memoryview(stream.read()))
        count, width, height, depth, flags, speed, self.clear_index = file.read("6x4HIH8xB99x")
        if depth not in (8, 16, 32):
            raise _from_the_future(f"{depth} bits a pixel")
        if not (count and width and height):
            raise ValueError(f"it is empty: {count} frames of {width} x {height} px.")
        self.size, self.pixel_bytes = (width, height), depth // 8
        self._has_opacity = bool(flags & _HAS_OPACITY)
        self.blends_groups = bool(flags & _GROUPS_ARE_BLENDED)
        self.layers: list[Layer] = []
        self.frames: list[Frame] = []
        self.tags: list[Tag] = []
        self.tilesets: dict[int, Tileset] = {}
        self._groups: list[Layer] = []  # Those round the next layer.
        self._has_new_palette = False
        for _ in range(count):
            self._frame(_Bytes(file.take(file.read("I")[0] - 4)), speed)

    def _frame(self, data: _Bytes, usual_milliseconds: int) -> None:
        magic, old_count, milliseconds, count = data.read("3H2xI")
        if magic != _FRAME_MAGIC:
            raise ValueError(f"frame {len(self.frames)} is damaged; save it again from Aseprite.")
        palette = self.frames[-1].palette if self.frames else np.zeros((256, 4), np.uint8)
        self.frames.append(Frame(milliseconds or usual_milliseconds, palette))
        for _ in range(count or old_count):
            size, kind = data.read("IH")
            chunk = _Bytes(data.take(size - 6))
            match kind:  # The format has readers pass over the chunks that they do not know.
                case 0x0004 | 0x0011 if not self._has_new_palette:
                    self._old_palette(chunk, brightest=255 if kind == 0x0004 else 63)
                case 0x2004:
                    self._layer(chunk)
                case 0x2005:
                    self._cel(chunk)
                case 0x2018:
                    self._tags(chunk)
                case 0x2019:
                    self._palette(chunk)
                case 0x2023:
                    self._tileset(chunk)

    def _layer(self, data: _Bytes) -> None:
        flags, kind, level, blend_mode, opacity = data.read("3H4xHB3x")
        name = data.text()
        if kind > TILEMAP_LAYER:
            raise _from_the_future(f"a layer {name!r} of kind {kind}")
        if level > MAX_GROUP_DEPTH:
            raise ValueError(f"the nesting of groups is past the limit of {MAX_GROUP_DEPTH}.")
        del self._groups[level:]
        layer = Layer(
            name,
            kind,
            parent=self._groups[-1] if self._groups else None,
            is_visible=flags & (_VISIBLE | _REFERENCE) == _VISIBLE,
            is_background=bool(flags & _BACKGROUND),
            blend_mode=0 if flags & _BACKGROUND else blend_mode,
            opacity=opacity if self._has_opacity and not flags & _BACKGROUND else 255,
            tileset=data.read("I")[0] if kind == TILEMAP_LAYER else 0,
        )
        self.layers.append(layer)
        if kind == GROUP:
            self._groups.append(layer)

    def _cel(self, data: _Bytes) -> None:
        layer, x, y, opacity, kind, z = data.read("HhhBHh5x")
        if layer >= len(self.layers):
            raise ValueError(f"frame {len(self.frames) - 1} has a cel on no layer.")
        if kind == _LINKED:
            [number] = data.read("H")
            if number >= len(self.frames) or layer not in self.frames[number].cels:
                raise ValueError(f"a cel is linked to one that frame {number} does not have.")
            cel = self.frames[number].cels[layer]._replace(x=x, y=y, opacity=opacity, z=z)
        elif kind == _TILEMAP:
            width, height, bits, *masks = data.read("3H4I10x")
            if bits != 32:
                raise _from_the_future(f"{bits} bits a tile")
            cel = Cel(x, y, opacity, z, Packed(data.rest, width, height, 4), tuple(masks))
        elif kind in (_RAW, _COMPRESSED):
            width, height = data.read("2H")
            pixels = Packed(data.rest, width, height, self.pixel_bytes, kind == _COMPRESSED)
            cel = Cel(x, y, opacity, z, pixels)
        else:
            raise _from_the_future(f"a cel of kind {kind}")
        self.frames[-1].cels[layer] = cel

    def _tags(self, data: _Bytes) -> None:
        for _ in range(data.read("H8x")[0]):
            first, last, direction, repeats = data.read("2HBH10x")
            self.tags.append(tag := Tag(data.text(), first, last, direction, repeats))
            if direction > 3:
                raise _from_the_future(f"a tag {tag.name!r} of direction {direction}")

    def _tileset(self, data: _Bytes) -> None:
        number, flags, count, width, height = data.read("3I2H16x")
        data.text()
        data.take(8 if flags & _TILES_ARE_LINKED else 0)
        strip = None
        if flags & _TILES_ARE_INSIDE:
            strip = Packed(data.take(*data.read("I")), width, height * count, self.pixel_bytes)
        self.tilesets[number] = Tileset(count, width, height, strip)

    def _palette(self, data: _Bytes) -> None:
        self._has_new_palette = True
        first, last = data.read("4x2I8x")
        palette = self.frames[-1].palette = self.frames[-1].palette.copy()
        for index in range(first, min(last + 1, len(palette))):
            has_name, *palette[index] = data.read("H4B")
            if has_name & 1:
                data.text()

    def _old_palette(self, data: _Bytes, brightest: int) -> None:
        palette = self.frames[-1].palette = self.frames[-1].palette.copy()
        index = 0
        for _ in range(data.read("H")[0]):
            skipped, count = data.read("2B")
            colors = np.frombuffer(data.take(3 * (count or 256)), np.uint8).reshape(-1, 3)
            changed = palette[index + skipped :][: len(colors)]
            changed[:, :3], changed[:, 3] = np.rint(colors[: len(changed)] * (255 / brightest)), 255
            index += skipped + len(colors)
