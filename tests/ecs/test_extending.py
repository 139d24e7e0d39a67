"""Requirements, checked fields, hooks, resources that take part, and events about two entities."""

import math
from dataclasses import dataclass, field

import esper
import numpy as np
import pytest

from ecs_dino import (
    PairEvent,
    Resource,
    System,
    World,
    checked,
    checks,
    component,
    on_add,
    on_change,
    on_remove,
    system,
)
from ecs_dino.components import (
    Collider,
    Kinematic,
    Motion,
    Position,
    PrevPosition,
    Spin,
    Sprite,
    Static,
    Velocity,
    body,
)
from ecs_dino.geometry import Box, Circle
from ecs_dino.graphics import Image
from ecs_dino.systems import VerletSystem, physics_systems
from ecs_dino.testing import run_system


@component
class Fuel:
    left: float = 9
    spilt: list = field(default_factory=list)


class Loud:
    pass


@component(requires=(Fuel(5), Loud))
class Engine:
    pass


@component(requires=(Engine, Velocity), excludes=(Static,))
class Rocket:
    pass


def kinds(world, entity):
    return set(map(type, world.components(entity)))


WAYS = {
    "spawn": lambda world, *parts: world.spawn(Position(3, 4), *parts),
    "add": lambda world, *parts: (e := world.spawn(Position(3, 4)), world.add(e, *parts))[0],
    "many": lambda world, *parts: world.spawn_many([(0, 0), (3, 4)], *parts)[1],
    "esper": lambda world, *parts: (esper.create_entity(Position(3, 4), *parts), world.step())[0],
}
each_way = pytest.mark.parametrize("make", WAYS.values(), ids=WAYS)


@each_way
def test_requirements_come_with_their_own_and_each_entity_has_its_own_copy(world, make):
    first, second = make(world, Rocket()), make(world, Rocket())
    assert kinds(world, first) == {Position, PrevPosition, Rocket, Engine, Fuel, Loud}
    world.get(first, Fuel).spilt.append(1)
    assert (world.get(second, Fuel), world.velocity(second)) == (Fuel(5), (0, 0))


def test_what_is_given_or_was_taken_off_is_left_as_it_is(world):
    rocket = world.spawn(Rocket(), Fuel(1), Kinematic(2, 0), Position(0, 0))
    assert (world.get(rocket, Fuel).left, world.has(rocket, PrevPosition)) == (1, False)
    world.remove(rocket, Fuel)
    world.add(rocket, Spin())
    assert not world.has(rocket, Fuel)


def test_a_velocity_waits_for_a_position(world):
    world.add(rocket := world.spawn(Rocket()), Position(7, 8))
    assert world.get(rocket, PrevPosition) == PrevPosition(7, 8)


def test_an_excluded_component_is_refused_in_either_order(world):
    rocket, wall = world.spawn(Rocket()), world.spawn(Static())
    for entity, part in ((rocket, Static()), (wall, Rocket())):
        before = world.components(entity)
        with pytest.raises(ValueError, match="Rocket cannot go with Static"):
            world.add(entity, part)
        assert world.components(entity) == before


def test_a_loop_of_requirements_and_one_with_no_defaults_are_named(world):
    @component(requires=lambda: (Egg,))
    class Hen:
        pass

    @component(requires=(Hen,))
    class Egg:
        pass

    @component(requires=(Egg,))
    class Farm:
        pass

    @component(requires=(Position,))
    class Marker:
        pass

    with pytest.raises(TypeError, match="Egg -> Hen -> Egg form a loop"):
        world.spawn(Farm())
    with pytest.raises(ValueError, match="Marker requires a Position, which has no defaults"):
        world.spawn(Marker())
    with pytest.raises(TypeError, match=r"requires=lambda"):
        component(requires=("Egg",))
    assert world.spawn(Marker(), Position(0, 0)) == 1


def even(name, value):
    if value % 2:
        raise ValueError(f"{name} must be even, got {value}.")
    return min(value, 100)


@component
class Gun:
    heat: float = checked(checks.between(0, 10), default=1)
    shells: int = checked(even, default=2)
    barrels: int = checked(checks.positive, default=1)
    aim: checks.Point = checked(checks.point, default=(0, 1))


@dataclass
class Order:
    heat: float = 1.0
    shells: int = 2
    barrels: int = 1


def load(gun: Gun, order: Order):
    gun.heat, gun.shells, gun.barrels = order.heat, order.shells, order.barrels


