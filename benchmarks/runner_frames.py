"""The worst frame in ten minutes of the runner, against the median.

    python benchmarks/runner_frames.py

The planner's presses, recorded beforehand, go to the game as a player's keys. A frame is the
game's step, the recording, the stage and the drawing, read back from GL. The time that this
thread was on a core is given beside the wall clock, which also counts the machine's other work.
The garbage collector is set as an open window sets it.
"""

import gc
import os
import tempfile
import time
from unittest import mock

import numpy as np

from ecs_dino import precompile
from ecs_dino._garbage import short_collections
from ecs_dino.jit.compiled_function import CompiledFunction
from ecs_dino.runner import DOWN, JUMP, Replay
from ecs_dino.runner.session import Session


def measure(frames: int = 36_000, seed: int = 0) -> dict[str, float]:
    """Frame times in ms, and how many compiles and full garbage collections came in mid-game."""
    precompile()
    buttons = Replay.record(seed, "planner", frames).runs[0].buttons
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, XDG_DATA_HOME=folder, HOME=folder),
    ):
        session = Session(seed, title=False)
    stage, times = session.stage, np.empty((len(buttons), 2))
    stage.picture(1)
    unprepared, prepare = [], CompiledFunction.prepare

    def counted(routine: CompiledFunction) -> None:
        unprepared.append(routine)
        prepare(routine)

    collections = gc.get_stats()[-1]["collections"]
    with short_collections(), mock.patch.object(CompiledFunction, "prepare", counted):
        for frame, held in enumerate(buttons.tolist()):
            for bit, key in ((JUMP, "space"), (DOWN, "down_arrow")):
                (stage.world.input.press if held & bit else stage.world.input.release)(key)
            wall, cpu = time.perf_counter(), time.thread_time()
            stage.world.step()
            stage.picture(1)
            times[frame] = time.perf_counter() - wall, time.thread_time() - cpu
    figures: dict[str, float] = {"frames": session.game.world.steps, "compiles": len(unprepared)}
    figures["full collections"] = gc.get_stats()[-1]["collections"] - collections
    for clock, column in zip(("wall", "cpu"), times.T * 1000, strict=True):
        median, rare, worst = np.percentile(column, [50, 99.9, 100]).tolist()
        figures |= {f"{clock} median": median, f"{clock} 99.9%": rare, f"{clock} worst": worst}
        figures |= {
            # On Windows a thread's clock ticks every 16 ms, so most frames take 0.
            f"{clock} worst / median": worst / median if median else np.nan,
            f"{clock} worst at": int(column.argmax()),
        }
    return figures


if __name__ == "__main__":
    for name, value in measure().items():
        print(f"{name}: {value:,.6g}")
