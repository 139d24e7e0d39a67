import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pytest
from scenery import block, floor

from ecs_dino import ContactEvent, System, World
from ecs_dino.components import Collider, Kinematic, Position, PrevPosition, Spin, Static, body
from ecs_dino.geometry import Box, Circle
from ecs_dino.systems import BroadPhaseSystem, NarrowPhaseSystem, ResolutionSystem, physics_systems
from ecs_dino.testing import record_events, run_system


@dataclass
class Coin:
    pass


@pytest.fixture
def earth(broad_phase):
    return World(physics_systems((0, -1800), broad_phase))


def test_a_resting_body_enters_once(earth):
    ground = floor(earth)
    ball = earth.spawn(*body(0, 30, Circle(5)))
    earth.step(600)
    assert earth.events == [ContactEvent("enter", ground, ball)]
    assert earth.events[0].normal == (0, -1)
    assert earth.touching(ball) == [ground]
    assert earth.contacts() == [(ground, ball, (0, -1), pytest.approx(0), pytest.approx((0, 0)))]
    earth.step()
    assert earth.events == []


@pytest.mark.parametrize("speed", [100, 6000])
@pytest.mark.parametrize("kinematic", [False, True])
def test_passing_through_a_sensor_is_one_enter_and_one_exit(broad_phase, speed, kinematic):
    world = World(physics_systems((0, 0), broad_phase))
    coin = block(world, 130, -5, 2, 10, sensor=True)
    shot = world.spawn(*body(0, 0, Circle(2)), *[Kinematic()] * kinematic, velocity=(speed, 0))
    world.step(120)
    assert world.events == [ContactEvent("enter", coin, shot), ContactEvent("exit", coin, shot)]
    assert world.velocity(shot) == pytest.approx((speed, 0))


def test_handlers_may_despawn(earth):
    b = floor(earth)
    a = earth.spawn(*body(0, 10, Circle(5)))
    earth.on("enter", lambda event: earth.despawn(a))
    earth.on("exit", lambda event: earth.despawn(b))
    earth.step(30)
    assert not earth.exists(a)
    assert not earth.exists(b)


ENDINGS = {
    "despawn": lambda world, e: world.despawn(e),
    "no collider": lambda world, e: world.remove(e, Collider),
    "no position": lambda world, e: world.remove(e, Position),
    "teleport": lambda world, e: world.teleport(e, 0, 900),
    "layers": lambda world, e: setattr(world.get(e, Collider), "collides_with", 0),
    "static": lambda world, e: world.add(e, Static()),
    "no systems": lambda world, e: world.systems.clear(),
}


@pytest.mark.parametrize("ending", ENDINGS.values(), ids=ENDINGS)
def test_whatever_ends_a_contact_gives_one_exit(earth, ending):
    ground = floor(earth)
    ball = earth.spawn(*body(0, 5, Circle(5)))
    earth.step(2)
    ending(earth, ball)
    earth.step(5)
    assert earth.events == [ContactEvent("exit", ground, ball)]


def test_enters_and_exits_alternate_under_random_edits(earth):
    rng, alive = np.random.default_rng(4), []
    floor(earth)
    events = record_events(earth)
    for _ in range(300):
        shape = [Circle(6), Box(10, 10)][rng.integers(2)]
        alive.append(earth.spawn(*body(*rng.uniform(0, 60, 2), shape, sensor=rng.random() < 0.2)))
        victim = alive[rng.integers(len(alive))]
        earth.add(victim, [Static(), Kinematic(), Coin()][rng.integers(3)])
        if len(alive) > 25:
            earth.despawn(alive.pop(rng.integers(len(alive))))
        earth.step()
    for entity in alive:
        earth.despawn(entity)
    earth.step()
    inside = Counter()
    for event in events:
        inside[event.a, event.b] += 1 if event.kind == "enter" else -1
        assert inside[event.a, event.b] in (0, 1)
    assert len(inside) > 200
    assert inside.total() == 0


