"""Steps in WebAssembly beside native ones, and the runner in Chromium: python -m benchmarks.web

It needs the `web` extra, npm, Chromium and playwright.
"""

import gzip
import importlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ecs_dino.shipping import build
from ecs_dino.shipping.web import packages
from ecs_dino.shipping.web.site import Site

_ROUNDS = 5
_STEPS = """
import json, random, statistics, time
from ecs_dino import World
from ecs_dino.components import Collider, Position, Spin, Static, body
from ecs_dino.geometry import Box, Circle
from ecs_dino.systems import physics_systems

def heap(count, shape, spins):
    world, rng = World(physics_systems((0, -500))), random.Random(1)
    for x, y, width, height in ((0, -50, 600, 50), (-50, 0, 50, 900), (600, 0, 50, 900)):
        world.spawn(Position(x, y), Collider(Box(width, height)), Static())
    for n in range(count):
        place = 10 + n % 40 * 14 + rng.random(), 10 + n // 40 * 14
        world.spawn(*body(*place, shape), *[Spin()] * spins)
    world.step(180)
    return world.step

def milliseconds(step):
    turns = []
    for _ in range(30):
        began = time.perf_counter()
        for _ in range(10):
            step()
        turns.append(100 * (time.perf_counter() - began))
    return statistics.median(turns)

steps = {
    "1,000 circles in a heap": heap(1000, Circle(5), False),
    "1,000 spinning boxes in a heap": heap(1000, Box(10, 10), True),
    "50 circles": heap(50, Circle(5), False),
}
print(json.dumps({name: milliseconds(step) for name, step in steps.items()}))
"""


def steps(work: Path) -> None:
    site = Site(work)
    site.add_python(packages.LIBRARIES)
    site.add_engine()
    commands = [sys.executable, "-c", _STEPS], site.node_command(_STEPS, {}, {})
    rounds = [[json.loads(subprocess.check_output(c)) for c in commands] for _ in range(_ROUNDS)]
    print("| ms a step | Native | WebAssembly | Times as long |\n|---|--:|--:|--:|")
    for name in rounds[0][0]:
        native, wasm = (statistics.median(each[n][name] for each in rounds) for n in (0, 1))
        print(f"| {name} | {native:.3f} | {wasm:.3f} | **{wasm / native:.2f}** |")


def first_frame(work: Path) -> None:
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    browser = importlib.import_module("browser")
    (script := work / "dino.py").write_text("from ecs_dino.runner import play\nplay(seed=7)\n")
    folder = build(script, work / "page", web=True, report=str).parent
    size = sum(len(gzip.compress(file.read_bytes())) for file in folder.iterdir())
    seconds = []
    with browser.served(folder) as host, browser.chromium() as chromium:
        for _ in range(_ROUNDS):
            page, began = chromium.new_page(), time.perf_counter()  # Each has an empty cache.
            page.goto(host)
            assert browser.started(page) is None
            seconds.append(time.perf_counter() - began)
            page.close()
    median = statistics.median(seconds)
    print(f"\nThe runner is {size / 1e6:.1f} MB gzipped. Its first frame takes {median:.1f} s.")


if __name__ == "__main__":
    for measure in (steps, first_frame):
        with tempfile.TemporaryDirectory() as name:
            measure(Path(name))
