"""The ground, the sky and the distance, painted from noise. Sizes are in art pixels."""

from typing import Any

import numpy as np

from ecs_dino.runner.layout import GROUND_DEPTH, HEIGHT, PIXEL, PLATFORM_DEPTH, WIDTH
from ecs_dino.runner.sprites import INK, Pixels, outlined, rgba

SCREEN = WIDTH // PIXEL, HEIGHT // PIXEL
LIP = 2  # The ground is drawn this far above where the dino stands, so that it has a top to see.
CLIFF = 3  # How far a rock face juts into a pit.
_DITHER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]) / 16
_CLEAR = "clear"


def _paint(indices: Any, *colors: str) -> Pixels:
    """An image from palette indices whose row 0 is at the bottom."""
    palette = [(0, 0, 0, 0) if color == _CLEAR else rgba(color) for color in colors]
    return np.ascontiguousarray(np.array(palette, np.uint8)[np.asarray(indices, int)][::-1])


def _grid(width: int, height: int) -> Any:
    return np.meshgrid(np.arange(width), np.arange(height))


def _waves(x: Any, period: int, seed: int, *cycles: int) -> Any:
    """A wavy line from about -1 to 1 that joins up after `period`."""
    phases = np.random.RandomState(seed).uniform(0, 2 * np.pi, len(cycles))
    waves = [
        np.sin(2 * np.pi * n * x / period + p) / n**0.7 for n, p in zip(cycles, phases, strict=True)
    ]
    return sum(waves) / sum(n**-0.7 for n in cycles) * 1.4


