"""Any change to a sleeper, its supports or its joints wakes it, and nothing else does."""

import dataclasses
import functools
import itertools
import math
import random

import pytest
from mechanics import angle, earth, ground, nail, place, spinner

from ecs_dino import System, World, system
from ecs_dino.components import (
    Acceleration,
    Character,
    Collider,
    DistanceJoint,
    GravityScale,
    Kinematic,
    PivotJoint,
    Position,
    PrevPosition,
    SliderJoint,
    Spin,
    Static,
    Velocity,
    WeldJoint,
    WheelJoint,
    body,
)
from ecs_dino.geometry import Box, Circle, Mask, Polygon
from ecs_dino.systems import platformer_systems

# Both are lopsided, so that a flip changes them, and flat where they meet.
CRATE = Polygon([(0, 0), (30, 0), (24, 10), (2, 8)])
SLAB = Polygon([(-20, 0), (-18, -6), (30, -9), (50, 0)])
FIXED = "at", "at_a", "at_b", "axis"  # Writing these raises.
IN_BODIES = {Position: "position", PrevPosition: "prev_position", Acceleration: "acceleration"}


class Yard:
    """Islands that are asleep, and a write for each field that one of them depends on."""

    def __init__(self):
        self.world = world = earth(sleep=True)
        self.spare = nail(world, 0, 900)
        self.owners = []  # An entity, its kind of component, and the sleeper that it must wake.
        for x, kind in ((0, Static), (200, Kinematic)):
            slab = world.spawn(Position(x, 0), Collider(SLAB, friction=0.5), kind(), Spin())
            crate = world.spawn(*body(x, 0, CRATE, friction=0.5), GravityScale(), Spin())
            kinds = Position, PrevPosition, Velocity, Acceleration, GravityScale, Collider, Spin
            self.owners += [(crate, each, crate) for each in kinds]
            self.owners += [(slab, each, crate) for each in (Position, Collider, Spin)]
        self.owners.append((slab, Kinematic, crate))
        makers = (
            lambda a, b, at: DistanceJoint(a, b),
            lambda a, b, at: PivotJoint(a, b, at, motor_speed=0),
            lambda a, b, at: WeldJoint(a, b),
            lambda a, b, at: SliderJoint(a, b, (0, 1), motor_speed=0),
            lambda a, b, at: WheelJoint(a, b),
        )
        for x, make in zip(itertools.count(400, 200), makers):
            hook, bob = nail(world, x, 40), spinner(world, x, 0, Circle(5))
            joint = make(hook, bob, (x, 40))
            self.owners += [(world.spawn(joint), type(joint), bob), (hook, Position, bob)]
        self.sleepers = {sleeper for _, _, sleeper in self.owners}
        self.writes = [
            (entity, kind, name, sleeper)
            for entity, kind, sleeper in self.owners
            for name in public_fields(kind)
        ]
        world.step(120)
        assert not self.awake()
        self.asleep = world.snapshot()

    def awake(self):
        return {each for each in self.sleepers if not self.world.is_asleep(each)}

    def read(self, entity, kind, name):
        return getattr(self.world.get(entity, kind), name)

    def changed(self, entity, kind, name):
        """Another value that the field takes, as near to the present one as may be."""
        now = self.read(entity, kind, name)
        if name in ("a", "b"):
            return self.spare
        if name == "shape":  # With the same bounds.
            return Polygon(
                [*now.points[:2], (now.points[2][0] - 1, now.points[2][1]), now.points[3]]
            )
        if isinstance(now, int):
            return not now if isinstance(now, bool) else now ^ 4
        if now is None or math.isinf(now):
            return 0.0 if now is None else math.copysign(1e12, now)
        return now - 1e-6 if now == 1 else now + 1e-6


def public_fields(kind):
    names = "xy" if kind is Velocity else [field.name for field in dataclasses.fields(kind)]
    return [name for name in names if not name.startswith("_") and name not in FIXED]


