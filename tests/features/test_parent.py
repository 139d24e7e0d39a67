import itertools
import math
import random

import esper
import pytest

from ecs_dino import World, system
from ecs_dino.components import (
    Character,
    Collider,
    Controls,
    Decoration,
    Intent,
    Lifetime,
    Parent,
    Position,
    Spin,
    Sprite,
    Static,
    Text,
    Timer,
    body,
)
from ecs_dino.geometry import Box, Circle
from ecs_dino.graphics import Image
from ecs_dino.systems import ParentSystem, game_systems
from ecs_dino.testing import assert_deterministic, record_events, script

BLADE = Image.from_text(["######"], {"#": "white"})


def place(world, entity):
    return tuple(world.get(entity, Position))


def armed_hero():
    #  [hero][sword]   10 wide, then a gap of 2, then 14 wide
    world = World(game_systems())
    world.spawn(Position(-500, -20), Collider(Box(1000, 20)), Static())
    hero = world.spawn(Position(0, 0), Collider(Box(10, 16)), Character(), Controls())
    sword = world.spawn(Parent(hero, (12, 3)), Collider(Box(14, 4), sensor=True), Sprite(BLADE))
    return world, hero, sword


def test_a_child_starts_on_its_parent_and_ends_each_step_there():
    world = World(game_systems())
    world.spawn(Position(-50, -20), Collider(Box(100, 20)), Static())
    ball = world.spawn(*body(0, 30, Circle(5), restitution=0.8))
    tag = world.spawn(Parent(ball, (1, 9)))
    assert place(world, tag) == (1, 39)
    for _ in range(60):
        world.step()
        x, y = place(world, ball)
        assert place(world, tag) == (x + 1, y + 9)


def test_a_chain_follows_in_one_step_whatever_the_order_of_its_ids():
    world = World([ParentSystem()])
    chain = [world.spawn(Position(0, 0)) for _ in range(3000)]
    random.Random(1).shuffle(chain)
    for parent, child in itertools.pairwise(chain):
        world.add(child, Parent(parent, (1, 0)))
    world.teleport(chain[0], 10, 5)
    world.step()
    assert [place(world, each) for each in chain] == [(10 + n, 5) for n in range(3000)]
    world.despawn(chain[1])
    assert [entity for entity, _ in world.query(Position)] == chain[:1]


def test_a_sword_changes_sides_with_the_hero():
    world, hero, sword = armed_hero()
    script(world, [(5, "left")])
    x, y = place(world, hero)
    assert place(world, sword) == pytest.approx((x - 2 - 14, y + 3))
    assert world.get(sword, Sprite).flip_x
    assert world.get(sword, Collider).flip_x
    script(world, [(5, "right")])
    assert place(world, sword)[0] == pytest.approx(place(world, hero)[0] + 12)
    assert not world.get(sword, Sprite).flip_x


def test_a_raised_sword_is_a_true_mirror_image():
    world, hero, sword = armed_hero()
    world.get(sword, Parent).rotation = 30

    def reach():
        left, bottom, right, top = world.get(sword, Collider).placed_shape.bounds
        (x, y), middle = place(world, sword), place(world, hero)[0] + 5
        return x + left - middle, x + right - middle, y + bottom, y + top

    world.step()
    near, far, bottom, top = reach()
    assert far == pytest.approx(7 + 14 * math.cos(math.radians(30)))
    script(world, [(5, "left")])
    assert reach() == pytest.approx((-far, -near, bottom, top))


def test_a_name_tag_stays_centred_and_readable():
    world, hero, _ = armed_hero()
    tag = world.spawn(Parent(hero, (5, 20)), Text("Ada", anchor=(0.5, 0)))
    script(world, [(5, "left")])
    assert place(world, tag)[0] == pytest.approx(place(world, hero)[0] + 5)
    assert not world.get(tag, Text).flip_x


def test_rotations_add_up_from_a_spinning_body():
    world = World(game_systems(gravity=(0, 0)))
    hull = world.spawn(*body(0, 0, Circle(5)), Spin(90))
    turret = world.spawn(Parent(hull, (10, 0)), Sprite(BLADE, rotation=90))
    muzzle = world.spawn(Parent(turret, (6, 0)))
    shadow = world.spawn(Parent(hull, (10, 0), turns=False), Sprite(BLADE))
    world.step(60)
    assert place(world, turret) == pytest.approx((0, 10), abs=1e-6)
    assert world.get(turret, Sprite).rotation == pytest.approx(180)
    assert place(world, muzzle) == pytest.approx((-6, 10), abs=1e-6)
    assert (place(world, shadow), world.get(shadow, Sprite).rotation) == ((10, 0), 0)


