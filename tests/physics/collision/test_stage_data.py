"""Pairs and Contacts: reading them, supplying them, and changing the world between stages."""

import copy

import numpy as np
import pytest
from scenery import Hero, block, floor, where

from ecs_dino import System, World
from ecs_dino.components import (
    Collider,
    Damage,
    Health,
    Kinematic,
    Position,
    PrevPosition,
    Static,
    Stompable,
    body,
)
from ecs_dino.geometry import Box, Circle, Mask, contact, contact_many
from ecs_dino.physics import Contacts, Pairs
from ecs_dino.systems import (
    NarrowPhaseSystem,
    ResolutionSystem,
    physics_systems,
    platformer_systems,
)
from ecs_dino.testing import record_events, run_system


class Call(System):
    presentation = True

    def __init__(self, function):
        self.function = function

    def process(self, dt):
        self.function(self.world)


def with_call(place, function, listed=None):
    listed = listed or physics_systems()
    listed.insert(place, Call(function))
    return World(listed)


def without(entity):
    def drop(world):
        found = world.resources[Contacts]
        kept = (found.entities != entity).all(axis=1)
        columns = found.entities, found.normals, found.depths, found.points
        world.resources[Contacts] = Contacts(*(column[kept] for column in columns))

    return drop


def test_contacts_read_as_geometry_gives_them(world):
    rng = np.random.default_rng(0)
    shapes = [Circle(8), Box(14, 10), Box(20, 6).rotated(30)] * 8
    ids = [world.spawn(*body(*rng.uniform(0, 60, 2), shape)) for shape in shapes]
    run_system(world, NarrowPhaseSystem())
    found, compared = world.resources[Contacts], 0
    columns = found.entities.tolist(), found.normals, found.depths, found.points
    for (a, b), normal, depth, point in zip(*columns, strict=True):
        wanted = contact(
            shapes[ids.index(a)], where(world, a), shapes[ids.index(b)], where(world, b)
        )
        assert (wanted is not None) == (depth > 0)
        if wanted:
            assert (*normal, depth) == pytest.approx((*wanted.normal, wanted.depth))
            assert tuple(point) == pytest.approx(wanted.point)
            compared += 1
    every = [(i, j) for i in range(24) for j in range(i)]
    depths = contact_many(shapes, [where(world, e) for e in ids], every)[1]
    assert compared == np.isfinite(depths).sum() > 20


def test_contacts_read_after_resolution_are_still_those_of_the_narrow_phase():
    world = World(physics_systems((0, 0)))
    floor(world)
    ball = world.spawn(*body(7, 8, Circle(5)), velocity=(0, -300))  # 5 px a step, 3 px to go.
    world.step()
    kept = world.resources[Pairs], world.resources[Contacts]
    assert where(world, ball) == pytest.approx((7, 5))
    world.teleport(ball, 0, 900)
    world.spawn(*body(50, 5, Circle(5)))
    world.step(3)
    assert kept[0].entities.tolist() == kept[1].entities.tolist() == [[ball, 1]]
    assert (*kept[1].depths, *kept[1].points[0]) == pytest.approx((2, 7, -1))


def test_a_negative_depth_is_a_gap_that_may_close(world):
    ground, ball = floor(world), world.spawn(*body(0, 6, Circle(5)), velocity=(0, -60))
    run_system(world, ResolutionSystem(), given=[Contacts([(ball, ground)], [(0, 9)], [-1])])
    assert (*where(world, ball), *world.velocity(ball), *world.events) == (0, 6, 0, -60)


def test_a_filter_lets_a_body_through_one_wall_while_others_hold():
    #   [box]-->  |door|   |wall|
    world = with_call(4, without(2))
    floor(world)
    door, wall = block(world, 50, 0, 20, 50), block(world, 150, 0, 20, 50)
    box = world.spawn(*body(0, 0, Box(10, 10)), velocity=(200, 0))
    events = record_events(world, "enter")
    world.step(90)
    assert where(world, box) == pytest.approx((140, 0), abs=0.01)
    assert ([event.a for event in events], door) == ([1, wall], 2)


def test_contacts_that_go_round_trip_still_hold_a_tower_and_slide_over_seams():
    world = with_call(4, without(0))
    for n in range(30):
        block(world, 20 * n - 40, -20, 20, 20)
    tower = [world.spawn(*body(-30, 20 * n, Box(20, 20))) for n in range(10)]
    slider = world.spawn(*body(0, 0, Box(15, 15)), velocity=(200, 0))
    world.step(120)
    assert where(world, tower[-1]) == pytest.approx((-30, 180), abs=0.3)
    assert where(world, slider) == pytest.approx((400, 0), abs=0.01)


