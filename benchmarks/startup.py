"""Seconds from the command to the end of the process, for one step of the runner.

    python -m benchmarks.startup [PROGRAM ...]

Each PROGRAM is another installation's `ecs-dino`, or a built runner. They take turns with this
checkout, and the ratios are to the first. `play` is timed only where there is a display.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from ecs_dino.app import has_display


def measure(
    programs: list[list[str]], command: str, later_starts: int = 11
) -> list[tuple[float, float]]:
    """For each, the first start, with an empty cache, and the median of the later ones."""
    times: list[list[float]] = [[] for _ in programs]
    with tempfile.TemporaryDirectory() as folder:
        env = {**os.environ, "NUMBA_CACHE_DIR": folder, "XDG_DATA_HOME": folder}
        env.pop("PYTHONDONTWRITEBYTECODE", None)  # Or a checkout would be parsed on every start.
        for _ in range(1 + later_starts):
            for program, taken in zip(programs, times, strict=True):
                began = time.perf_counter()
                arguments = [*program, command, "--steps", "1"]
                subprocess.run(arguments, env=env, check=True, capture_output=True)
                taken.append(time.perf_counter() - began)
    return [(first, statistics.median(later)) for first, *later in times]


if __name__ == "__main__":
    programs = [*([each] for each in sys.argv[1:]), [sys.executable, "-m", "ecs_dino"]]
    for command in ["run", "play"] if has_display() else ["run"]:
        figures = measure(programs, command)
        for name, (first, later) in zip([*sys.argv[1:], "checkout"], figures, strict=True):
            print(
                f"{name} {command}: first start {first:.2f} s ({first / figures[0][0]:.2f}), "
                f"later {later:.2f} s ({later / figures[0][1]:.2f})"
            )
