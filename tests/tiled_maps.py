"""Writes small Tiled maps, and reads back what they put into a world."""

import base64
import gzip
import sys
import zlib

import numpy as np
from PIL import Image

from ecs_dino.components import Collider, Ladder, Position

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FLIP_X, FLIP_Y, DIAGONAL = 1 << 31, 1 << 30, 1 << 29
COLORS = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)]
PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd.compress}


def write_sheet(path):
    """Four 32 px tiles in a row, in COLORS, each with a white top left quarter."""
    pixels = np.repeat(np.repeat(np.array([COLORS], np.uint8), 32, 0), 32, 1)
    pixels[:16, np.arange(128) % 32 < 16] = 255
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)


def sheet(inner="", attributes=""):
    return (
        f'<tileset firstgid="1" name="sheet" tilewidth="32" tileheight="32" {attributes}>'
        f'<image source="sheet.png"/>{inner}</tileset>'
    )


def properties(**values):
    kinds = {bool: "bool", int: "int", float: "float", str: "string"}
    listed = "".join(
        f'<property name="{name}" type="{kinds[type(value)]}" value="{str(value).lower()}"/>'
        for name, value in values.items()
    )
    return f"<properties>{listed}</properties>"


def packed(rows, compression):
    return base64.b64encode(PACKERS[compression](np.array(rows, "<u4").tobytes())).decode()


def layer(rows, name="L", attributes="", **values):
    csv = ",\n".join(",".join(map(str, row)) for row in rows)
    return (
        f'<layer name="{name}" width="{len(rows[0])}" height="{len(rows)}" {attributes}>'
        f'{properties(**values)}<data encoding="csv">\n{csv}\n</data></layer>'
    )


def objects(inner, name="O", attributes="", **values):
    return f'<objectgroup name="{name}" {attributes}>{properties(**values)}{inner}</objectgroup>'


def write_map(folder, body, size=(10, 10), attributes="", tilesets=None):
    write_sheet(folder / "sheet.png")
    path = folder / "level.tmx"
    path.write_text(
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<map orientation="orthogonal" width="{size[0]}" height="{size[1]}" tilewidth="32" '
        f'tileheight="32" {attributes}>{sheet() if tilesets is None else tilesets}{body}</map>',
        encoding="utf-8",
    )
    return path


def boxes(world):
    """Each collider's bounds and kind, sorted."""
    found = []
    for entity, (x, y), collider in world.query(Position, Collider):
        kind = "sensor" if collider.sensor else "one_way" if collider.one_way else "solid"
        bounds = np.add(collider.shape.bounds, (x, y, x, y)).round(6).tolist()
        found.append((*bounds, "ladder" if world.has(entity, Ladder) else kind))
    return sorted(found)
