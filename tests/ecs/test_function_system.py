import enum
import gc
import inspect
import math
import random
import weakref
from dataclasses import dataclass

import numpy as np
import pytest
from scenery import block
from scripts import python, without_display

from ecs_dino import System, World, component, precompile, system
from ecs_dino.components import Collider, Fill, Health, Position, Velocity
from ecs_dino.jit.user_code import loops
from ecs_dino.testing import run_system

both = pytest.mark.parametrize("compiled", [False, True], ids=["plain", "compiled"])
GAIN = 2
TABLE, SPEEDS = np.arange(4.0), (1, 2.5, 4)


class Mood(enum.Enum):
    CALM, ANGRY = "calm", "angry"


@component
class Enemy:
    hp: float = 20
    hits: int = 0
    mood: Mood = Mood.CALM
    name: str = "bat"

    def hurt(self, amount=1.0):
        self.hp -= amount


@component
class Frozen:
    pass


@dataclass
class Flow:
    directions: np.ndarray
    cell: float = 10
    steered: int = 0

    def at(self, x, y):
        return self.directions[int(y // self.cell), int(x // self.cell)]


def points(world):
    return [enemy.hp for _, enemy in world.query(Enemy)]


@both
def test_it_runs_once_for_each_entity_that_matches(make_world, compiled):
    @system(compiled=compiled, without=Frozen)
    def poison(enemy: Enemy, velocity: Velocity, entity, dt):
        enemy.hurt(entity * dt)
        enemy.hurt()
        enemy.mood, velocity.x = Mood.ANGRY, velocity.x / 2

    world = make_world([poison], dt=0.5)
    for extra in ([Velocity(8, 0)], [], [Velocity(), Frozen()], [Velocity(4, 0)]):
        world.spawn(Position(0, 0), Enemy(), *extra)
    world.timings = {}
    world.step()
    assert (points(world), list(world.timings)) == ([18.5, 20, 20, 17], ["poison"])
    assert (world.velocity(1), world.get(4, Enemy).mood) == ((4, 0), Mood.ANGRY)


@both
def test_it_reads_a_flow_field_and_counts_in_it(world, compiled):
    @system(compiled=compiled)
    def steer(position: Position, velocity: Velocity, flow: Flow):
        x, y = position
        velocity.x, velocity.y = flow.at(x, y)
        flow.steered += 1

    flow = Flow(np.arange(8.0).reshape(2, 2, 2) * 60)
    inside, outside = (world.spawn(Position(x, 0), Velocity()) for x in (15, 25))
    with pytest.raises(IndexError) as caught:
        run_system(world, steer, given=[flow])
    assert not compiled or "return self.directions[int(y" in str(caught.value)
    assert f"For entity {outside}." in caught.value.__notes__
    world.despawn(outside)
    flow.directions = flow.directions.astype(np.int32)
    run_system(world, steer)
    assert (world.velocity(inside), flow.steered) == ((120, 180), 2)


@both
def test_it_draws_the_worlds_own_random_numbers_and_despawns(make_world, compiled):
    @system(compiled=compiled)
    def gamble(enemy: Enemy, entity: int, world: World):
        enemy.hp = world.random.uniform(1, 2) + world.time
        enemy.hits = world.random.randint(-3, 1000) + world.random.choice((1, 2, 3))
        if world.random.random() < 0.3:
            world.despawn(entity)

    world, oracle, wanted = make_world([gamble], seed=5), random.Random(5), []
    for entity in world.spawn_many(np.zeros((400, 2)), Enemy()):
        drawn = oracle.uniform(1, 2), oracle.randint(-3, 1000) + oracle.choice((1, 2, 3))
        wanted += [] if oracle.random() < 0.3 else [(entity, *drawn)]
    world.step()
    assert [(entity, each.hp, each.hits) for entity, each in world.query(Enemy)] == wanted
    assert world.random.getstate() == oracle.getstate()


def test_compiled_arithmetic_rounds_as_pythons_does(world):
    @system(compiled=True)
    def measure(position: Position, enemy: Enemy, health: Health):
        enemy.hp, health.points = math.hypot(position.x, position.y), abs(position.x) ** 3

    places = np.random.default_rng(0).normal(0, 100, (5000, 2))
    world.spawn_many(places, Enemy(), Health())
    run_system(world, measure)
    found = [(enemy.hp, health.points) for _, enemy, health in world.query(Enemy, Health)]
    assert found == [(math.hypot(x, y), abs(x) ** 3) for x, y in places.tolist()]


def test_logarithms_to_a_base_and_remainders_are_pythons(world):
    @system(compiled=True)
    def measure(position: Position, enemy: Enemy, health: Health):
        enemy.hp = math.fmod(position.x, position.y)
        health.points = math.log(abs(position.x) + 1, 3)

    places = np.random.default_rng(0).normal(0, 100, (200, 2))
    world.spawn_many(places, Enemy(), Health())
    run_system(world, measure)
    found = [(enemy.hp, health.points) for _, enemy, health in world.query(Enemy, Health)]
    assert found == [(math.fmod(x, y), math.log(abs(x) + 1, 3)) for x, y in places.tolist()]


@both
def test_physics_and_drawing_learn_of_its_writes(world, compiled):
    @system(compiled=compiled)
    def shift(position: Position, collider: Collider, fill: Fill):
        position.x += 100
        collider.sensor, fill.color = True, (1, 2, 3)

    wall = block(world, 0, 0, 9, 9)
    world.add(wall, Fill())
    assert world.query_point((1, 1), sensors=False) == [wall]
    run_system(world, shift)
    assert (world.query_point((101, 1)), world.query_point((101, 1), sensors=False)) == ([wall], [])
    assert world.get(wall, Fill).color == (1, 2, 3)


@both
def test_a_method_gets_its_system_and_a_function_may_run_once_a_step(make_world, compiled):
    class Burn(System):
        def __init__(self):
            self.heat, self.burnt = 1.5, 0

        @system(compiled=compiled)
        def process(self, enemy: Enemy):
            enemy.hp -= self.heat + self.world.steps
            self.burnt += 1

    @system(compiled=compiled, needs=Burn)
    def widen(flow: Flow, dt):
        flow.cell += dt

    world = make_world([burn := Burn(), widen], dt=0.25)
    world.resources[Flow] = Flow(np.zeros(1))
    world.spawn(Enemy())
    saved = world.snapshot()
    for _ in range(2):
        world.restore(saved)
        world.step(2)
        assert (points(world), burn.burnt, world.resources[Flow].cell) == ([16], 2, 10.5)


def test_needs_run_system_and_a_direct_call(world):
    @system
    def double(enemy: Enemy):
        enemy.hp *= 2

    @system(needs=(double,))
    def heal(enemy: Enemy):
        enemy.hp += 1

    heal(enemy := Enemy(hp=0))
    world.spawn(enemy)
    world.systems += [heal, double]
    with pytest.raises(ValueError, match="heal needs a double earlier"):
        world.step()
    run_system(world, heal)
    assert enemy.hp == 3


def test_a_system_does_not_keep_its_last_world_alive():
    @system(compiled=True)
    def heal(enemy: Enemy):
        enemy.hp += 1

    world = World([heal])
    world.spawn(Enemy())
    world.step()
    alive = weakref.ref(world)
    del world
    gc.collect()
    assert alive() is None


def test_it_is_compiled_ahead_and_again_when_a_global_changes(make_world, monkeypatch):
    @system(compiled=True)
    def gain(enemy: Enemy):
        enemy.hp *= GAIN

    world, built, build = make_world([gain]), [], loops.Loop.compile
    monkeypatch.setattr(loops.Loop, "compile", lambda *a: built.append(1) or build(*a))
    precompile(world)
    world.spawn(Enemy(hp=1))
    compiled_ahead = len(built)
    world.step(2)
    assert (points(world), len(built)) == ([4], compiled_ahead)
    monkeypatch.setitem(globals(), "GAIN", 10)
    world.step()
    assert points(world) == [40]


GAME = """
import sys
import helpers
from ecs_dino import World, component, system

@component
class Counter:
    value: float = 1

@system(compiled=True)
def count(counter: Counter):
    counter.value = helpers.grown(counter.value)

world = World([count])
world.spawn(counter := Counter())
world.step()
print(counter.value, "numba" not in sys.modules)
"""


def test_it_is_cached_on_disk_until_a_helper_or_its_constant_changes(tmp_path):
    def run(helper):
        (tmp_path / "helpers.py").write_text(helper)
        env = without_display(NUMBA_CACHE_DIR=str(tmp_path / "cache"))
        return python("-B", "game.py", cwd=tmp_path, env=env).stdout.split()

    (tmp_path / "game.py").write_text(GAME)
    helper = "BY = 2\ndef grown(x): return x + BY"
    assert [run(helper), run(helper)] == [["3.0", "False"], ["3.0", "True"]]
    assert run(helper.replace("2", "5")) == ["6.0", "False"]
    assert run(helper.replace("+", "*")) == ["2.0", "False"]


def text(enemy: Enemy):
    enemy.hp = len(enemy.name)


def fraction(enemy: Enemy):
    enemy.hits = enemy.hp / 2


def unseeded(enemy: Enemy):
    enemy.hp = random.random()


def allocating(enemy: Enemy):
    enemy.hp = sum([enemy.hp, 1.0])


def library(enemy: Enemy):
    enemy.hp = math.comb(5, 2)


def recursive(enemy: Enemy):
    enemy.hits < 3 and (enemy.hurt(), setattr(enemy, "hits", 3), recursive(enemy))


def unchecked(enemy: Enemy):
    enemy.hp = TABLE.flat[enemy.hits]


def valued(enemy: Enemy):
    enemy.hp = enemy.mood.value == 0


def imports(enemy: Enemy):
    from math import e

    enemy.hp = e


def rounded(enemy: Enemy):
    enemy.hp = round(2.675, 2)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (text, "Enemy.name is not a float, int, bool or enum column"),
        (fraction, "Enemy.hits takes int, got float64"),
        (unseeded, "draw from world.random"),
        (allocating, "it makes a list"),
        (library, "comb"),
        (recursive, "recursive calls itself"),
        (unchecked, "indices into .flat are not checked"),
        (valued, ".value of an enum only if all are ints"),
        (imports, "it has an import"),
        (rounded, "a call has arguments"),
    ],
)
def test_what_cannot_be_compiled_gets_one_short_error(world, function, cause):
    world.systems.append(made := system(compiled=True)(function))
    world.spawn(Enemy())
    with pytest.raises(TypeError) as caught:
        world.step()
    message, line = str(caught.value), inspect.getsourcelines(function)[1] + 1
    assert message.startswith(f"{__file__}, line {line}: {function.__name__} cannot be compiled")
    assert cause in message
    assert (len(message.splitlines()), caught.value.__cause__) == (3, None)
    assert caught.value.__suppress_context__
    if function is not fraction:
        made.compiled = False
        world.step()
        assert points(world) != [20]


