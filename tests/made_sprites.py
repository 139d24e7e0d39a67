"""Writes Aseprite files, field by field as ase-file-specs.md lists them."""

import struct
import zlib

import numpy as np

MODES = {"normal": 0, "multiply": 1, "screen": 2, "overlay": 3, "addition": 16, "divide": 18}


def text(words):
    return struct.pack("<H", len(words.encode())) + words.encode()


def chunk(kind, data):
    return struct.pack("<IH", len(data) + 6, kind) + data


def layer(name, *, kind=0, level=0, mode="normal", opacity=255, flags=3):
    fields = struct.pack("<6HB3x", flags, kind, level, 0, 0, MODES.get(mode, mode), opacity)
    return chunk(0x2004, fields + text(name) + bytes(4 * (kind == 2)))


def _cel(number, x, y, opacity, kind, z, data):
    return chunk(0x2005, struct.pack("<HhhBHh5x", number, x, y, opacity, kind, z) + data)


def cel(number, pixels, x=0, y=0, *, opacity=255, z=0, raw=False):
    pixels = np.asarray(pixels, np.uint8)
    data = pixels.tobytes() if raw else zlib.compress(pixels.tobytes())
    size = struct.pack("<2H", pixels.shape[1], pixels.shape[0])
    return _cel(number, x, y, opacity, 0 if raw else 2, z, size + data)


def linked(number, frame, x=0, y=0):
    return _cel(number, x, y, 255, 1, 0, struct.pack("<H", frame))


FLIP_X, FLIP_Y, DIAGONAL = 1 << 31, 1 << 30, 1 << 29


def tilemap(number, cells):
    cells = np.asarray(cells, "<u4")
    masks = DIAGONAL - 1, FLIP_X, FLIP_Y, DIAGONAL
    head = struct.pack("<3H4I10x", cells.shape[1], cells.shape[0], 32, *masks)
    return _cel(number, 0, 0, 255, 3, 0, head + zlib.compress(cells.tobytes()))


def tileset(tiles):
    tiles = np.asarray(tiles, np.uint8)
    data = zlib.compress(tiles.tobytes())
    head = struct.pack("<3I2Hh14x", 0, 6, len(tiles), tiles.shape[2], tiles.shape[1], 1)
    return chunk(0x2023, head + text("tiles") + struct.pack("<I", len(data)) + data)


def palette(colors):
    entries = b"".join(struct.pack("<H4B", 0, *color) for color in colors)
    return chunk(0x2019, struct.pack("<3I8x", len(colors), 0, len(colors) - 1) + entries)


def tags(*listed):
    """Each is a name, a first and a last frame, a direction and a count of repeats."""
    entries = (struct.pack("<2HBH10x", *(*rest, 0, 0)[:4]) + text(name) for name, *rest in listed)
    return chunk(0x2018, struct.pack("<H8x", len(listed)) + b"".join(entries))


def sprite(size, frames, *, depth=32, flags=1, clear_index=0, milliseconds=None):
    """Each frame is a list of chunks."""
    body = b"".join(
        struct.pack("<I3H2xI", 16 + len(data), 0xF1FA, len(chunks), time, len(chunks)) + data
        for chunks, time in zip(frames, milliseconds or [100] * len(frames), strict=True)
        for data in [b"".join(chunks)]
    )
    fields = 128 + len(body), 0xA5E0, len(frames), *size, depth, flags, 100, clear_index
    return struct.pack("<I5HIH8xB3xH2B92x", *fields, 0, 1, 1) + body