def _gradient(*colors: str) -> Pixels:
    x, y = _grid(*SCREEN)
    level = np.clip((y - 45) / (SCREEN[1] - 45), 0, 1) * (len(colors) - 1)
    # Flat bands, with a dithered seam between each and the next.
    seam = np.clip((level % 1 - 0.5) * 3 + 0.5, 0, 1)
    return _paint(level // 1 + (seam > _DITHER[y % 4, x % 4]), *colors)


def day_sky() -> Pixels:
    return _gradient("#ffe2a8", "#ffedc2", "#e9f2d8", "#c4ecea", "#a0dff0", "#84cdf2", "#6fbaf0")


def dusk_sky() -> Pixels:
    return _gradient("#ffd27a", "#ffb066", "#fb8a6b", "#e06b86", "#ad5a9c", "#7a4d9e", "#534390")


def night_sky() -> Pixels:
    sky = _gradient("#6a55a0", "#54478f", "#423a7d", "#33306a", "#272757", "#1e1f47", "#171838")
    draw = np.random.RandomState(3)
    for n, (x, y) in enumerate(draw.randint((2, 2), (SCREEN[0] - 2, 105), (70, 2))):
        if n % 9 == 0:
            sky[y - 1 : y + 2, x] = sky[y, x - 1 : x + 2] = rgba("#9c9be0")
        sky[y, x] = rgba("#ffffff" if n % 3 == 0 else "#a9a6e6")
    return sky


def sun() -> Pixels:
    x, y = _grid(33, 33)
    distance = np.hypot(x - 16, y - 16)
    rings = (
        (distance < 12.4) * 2
        + (distance < 10.4)
        + ((distance >= 12.4) & (distance < 16) & ((x + y) % 2 == 0))
    )
    return _paint(rings, _CLEAR, "#fff3c4", "#ffeaa0", "#fffbe6")


def moon() -> Pixels:
    x, y = _grid(21, 21)
    bite = np.hypot(x - 15, y - 13)
    shades = (np.hypot(x - 10, y - 10) < 9.6) * ((bite > 8) * 1 + (bite > 9.5))
    return _paint(shades, _CLEAR, "#d9d4f2", "#fffdf0")


def clouds(seed: int, size: float) -> Pixels:
    width, draw = 520, np.random.RandomState(seed)
    x, y = _grid(width, 56)
    shades = np.zeros(x.shape, int)
    for left in np.arange(20, width - 70, 128) + draw.randint(0, 50, 4):
        base, puffs = draw.randint(0, 38), draw.randint(3, 6)
        cloud = np.zeros(x.shape, bool)
        for n in range(puffs):
            radius = size * (4 + 5 * np.sin(np.pi * (n + 0.4) / puffs) * draw.uniform(0.7, 1.1))
            cloud |= np.hypot((x - left - n * 8 * size) / 1.2, y - base - radius / 4) < radius
        cloud &= y >= base
        shades[cloud] = 1 + (y[cloud] > base + 1 + (x[cloud] // 5 % 3 == 0))
    return _paint(shades, _CLEAR, "#dcebf5", "#ffffff")


def mountains() -> Pixels:
    width = 640
    x, y = _grid(width, 124)
    peaks = [
        (30, 100), (105, 118), (170, 96), (262, 108), (330, 92), (420, 120), (478, 102), (570, 106),
    ]  # fmt: skip
    shades = np.zeros(x.shape, int)
    for n, (at, height) in enumerate(sorted(peaks, key=lambda peak: -peak[1])):
        across = (x - at + width // 2) % width - width // 2
        inside = y < height - abs(across) * 0.62 + 1.5 * _waves(x[:1], width, n, 23, 41, 67)
        ridge = (height - y) * 0.2 + 3 * _waves(y[:, :1], 124, n, 5, 9)
        shades[inside] = 1 + (across > ridge)[inside]
    return _paint(shades, _CLEAR, "#f0cdb4", "#dcb9b8")


def mesas() -> Pixels:
    width = 720
    x, y = _grid(width, 104)
    shades = np.zeros(x.shape, int)
    buttes = [
        (60, 22, 92), (96, 4, 84), (215, 40, 80), (370, 9, 100), (392, 3, 88), (520, 30, 90),
        (640, 14, 78),
    ]  # fmt: skip
    for n, (at, half, height) in enumerate(buttes):
        below = height - y
        reach = half + np.minimum(below, 2) + below // 7 + np.maximum(below - 17, 0) * 1.5
        inside = (below > 0) & (abs(x - at) < reach + _waves(y[:, :1], 104, n, 11, 17))
        shadow = x - at > reach * 0.4 + 2 * _waves(y[:, :1], 104, n + 9, 7, 13)
        stripe = np.isin(below, (5, 11, 12, 18))
        shades[inside] = (1 + shadow + stripe)[inside]
    shades[(shades == 0) & (y < 54)] = 1
    return _paint(shades, _CLEAR, "#eaa98a", "#d99283", "#c9837f")


def dunes() -> Pixels:
    width = 560
    x, y = _grid(width, 76)
    crest = 56 + 7 * _waves(x[:1], width, 5, 2, 3, 7)
    shades = (y < crest) * (1 + (y < crest - 2))
    # Darker further down, which is what shows through a pit.
    for depth in (36, 28, 20, 12):
        shades += y < depth + 4 * _DITHER[y % 4, x % 4]
    for at in (40, 58, 190, 305, 318, 452):
        foot = int(crest[0, at]) - 1
        shades[foot : foot + 8, at] = shades[foot + 3, at - 2 : at + 3] = 2
        shades[foot + 3 : foot + 6, at - 2] = shades[foot + 3 : foot + 7, at + 2] = 2
    return _paint(shades, _CLEAR, "#d6906f", "#c27a6a", "#a5636a", "#7f4a62", "#583455", "#3a2445")


_SOIL = (
    "#fff0b8", "#f7cf7c", "#e3a857", "#8a4432", "#b8603a", "#a14f36", "#87402f", "#6b3130",
    "#d4834b",
)  # fmt: skip


def ground(width: int, rise: int) -> Pixels:
    """A piece of hill. Its left end is `GROUND_DEPTH` and the lip high."""
    base = GROUND_DEPTH // PIXEL + LIP
    x, y = _grid(width, base + max(rise, 0))
    depth = base - 1 + np.round(rise * (x + 0.5) / width).astype(int) - y
    draw = np.random.RandomState(width * 100 + rise + 50)
    # Each wave is 0 at both ends, so that the layers of neighbouring pieces meet.
    wave = np.sin(np.pi * x / width * max(width // 16, 1)) * 1.4
    drip = 6 + (draw.rand(width // 2 + 1) < 0.4).repeat(2)[:width]
    shades = np.select(
        [depth < 0, depth < 1, depth < 4, depth < drip, depth < drip + 2],
        [0, 1, 2, 3, 4],
        5 + (depth > 17 + wave) + (depth > 29 - wave) + (depth > 43 + wave),
    )
    specks = draw.rand(*x.shape)
    shades[(depth > 1) & (depth < 4) & (specks < 0.06)] = 3
    stones = (depth > 10) & (specks < 0.007) & (x < width - 3)
    stone = {(0, 0): 9, (0, 1): 9, (0, 2): 5, (-1, 0): 4, (-1, 1): 4, (-1, 2): 4}
    for shift, shade in stone.items():
        placed = np.roll(stones, shift, (0, 1)) & (depth > 9)
        shades[placed] = np.where(depth[placed] > 29, 6 if shade == 9 else 8, shade)
    return _paint(shades, _CLEAR, *_SOIL)


def cliffs(width: int, rise: int) -> Pixels:
    """Rock faces for both ends of a piece of hill. Drawn behind it, they show only at a pit."""
    base = GROUND_DEPTH // PIXEL + LIP
    x, y = _grid(width + 2 * CLIFF, base + max(rise, 0))
    depth = base - 1 + np.where(x < CLIFF, 0, rise) - y
    out = np.maximum(CLIFF - x, x - (width + CLIFF - 1))
    juts = np.where(depth < 7, 2, np.array([1, 1, 2, 3, 3, 2, 2, 1, 2, 3, 2])[depth // 3 % 11])
    rock = np.where(out == juts, 1, 2 + (depth < 7))
    is_rock = (out > 0) & (out <= juts) & (depth > out - 1)
    return _paint(rock * is_rock, _CLEAR, INK, "#6b3130", "#e3a857")


def platform(width: int) -> Pixels:
    """A floating slab, with ragged rock under it. Its top is that of the image, less the lip."""
    height = PLATFORM_DEPTH // PIXEL + LIP + 8
    x, y = _grid(width - 2, height)
    depth, inset = height - 1 - y, np.minimum(x, width - 3 - x)
    ragged = np.random.RandomState(width).randint(0, 4, width // 3 + 1).repeat(3)[: width - 2]
    shades = np.select([depth < 1, depth < 3, depth < 5, depth < 6, depth < 10], [1, 2, 3, 4, 5], 6)
    shades[depth > np.minimum(5 + inset * 0.7, 11 + ragged)] = 0
    return outlined(_paint(shades, _CLEAR, *_SOIL), INK)


def board(width: int, height: int) -> Pixels:
    """The sign that notices are written on."""
    x, y = _grid(width, height)
    across, up = np.minimum(x, width - 1 - x), np.minimum(y, height - 1 - y)
    inset = np.minimum(np.minimum(across, up), across + up - 2)
    return _paint(np.clip(inset + 1, 0, 3), _CLEAR, INK, "#f7cf7c", "#3a2445")
