import subprocess
import sys
import time

import pytest
from scripts import ROOT, python, without_display

import ecs_dino
from ecs_dino import System, World, system, systems
from ecs_dino.routes import RouteGrid
from ecs_dino.warm_up.needs import needed_by

# Makes the cache seem empty, but notes what would be compiled and loads it from there after all.
SPY = """
import sys
from ecs_dino.jit import cache, compiled_function as routine, workers
from ecs_dino.jit.targets import this_process
from ecs_dino.warm_up.catalogue import engine_routines

code = {each.symbol: each.cached(this_process()) for each in engine_routines()}
cache.read, routine.prebuilt_address = lambda *_: None, lambda _: None
cache.write, workers.Batch._start, compiled = lambda *_: None, lambda *_: False, []
real = routine.CompiledFunction.compile
def noted(self, targets):
    compiled.append(self.name.rpartition(".")[2])
    return [code[self.symbol]] if code.get(self.symbol) else real(self, targets)
routine.CompiledFunction.compile = noted
"""
GAME = """
import sys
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

class Asker(System):
    precompiles = (World.nearest, overlaps)

    def process(self, dt):
        self.world.nearest((0, 0)), overlaps(Box(1, 1), (0, 0), Box(1, 1), (0, 0))

class Counter(System):
    def process(self, dt):
        global before
        before = before or len(compiled)

before, app = 0, App(World([Menu()]), precompile_all=sys.argv[1] == "all")
if sys.argv[1] != "all":
    app.switch(level())
    app.world.systems[:0] = Counter(), Asker()
app.run()
print(len(compiled) - before, *compiled)
"""


@pytest.fixture(scope="module", autouse=True)
def warm_cache():
    ecs_dino.precompile()


@pytest.mark.parametrize("asked", ["all", "its scenes"])
def test_a_game_gets_what_it_needs_before_its_first_step(tmp_path, asked):
    (tmp_path / "spy.py").write_text(SPY)
    (tmp_path / "game.py").write_text(GAME)
    env = without_display(ECS_DINO_HEADLESS_STEPS="20")
    in_mid_game, *compiled = python("game.py", asked, cwd=tmp_path, env=env).stdout.split()
    assert in_mid_game == "0"
    assert {"burn", "move_characters", "find_near", "cast_many"} <= set(compiled)
    unused = {"simulate_plans", "_press_jump", "_keep_pace", "pack_pairs"}
    assert unused & set(compiled) == (unused if asked == "all" else set())


def names_needed(*listed):
    return {each.name.rpartition(".")[2] for each in needed_by(World(listed))}


def test_a_world_that_only_moves_needs_no_collision():
    names = names_needed(systems.VerletSystem())
    assert names & {"integrate", "find_contacts", "resolve", "arrange"} == {"integrate"}


def test_a_system_says_what_it_calls_and_a_compiled_one_need_not():
    class Guide(System):
        precompiles = (RouteGrid,)

    @system(compiled=True)
    def look(world: World):
        world.raycast((0, 0), (1, 1))

    assert names_needed(look) - names_needed() == {"look", "cast_many"}
    assert "find_path" in names_needed(Guide()) - names_needed()


def test_a_worker_knows_every_kernel_of_the_engine(tmp_path):
    sources = (
        file for top in ("ecs_dino", "components", "systems") for file in (ROOT / top).rglob("*.py")
    )
    count = sum(
        file.read_bytes().count(b"\n@kernel") for file in {each.resolve() for each in sources}
    )
    listing = "from ecs_dino.warm_up.catalogue import KERNELS; print(len(KERNELS))"
    assert int(python("-c", listing, cwd=tmp_path).stdout) == count


def test_a_prebuilt_system_is_found_by_where_it_is_and_a_cached_one_by_its_code():
    """So one library serves every Python, whose bytecode differs, and an edit is never missed."""

    def loop_of(source):
        exec(compile(source, "game.py", "exec"), scope := {"__name__": "game", "World": World})
        return next(needed_by(World([system(compiled=True)(scope["f"])])))

    first, edited = (loop_of(f"def f(world: World): world.despawn({n})") for n in (1, 2))
    moved = loop_of("\ndef f(world: World): world.despawn(1)")
    assert first.symbol == moved.symbol != edited.symbol
    assert first.library_symbol == edited.library_symbol != moved.library_symbol


@pytest.mark.parametrize("python_is", ["itself", "missing"])
def test_workers_compile_and_this_process_does_what_they_do_not(tmp_path, python_is):
    program = f"""
import sys
from ecs_dino import World, precompile
from ecs_dino.jit import compiled_function as routine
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
from ecs_dino.jit import compiled_function as routine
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