def test_a_parent_with_only_a_sprite_gives_its_flip_and_rotation():
    world = World([ParentSystem()])
    ship = world.spawn(Position(0, 0), Sprite(BLADE, anchor=(0.5, 0.5), flip_x=True, rotation=90))
    lamp = world.spawn(Parent(ship, (4, 0)))
    world.step()
    assert place(world, lamp) == pytest.approx((0, -4))


def test_a_sword_touches_things_in_the_step_that_it_gets_there_but_not_on_a_teleport():
    world, hero, sword = armed_hero()
    world.spawn(Position(100, 0), Collider(Box(5, 30), sensor=True), Character())
    reached = world.spawn(Position(320, 0), Collider(Box(5, 30)), Character())
    world.step()
    entered = record_events(world, "enter")
    world.teleport(hero, 300, 0)
    world.step()
    assert [{e.a, e.b} for e in entered if sword in (e.a, e.b)] == [{sword, reached}]


def test_children_go_with_a_parent_however_it_goes():
    world, hero, sword = armed_hero()
    esper_parent = world.spawn(Position(0, 0))
    orphan = world.spawn(Parent(esper_parent))
    world.add(hero, Lifetime(0.01))
    with world:
        esper.delete_entity(esper_parent)
    world.step()
    assert not (world.exists(sword))
    assert not (world.exists(orphan))


def test_a_system_can_swing_children_in_bulk():
    @system
    def swing(parent: Parent, dt: float):
        parent.rotation += 60 * dt

    world, _, sword = armed_hero()
    world.add_system(swing, before=ParentSystem)
    world.step(30)
    assert world.get(sword, Collider).rotation == pytest.approx(30)


def test_a_loop_is_named_and_can_be_mended():
    world = World([ParentSystem()])
    a = world.spawn(Position(0, 0))
    b = world.spawn(Parent(a))
    tail = world.spawn(Parent(b, (2, 0)))
    world.add(a, Parent(b))
    with pytest.raises(ValueError, match=r"entities (1 -> 2 -> 1|2 -> 1 -> 2) form a loop"):
        world.step()
    world.remove(a, Parent)
    world.step()
    assert place(world, tail) == (2, 0)
    world.get(b, Parent).entity = b
    with pytest.raises(ValueError, match="2 -> 2 form a loop"):
        world.step()


def test_an_impossible_parent_is_refused():
    world = World()
    nowhere, somewhere = world.spawn(Timer(1)), world.spawn(Position(0, 0))
    with pytest.raises(ValueError, match="Entity 99 cannot be a Parent: it does not exist"):
        world.spawn(Parent(99))
    with pytest.raises(ValueError, match="has no Position"):
        world.spawn(Parent(nowhere))
    with pytest.raises(ValueError, match="Parent cannot go with Static"):
        world.spawn(Parent(somewhere), Static())


def test_a_restore_brings_children_back_and_spares_decorations():
    world, hero, sword = armed_hero()
    tag = world.spawn(Parent(hero), Decoration())
    world.step()
    before = world.snapshot()
    script(world, [(5, "left")])
    world.restore(before)
    world.step()
    assert world.exists(tag)
    assert not world.get(sword, Sprite).flip_x
    assert place(world, sword)[0] == 12


def test_parents_are_deterministic():
    def make():
        world, hero, _ = armed_hero()
        world.remove(hero, Controls)
        world.get(hero, Intent).move = -1
        return world

    assert_deterministic(make, 20)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_the_solids_of_one_family_ignore_each_other_but_not_strangers(order):
    world = World(game_systems((0, 0)))
    crate = world.spawn(*body(0, 0, Box(20, 20)))
    limbs = [world.spawn(*body(0, 0, Box(20, 8))) for _ in range(3)]
    arm, hand, other_arm = (limbs[n] for n in order)
    for child, parent in ((hand, arm), (arm, crate), (other_arm, crate)):
        world.add(child, Parent(parent, (8, 4)))
    stranger = world.spawn(*body(34, 9, Box(6, 6)))  # 2 px into the hand.
    world.step(30)
    assert place(world, crate) == (0, 0)
    assert place(world, stranger)[0] == pytest.approx(36, abs=0.2)
    world.remove(other_arm, Parent)
    world.step(30)
    assert place(world, crate) != (0, 0)


def test_a_sensor_still_senses_its_own_family():
    world = World(game_systems((0, 0)))
    crate = world.spawn(*body(0, 0, Box(20, 20)))
    aura = world.spawn(Parent(crate), Collider(Circle(30), sensor=True))
    world.step(2)
    assert list(world.touching(crate)) == [aura]
