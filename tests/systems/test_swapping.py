"""A plain-Python system takes the place of each of ours, and the game goes as before."""

import ast
import runpy

import numpy as np
import pytest
from scenery import Hero, block, floor, where
from scripts import ROOT

from ecs_dino import System, World, systems
from ecs_dino.components import (
    AutoRun,
    Collider,
    Fill,
    GravityScale,
    JumpAI,
    Kinematic,
    Position,
    Terrain,
    View,
    body,
)
from ecs_dino.geometry import Box, Circle, Polygon
from ecs_dino.graphics import render
from ecs_dino.physics import Contacts, Pairs
from ecs_dino.systems import PerlinChunks, physics_systems, platformer_systems
from ecs_dino.testing import record_events

PLAIN = runpy.run_path(str(ROOT / "examples" / "plain_systems.py"))


def swapped(listed, *names):
    twins = {getattr(systems, f"{name}System"): PLAIN[f"Plain{name}"] for name in names}
    assert twins.keys() <= set(map(type, listed))
    return [twins[type(each)]() if type(each) in twins else each for each in listed]


def places(world):
    return np.array([(entity, *at) for entity, at in world.query(Position)])


def pile(*names):
    world, rng = World(swapped(physics_systems(), *names)), np.random.default_rng(0)
    floor(world, friction=0.5)
    block(world, -30, 0, 10, 300)
    block(world, 100, 0, 10, 10, Kinematic(-15, 0))
    block(world, 0, 30, 30, 30, sensor=True)
    for n, (x, y) in enumerate(rng.uniform((0, 20), (80, 200), (20, 2))):
        shape = Circle(6) if n % 2 else Box(10, 10)
        world.spawn(*body(x, y, shape, friction=0.5, restitution=0.3), GravityScale(1 + n % 3))
    return world


@pytest.mark.parametrize("name", ["Gravity", "BroadPhase"])
def test_a_pile_falls_exactly_as_before(name):
    ours, plain = pile(), pile(name)
    heard = record_events(ours), record_events(plain)
    ours.step(90)
    plain.step(90)
    assert np.array_equal(places(ours), places(plain))
    assert heard[0] == heard[1] != []


def test_a_tower_stands_on_a_plain_integrator_as_on_ours():
    heights = []
    for names in ((), ("Verlet",)):
        world = World(swapped(physics_systems(), *names))
        floor(world)
        top = [world.spawn(*body(0, 20 * n, Box(20, 20))) for n in range(20)][-1]
        heights.append([(world.step(), where(world, top)[1])[1] for _ in range(120)])
    assert heights[1] == pytest.approx(heights[0], abs=1e-6)
    assert min(heights[1]) > 19 * 20 - 4


def test_a_character_jumps_as_high_on_a_plain_integrator():
    world = World(swapped(platformer_systems(), "Verlet"))
    floor(world)
    hero = Hero(world, 0, 0, jump_height=100)
    hero.hold(2)
    assert hero.peak(60, jump=True) == pytest.approx(100, abs=0.5)


@pytest.mark.parametrize("names", [["NarrowPhase"], ["Resolution"], ["NarrowPhase", "Resolution"]])
def test_bodies_land_stack_and_trade_speeds(names):
    world = World(swapped(physics_systems(), *names))
    ground, zone = floor(world), block(world, 90, 20, 20, 20, sensor=True)
    low, high = (world.spawn(*body(0, y, Box(20, 20))) for y in (10, 50))
    ball = world.spawn(*body(100, 60, Circle(5)))
    cue, struck = (
        world.spawn(*body(x, 300, Circle(5), restitution=1), GravityScale(0), velocity=(vx, 0))
        for x, vx in ((200, 90), (250, 0))
    )
    events = record_events(world)
    world.step(120)
    assert [where(world, e)[1] for e in (low, high, ball)] == pytest.approx([0, 20, 5], abs=0.1)
    assert [world.velocity(e)[0] for e in (cue, struck)] == pytest.approx([0, 90], abs=0.01)
    assert (world.touching(low), world.touching(ball)) == ([ground, high], [ground])
    assert [event.kind for event in events if event.a == zone] == ["enter", "exit"]


