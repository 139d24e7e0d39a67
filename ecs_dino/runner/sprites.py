"""The pixel art of the dino and its obstacles, and the hit shapes that are cut from it."""

import functools

import numpy as np
from numpy.typing import NDArray

from ecs_dino.geometry import Mask
from ecs_dino.runner.layout import PIXEL

Pixels = NDArray[np.uint8]

INK = "#2b1d3a"
_PALETTE = {
    "B": "#2fb5c4", "b": "#1f7f9e", "L": "#84e6dc", "C": "#fff0c9", "O": "#ff8a3d",
    "W": "#ffffff", "K": INK, "P": "#ff7d9c", "G": "#4fa845", "g": "#2d7340", "H": "#a2d95e",
    "Y": "#ffd84a", "V": "#8f4fc2", "v": "#5f3594", "U": "#c98df0", "R": "#e0413f", "r": "#9c2640",
}  # fmt: skip

_HEAD = """
    ......O.O.......
    ......OLLLLL....
    ....OOLBBBBBB...
    .....OBBBWWKBLL.
    ....OOBBBWWKBBBB
    .....BBBBBWWBBbB
    .....BBPPBBBBBBB
    .....bBBBBBbbbb.
    ....O.bBBCCCCC.."""
_BLINKING_HEAD = _HEAD.replace("WWKBLL", "BBBBLL").replace("WWKBBB", "KKKBBB").replace("WW", "BB")
_DAZED_HEAD = """
    ......O.O.......
    ......OLLLLL....
    ....OOLBKBKBB...
    .....OBBBKBBBLL.
    ....OOBBKBKBBBBB
    .....BBBBBBBBBbB
    .....BBBBBKKKKK.
    .....bBBBKKPP...
    ....O.bBBCCCCC.."""
_BODY = """
    ...OOBBBBCC.....
    L..OBBBBCCCB....
    BL.LBBBBCCCBB...
    BBLBBBBBCCC.b...
    bBBBBBBBCCC.....
    .bbbBBBBCC......"""
_CROUCH = """
    ....O..O.O.O....
    L..OOLOOLLLLL...
    BLLBBBBBBBWKBLL.
    bBBBBBBBBBWKBBBB
    .bBBBBBBPPBBBBBB
    ..bBBBBbBBBbbbb.
    ...bBCCC.CCCCC.."""
_STANDING = """
    ....bb..BB......
    ....bb..BB......
    ....bbb.BBB....."""
_STRIDES = [
    """
    ..bbb...BBB.....
    .bb......BBB....
    ..........BBB...""",
    """
    ....bbbBB.......
    ....bb.BB.......
    .......BBB......""",
    """
    ..BBBB..bbb.....
    .BB......bbb....
    ..........bbb...""",
    """
    .....bbBBB......
    .....bb.BBB.....
    .....bbb........""",
]
_TUCKED = """
    ...bbb..BBBB....
    ..bb......BB....
    ................"""
_SHUFFLES = [
    """
    ..bb...BB.......
    .bb.....BBB.....""",
    """
    ....bbBBB.......
    ....bbb.........""",
]
_FLYER_BODY = """
    ...UUU..VVVVV.....
    ..VWKVVVVVVVVVV..U
    YYYVVVVVVVVVVVVVVV
    .YYYvvCCCCvvvvv..."""
_BEETLE = """
    .......C...C..
    C.....RRRRRR.C
    C...rRPPRRRRRR
    CC.rRPRRRrRRRR
    .CvvrRRRRRRrRR
    .vWKrRRrRRRRRR
    .vvvrrrrrrrrr."""