@both
def test_a_nan_or_a_division_by_zero_is_named_and_the_world_goes_on(world, compiled):
    @system(compiled=compiled)
    def divide(enemy: Enemy):
        enemy.hp = enemy.hp * 0 + 6 / enemy.hits

    world.systems.append(divide)
    ids = [world.spawn(Enemy(hp, hits)) for hp, hits in ((1, 2), (math.inf, 1), (1, 0), (1, 6))]
    for entity, error, message in (
        (2, ValueError, "Enemy.hp must be a number"),
        (3, ZeroDivisionError, "zero"),
    ):
        with pytest.raises(error, match=message) as caught:
            world.step()
        assert f"For entity {entity}." in caught.value.__notes__
        world.despawn(entity)
    world.step()
    assert [world.get(e, Enemy).hp for e in ids[::3]] == [3, 1]


def test_mistakes_in_the_function_are_named(world):
    def loose(enemy: Enemy, speed: float):
        pass

    def misspelt(enemy: Enemy):
        enemy.hpp = 0

    def unprovided(enemy: Enemy, flow: Flow):
        pass

    with pytest.raises(TypeError, match="`speed: float` matches nothing"):
        system(loose)
    with pytest.raises(AttributeError, match="Unknown field of Enemy: 'hpp'"):
        system(misspelt)
    with pytest.raises(LookupError, match=r"`flow: Flow` matches nothing.*world.resources\[Flow\]"):
        run_system(world, system(unprovided))
    with pytest.raises(TypeError, match="put @system on it"):
        World([loose])


