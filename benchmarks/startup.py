"""Seconds from the command to the end of the runner's first step: python -m benchmarks.startup

`run` needs no display. `play` opens a window, so it is timed only where there is one.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from ecs_dino.app import has_display


def measure(command: str, later_starts: int = 5) -> tuple[float, float]:
    """The first start, with an empty cache, and the median of the later ones."""
    times = []
    with tempfile.TemporaryDirectory() as folder:
        env = {**os.environ, "NUMBA_CACHE_DIR": folder, "XDG_DATA_HOME": folder}
        for _ in range(1 + later_starts):
            began = time.perf_counter()
            arguments = [sys.executable, "-m", "ecs_dino", command, "--steps", "1"]
            subprocess.run(arguments, env=env, check=True, capture_output=True)
            times.append(time.perf_counter() - began)
    return times[0], statistics.median(times[1:])


if __name__ == "__main__":
    for command in ["run", "play"] if has_display() else ["run"]:
        print(
            "ecs-dino {}: first start {:.1f} s, later {:.2f} s".format(command, *measure(command))
        )
