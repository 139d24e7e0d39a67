"""The PNGs that need only zlib and numpy: 8-bit RGBA, with one filter for all the rows.

A GIF becomes one too. Its frames go in chunks of our own, which other programs pass over.
"""

import struct
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ecs_dino.assets.pixels import MAX_IMAGE_SIDE, check_size
from ecs_dino.jit.records import Array

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_RGBA = bytes([8, 6, 0, 0, 0])  # The end of the header: 8 bits, four channels, not interlaced.
_NO_FILTER, _UP_FILTER = 0, 2  # The second stores each row less the one above.
_FRAME, _REPEATS = b"frAm", b"rePt"
_NOT_PLAIN = (
    "a page reads only the pictures that its build prepared; "
    "make it an image file of its own in the game's folder"
)


class Animation(NamedTuple):
    pictures: list[Array]
    milliseconds: list[int]
    repeats: int  # 0 is for ever.


def encode(pixels: Array, animation: Animation | None = None) -> bytes:
    height, width, _ = pixels.shape
    rows = pixels.reshape(height, -1)
    filtered = {_NO_FILTER: rows, _UP_FILTER: np.diff(rows, axis=0, prepend=np.uint8(0))}
    tried = (zlib.compress(np.insert(r, 0, kind, axis=1).tobytes()) for kind, r in filtered.items())
    chunks = [(b"IHDR", struct.pack(">II", width, height) + _RGBA), (b"IDAT", min(tried, key=len))]
    if animation is not None:
        chunks.append((_REPEATS, animation.repeats.to_bytes(4)))
        for picture, delay in zip(animation.pictures, animation.milliseconds, strict=True):
            chunks.append((_FRAME, delay.to_bytes(4) + encode(picture)))
    return _SIGNATURE + b"".join(
        len(body).to_bytes(4) + kind + body + zlib.crc32(kind + body).to_bytes(4)
        for kind, body in [*chunks, (b"IEND", b"")]
    )


class PlainPng:
    """A file from `encode`. Any other raises ValueError, here or in `pixels`."""

    def __init__(self, data: bytes, largest_side: int = MAX_IMAGE_SIDE) -> None:
        if not data.startswith(_SIGNATURE):
            raise ValueError(_NOT_PLAIN)
        chunks: dict[bytes, list[bytes]] = {}
        start = len(_SIGNATURE)
        while b"IEND" not in chunks:
            end = start + 8 + int.from_bytes(data[start : start + 4])
            if zlib.crc32(data[start + 4 : end]).to_bytes(4) != data[end : end + 4]:
                raise ValueError("it is cut short or damaged")
            chunks.setdefault(data[start + 4 : start + 8], []).append(data[start + 8 : end])
            start = end + 4
        header = b"".join(chunks.pop(b"IHDR", ()))
        # Another chunk might turn the picture.
        if header[8:] != _RGBA or chunks.keys() - {b"IDAT", b"IEND", _FRAME, _REPEATS}:
            raise ValueError(_NOT_PLAIN)
        self.size: tuple[int, int] = struct.unpack_from(">II", header)
        check_size(*self.size, largest_side)
        self._chunks = chunks
        self.frames: Sequence[bytes] = chunks.get(_FRAME, ())  # Empty unless it was a GIF.

    def pixels(self) -> Array:
        width, height = self.size
        packed, length = b"".join(self._chunks.get(b"IDAT", ())), height * (1 + width * 4)
        try:
            data = zlib.decompressobj().decompress(packed, length)
            rows = np.frombuffer(data, np.uint8).reshape(height, 1 + width * 4)
        except (zlib.error, ValueError):
            raise ValueError("it is cut short or damaged") from None
        filters, pixels = set(rows[:, 0].tolist()), rows[:, 1:].reshape(height, width, 4)
        if filters not in ({_NO_FILTER}, {_UP_FILTER}):
            raise ValueError(_NOT_PLAIN)
        return pixels.cumsum(axis=0, dtype=np.uint8) if _UP_FILTER in filters else pixels

    def animation(self) -> Animation:
        pictures = [PlainPng(frame[4:]).pixels() for frame in self.frames]
        delays = [int.from_bytes(frame[:4]) for frame in self.frames]
        return Animation(pictures, delays, int.from_bytes(b"".join(self._chunks.get(_REPEATS, ()))))
