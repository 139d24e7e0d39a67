import subprocess
import sys
import time

import pytest
from scripts import ROOT, python, without_display

import ecs_dino
from ecs_dino import World, systems
from ecs_dino.jit.compiler import KERNELS
from ecs_dino.warm_up.catalogue import engine_routines
from ecs_dino.warm_up.needs import _WORDS, called_for, words_of

# Makes the cache seem empty, but notes what would be compiled and loads it from there after all.
SPY = """
import sys
from ecs_dino.jit import cache, routine, workers
from ecs_dino.jit.targets import this_process
from ecs_dino.warm_up.catalogue import engine_routines

code = {each.symbol: each.cached(this_process()) for each in engine_routines()}
cache.read, routine.prebuilt_address = lambda *_: None, lambda _: None
cache.write, workers.Batch._start, compiled = lambda *_: None, lambda *_: False, []
real = routine.Routine.compile
def noted(self, targets):
    compiled.append(self.name.rpartition(".")[2])
    return [code[self.symbol]] if code.get(self.symbol) else real(self, targets)
routine.Routine.compile = noted
"""
GAME = """
from ecs_dino import System, World, component, system
from ecs_dino.app import App
from ecs_dino.components import *
from ecs_dino.geometry import Box, Circle, overlaps
from ecs_dino.systems import RenderSystem, platformer_systems
from spy import compiled

@component
class Fuel:
    left: float = 9

@system(compiled=True)
def burn(fuel: Fuel):
    fuel.left -= 1

def level():
    world = World([*platformer_systems(broad_phase="bsp"), burn, RenderSystem()])
    RenderSystem.of(app.world).debug = True
    world.spawn(Position(-99, -9), Collider(Box(200, 9)), Static(), Fill("red"))
    hero = world.spawn(Position(0, 0), Collider(Box(9, 9)), Character(), Patrol(), Fuel())
    world.spawn(FollowPath([(0, 50), (9, 50)]), Collider(Box(9, 9)))
    world.spawn(*body(0, 5, Circle(4)), Text("ball"))
    world.on("enter", lambda event: None)
    return world

class Menu(System):
    def process(self, dt):
        global before
        before = len(compiled)
        app.switch(world := level())
        world.nearest((0, 0)), overlaps(Box(1, 1), (0, 0), Box(1, 1), (0, 0))

app = App(World([Menu()]))
app.run()
print(len(compiled) - before, *compiled)
"""


@pytest.fixture(scope="module", autouse=True)
def warm_cache():
    ecs_dino.precompile()


def test_a_game_gets_all_that_it_names_before_its_first_step_and_little_else(tmp_path):
    (tmp_path / "spy.py").write_text(SPY)
    (tmp_path / "game.py").write_text(GAME)
    env = without_display(ECS_DINO_HEADLESS_STEPS="20")
    in_mid_game, *compiled = python("game.py", cwd=tmp_path, env=env).stdout.split()
    assert in_mid_game == "0"
    assert {"burn", "move_characters", "find_near", "cast_many"} <= set(compiled)
    assert {"rehearse", "press_jumps", "keep_pace", "pack_pairs"}.isdisjoint(compiled)


def test_a_world_that_only_moves_needs_no_collision():
    world = World([systems.VerletSystem()])
    names = {each.name.rpartition(".")[2] for each in called_for(words_of(world), KERNELS)}
    assert names & {"integrate", "find_contacts", "resolve", "arrange"} == {"integrate"}


def test_a_worker_knows_every_kernel_of_the_engine(tmp_path):
    sources = (
        file for top in ("ecs_dino", "components", "systems") for file in (ROOT / top).rglob("*.py")
    )
    count = sum(
        file.read_bytes().count(b"\n@kernel") for file in {each.resolve() for each in sources}
    )
    listing = "from ecs_dino.warm_up.catalogue import KERNELS; print(len(KERNELS))"
    assert int(python("-c", listing, cwd=tmp_path).stdout) == count


def test_each_row_of_the_table_of_needs_is_about_some_kernel():
    names = [f"{each.name}." for each in engine_routines()]
    assert [row for row in _WORDS if not any(f"ecs_dino.{row}." in name for name in names)] == []


@pytest.mark.parametrize("python_is", ["itself", "missing"])
def test_workers_compile_and_this_process_does_what_they_do_not(tmp_path, python_is):
    program = f"""
import sys
from ecs_dino import World, precompile
from ecs_dino.jit import routine
from ecs_dino.systems import VerletSystem
routine.prebuilt_address = lambda _: None
if {python_is == "missing"}:
    sys.executable = "no such program"
precompile(world := World([VerletSystem()]))
print("numba" in sys.modules)
"""
    env = without_display(NUMBA_CACHE_DIR=str(tmp_path / "cache"))
    first, second = (python("-c", program, cwd=tmp_path, env=env) for _ in range(2))
    assert [first.stdout.strip(), second.stdout.strip()] == [str(python_is == "missing"), "False"]
    assert [first.stderr.count("compiling"), second.stderr] == [1, ""]


def test_a_first_start_shows_a_window_that_can_be_left(tmp_path, display):
    program = """
from ecs_dino import precompile
from ecs_dino.jit import routine
routine.prebuilt_address = lambda _: None
precompile(window="Patience")
print("compiled")
"""
    env = display | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    command = [sys.executable, "-c", program]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as game:
        find = "search", "--onlyvisible", "--name", "Patience"
        press = "windowfocus", "key", "Escape"
        while game.poll() is None:  # On a busy machine, a press as the window appears is lost.
            subprocess.run(["xdotool", *find, *press], env=env, timeout=120, check=False)
            time.sleep(0.2)
        assert (game.communicate(timeout=120)[0], game.returncode) == (b"", 0)
