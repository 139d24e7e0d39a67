"""Lights and viewports. A frame is drawn off the screen, and waited for."""

import os
import random
import sys
from collections.abc import Callable
from functools import partial
from types import ModuleType

import numpy as np

from benchmarks.timing import OURS, Comparison, Result, available, race
from ecs_dino import World
from ecs_dino import components as c
from ecs_dino.geometry import Box
from ecs_dino.graphics import Image, context, screen
from ecs_dino.systems import RenderSystem

WIDTH, HEIGHT, RADIUS = 1280, 720, 100
_FLOOR = np.full((64, 64, 4), 200, np.uint8) | np.array([0, 0, 0, 255], np.uint8)


def _places(count: int) -> list[tuple[float, float]]:
    rng = random.Random(0)
    return [(rng.uniform(0, WIDTH), rng.uniform(0, HEIGHT)) for _ in range(count)]


def _floor() -> World:
    world, tile = World([RenderSystem((WIDTH, HEIGHT), ambient="#202020")]), Image(_FLOOR)
    world.spawn_many(
        [(x, y) for x in range(0, WIDTH, 64) for y in range(0, HEIGHT, 64)], c.Sprite(tile)
    )
    return world


def _frame_of(world: World) -> Callable[[], None]:
    context.window()
    from pyglet import gl

    from ecs_dino.graphics.gpu import device

    def frame() -> None:
        with context.current():
            target = device().surface("benchmark", WIDTH, HEIGHT)
            screen._draw(device(), [screen.SceneFrame(world, RenderSystem.of(world))], target, "")
            gl.glFinish()

    return frame


def _ours(count: int) -> Callable[[], None]:
    (world := _floor()).spawn_many(_places(count), c.Light(RADIUS, "orange"))
    return _frame_of(world)


def _arcade(count: int) -> Callable[[], None]:
    os.environ["ARCADE_HEADLESS"] = "1"
    import arcade
    import PIL.Image

    sys.modules["arcade.future.input"] = ModuleType("unused")  # It needs a display.
    from arcade.future.light import Light, LightLayer

    window, layer = arcade.Window(WIDTH, HEIGHT, antialiasing=False), LightLayer(WIDTH, HEIGHT)
    tiles, art = arcade.SpriteList[arcade.Sprite](), arcade.Texture(PIL.Image.fromarray(_FLOOR))
    tiles.extend(
        arcade.Sprite(art, 1, x + 32, y + 32)
        for x in range(0, WIDTH, 64)
        for y in range(0, HEIGHT, 64)
    )
    layer.extend([Light(x, y, RADIUS, (255, 165, 0), "soft") for x, y in _places(count)])

    def frame() -> None:
        window.switch_to()
        with layer:
            tiles.draw()
        layer.draw(ambient_color=(32, 32, 32))
        window.ctx.finish()

    return frame


def lights(scale: float) -> Result:
    """100 lights of 100 px with no shadows, on a floor of sprites at 1280 by 720"""
    count = max(round(100 * scale), 1)
    frames = available({"Arcade": partial(_arcade, count), OURS: partial(_ours, count)})
    result = Result(race(frames, round(12 * scale) + 1, 3))
    result.against("Arcade")
    return result


def _cave(screens: int, count: int, softness: float) -> World:
    world, rng = _floor(), random.Random(0)
    cells = [(x, y) for x in range(0, WIDTH * screens, 16) for y in range(0, HEIGHT, 16)]
    walls = [cell for cell in cells if rng.random() < 0.1]
    world.spawn_many(walls, c.Collider(Box(16, 16)), c.Static())
    world.spawn_many(_places(count), c.Light(2 * RADIUS, shadows=True, softness=softness))
    return world


def shadows(scale: float) -> Result:
    """20 lights of 200 px among 360 separate walls a screen, in levels of 2 and 20 screens"""
    count = max(round(20 * scale), 1)
    caves = {"hard": (2, count, 0), "hard, 10x the level": (20, count, 0), "soft": (2, count, 4)}
    times = race({n: _frame_of(_cave(*each)) for n, each in caves.items()}, round(8 * scale) + 1, 2)
    growth = times["hard, 10x the level"] / times["hard"]
    return Result(times, comparisons=[Comparison("time for 10x the level", growth, True)])


def viewports(scale: float) -> Result:
    """A floor, 2,000 sprites and 10 lights, through one camera and through two"""
    frames = {}
    for name, parts in (("one", [None]), ("two", [(0, 0, 0.5, 1), (0.5, 0, 0.5, 1)])):
        world = _floor()
        world.spawn_many(_places(round(2000 * scale)), c.Sprite(Image(_FLOOR[:16, :16]), z=1))
        world.spawn_many(_places(10), c.Light(RADIUS))
        for part in parts:
            world.spawn(c.Camera(WIDTH / 2, HEIGHT / 2, viewport=part))
        frames[name] = _frame_of(world)
    times = race(frames, round(12 * scale) + 1, 3)
    return Result(
        times, comparisons=[Comparison("time for two", times["two"] / times["one"], True)]
    )


SCENES = lights, shadows, viewports
