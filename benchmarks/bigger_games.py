"""Long lists, changes of map, and artists' files. Their files are written by the tests' helpers."""

import importlib
import itertools
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image

from benchmarks.timing import Comparison, Result, race
from ecs_dino import World, ui
from ecs_dino.app import App
from ecs_dino.components import Remembered
from ecs_dino.graphics import SpriteSheet
from ecs_dino.levels import LevelSet, load_level
from ecs_dino.systems import MapSystem, physics_systems

_TESTS = Path(__file__).parents[1] / "tests"


def _helper(name: str) -> Any:
    sys.path.append(str(_TESTS))
    return importlib.import_module(name)


def lists(scale: float) -> Result:
    """a step and a frame of a list that scrolls"""

    def frame(count: int) -> Callable[[], object]:
        items = ui.ItemList([f"Item {number:05}" for number in range(count)])
        app = App(ui.Menu(ui.Panel(items)), size=(320, 180))

        def scroll() -> object:
            items.value = (items.value + 7) % 20 + (count - 20) // 2
            app.step()
            return app.render()

        return scroll

    many = max(round(10_000 * scale), 21)
    result = Result(race({f"{count:,} items": frame(count) for count in (20, many)}))
    result.against("20 items", ours=f"{many:,} items")
    return result


def _project(folder: Path, side: int, names: str) -> Path:
    """Each level has an IntGrid with two tiles in each wall, and a coin in each row."""
    ldtk, rng, levels = _helper("ldtk_projects"), np.random.default_rng(1), []
    for name in names:
        walls = rng.random((side, side)) < 0.3
        cells = np.argwhere(walls).tolist()
        art = [ldtk.tile(32 * x, 32 * y, rule, x % 4, rule) for rule in (0, 1) for y, x in cells]
        coins = ldtk.entities(*(ldtk.entity("coin", 0, 32 * row) for row in range(side)))
        grid = ldtk.int_grid(walls.astype(int).tolist(), autoLayerTiles=art)
        levels.append(ldtk.level(name, coins, grid, size=(32 * side, 32 * side)))
    return Path(ldtk.write_project(folder, *levels))


def _valley(folder: Path, side: int, names: str) -> Path:
    return _TESTS.parent / "examples" / "hollow_well" / "assets" / "valley.world"


def _change_and_load(path: Path) -> tuple[Callable[[], None], Callable[[], None]]:
    spawn = {"coin": lambda world, item: world.spawn(*item.components(sensor=True), Remembered())}
    system = MapSystem(levels := LevelSet(path), spawn=spawn)
    travelled, names = World([*physics_systems(), system]), itertools.cycle(levels.names[:2])
    loaded, again = World(physics_systems()), itertools.cycle(levels.names[:2])

    def change() -> None:
        system.go(next(names))
        travelled.step(2)

    def load() -> None:
        level = load_level(loaded, path, spawn=spawn, level=next(again))
        loaded.step(2)
        level.unload()

    return change, load


def maps(scale: float) -> Result:
    """back and forth between two LDtk levels of 100 by 100 cells, and two of Hollow Well's maps"""
    result = Result({})
    for name, write in {"LDtk": _project, "Tiled": _valley}.items():
        with tempfile.TemporaryDirectory() as folder:
            ways = _change_and_load(write(Path(folder), max(round(100 * scale**0.5), 4), "AB"))
            labels = f"{name}: MapSystem", f"{name}: load_level and unload"
            result.seconds |= race(dict(zip(labels, ways, strict=True)), rounds=8, turn=2)
        result.against(labels[1], ours=labels[0])
    return result


def _aseprite(folder: Path, count: int) -> Callable[[], object]:
    made, rng = _helper("made_sprites"), np.random.default_rng(1)
    frames = [
        [made.cel(n, rng.integers(0, 256, (32, 32, 4))) for n in (0, 1)] for _ in range(count)
    ]
    frames[0][:0] = made.layer("a"), made.layer("b", mode="multiply")
    (path := folder / "a.aseprite").write_bytes(made.sprite((32, 32), frames))
    return partial(SpriteSheet, path)


def _gif(folder: Path, count: int) -> Callable[[], object]:
    first, *rest = map(
        PIL.Image.fromarray, np.random.default_rng(1).integers(0, 256, (count, 32, 32), "u1")
    )
    first.save(path := folder / "a.gif", save_all=True, append_images=rest)
    return partial(SpriteSheet, path)


def _ldtk(folder: Path, count: int) -> Callable[[], object]:
    path = _project(folder, round((40 * count) ** 0.5), "A")
    return lambda: load_level(World(), path)


def art_files(scale: float) -> Result:
    """reading 100 and 1,000 frames of 32 px, and LDtk levels of 4,000 and 40,000 cells"""
    result, few = Result({}), max(round(100 * scale), 2)
    for name, write in {"Aseprite": _aseprite, "GIF": _gif, "LDtk": _ldtk}.items():
        with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
            readers = {
                f"{name}, small": write(Path(small), few),
                f"{name}, large": write(Path(large), 10 * few),
            }
            result.seconds |= (times := race(readers, rounds=5, turn=1))
        first, second = times.values()
        result.comparisons.append(Comparison(name, second / first, is_growth=True))
    return result


SCENES = lists, maps, art_files