def load_in_bulk(world, order):
    with world.select(Gun) as (_, gun):
        load(gun, order)


SPEEDS = {
    "plain": lambda world, order: load(world.single(Gun)[1], order),
    "select": load_in_bulk,
    "compiled": lambda world, order: run_system(world, system(compiled=True)(load), given=[order]),
}


@pytest.mark.parametrize("write", SPEEDS.values(), ids=SPEEDS)
def test_a_fields_check_holds_at_all_three_speeds(world, write):
    world.spawn(gun := Gun())
    for order, message in (
        (Order(heat=10.5), r"Gun\.heat.* must be from 0 to 10, got 10\.5"),
        (Order(heat=math.nan), r"Gun\.heat.* must be a number"),
        (Order(shells=3), r"Gun\.shells.* must be even, got 3"),
        (Order(barrels=0), r"Gun\.barrels.* must be greater than 0"),
    ):
        with pytest.raises(ValueError, match=message):
            write(world, order)
        assert gun == Gun()
    write(world, Order(10.0, 400, 3))
    assert gun == Gun(10, 100, 3, (0.0, 1.0))
    assert [type(each) for each in (gun.heat, gun.barrels, gun.aim[1])] == [float, int, float]


def test_limits_can_be_read_and_a_bad_default_is_refused():
    assert checks.limits_of(Gun, "heat") == (0, 10, False)
    assert checks.limits_of(Gun, "barrels")[::2] == (1, True)
    assert checks.limits_of(Order, "shells") == (-math.inf, math.inf, True)
    with pytest.raises(ValueError, match=r"Cold\.heat must be 0 or more"):

        @component
        class Cold:
            heat: float = checked(checks.non_negative, default=-1)


@dataclass
class Log:
    lines: list = field(default_factory=list)
    presentation = True


@component
class Lamp:
    watts: float = 40
    lumens: float = 0
    breaks_on: str = ""

    @on_add
    def _light(self, world, entity):
        self._note(world, "on", entity)

    @on_remove
    def _dim(self, world, entity):
        self._note(world, "off", entity)

    @on_change("watts")
    def _shine(self):
        if self.watts > 1000:
            raise OverflowError("blown")
        self.lumens = 10 * self.watts

    def _note(self, world, what, entity):
        if what == self.breaks_on:
            raise OSError("no power")
        world.resources[Log].lines.append((what, entity, self.watts, world.has(entity, Position)))


@pytest.fixture
def log(world):
    world.resources[Log] = Log()
    return world.resources[Log].lines


@each_way
def test_hooks_hear_of_each_coming_and_going_once(world, log, make):
    entity = make(world, Lamp(1))
    world.add(entity, Lamp(2))
    world.remove(entity, Lamp)
    world.add(entity, Lamp(3))
    world.despawn(entity, entity)
    heard = [line[::2] for line in log if line[1] == entity and line[3]]
    assert heard == [(what, watts) for watts in (1, 2, 3) for what in ("on", "off")]


def test_esper_is_heard_afterwards_and_a_restore_or_a_load_is_not(world, log, tmp_path):
    entity = world.spawn(Position(0, 0), Lamp(1))
    saved = world.snapshot()
    esper.delete_entity(entity)
    world.step()
    world.restore(saved)
    world.save(tmp_path / "game")
    world.load(tmp_path / "game")
    assert world.resources[Log].lines == [("on", entity, 1, True), ("off", entity, 1, False)]


@each_way
def test_an_add_hook_that_raises_is_named_and_undone(world, log, make):
    with pytest.raises(OSError, match=r"no power\nIn Lamp\._light, an on_add of entity 1"):
        make(world, Lamp(breaks_on="on"), Fuel())
    assert (world.query(Lamp), log) == ([], [])
    assert len(world.query(Fuel)) == (make is WAYS["esper"])
    assert world.has(make(world, Lamp()), Lamp)


def test_an_add_that_fails_puts_back_what_it_replaced(world, log):
    entity = world.spawn(lamp := Lamp(1), fuel := Fuel(1))
    with pytest.raises(OSError, match="no power"):
        world.add(entity, Fuel(2), Lamp(2, breaks_on="on"))
    assert (world.get(entity, Lamp), world.get(entity, Fuel)) == (Lamp(1), Fuel(1))
    assert list(map(id, world.single(Lamp, Fuel)[1:])) == [id(lamp), id(fuel)]
    assert [line[0] for line in log] == ["on", "off", "on"]


