"""With NUMBA_BOUNDSCHECK=1, an index out of range is an IndexError."""

import json

from scripts import python, without_display

KERNELS = """
from ecs_dino.jit.compiler import helper, inlined, kernel
from ecs_dino.jit.float4 import gather, store
from ecs_dino.jit.records import Array1, Array2
import numpy as np

@helper
def far(values, n):
    return values[n]

@inlined
def near(values, n):
    return values[n]

@kernel
def read(
    rows: Array2[np.float64], route: int, lanes: Array1[np.uint32], out: Array1[np.float64]
) -> None:
    if route == 0:
        out[0] = rows[lanes[0], 0]
    elif route == 1:
        out[0] = far(rows[:, 0], lanes[0])
    elif route == 2:
        out[0] = near(rows[:, 0], lanes[0])
    else:
        store(out, gather(rows, lanes)[0])
"""
# The three rows are the start of a longer array, so an unchecked read of the fourth is harmless.
RUN = """
import json, sys
import numpy as np
from toy.kernels import read

def attempt(route, row):
    out = np.zeros(4)
    try:
        read(np.arange(8.0).reshape(4, 2)[:3], route, np.array([row, 0, 0, 0], np.uint32), out)
    except IndexError:
        return "IndexError"
    return out[0]

found = [[attempt(route, row) for route in range(4)] for row in (2, 3)]
print(json.dumps([*found, "numba" not in sys.modules]))
"""


def test_checked_and_unchecked_kernels_keep_their_own_caches(tmp_path):
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy" / "__init__.py").touch()
    (tmp_path / "toy" / "kernels.py").write_text(KERNELS)

    def run(checks):
        env = without_display(NUMBA_CACHE_DIR=str(tmp_path / "cache"), NUMBA_BOUNDSCHECK=checks)
        return json.loads(python("-c", RUN, cwd=tmp_path, env=env).stdout)

    for was_cached in (False, True):
        assert run("0") == [[4] * 4, [6] * 4, was_cached]
        assert run("1") == [[4] * 4, ["IndexError"] * 4, was_cached]
