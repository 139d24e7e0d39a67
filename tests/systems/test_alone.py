"""Each of the nine systems, run by itself on given input. Its plain twin must pass the same test."""

import runpy

import numpy as np
import pytest
from scenery import Hero, block, floor, where
from scripts import ROOT

from ecs_dino import systems
from ecs_dino.components import (
    Acceleration,
    AutoRun,
    Collider,
    Fill,
    GravityScale,
    JumpAI,
    Kinematic,
    Position,
    PrevPosition,
    Scrolling,
    Static,
    Terrain,
    View,
    body,
)
from ecs_dino.geometry import Box, Circle
from ecs_dino.graphics import render
from ecs_dino.physics import Contacts, Pairs
from ecs_dino.testing import run_system

PLAIN = runpy.run_path(str(ROOT / "examples" / "plain_systems.py"))


def both(name):
    twins = getattr(systems, f"{name}System"), PLAIN[f"Plain{name}"]
    return pytest.mark.parametrize("system", twins, ids=["ours", "plain"])


@both("Gravity")
def test_gravity_adds_to_accelerations(world, system):
    rising = world.spawn(*body(0, 0, Circle(1)), GravityScale(-0.5))
    pushed, fixed = world.spawn(Acceleration(1, 2)), world.spawn(Acceleration(), Static())
    run_system(world, system((10, -100)))
    found = [tuple(world.get(entity, Acceleration)) for entity in (rising, pushed, fixed)]
    assert found == [(-5, 50), (11, -98), (0, 0)]
    assert where(world, rising) == (0, 0)


@both("Verlet")
def test_verlet_moves_bodies_and_clears_accelerations(make_world, system):
    world = make_world(dt=0.5)
    thrown = world.spawn(Position(10, 0), PrevPosition(7, 0), Acceleration(0, -8))
    lift = world.spawn(Position(0, 0), Kinematic(0, 6))
    run_system(world, system())
    assert (where(world, thrown), where(world, lift)) == ((13, -2), (0, 3))
    assert (*world.get(thrown, PrevPosition), *world.get(thrown, Acceleration)) == (10, 0, 0, 0)


@both("BroadPhase")
def test_the_broad_phase_lists_whatever_overlaps(world, system):
    ground, ball = floor(world), world.spawn(*body(0, 3, Circle(5)))
    other, far = world.spawn(*body(0, 12, Circle(5))), world.spawn(*body(0, 500, Circle(5)))
    run_system(world, system())
    found = set(map(frozenset, world.resources[Pairs].entities.tolist()))
    assert found >= {frozenset([ground, ball]), frozenset([ball, other])}
    assert len(found) == (2 if system is systems.BroadPhaseSystem else 6)
    assert (len(world.resources[Contacts]), world.touching(ball), world.touching(far)) == (
        0,
        [],
        [],
    )


@both("NarrowPhase")
def test_the_narrow_phase_measures_the_given_pairs_and_no_others(world, system):
    ground, ball = floor(world), world.spawn(*body(0, 3, Circle(5)))
    world.spawn(*body(100, 3, Circle(5)))
    ghost, wall = world.spawn(*body(50, 0, Circle(5), collides_with=2)), block(world, 0, -5, 9, 9)
    run_system(world, system(), given=[Pairs([(ball, ground), (ghost, ground), (wall, ground)])])
    contacts = world.resources[Contacts]
    assert contacts.entities.tolist() == [[ball, ground]]
    assert (contacts.normals.tolist(), contacts.depths.tolist()) == ([[0, 1]], [pytest.approx(2)])
    assert where(world, ball) == (0, 3)


@both("Resolution")
def test_resolution_acts_on_the_given_contacts_and_no_others(world, system):
    ground = floor(world)
    # Each has just fallen from y=7 to y=3, which is 2 px into the ground.
    landed, missed = (world.spawn(*body(x, 3, Circle(5)), velocity=(60, -240)) for x in (0, 99))
    run_system(world, system(), given=[Contacts([(ground, landed)], [(0, -1)], [2])])
    assert (*where(world, landed), *world.velocity(landed)) == pytest.approx((0, 5, 60, 0))
    assert where(world, missed) == (99, 3)
    assert [(event.kind, event.a, event.b) for event in world.events] == [("enter", ground, landed)]


@both("Scroll")
def test_scrolling_moves_the_view_paces_runners_and_despawns(make_world, system):
    world = make_world(dt=0.5)
    view = View(speed=100, acceleration=40, behind=10)
    course = world.spawn(view)
    runner = Hero(world, 20, 0, AutoRun(course, lead=15))
    gone, kept = (world.spawn(Position(x, 0), Scrolling(course, 5)) for x in (39, 41))
    run_system(world, system())
    assert (view.x, view.speed) == (100 * 0.5 + 40 * 0.5**2 / 2, 120)
    assert (runner.character.run_speed, runner.intent.move) == ((55 + 15 - 20) / 0.5, 1)
    assert (world.exists(gone), world.exists(kept)) == (False, True)


@both("Terrain")
def test_terrain_is_made_up_to_its_distance_ahead(world, system):
    def slab(chunk):
        chunk.spawn(Position(chunk.x, chunk.index), Collider(Box(100, 5)), Static())
        return 100

    world.spawn(View(width=200), Terrain(slab, ahead=50))
    run_system(world, system(), steps=2)
    assert [tuple(at) for _, at in world.query(Position)] == [(0, 0), (100, 1), (200, 2)]


@both("JumpAI")
def test_the_ai_presses_jump_only_for_what_is_near(world, system):
    near, far = (Hero(world, 0, y, JumpAI(window=0.2), run_speed=100) for y in (0, 100))
    near.character.grounded = far.character.grounded = True
    block(world, 16 + 19, 0, 10, 20)  # It looks 20 px past its right side.
    block(world, 16 + 21, 100, 10, 20)
    run_system(world, system())
    assert (near.intent.jump, far.intent.jump) == (True, False)


@both("Render")
def test_rendering_draws_a_fill_at_its_place(world, system, gl):
    world.spawn(Position(4, 2), Collider(Box(10, 6)), Fill("#ff0000"))
    run_system(world, system((32, 32), background="#000000"))
    wanted = np.zeros((32, 32, 3), np.uint8)
    wanted[32 - 8 : 32 - 2, 4:14, 0] = 255
    assert np.array_equal(render(world), wanted)