@pytest.mark.parametrize("place", [3, 4], ids=["after the broad phase", "after the narrow phase"])
def test_spawns_and_despawns_between_stages_disturb_no_other_body(place):
    def churn(world):
        world.despawn(*spare[:-2])
        spare.append(block(world, 900, 900, 5, 5))
        spare.append(world.spawn(*body(-50 - 20 * world.steps, 2, Circle(5))))

    heights = []
    for function in (lambda world: None, churn):
        world = with_call(place, function)
        spare = [world.spawn(*body(-20, 5, Circle(5)))]
        floor(world)
        boxes = [world.spawn(*body(0, 25 * n, Box(20, 20))) for n in range(5)]
        world.step(60)
        heights.append([where(world, box) for box in boxes])
    assert heights[0] == heights[1]
    # Both were spawned in the floor. The older has had a whole step, and the newer joins the next.
    assert [where(world, ball)[1] for ball in spare[-3::2]] == pytest.approx([5, 2])


CHANGES = {
    "shape": lambda world, ground, box: setattr(world.get(ground, Collider), "shape", Box(90, 90)),
    "collider": lambda world, ground, box: world.remove(ground, Collider),
    "position": lambda world, ground, box: world.remove(box, Position),
    "static": lambda world, ground, box: world.add(box, Static()),
    "kinematic": lambda world, ground, box: world.add(box, Kinematic()),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_body_may_be_changed_after_the_narrow_phase(change):
    world = with_call(4, lambda world: world.steps == 3 and CHANGES[change](world, ground, box))
    pixels = np.random.default_rng(0).random((90, 90)) < 0.5
    pixels[0] = True
    ground = world.spawn(Position(0, 0), Collider(Mask(pixels)), Static())
    box, events = world.spawn(*body(80, 90, Box(8, 8))), record_events(world)
    world.step(4)
    assert np.isfinite(world.resources[Contacts].depths).all()
    world.despawn(box)
    world.step()
    assert [event.kind for event in events] == ["enter", "exit"]


@pytest.mark.parametrize("lost", [PrevPosition, Position])
@pytest.mark.parametrize("enemy", [Damage, Stompable])
def test_combat_copes_with_a_body_that_was_taken_apart_in_mid_step(lost, enemy):
    def strip(world):
        if world.touching(hero.id):
            world.remove(hero.id, lost)

    world = with_call(10, strip, platformer_systems())
    target = block(world, 0, 0, 20, 20, Static(), enemy())
    hero = Hero(world, 0, 22, Health(3))
    while not world.touching(hero.id):
        world.step()
    if enemy is Damage:
        assert world.get(hero.id, Health).points == 2
    else:  # With no Position, it came from no direction.
        assert world.get(target, Health).points == (lost is Position)


def test_pairs_may_repeat_and_name_what_is_gone(world):
    ground, ball = floor(world), world.spawn(*body(0, 3, Circle(5)))
    listed = [(ground, ball), (ball, ground), (ball, ball), (ball, 99), (-1, world.spawn())]
    run_system(world, NarrowPhaseSystem(), steps=2, given=[Pairs(listed)])
    assert world.resources[Contacts].entities.tolist() == [[ball, ground]]


def test_the_misses_of_contact_many_are_dropped():
    found = contact_many(Circle(5), [(0, 0), (8, 0), (50, 0)], [(0, 1), (0, 2)])
    contacts = copy.deepcopy(Contacts([(7, 8), (7, 9)], *found))
    assert (contacts.entities.tolist(), contacts.depths.tolist()) == ([[7, 8]], [2])
    assert contacts.points.tolist() == [[4, 0]]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Pairs([1, 2]), r"\(m, 2\) entity ids"),
        (lambda: Pairs([(1, 2), (3,)]), "several lengths"),
        (lambda: Pairs([(1.5, 2)]), r"\(m, 2\) entity ids"),
        (lambda: Contacts([(1, 2)], [(0, 1)], [1, 2]), r"depths must be numbers of shape \(1,\)"),
        (lambda: Contacts([(1, 2)], [], [1]), "normals must be"),
        (lambda: Contacts([(1, 2)], [(0, 0)], [1]), r"\[1, 2\] have normal \[0.0, 0.0\]"),
        (lambda: Contacts([(1, 2)], [(0, 1)], [np.inf]), "a finite depth"),
        (lambda: Contacts([(1, 2)], [(0, 1)], ["deep"]), "depths must be numbers"),
        (lambda: Pairs([(1, 2)]).entities.fill(0), "read-only"),
    ],
)
def test_bad_stage_data_is_refused_where_it_is_made(make, message):
    with pytest.raises(ValueError, match=message):
        make()
