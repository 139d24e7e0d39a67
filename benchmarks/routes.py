"""A horde that hunts one moving goal through a maze: what steering costs beside the physics."""

import math
import random
from collections import Counter

import numpy as np

from benchmarks.timing import Comparison, Result
from ecs_dino import World
from ecs_dino.components import FollowRoute, RouteState, body
from ecs_dino.geometry import Circle
from ecs_dino.levels import ascii_level
from ecs_dino.systems import RouteSystem, physics_systems

TILE = 32


def maze(rooms: int, seed: int = 0) -> list[str]:
    """A square of `2 * rooms + 1` tiles, with corridors one tile wide and some loops."""
    rng, side = random.Random(seed), 2 * rooms + 1
    tiles, trail = [["#"] * side for _ in range(side)], [(1, 1)]
    while trail:
        x, y = trail[-1]
        tiles[y][x] = "."
        ways = [(x + dx, y + dy) for dx, dy in ((2, 0), (0, 2), (-2, 0), (0, -2))]
        ways = [(a, b) for a, b in ways if 0 < a < side and 0 < b < side]
        new = [(a, b) for a, b in ways if tiles[b][a] == "#" or rng.random() < 0.03]
        if new:
            trail.append(step := rng.choice(new))
            tiles[(y + step[1]) // 2][(x + step[0]) // 2] = "."
        else:
            trail.pop()
    return ["".join(row) for row in tiles]


def hunt(count: int, cell_size: float) -> World:
    """The prey runs from one corner to the other, and the hunters start all over the maze."""
    world = World([RouteSystem(cell_size), *physics_systems(gravity=(0, 0))])
    rows = maze(max(round(math.sqrt(count / 8)), 4))
    ascii_level(world, rows, tile_size=TILE)
    far = (len(rows) - 1.5) * TILE
    runner = body(1.5 * TILE, 1.5 * TILE, Circle(4), sensor=True)
    prey = world.spawn(*runner, FollowRoute((far, far), speed=150))
    rng, floor = np.random.default_rng(0), np.argwhere(np.array([*map(list, rows[::-1])]).T == ".")
    places = (rng.choice(floor, count) + rng.uniform(0.2, 0.8, (count, 2))) * TILE
    world.spawn_many(places, *body(0, 0, Circle(4)), FollowRoute(prey, speed=80))
    return world


def routes(scale: float) -> Result:
    """5,000 bodies that follow one moving goal through a maze of 51 by 51 tiles"""
    result, steps = Result({}), max(round(600 * scale), 10)
    for cell_size in (8, 16):
        world, seconds = hunt(round(5000 * scale), cell_size), dict[str, float]()
        world.step(10)
        for _ in range(steps):  # Means, since a median would hide the steps that search.
            world.timings = {}
            world.step()
            for name, taken in world.timings.items():
                part = "steering" if name == RouteSystem.__name__ else "physics"
                seconds[part] = seconds.get(part, 0.0) + taken / steps
        label = f"cells of {cell_size} px"
        result.seconds |= {f"{part}, {label}": taken for part, taken in seconds.items()}
        states = Counter(route.state for _, route in world.query(FollowRoute))
        result.quality[f"steering, {label}"] = f"{states[RouteState.UNREACHABLE]} lost"
        ratio = seconds["physics"] / seconds["steering"]
        result.comparisons.append(Comparison(f"steering, {label}, against the physics", ratio))
    return result