class Kind(enum.IntEnum):
    BAT, RAT, CAT = range(3)


@component
class Animal:
    kind: Kind = Kind.RAT
    speed: float = 0


@dataclass
class Game:
    mood: Mood = Mood.CALM


@both
def test_enums_index_tables_and_are_set_in_resources(world, compiled):
    @system(compiled=compiled)
    def run(animal: Animal, game: Game):
        animal.speed = SPEEDS[animal.kind] + TABLE[animal.kind] * 10 + int(animal.kind) * 100
        match game.mood:
            case Mood.CALM if int(animal.speed) in {112, 7}:
                game.mood = Mood.ANGRY

    world.spawn(animal := Animal())
    run_system(world, run, given=[game := Game()])
    assert (animal.speed, game.mood) == (112.5, Mood.ANGRY)


@both
@pytest.mark.parametrize("function", [int, math.floor, math.sqrt, math.log, math.acos])
def test_what_python_refuses_does_not_become_a_number(world, compiled, function):
    @system(compiled=compiled)
    def convert(enemy: Enemy):
        enemy.hits = function(enemy.hp) > 0

    world.spawn(Enemy(-math.inf))
    with pytest.raises((ValueError, OverflowError)):
        run_system(world, convert)


def test_it_follows_a_change_of_class_constant_or_of_a_resources_class(world, monkeypatch):
    @component
    class Plant:
        GROWTH = 1.0
        height: float = 0

    class Soil:
        richness = property(lambda self: 1)

    class Peat(Soil):
        richness = property(lambda self: 100)

    @system(compiled=True)
    def grow(plant: Plant, soil: Soil):
        plant.height += plant.GROWTH * soil.richness

    world.spawn(plant := Plant())
    run_system(world, grow, given=[Soil()])
    Plant.GROWTH = 10.0
    run_system(world, grow)
    world.resources[Soil] = Peat()
    run_system(world, grow)
    assert plant.height == 1 + 10 + 1000


