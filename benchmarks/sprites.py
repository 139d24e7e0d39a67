"""Moving sprites: ecs_dino, pyglet's Sprite in a Batch, and pygame-ce if it is installed.

    python benchmarks/sprites.py [COUNT] [SIDE]

Each draws the same image, 16 px a side unless told, at the same places on a 1280 x 720 target.
`move` is the game's own code that gives every sprite its new place. `update` adds whatever else
comes before drawing: for ecs_dino, culling and building the quads. `frame` adds the drawing, and
waits for it to finish. With no GPU, most of a frame is filling pixels, which costs all alike.
"""

import importlib
import importlib.util
import os
import sys
import time
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ecs_dino import World
from ecs_dino.components import Position, Sprite
from ecs_dino.graphics import Image, context
from ecs_dino.graphics.painter import Painter, transform_of
from ecs_dino.graphics.quads import QuadList
from ecs_dino.systems import RenderSystem

WIDTH, HEIGHT, WARM_UP = 1280, 720, 3
Array = NDArray[Any]


class Timing(NamedTuple):
    """Median seconds, and the share of pixels that differ from ecs_dino's in the last frame."""

    move: float
    update: float
    frame: float
    mismatch: float


class Contender(Protocol):
    def move(self, places: Array) -> None: ...
    def prepare(self) -> None: ...
    def draw(self) -> None: ...
    def picture(self) -> Array: ...


class OnTheGpu:
    """An offscreen target, so that neither vsync nor reading pixels back is timed."""

    def __init__(self) -> None:
        from ecs_dino.graphics.gpu import device

        self.gpu = device()
        self.target = self.gpu.surface(type(self).__name__, WIDTH, HEIGHT)

    def draw(self) -> None:
        from pyglet import gl

        self.gpu.clear(self.target, (0, 0, 0, 255))
        self.submit()
        gl.glFinish()

    def submit(self) -> None:
        raise NotImplementedError

    def picture(self) -> Array:
        return self.gpu.read(self.target)


class Ours(OnTheGpu):
    """The two halves of `render`, apart so that each can be timed."""

    def __init__(self, art: Array, count: int) -> None:
        super().__init__()
        self.view = RenderSystem((WIDTH, HEIGHT))
        self.world, self.quads, image = World([self.view]), QuadList(), Image(art)
        for _ in range(count):
            self.world.spawn(Position(0, 0), Sprite(image))

    def move(self, places: Array) -> None:
        self.world.bodies.position = places

    def prepare(self) -> None:
        self.quads.count = 0
        transform = transform_of(self.world, self.view, WIDTH, HEIGHT, 1)
        Painter(self.quads, self.world, transform).paint(self.view)

    def submit(self) -> None:
        runs = self.gpu.load(self.quads.rows)
        self.gpu.draw(runs, self.target, self.view.pixel_art, (255, 255, 255))


class Pyglet(OnTheGpu):
    def __init__(self, art: Array, count: int) -> None:
        import pyglet

        super().__init__()
        image = pyglet.image.ImageData(*art.shape[:2], "RGBA", art[::-1].tobytes())
        self.batch = pyglet.graphics.Batch()
        self.sprites = [pyglet.sprite.Sprite(image, batch=self.batch) for _ in range(count)]

    def move(self, places: Array) -> None:
        for sprite, (x, y) in zip(self.sprites, places.tolist(), strict=True):
            sprite.position = x, y, 0

    def prepare(self) -> None:
        """Moving has written the vertices."""

    def submit(self) -> None:
        self.gpu.draw_pyglet([self.batch], self.target, 0, 0, 1)


class Pygame:
    """Software blits in one `fblits` call, its fastest way."""

    def __init__(self, art: Array, count: int) -> None:
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
        self.pygame = importlib.import_module("pygame")
        self.screen = self.pygame.Surface((WIDTH, HEIGHT), depth=32)
        # This byte order is what `convert_alpha` gives, which needs a window.
        data = art[..., [2, 1, 0, 3]].tobytes()
        self.image = self.pygame.image.frombytes(data, art.shape[:2], "BGRA")

    def move(self, places: Array) -> None:
        floor = HEIGHT - self.image.get_height()
        self.blits = [(self.image, (x, floor - y)) for x, y in places.tolist()]

    def prepare(self) -> None:
        """Moving has made the list."""

    def draw(self) -> None:
        self.screen.fill("black")
        self.screen.fblits(self.blits)

    def picture(self) -> Array:
        return np.asarray(self.pygame.surfarray.array3d(self.screen)).transpose(1, 0, 2)


def disc(side: int) -> Array:
    y, x = (np.mgrid[:side, :side] + 0.5) / side
    alpha = 255 * (np.hypot(x - 0.5, y - 0.5) < 0.5)
    return np.stack([x * 255, y * 255, np.full_like(x, 200), alpha], axis=2).astype(np.uint8)


def measure(count: int = 10_000, side: int = 16, frames: int = 60) -> dict[str, Timing]:
    """Time each library on the same frames, taking turns frame by frame."""
    random, room = np.random.default_rng(0), np.array([WIDTH - side, HEIGHT - side])
    starts, speeds = random.integers(0, room, (count, 2)), random.integers(-3, 4, (count, 2))
    with context.current():
        contenders: dict[str, Contender] = {
            "ecs_dino": Ours(disc(side), count),
            "pyglet": Pyglet(disc(side), count),
        }
        if importlib.util.find_spec("pygame"):
            contenders["pygame-ce"] = Pygame(disc(side), count)
        times: dict[str, list[tuple[float, ...]]] = {name: [] for name in contenders}
        for frame in range(WARM_UP + frames):
            places = ((starts + speeds * frame) % room).astype(float)
            for name, contender in contenders.items():
                began = time.perf_counter()
                contender.move(places)
                moved = time.perf_counter()
                contender.prepare()
                updated = time.perf_counter()
                contender.draw()
                times[name].append((moved - began, updated - began, time.perf_counter() - began))
        pictures = {name: each.picture().astype(int) for name, each in contenders.items()}
    results = {}
    for name, picture in pictures.items():
        move, update, whole = np.median(times[name][WARM_UP:], axis=0).tolist()
        wrong = np.abs(picture - pictures["ecs_dino"]).max(axis=2) > 2
        results[name] = Timing(move, update, whole, float(wrong.mean()))
    return results


if __name__ == "__main__":
    measured = measure(*map(int, sys.argv[1:3]))
    for library, timing in measured.items():
        parts = zip(Timing._fields[:3], timing, measured["ecs_dino"], strict=False)
        figures = [f"{part} {own * 1000:7.3f} ms ({own / ours:5.1f}x)" for part, own, ours in parts]
        print(f"{library:10}", *figures, f"pixels that differ {timing.mismatch:.2%}", sep="   ")