def course(*names):
    listed = [systems.ScrollSystem(), systems.TerrainSystem(), systems.JumpAISystem()]
    world = World(swapped([*listed, *platformer_systems()], *names))
    chunks = PerlinChunks(relief=4, platform_threshold=1, cactus_share=0.6)
    view = world.spawn(View(acceleration=20, top_speed=400), Terrain(chunks, seed=5))
    Hero(world, 100, 60, AutoRun(view), JumpAI())
    return world


@pytest.mark.parametrize("name", ["Scroll", "Terrain", "JumpAI"])
def test_a_course_is_run_exactly_as_before(name):
    ours, plain = course(), course(name)
    jumps = record_events(plain, "jumped")
    for _ in range(12):
        ours.step(60)
        plain.step(60)
        assert plain.state_hash() == ours.state_hash()
    assert len(jumps) >= 4


def test_a_plain_renderer_draws_the_same_picture(gl):
    pictures = []
    for view in (systems.RenderSystem, PLAIN["PlainRender"]):
        world = World([*physics_systems(), view((64, 64))])
        for z, shape in ((2, Box(30, 9)), (1, Circle(9)), (0, Polygon([(0, 0), (20, 0), (0, 30)]))):
            world.spawn(Position(20, 20), Collider(shape), Fill((80 * z, 200, 0), z=z))
        world.step()
        pictures.append(render(world))
    assert np.array_equal(*pictures)
    assert len(np.unique(pictures[0].reshape(-1, 3), axis=0)) >= 4


def test_a_renderer_that_paints_nothing_leaves_the_background(gl):
    class Blank(systems.RenderSystem):
        def paint(self, canvas):
            pass

    world = World([Blank((8, 8), background="#102030")])
    block(world, 0, 0, 8, 8)
    assert (render(world) == (0x10, 0x20, 0x30)).all()


def test_all_nine_run_together():
    world = PLAIN["build"]()
    [(runner, _)], jumps = world.query(AutoRun), record_events(world, "jumped")
    world.step(600)
    assert where(world, runner)[0] == pytest.approx(220 * 10 + 100, abs=30)
    assert jumps


@pytest.mark.parametrize("place", [2, 3, 4])
def test_a_stage_that_does_nothing_lets_the_ball_fall(place):
    listed = physics_systems()
    listed[place].process = lambda dt: None
    world = World(listed)
    floor(world)
    ball = world.spawn(*body(0, 30, Circle(5)))
    world.step(60)
    assert where(world, ball)[1] == pytest.approx(30 - 0.5 * 60 * 61 / 2)


@pytest.mark.parametrize(("needed", "place"), [(Pairs, 2), (Contacts, 3)])
def test_a_missing_stage_is_named_with_the_way_to_supply_it(needed, place):
    listed = physics_systems()
    missing = type(listed.pop(place)).__name__
    with pytest.raises(ValueError, match=rf"needs a {missing}.*provides = \({needed.__name__},\)"):
        World(listed).step()


def test_a_need_for_our_class_is_met_by_whatever_provides_the_same():
    class After(System):
        needs = (systems.BroadPhaseSystem,)

        def process(self, dt):
            self.seen = len(self.world.resources[Pairs])

    world = World([PLAIN["PlainBroadPhase"](), after := After()])
    world.spawn_many([(0, 0), (50, 0), (99, 0)], Collider(Box(1, 1)))
    world.step()
    assert after.seen == 3


def private_uses_of_a_world(source):
    nodes = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Attribute)]
    owners = ("world", "resources")
    return [
        ast.unparse(node)
        for node in nodes
        if node.attr.startswith("_") and ast.unparse(node.value).endswith(owners)
    ]


def test_no_built_in_system_touches_a_private_attribute_of_the_world():
    assert private_uses_of_a_world("self.world._log.end") == ["self.world._log"]
    files = list((ROOT / "systems").glob("*.py"))
    assert len(files) > 17
    assert [use for file in files for use in private_uses_of_a_world(file.read_bytes())] == []