def test_setting_an_enclosing_name_or_yielding_is_refused(world):
    count = 0

    def counting(enemy: Enemy):
        nonlocal count
        count += 1

    def waiting(enemy: Enemy):
        yield

    with pytest.raises(TypeError, match="it sets count"):
        run_system(world, system(compiled=True)(counting))
    with pytest.raises(TypeError, match="cannot yield"):
        system(waiting)


def test_systems_whose_numbers_differ_in_type_do_not_compile_by_turns(make_world, monkeypatch):
    class Burn(System):
        def __init__(self, heat):
            self.heat = heat

        @system(compiled=True)
        def process(self, enemy: Enemy):
            enemy.hp -= self.heat

    world, built, build = make_world([Burn(1), Burn(0.5)]), [], loops.Loop.compile
    monkeypatch.setattr(loops.Loop, "compile", lambda *a: built.append(1) or build(*a))
    monkeypatch.setattr("ecs_dino.jit.cache.read", lambda *_: None)  # An earlier run's.
    world.spawn(Enemy())
    world.step(4)
    assert (points(world), len(built)) == ([14], 2)


class Spent(Exception):
    pass


def test_a_games_own_exception_is_raised_as_itself(make_world):
    @system(compiled=True)
    def spend(enemy: Enemy):
        raise Spent("no hp", 3)

    world = make_world([spend])
    world.spawn(Enemy())
    with pytest.raises(Spent) as raised:
        world.step()
    assert raised.value.args == ("no hp", 3)


def printing(enemy: Enemy):
    print(enemy.hp)


def needs_numbas_own(enemy: Enemy):
    enemy.hp = math.gamma(enemy.hp)


@pytest.mark.parametrize(("function", "cause"), [(printing, "print"), (needs_numbas_own, "gamma")])
def test_what_could_not_run_without_numba_is_refused(make_world, function, cause):
    with pytest.raises(TypeError, match=f"cannot be compiled: it cannot (use )?{cause}"):
        make_world([system(compiled=True)(function)]).step()


@both
def test_hypot_passes_on_a_nan_in_either_place(world, compiled):
    @system(compiled=compiled)
    def measure(enemy: Enemy):
        unknown = enemy.hp * math.inf - math.inf
        enemy.hits = math.isnan(math.hypot(3.0, unknown)) + 2 * math.isnan(math.hypot(unknown, 3.0))

    enemy = world.spawn(Enemy())
    run_system(world, measure)
    assert world.get(enemy, Enemy).hits == 3