def test_a_removal_goes_through_though_its_hook_raises(world, log):
    a, b, c = (world.spawn(Lamp(breaks_on=when)) for when in ("off", "", "off"))
    with pytest.raises(OSError, match=r"In Lamp\._dim, an on_remove of entity 1"):
        world.despawn(a, b)
    with pytest.raises(OSError, match="of entity 3"):
        world.remove(c, Lamp)
    assert (world.query(Lamp), world.exists(a), log[-1][:2]) == ([], False, ("off", b))


def test_a_hook_may_despawn_its_own_entity_and_spawn_others(world):
    @component
    class Bomb:
        fragments: int = 2

        @on_remove
        def _burst(self, world, entity):
            world.despawn(entity)
            for _ in range(self.fragments):
                world.spawn(Bomb(self.fragments - 1))

    world.remove(world.spawn(Bomb()), Bomb)
    world.despawn(2, 3)
    assert world.query(Bomb) == [(4, Bomb(0)), (5, Bomb(0))]
    assert not world.exists(1)


def test_copies_are_of_the_pattern_and_not_of_what_a_hook_did(world):
    @component
    class Grower:
        size: float = 1

        @on_add
        def _grow(self, world, entity):
            self.size *= 2
            world.add(entity, Kinematic())

    made = world.spawn_many([(0, 0)] * 3, Grower(), velocities=[(n, 0) for n in range(3)])
    assert [(world.get(e, Grower).size, world.velocity(e)[0]) for e in made] == [
        (2, n) for n in range(3)
    ]


@pytest.mark.parametrize("speed", SPEEDS)
def test_a_change_hook_runs_at_all_three_speeds_and_can_refuse(world, log, speed):
    def double(lamp: Lamp):
        lamp.watts *= 2

    def write():
        if speed != "select":
            return run_system(world, system(compiled=speed == "compiled")(double))
        with world.select(Lamp) as (_, lamps):
            return double(lamps)

    world.spawn(lamp := Lamp(300))
    write()
    with pytest.raises(OverflowError, match="blown"):
        write()
    assert (lamp.watts, lamp.lumens) == (600, 6000)


def test_methods_with_the_names_of_hooks_are_left_alone(world):
    @component
    class Old:
        def on_add(self, *_):
            raise AssertionError

        on_remove = begin_step = end_step = after_restore = on_add

    world.resources[Old] = Old()
    world.despawn(world.spawn(Old()))
    world.step()
    world.restore(world.snapshot())
    assert world.steps == 1


def test_mistaken_hooks_are_named():
    with pytest.raises(TypeError, match=r"must be a method of \(self, world, entity\)"):
        on_add(lambda self: None)
    with pytest.raises(ValueError, match="Unknown field of Odd for on_change: 'x'"):
        component(type("Odd", (), {"f": on_change("x")(lambda self: None)}))
    with pytest.raises(TypeError, match="despawn_with must name an int field"):
        component(despawn_with="x")(type("Odd", (), {"__annotations__": {"x": float}}))


@component(despawn_with="owner", sealed=True)
class Pet:
    owner: int = 0


@pytest.mark.parametrize("by_esper", [False, True])
def test_entities_go_with_their_owners_and_their_hooks_are_called(world, log, by_esper):
    owner, other = world.spawn(Fuel()), world.spawn(Fuel())
    flea = world.spawn(Pet(world.spawn(Pet(owner))), Lamp())
    kept = world.spawn(Pet(other))
    esper.delete_entity(owner) if by_esper else world.despawn(owner)
    world.step()
    assert ([row[0] for row in world.query(Pet)], log[-1][:2]) == ([kept], ("off", flea))


def test_a_sealed_component_warns_of_a_misspelt_field():
    with pytest.warns(UserWarning, match="Did you mean owner"):
        Pet().ownre = 3


@dataclass
class Tide(Resource):
    calls: list = field(default_factory=list)

    def begin_step(self, world):
        self.calls.append(("begin", world.steps))

    def end_step(self, world):
        self.calls.append(("end", world.steps))

    def after_restore(self, world):
        self.calls.append(("restored", world.steps))


@system
def surf(tide: Tide):
    tide.calls.append("system")


class Surf(System):
    needs = (Tide,)

    def process(self, dt):
        surf(self.world.resources[Tide])


