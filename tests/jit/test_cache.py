import os
import subprocess
import sys

import pytest

KERNEL = """
from ecs_dino.jit.compiler import kernel
{}

@kernel
def answer():
    return {}
"""
HELPER = """
from ecs_dino.jit.compiler import helper
from toy.size import SIZE

@helper
def part():
    return SIZE
"""
RUN = "from toy.main import answer; print(answer(), sum(answer.stats.cache_hits.values()))"


def python(folder, program):
    env = {**os.environ, "NUMBA_CACHE_DIR": str(folder / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run(
        [sys.executable, "-c", program],
        cwd=folder,
        env=env,
        capture_output=True,
        text=True,
        check=True,
    )


def write_toy(folder, statement="from toy.parts import part", call="part()"):
    (folder / "toy").mkdir()
    files = {
        "__init__": "",
        "size": "SIZE = 1",
        "parts": HELPER,
        "main": KERNEL.format(statement, call),
    }
    for name, text in files.items():
        (folder / "toy" / f"{name}.py").write_text(text)


@pytest.mark.parametrize(
    "style",
    [
        ("from toy.parts import part", "part()"),
        ("from toy import parts", "parts.part()"),
        ("from .parts import part", "part()"),
    ],
)
def test_an_edit_two_files_away_is_never_hidden_by_the_cache(tmp_path, style):
    write_toy(tmp_path, *style)
    assert [python(tmp_path, RUN).stdout.split() for _ in range(2)] == [["1", "0"], ["1", "1"]]
    (tmp_path / "toy" / "size.py").write_text("SIZE = 2")
    assert python(tmp_path, RUN).stdout.split() == ["2", "0"]


def test_with_no_writable_folder_kernels_run_uncached(tmp_path):
    write_toy(tmp_path)
    read_only = (
        "import tempfile\ndef refuse(**_): raise PermissionError\ntempfile.TemporaryFile = refuse\n"
    )
    assert python(tmp_path, read_only + RUN).stdout.split() == ["1", "0"]
    assert not list(tmp_path.rglob("*.nbi"))


def test_compiling_is_announced_once(tmp_path):
    program = "from ecs_dino import World, systems; World([systems.VerletSystem()]).step()"
    assert [python(tmp_path, program).stderr.count("compiling") for _ in range(2)] == [1, 0]


def test_nothing_compiles_after_precompile():
    program = """
import ecs_dino
from ecs_dino.components import *
from ecs_dino.geometry import *
from ecs_dino.systems import platformer_systems
import sys

def signatures():
    modules = [m for name, m in sys.modules.items() if name.startswith("ecs_dino.")]
    kernels = [v for m in modules for v in vars(m).values() if hasattr(v, "py_func")]
    return {id(kernel): len(kernel.signatures) for kernel in kernels}

ecs_dino.precompile()
before = signatures()
world = ecs_dino.World(platformer_systems(broad_phase="bsp"), dt=1)
world.spawn(Position(-99, -9), Collider(Mask([[1] * 200] * 9)), Static())
hero = world.spawn(Position(0, 0), Collider(Box(9, 9)), Character(), Patrol())
world.spawn(Position(50, 0), Collider(Circle(4)), Character(), Chase(hero))
world.spawn(FollowPath([(0, 50), (9, 50)]), Collider(Box(9, 9)))
world.spawn_many([(x, 30) for x in range(100)], *body(0, 0, Circle(2)))
world.step(5)
calm = ecs_dino.World(platformer_systems())
calm.spawn_many([(0, 0), (1, 0)], *body(0, 0, Circle(20)))
calm.step(5)
world.raycast((0, 9), (0, -9)), world.nearest((0, 0)), world.contacts()
world.shape_cast(Box(1, 1), (0, 9), (0, -9), sensors=1), world.query_region((0, 0), (5, 5))
print(signatures() == before)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "True"