def by_attribute(world, entity, kind, name, value):
    setattr(world.get(entity, kind), name, value)
    return True


def by_select(world, entity, kind, name, value):
    with world.select(kind) as (entities, columns):
        getattr(columns, name)[entities == entity] = math.nan if value is None else value
    return True


def by_column(world, entity, kind, name, value):
    if kind in IN_BODIES:
        getattr(world.bodies, IN_BODIES[kind])[world.bodies.row(entity), "xy".index(name)] = value
    elif kind is GravityScale:
        world.bodies.gravity_scale[world.bodies.row(entity)] = value
    elif kind in (Collider, Kinematic, Velocity):  # These have no column to lend.
        return False
    else:
        rows = world.columns(kind)
        rows[name][rows["entity"] == entity] = math.nan if value is None else value
    return True


ROUTES = by_attribute, by_select, by_column


@pytest.fixture
def yard():
    return Yard()


@pytest.mark.parametrize("route", ROUTES)
def test_a_change_to_any_field_wakes_its_island_and_no_other(yard, route):
    for *field, sleeper in yard.writes:
        yard.world.restore(yard.asleep)
        if route(yard.world, *field, yard.changed(*field)):
            yard.world.step()
            assert yard.awake() == {sleeper}, field


@pytest.mark.parametrize("route", ROUTES)
def test_writing_nothing_or_the_same_value_wakes_none(yard, route):
    yard.world.step(5)
    for *field, _ in yard.writes:
        route(yard.world, *field, yard.read(*field))
        yard.world.step()
        assert not yard.awake(), field


def test_no_two_changes_cancel_even_across_a_restore(yard):
    draw, world = random.Random(1), yard.world
    pairs = [(a, b) for a, b in itertools.combinations(yard.writes, 2) if a[3] == b[3]]
    # The same field of two components, or of one along x and y, is the likeliest to cancel.
    alike = [(a, b) for a, b in pairs if a[2] == b[2] or a[2] + b[2] == "xy"]
    for pair in alike + draw.sample(pairs, 100):
        if {each[1] for each in pair} == {PrevPosition, Velocity}:  # Two views of one number.
            continue
        world.restore(yard.asleep)
        for *field, _ in pair:
            value = yard.changed(*field)
            assert draw.choice(ROUTES)(world, *field, value) or by_attribute(world, *field, value)
        if draw.random() < 0.3:
            world.restore(world.snapshot())
        world.step()
        assert yard.awake() == {pair[0][3]}, pair


@functools.cache
def compiled_writer(kind):
    """A system that sets the field with some number, of one entity, to a value."""
    lines = [
        "def write(self, world: World):",
        f"    part = world.get(self.entity, {kind.__name__})",
    ]
    for number, name in enumerate(public_fields(kind)):
        if name not in ("shape", "flip_x", "flip_y"):  # Compiled code has only the columns.
            cast = kind.__dataclass_fields__[name].type if kind is not Velocity else float
            cast = cast.__name__ if cast in (int, bool) else "float"
            lines += [
                f"    if self.number == {number}:",
                f"        part.{name} = {cast}(self.value)",
            ]
    scope = {"__name__": __name__, "World": World, kind.__name__: kind}
    exec("\n".join(lines), scope)
    members = {"process": system(compiled=True)(scope["write"]), "presentation": True}
    return type(f"Write{kind.__name__}", (System,), members)


def test_a_change_by_a_compiled_system_wakes_and_the_same_value_does_not(yard):
    world, usual = yard.world, list(yard.world.systems)
    for entity, kind, name, sleeper in yard.writes:
        if name in ("shape", "flip_x", "flip_y"):
            continue
        world.restore(yard.asleep)
        writer = compiled_writer(kind)()
        writer.entity, writer.number = entity, public_fields(kind).index(name)
        world.systems = [writer, *usual]
        field = entity, kind, name
        for value, awake in ((yard.read(*field), set()), (yard.changed(*field), {sleeper})):
            if value is not None:
                writer.value = float(value)
                world.step()
                assert yard.awake() == awake, field
        world.systems = usual