@pytest.mark.parametrize("make", [lambda: surf, Surf], ids=["function", "class"])
def test_a_system_brings_its_resource_which_takes_part_in_steps_and_state(make, tmp_path):
    world, one_step = World([make()]), [("begin", 0), "system", ("end", 0)]
    empty = world.state_hash()
    world.step()
    saved = world.snapshot()
    world.save(tmp_path / "game")
    world.step()
    world.restore(saved)
    (other := World([make()])).load(tmp_path / "game")
    for each in (world, other):
        each.step()
        then = [("restored", 1), ("begin", 1), "system", ("end", 1)]
        assert each.resources[Tide].calls == one_step + then
    world.systems.clear()
    del world.resources[Tide]
    world.step()
    assert (Tide in world.resources, empty == World().state_hash()) == (False, False)


@dataclass
class Bit(PairEvent):
    biter: int
    target: int


@dataclass
class Met(PairEvent):
    a: int
    b: int

    def swapped_pair(self):
        return Met(self.b, self.a)


def test_between_filters_a_games_own_events(world):
    dog, man, heard = world.spawn(Pet()), world.spawn(Fuel()), []
    for kind in (Bit, Met):
        world.on(kind, heard.append, between=(Pet, man))
        world.emit(kind(dog, man))
        world.emit(kind(man, dog))
        world.emit(kind(dog, dog))
    world.step()
    assert heard == [Bit(dog, man), Met(dog, man), Met(dog, man)]
    with pytest.raises(TypeError, match="make Order a PairEvent"):
        world.on(Order, print, between=(dog, man))


def test_single_names_none_and_several(world):
    with pytest.raises(LookupError, match="to have Fuel and Pet, but none does"):
        world.single(Fuel, Pet)
    first, second = world.spawn(fuel := Fuel()), world.spawn(Fuel(), Pet())
    with pytest.raises(LookupError, match=f"2 do: {first}, {second}"):
        world.single(Fuel)
    assert world.single(Fuel, without=Pet) == (first, fuel)
    with pytest.raises(KeyError, match="Entity 9 does not exist"):
        world.components(9)


def test_the_center_is_that_of_the_collider_or_else_of_the_sprite(world):
    image = Image(np.zeros((4, 10, 4), np.uint8))
    turned = Sprite(image, scale=2, rotation=90, offset=(1, 0))
    parts = [
        [],
        [Collider(Box(10, 4, offset=(1, 1))), Sprite(image, scale=9)],
        [Collider(Box(10, 4), rotation=90), Spin()],
        [Sprite(image, anchor=(1, 0.5))],
        [turned],
    ]
    entities = [world.spawn(Position(100, 200), *each) for each in parts]
    centers = [(100, 200), (106, 203), (98, 205), (95, 200), (97, 210)]
    assert list(map(world.center, entities)) == centers
    assert list(map(world.bounds, entities[:3])) == [
        (100, 200, 100, 200),
        (101, 201, 111, 205),
        (96, 200, 100, 210),
    ]


def test_motion_says_where_the_step_began(make_world):
    world = make_world([VerletSystem()], dt=0.5)
    ball = world.spawn(*body(0, 0, Circle(1)), Spin(20), velocity=(8, 0))
    world.step(2)
    motion = world.get(ball, Motion)
    assert (motion.start_x, motion.start_rotation, motion.rotation) == (4, 10, 20)
    motion.start_x = 7
    assert world.velocity(ball) == (2, 0)
    assert not world.has(world.spawn(Position(0, 0), Static()), Motion)


@pytest.mark.parametrize("count", [3, 200])
def test_touching_between_agrees_with_touching(make_world, count):
    world = make_world(physics_systems((0, 0)))
    for n in range(count):
        world.spawn(*body(3 * n, 0, Circle(5), sensor=True), *[Fuel()] * (n % 3 > 0))
    world.step()
    for first, second in ((Fuel, Fuel), (Fuel, None), (2, Collider), (Pet, None)):
        are = [
            {each} if each == 2 else {row[0] for row in world.query(each or Position)}
            for each in (first, second)
        ]
        wanted = [(a, b) for a in sorted(are[0]) for b in world.touching(a) if b in are[1]]
        assert sorted(zip(*world.touching_between(first, second), strict=True)) == wanted
        assert wanted or first is Pet


def test_between_passes_on_an_event_that_is_false(world):
    class Missed(Bit):
        def __bool__(self):
            return False

    dog, man, heard = world.spawn(Pet()), world.spawn(Fuel()), []
    world.on(Missed, heard.append, between=(Pet, man))
    world.emit(Missed(dog, man))
    world.step()
    assert heard == [Missed(dog, man)]
