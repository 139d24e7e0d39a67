"""Snapshots, checksums and saves. They also run on 16fffcf, with its hash for a checksum."""

import random
import runpy
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.games import saving_in
from benchmarks.keep_player import Player
from benchmarks.timing import OURS, Comparison, Result, race
from ecs_dino import System, World, component
from ecs_dino import components as c
from ecs_dino.geometry import Box, Circle
from ecs_dino.systems import physics_systems, platformer_systems
from ecs_dino.testing import choose

_DINO_BALL = Path(__file__).parents[1] / "examples" / "dino_ball.py"
_PARTS = "snapshot", "checksum", "restore"


@component
class Enemy:
    hp: float
    breed: int


@dataclass
class Brain:
    mood: str = "calm"
    ticks: int = 0
    seen: list[int] = field(default_factory=list)


class Think(System):
    """Each brain changes in every step. One enemy dies in every fourth, and another is born."""

    def process(self, dt: float) -> None:
        world = self.world
        for _, brain in world.query(Brain):
            brain.ticks += 1
        if world.steps % 4 == 0:
            world.despawn(world.random.choice(world.query(Enemy))[0])
            _add_enemy(world, world.steps // 4, world.random.uniform(20, 780), 300)


def _add_enemy(world: World, n: int, x: float, y: float) -> None:
    parts = c.body(x, y, Box(9, 9) if n % 3 == 0 else Circle(5), friction=0.4)
    extras = [*[c.Spin()] * (n % 3 == 0), *[Brain(seen=[n])] * (n % 4 == 0)]
    world.spawn(*parts, Enemy(10, n % 3), *extras)


def _yard(count: int) -> World:
    """Of 500: 380 enemies, a third spinning and a quarter with a brain; 40 links, their 40 joints,
    20 characters and 20 walls."""
    world = World([Think(), *platformer_systems()])
    walls = [(50 * n - 50, -50, 50, 50) for n in range(18)] + [(x, 0, 50, 900) for x in (-50, 800)]
    for x, y, width, height in walls:
        last = world.spawn(c.Position(x, y), c.Collider(Box(width, height)), c.Static())
    wall = last
    for n in range(count * 2 // 25):
        x, y = 790 - 10 * (n % 10), 400 + 120 * (n // 10)
        link = world.spawn(*c.body(x, y, Box(10, 3)), c.Spin())
        world.spawn(c.PivotJoint(last if n % 10 else wall, last := link, (x + 10, y)))
    for n in range(count // 25 + 1):
        world.spawn(c.Position(38 * n + 9, 200), c.Collider(Box(10, 18)), c.Character(), c.Patrol())
    for n in range(count * 19 // 25):
        _add_enemy(world, n, 10 + 13 * (n % 60), 10 + 13 * (n // 60))
    world.step(120)
    return world


def _round_trips(world: World, step: Callable[[], object], laps: int) -> dict[str, float]:
    """A snapshot and a checksum, 8 steps, and a restore. The game then goes on."""
    spent = defaultdict[str, list[float]](list)

    def timed(name: str, call: Callable[..., Any], *arguments: Any) -> Any:
        began = time.perf_counter()
        result = call(*arguments)
        spent[name].append(time.perf_counter() - began)
        return result

    def lap() -> None:
        saved = timed("snapshot", world.snapshot)
        timed("checksum", getattr(world, "checksum", world.state_hash))
        for _ in range(8):
            timed("step", world.step)
        timed("restore", world.restore, saved)
        step()

    race({OURS: lap}, laps // 5 + 1, 5)
    return {name: statistics.median(times) for name, times in spent.items()}


def rollback(scale: float) -> Result:
    """A snapshot, a checksum and a restore over 8 steps"""
    result, yard = Result({}), _yard(max(round(500 * scale), 25))
    with tempfile.TemporaryDirectory() as folder, saving_in(folder):
        player = Player()
        choose(player.app.world, "New game")
        player.play_until(lambda: player.quest is not None and player.app.world.steps > 60)
        keep = player.app.world
        for name, world, step in (("500 entities", yard, yard.step), ("keep", keep, keep.step)):
            times = _round_trips(world, step, round(100 * scale))
            times["all three"] = sum(map(times.__getitem__, _PARTS))
            result.seconds |= {f"{name}, {part}": seconds for part, seconds in times.items()}
            ratio = times["all three"] / times["step"]
            result.comparisons.append(Comparison(f"{name}: all three, in steps", ratio, True))
    return result


def saving(scale: float) -> Result:
    """Saving and loading 5,000 bodies, of 20 sizes and many colours"""
    world, rng = World(physics_systems()), random.Random(1)
    for n in range(round(5000 * scale)):
        parts = c.body(n % 70 * 12, n // 70 * 12, Circle(3 + rng.randrange(20) / 10))
        world.spawn(*parts, c.Fill((rng.randrange(256), 90, 90)), velocity=(rng.uniform(-9, 9), 3))
    world.step(30)
    with tempfile.TemporaryDirectory() as folder:
        world.save(path := Path(folder, "crowd.save"))
        calls = {
            "save": lambda: world.save(path),
            "load": lambda: world.load(path),
            "load into a new world": lambda: World(physics_systems()).load(path),
        }
        seconds = race(calls, 5, 1)
        seconds["save and load"] = seconds["save"] + seconds["load"]
        return Result(seconds, {"save": f"{path.stat().st_size // 1000:,} kB"})


def online(scale: float) -> Result:
    """The frames that roll back 8 steps, over a simulated network"""
    ball, result = runpy.run_path(str(_DINO_BALL))["build"], Result({})
    for name, build, players, frames in (
        ("Dino Ball for 2", ball, 2, 2000),
        ("Dino Ball for 4", ball, 4, 1000),
        ("500 entities", lambda _: _yard(max(round(500 * scale), 25)), 2, 400),
    ):
        spent = _frames_online(build, players, round(frames * scale) + 120)
        times = {part: statistics.median(spent[part]) for part in ("step", "frame")}
        result.seconds |= {f"{name}, {part}": seconds for part, seconds in times.items()}
        result.comparisons.append(
            Comparison(f"{name}: in steps", times["frame"] / times["step"], True)
        )
    return result


def _frames_online(
    build: Callable[[int], World], players: int, frames: int
) -> dict[str, list[float]]:
    """A step is timed in a game at home that is as far on, in runs of nine."""
    from ecs_dino.net import Session, SimulatedNetwork

    network = SimulatedNetwork(players, latency=0.1, jitter=0.03, loss=0.05)
    sessions, home = [Session(build(players), link) for link in network.links], build(players)
    spent, rng = defaultdict[str, list[float]](list), random.Random(0)
    for frame in range(frames):
        network.advance(home.dt)
        for session in sessions:
            if rng.random() < 0.1:
                action, value = rng.choice(["left", "right", "jump", "fire"]), rng.randrange(2)
                session.world.input.press(action, value=value)
                home.input.press(action, session.player, value=value)
            began = time.perf_counter()
            if session.step() and session.rolled_back == 8:
                spent["frame"].append(time.perf_counter() - began)
        if frame % 9 == 0:
            began = time.perf_counter()
            home.step(9)
            spent["step"].append((time.perf_counter() - began) / 9)
    return spent


SCENES = rollback, saving, online