_FRAMES = {
    "dino_stand": [_HEAD + _BODY + _STANDING, _BLINKING_HEAD + _BODY + _STANDING],
    "dino_run": [_HEAD + _BODY + legs for legs in _STRIDES],
    "dino_jump": [_HEAD + _BODY + _TUCKED],
    "dino_duck": [_CROUCH + legs for legs in _SHUFFLES],
    "dino_dead": [_DAZED_HEAD + _BODY + _TUCKED],
    "flyer": [
        """
        ............UU....
        ..........UUV.....
        .........UVVv.....
        .....OO.UVVVv....."""
        + _FLYER_BODY
        + """
        ..................
        ..................""",
        """
        ..................
        ..................
        ..................
        .....OO..........."""
        + _FLYER_BODY.replace("CCCCvvv", "CCUVVVv")
        + """
        .........UVVv.....
        ...........UVv....""",
    ],
    "walker": [
        _BEETLE
        + """
        ...v..v...v...
        ..v...v....v..""",
        _BEETLE
        + """
        ....v..v..v...
        ....v...v.v...""",
    ],
    "cactus_small_0": [
        """
        ...H...
        ..HGg..
        ..HGg.H
        H.HGg.G
        G.HGg.g
        G.HGGGg
        GGHGgg.
        .gHGg..
        ..HGg..
        ..HGg..
        ..HGg..
        ..HGg.."""
    ],
    "cactus_small_1": [
        """
        ..P.P..
        ..PYP..
        ...P...
        ..HGg..
        .HGHGg.
        HGgHgGg
        HCgHgCg
        HGgHgGg
        HGgCgGg
        HCgHgCg
        HGgHgGg
        .GgHgg."""
    ],
    "cactus_small_2": [
        """
        .....Y..
        .....HG.
        .P..HGGg
        HGG.HCGg
        HCGg.Gg.
        HGGg.g..
        .GgHGG..
        ..HGGGg.
        ..HCGGg.
        ..HGGCg.
        ..HGGGg.
        ...GGg.."""
    ],
    "cactus_large_0": [
        """
        ....P.P....
        ....HYg....
        ....HGg....
        ....HGg....
        ....HCg..HG
        ....HGg..Hg
        ....HGg..Hg
        HG..HGg..Cg
        Hg..HGg..Hg
        Hg..HGC.HGg
        Cg..HGGGGg.
        Hg..HGggg..
        HGG.HGg....
        .GGGHGg....
        ..ggHCg....
        ....HGg....
        ....HGg....
        ....HGg....
        ....CGg....
        ....HGg....
        ....HGg...."""
    ],
    "cactus_large_1": [
        """
        .....HG....
        ....HGGg...
        .Y..HGGg...
        HG..HCGg...
        Hg..HGGg...
        Hg..HGGg...
        Cg..HGGg..P
        Hg..HGCg.HG
        HGG.HGGg.Hg
        .GGGHGGg.Hg
        ..ggHGGg.Cg
        ....CGGg.Hg
        ....HGGGGGg
        ....HGGggg.
        ....HGGg...
        ....HGCg...
        ....HGGg...
        ....HGGg...
        ....HCGg...
        ....HGGg..."""
    ],
}
NAMES = tuple(_FRAMES)


def rgba(color: str) -> tuple[int, int, int, int]:
    red, green, blue = bytes.fromhex(color[1:])
    return red, green, blue, 255


def outlined(pixels: Pixels, color: str = INK) -> Pixels:
    """An RGBA image with a line round it, one pixel larger on every side."""
    pixels = np.pad(pixels, ((1, 1), (1, 1), (0, 0)))
    solid = pixels[..., 3] > 0
    near = [np.roll(solid, shift, axis) for shift in (-1, 1) for axis in (0, 1)]
    pixels[np.any(near, axis=0) & ~solid] = rgba(color)
    return pixels


@functools.cache
def frames_of(name: str) -> list[Pixels]:
    """The RGBA frames of a sprite, in art pixels."""
    colors = {".": (0, 0, 0, 0)} | {key: rgba(color) for key, color in _PALETTE.items()}
    return [
        outlined(np.array([[colors[key] for key in row] for row in text.split()], np.uint8))
        for text in _FRAMES[name]
    ]


@functools.cache
def shape_of(name: str) -> Mask:
    """The pixels that are solid in every frame, in world pixels, placed as the sprite is."""
    solid = np.all([frame[..., 3] > 0 for frame in frames_of(name)], axis=0)
    rows, columns = np.nonzero(solid)
    cropped = solid[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    offset = int(columns.min()) * PIXEL, int(len(solid) - 1 - rows.max()) * PIXEL
    return Mask(cropped.repeat(PIXEL, 0).repeat(PIXEL, 1), offset=offset)


def size_of(name: str) -> tuple[int, int]:
    shape = shape_of(name)
    return shape.w, shape.h
