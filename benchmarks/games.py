"""Small real games. They use only what 16fffcf has, so `benchmarks.against` lends them to it."""

import os
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from unittest import mock

from benchmarks import scenes
from benchmarks.engines import Engine, Ours, Pymunk
from benchmarks.keep_player import Player
from benchmarks.timing import OURS, Comparison, Result, available, race
from ecs_dino import precompile
from ecs_dino.runner import DOWN, JUMP, Replay
from ecs_dino.runner.session import Session
from ecs_dino.testing import choose

_TURN = 60
_DATA_FOLDERS = "XDG_DATA_HOME", "HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"


def keep(scale: float) -> Result:
    """Lantern Keep, played to its end by a script: the mean step in each room"""
    spent = defaultdict[str, list[float]](list)
    with tempfile.TemporaryDirectory() as folder, saving_in(folder):
        for is_timed in (False, True):  # The first compiles.
            spent.clear()
            player = _timed_player(spent)
            choose(player.app.world, "New game")
            for _ in range(round(200 * scale)):
                if not player.shows("The end"):
                    turn = partial(_play_a_turn, player)
                    race({OURS: turn}, 1, 1) if is_timed else turn()
    quality = {room: f"{len(times):,} steps" for room, times in spent.items()}
    return Result({room: statistics.fmean(times) for room, times in spent.items()}, quality)


def _play_a_turn(player: Player) -> None:
    left = iter(range(_TURN, -1, -1))
    player.play_until(lambda: not next(left) or player.shows("The end"))


def _timed_player(spent: dict[str, list[float]]) -> Player:
    """The script's own thinking is left out, and so are the steps that save or change rooms."""
    player = Player()
    step, save = player.app.step, player.game["SAVE"]

    def timed(count: int = 1) -> None:
        quest, saved = player.quest, save.exists() and save.stat().st_mtime_ns
        began = time.perf_counter()
        step(count)
        seconds = time.perf_counter() - began
        if quest is not None and saved == save.stat().st_mtime_ns:
            spent[f"room {quest.room + 1}"].append(seconds)

    player.app.step = timed
    return player


def runner(scale: float) -> Result:
    """The runner as it is played, with its dust and clouds, but not drawn"""
    precompile()
    rounds = round(100 * scale) + 1
    buttons = iter(Replay.record(0, "planner", rounds * _TURN).runs[0].buttons.tolist())
    with tempfile.TemporaryDirectory() as folder, saving_in(folder):
        world = Session(0, title=False).stage.world

        def step() -> None:
            held = next(buttons)
            for bit, key in ((JUMP, "space"), (DOWN, "down_arrow")):
                (world.input.press if held & bit else world.input.release)(key)
            world.step()

        return Result(race({OURS: step}, rounds, _TURN))


def spawning(scale: float) -> Result:
    """50 falling circles, with a spawn and a despawn in every step"""
    scene = replace(scenes.swarm(50), gravity=20.0)
    kinds: dict[str, type[Engine]] = {OURS: Ours, "pymunk": Pymunk}
    steps: dict[str, Callable[[], None]] = {}
    for name, engine in available({k: partial(kind, scene) for k, kind in kinds.items()}).items():
        steps[name] = partial(_with_a_visitor, engine)
        steps[f"replacing, {name}"] = partial(Engine.step, type(engine)(replace(scene, churn=1)))
    race(steps, 1, _TURN)
    result = Result(race(steps, 30, 30))
    result.against("pymunk")
    if peer := result.seconds.get("replacing, pymunk"):
        ratio = peer / result.seconds[f"replacing, {OURS}"]
        result.comparisons.append(Comparison("replacing the oldest, against pymunk", ratio))
    return result


def _with_a_visitor(engine: Engine) -> None:
    engine.remove(engine.add([5.0, 5.0], [0.0, 0.0], 1.0))
    engine.advance()


def saving_in(folder: str) -> "mock._patch_dict":
    return mock.patch.dict(os.environ, dict.fromkeys(_DATA_FOLDERS, folder))


SCENES = keep, runner, spawning