def test_a_change_that_is_undone_wakes_none_whatever_came_between(yard, tmp_path):
    world, fields = yard.world, [each[:3] for each in yard.writes if each[1] is not Velocity]
    before = [yard.read(*field) for field in fields]
    for field in fields:
        if field[2] not in ("a", "b"):
            by_attribute(world, *field, yard.changed(*field))
    world.save(tmp_path / "yard.save")
    yard.world = world = earth(sleep=True)
    world.load(tmp_path / "yard.save")
    for field, value in zip(fields, before, strict=True):
        by_attribute(world, *field, value)
    world.step()
    assert not yard.awake()


def test_rows_and_shapes_that_move_wake_none_and_hide_no_change():
    world = earth(sleep=True)
    early = [world.spawn(*body(n, 900, Box(1, n + 1), layer=0), Spin()) for n in range(3)]
    world.spawn(Position(0, -8), Collider(Mask([[1] * 90] * 8), flip_x=True), Static())
    crates = [spinner(world, 40 * n, 0, CRATE, friction=0.5) for n in range(2)]
    world.step(60)
    for entity in early:
        world.despawn(entity)
    for n in range(1500):  # Enough shapes for the pool to be collected more than once.
        entity = world.spawn(Position(0, 900), Collider(Box(1, 5 + n)), Kinematic())
        if n % 100 == 0:
            world.step()
            assert all(map(world.is_asleep, crates))
        world.despawn(entity)
    world.get(crates[1], Collider).flip_x = True
    world.step()
    assert [*map(world.is_asleep, crates)] == [True, False]


def test_what_a_lost_component_left_in_a_row_does_not_wake_it_after_a_restore():
    world = World(platformer_systems(sleep=True))
    world.spawn(Position(-50, 80), Collider(Box(100, 10)), Kinematic(6, 0))
    hook = world.spawn(*body(0, 90, Box(7, 7)), Character())
    world.step(5)  # The platform carries it.
    world.remove(hook, Character)
    world.remove(hook, Collider)
    world.add(hook, Static())
    bob = world.spawn(*body(place(world, hook)[0], 50, Circle(3)))
    world.spawn(DistanceJoint(hook, bob))
    world.step(60)
    world.restore(world.snapshot())
    world.step()
    assert world.is_asleep(bob)


@pytest.mark.parametrize("height", range(1, 7))
def test_a_stack_of_any_height_falls_up_when_gravity_is_reversed(height):
    world = earth(sleep=True)
    ground(world)
    stack = [world.spawn(*body(0, 20 * n, Box(20, 20))) for n in range(height)]
    world.step(120)
    assert world.is_asleep(stack[0])
    world.systems[0].gravity = 0, 500
    world.step(30)
    assert world.velocity(stack[-1])[1] == pytest.approx(250, rel=0.05)


@pytest.mark.parametrize("gravity", [3, 0.001])
@pytest.mark.parametrize("is_roped", [False, True])
def test_a_body_that_nothing_holds_falls_on_under_any_gravity(gravity, is_roped):
    world = earth(gravity, sleep=True)
    ball = world.spawn(*body(0, 0, Circle(5)))
    if is_roped:
        world.spawn(DistanceJoint(nail(world, 0, 9), ball, 500, rope=True))
    world.step(120)
    assert world.velocity(ball)[1] == pytest.approx(-2 * gravity, rel=1e-3)


def test_in_empty_space_only_what_is_really_at_rest_sleeps():
    world = earth(0, sleep=True)
    still, rock = spinner(world, 0, 0, Circle(10)), spinner(world, 50, 0, Circle(10), speed=10)
    pair = [world.spawn(*body(x, 0, Circle(5)), velocity=(0, 0.5)) for x in (100, 110)]
    world.spawn(DistanceJoint(*pair))
    world.step(240)
    assert world.is_asleep(still)
    assert (angle(world, rock), place(world, pair[0])[1]) == pytest.approx((40, 2))