def test_between_selects_and_orders_the_pair_even_after_a_despawn(earth):
    floor(earth)
    coin = block(earth, -5, 30, 10, 10, Static(), Coin(), sensor=True)
    ball = earth.spawn(*body(0, 60, Circle(5)))
    seen = []
    earth.on("exit", seen.append, between=(ball, Coin))
    earth.on("enter", seen.append, between=(PrevPosition, Coin))
    earth.on("enter", lambda event: earth.despawn(event.b), between=(None, Coin))
    earth.step(60)
    assert seen == [ContactEvent("enter", ball, coin), ContactEvent("exit", ball, coin)]


def test_a_handler_can_remove_itself_and_an_unknown_kind_is_named(earth):
    floor(earth)
    calls = []

    def once(event):
        calls.append(event)
        earth.off("enter", once)

    earth.on("enter", once)
    for x in (0, 50):
        earth.spawn(*body(x, 5, Circle(5)))
    earth.step(5)
    assert len(calls) == 1
    with pytest.warns(UserWarning, match=r"'entered'.*'enter'"):
        earth.on("entered", once)


@pytest.mark.parametrize("place", [0, 5])
def test_a_system_sees_each_event_once_however_many_steps_run(earth, place):
    seen = []

    class Listener(System):
        def process(self, dt):
            seen.extend(self.world.events)

    earth.systems.insert(place, Listener())
    floor(earth)
    earth.spawn(*body(0, 20, Circle(5)))
    earth.step(60)
    assert [event.kind for event in seen] == ["enter"]


def test_the_collision_systems_each_run_alone(world, broad_phase):
    wall = block(world, 0, 0, 20, 20)
    ball = world.spawn(*body(10, 23, Circle(5)))
    near_miss = world.spawn(*body(24, -4, Circle(5)))
    broad = BroadPhaseSystem(broad_phase)
    run_system(world, broad)
    assert (broad.pairs, world.events) == ([(wall, ball), (wall, near_miss)], [])
    run_system(world, NarrowPhaseSystem())
    assert world.events == [ContactEvent("enter", wall, ball)]
    assert world.get(ball, Position).y == 23
    run_system(world, ResolutionSystem(), steps=20)
    assert world.get(ball, Position).y == pytest.approx(25, abs=0.01)


@pytest.mark.parametrize("spins", [False, True])
def test_an_enter_tells_where_and_how_hard(spins):
    world = World(physics_systems((0, 0)))
    extra = [Spin] * spins
    light = world.spawn(
        *body(0, 5, Circle(4), restitution=0.5), *(kind() for kind in extra), velocity=(300, 0)
    )
    heavy = world.spawn(*body(40, 0, Box(10, 10), mass=3), *(kind() for kind in extra))
    heard = []
    world.on("enter", heard.append, between=(heavy, light))
    world.step(10)
    [event] = heard
    assert event.point == pytest.approx((40, 5), abs=2)  # The box has moved on with the blow.
    assert (event.speed, event.impulse) == pytest.approx((300, 1.5 * 300 * 3 / 4))
    assert 3 * world.velocity(heavy)[0] == pytest.approx(event.impulse)


def test_the_blow_of_a_spinning_blade_is_that_of_its_tip():
    world = World(physics_systems((0, 0)))
    world.spawn(Position(0, 0), Collider(Box(100, 2, offset=(0, -2))), Kinematic(), Spin(90))
    world.spawn(*body(80, 10, Circle(2), mass=2))
    world.step(6)
    [event] = world.events
    tip = math.radians(90) * math.hypot(80, 10)
    assert (event.speed, event.impulse) == pytest.approx((tip, 2 * tip), rel=0.01)
    assert event.point == pytest.approx((80, 9), abs=2)


def test_a_sensor_is_entered_at_a_speed_and_with_no_impulse():
    world = World(physics_systems((0, 0)))
    world.spawn(Position(20, -10), Collider(Box(30, 20), sensor=True), Static())
    world.spawn(*body(0, 0, Circle(2)), velocity=(120, 0))
    world.step(12)
    [event] = world.events
    assert (event.speed, event.impulse, *event.point) == pytest.approx((120, 0, 20, 0))
