"""One side of `benchmarks.against`: runs a scene of the tree in the working directory.

That tree may be older than this file, so its timing loops are changed from outside. The
worker waits for a line before each turn, and ends it with an empty line or with the result.
"""

import contextlib
import functools
import gc
import importlib
import itertools
import json
import os
import statistics
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

# The sprites scene builds this peer itself, whatever `available` says.
_PEER_ROWS = "pyglet "
_STEPS_A_TURN = 220
# The scenes that are newer than 16fffcf and can run on it, with the module of each.
_LENT = dict.fromkeys(["keep", "runner", "spawning"], "games")
_LENT |= dict.fromkeys(["rollback", "saving"], "state")


def _wait() -> None:
    if not sys.stdin.readline():
        sys.exit(1)


def _end_turn() -> None:
    print(file=sys.__stdout__, flush=True)
    _wait()


def _race_in_turns(timing: Any) -> None:
    available, race = timing.available, timing.race

    def only_ours(builders: Mapping[str, Callable[[], object]]) -> Any:
        return available(
            {name: builders[name] for name in builders if name.startswith(timing.OURS)}
        )

    def in_turns(contenders: Mapping[str, Any], rounds: int = 12, turn: int = 10) -> Any:
        gc.collect()
        gc.freeze()  # Each race begins with a collection, which would outlast one round.
        samples = []
        for _ in range(rounds):
            _end_turn()
            samples.append(race(contenders, 1, turn))
        gc.unfreeze()
        return {name: statistics.median(each[name] for each in samples) for name in contenders}

    timing.available, timing.race = only_ours, in_turns


def _draw_in_turns(sprites: Any) -> None:
    """The other tree draws its frame where the peers drew theirs."""
    sprites.Pyglet.move = sprites.Pyglet.prepare = lambda *_: None
    sprites.Pyglet.draw = lambda _: _end_turn()
    sys.modules["pygame"] = None  # type: ignore[assignment]


def _act_in_turns(vector: Any) -> None:
    """The clock stands still while a policy chooses, so a turn can end there."""

    def pausing(policy: Callable[[Any], Any]) -> Callable[[Any], Any]:
        calls = itertools.count()

        @functools.wraps(policy)
        def choose(observations: Any) -> Any:
            if next(calls) % _STEPS_A_TURN == 0:
                _end_turn()
            return policy(observations)

        return choose

    vector.at_random, vector.by_rule = pausing(vector.at_random), pausing(vector.by_rule)


def _lent(module: str) -> Any:
    """This checkout's, on the other tree's engine and examples."""
    importlib.import_module("benchmarks").__path__.append(str(Path(__file__).parent))
    return importlib.import_module(f"benchmarks.{module}")


def main(scene: str, scale: str) -> None:
    _wait()
    sys.path[0] = os.getcwd()
    with contextlib.redirect_stdout(sys.stderr):
        import ecs_dino

        if not Path(ecs_dino.__file__).is_relative_to(os.getcwd()):
            sys.exit(f"ecs_dino came from {ecs_dino.__file__}, and not from {os.getcwd()}.")
        ecs_dino.precompile()
        _race_in_turns(importlib.import_module("benchmarks.timing"))
        if scene == "sprites":
            _draw_in_turns(importlib.import_module("benchmarks.sprites"))
        elif scene == "vector":
            _act_in_turns(importlib.import_module("benchmarks.vector_environment"))
        scenes = importlib.import_module("benchmarks.catalogue").SCENES
        if scene in _LENT and scene not in scenes:
            scenes = {each.__name__: each for each in _lent(_LENT[scene]).SCENES}
        # A revision from before the scene has no times, and its column stays empty.
        seconds = scenes[scene](float(scale)).seconds if scene in scenes else {}
    ours = {name: time for name, time in seconds.items() if not name.startswith(_PEER_ROWS)}
    print(json.dumps(ours), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
