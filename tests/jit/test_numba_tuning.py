"""The ordinary way of compiling, which is what an untried version of numba gets."""

import json

import pytest
from scripts import python, without_display

SCENE = """
import json
import sys

from ecs_dino.jit.backend import numba_tuning

if sys.argv[1] == "ordinary":
    numba_tuning._IS_TRIED = False

from numba.core.compiler import Compiler

from ecs_dino import World
from ecs_dino.components import Collider, Position, Static, body
from ecs_dino.geometry import Box, Circle
from ecs_dino.jit.helpers import Helper
from ecs_dino.systems import physics_systems

world = World(physics_systems(gravity=(0, -500)))
world.spawn(Position(-500, -10), Collider(Box(1000, 10)), Static())
pile = [
    world.spawn(*body(n % 3 * 11 + n / 9, n // 3 * 11 + 1, Box(10, 10) if n < 9 else Circle(4)))
    for n in range(12)
]
world.step(90)

modules = [module for name, module in sys.modules.items() if name.startswith("ecs_dino.")]
used = [v for m in modules for v in vars(m).values() if isinstance(v, Helper)]
used = [each.dispatcher for each in used if hasattr(each, "dispatcher")]
print(json.dumps({
    "hash": world.state_hash(),
    "heights": [world.get(entity, Position).y for entity in pile],
    "ordinary": all(each._compiler.pipeline_class is Compiler for each in used),
    "compiled": len(used),
}))
"""


@pytest.mark.slow
def test_ordinary_compiling_gives_the_same_physics(tmp_path):
    own_cache = without_display(NUMBA_CACHE_DIR=str(tmp_path / "cache"))
    ordinary = json.loads(python("-c", SCENE, "ordinary", cwd=tmp_path, env=own_cache).stdout)
    tuned = json.loads(python("-c", SCENE, "tuned", cwd=tmp_path).stdout)
    assert ordinary["ordinary"]
    assert ordinary["compiled"] > 0
    # Three layers of boxes hold each other up, so the solver has run.
    assert [round(y) for y in ordinary["heights"][:9]] == [0] * 3 + [10] * 3 + [20] * 3
    assert ordinary["hash"] == tuned["hash"]
