"""Every mover, crossed with everything that can happen to it. docs/movement.md has the rule."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import pytest
from scenery import where

from ecs_dino import World
from ecs_dino.app import App
from ecs_dino.components import (
    Character,
    Chase,
    Collider,
    Controls,
    Dash,
    FollowPath,
    FollowRoute,
    Health,
    Kinematic,
    Parent,
    Patrol,
    Position,
    Static,
    TopDown,
    Tween,
    Velocity,
    body,
    facing_of,
)
from ecs_dino.geometry import Box
from ecs_dino.systems import game_systems

PACE, SIZE, GOAL = 120, 16, 1  # Each goes right at this speed. The goal is the first entity.
SIDE, ABOVE = (0, -1800), (0, 0)


def runner():
    return Character(run_speed=PACE, acceleration_time=0)


def walker(speed=PACE):
    return TopDown(speed, acceleration_time=0)


def route():
    return FollowRoute(GOAL, PACE)


@dataclass
class Mover:
    gravity: tuple
    parts: Callable  # That it is spawned with.
    start: Callable  # Those that set it going.
    is_kinematic: bool = False
    steers: bool = True  # It takes up its pace again by itself.
    dashes: bool = False


def slow_runner():
    return [Character(run_speed=PACE / 2, acceleration_time=0)]


MOVERS = {
    "controls": Mover(SIDE, lambda: [runner()], lambda: [Controls()]),
    "patrol": Mover(SIDE, lambda: [runner()], lambda: [Patrol(direction=1, pace=1)]),
    "chase": Mover(SIDE, lambda: [runner()], lambda: [Chase(GOAL, 9000)]),
    "chase over patrol": Mover(
        SIDE, lambda: [runner()], lambda: [Chase(GOAL, 9000), Patrol(direction=-1)]
    ),
    "dash": Mover(SIDE, slow_runner, lambda: [Dash(PACE, 0, 9)], dashes=True),
    "slide": Mover(SIDE, list, lambda: [Velocity(PACE, 0)], steers=False),
    "path": Mover(SIDE, list, lambda: [FollowPath([(3000, 0)], PACE)], is_kinematic=True),
    "kinematic": Mover(SIDE, list, lambda: [Kinematic(PACE, 0)], is_kinematic=True),
    "controls from above": Mover(ABOVE, lambda: [walker()], lambda: [Controls()]),
    "dash from above": Mover(ABOVE, lambda: [walker(60)], lambda: [Dash(PACE, 0, 9)], dashes=True),
    "drift": Mover(ABOVE, list, lambda: [Velocity(PACE, 0)], steers=False),
    "route": Mover(ABOVE, list, lambda: [route()]),
    "kinematic route": Mover(ABOVE, list, lambda: [route()], is_kinematic=True),
    "route over controls": Mover(ABOVE, lambda: [walker(30)], lambda: [route(), Controls()]),
    "route of a character": Mover(ABOVE, slow_runner, lambda: [route(), Patrol(direction=-1)]),
    "kinematic route over path": Mover(
        ABOVE, list, lambda: [FollowPath([(0, 900)]), route()], True
    ),
}
MOVERS |= {
    f"tween over {name}": Mover(
        MOVERS[name].gravity,
        lambda name=name: [*MOVERS[name].parts()],
        lambda name=name: [*MOVERS[name].start(), Tween(Position, 9, x=-PACE * 9)],
    )
    for name in ("controls", "controls from above", "route", "drift")
}


class Scene:
    def __init__(self, name, *, sleep=False, wait=0, floor=Static):
        self.mover = mover = MOVERS[name]
        self.is_tweened, self.is_routed = name.startswith("tween"), "route" in name
        self.way = -1 if self.is_tweened else 1
        self.world = world = World(game_systems(mover.gravity, sleep=sleep))
        world.spawn(Position(3000, 0), Collider(Box(SIZE, SIZE), sensor=True))
        if mover.gravity == SIDE:
            world.spawn(Position(-5000, -20), Collider(Box(10_000, 20)), floor())
        solid = body(0, 0, Box(SIZE, SIZE))
        solid = (solid[0], solid[-1]) if mover.is_kinematic else solid
        self.it = world.spawn(*solid, Health(9), *mover.parts())
        world.step(wait)
        world.input.press("right")
        world.add(self.it, *mover.start())
        world.step(10)

    @property
    def xy(self):
        return where(self.world, self.it)

    def travel(self, steps):
        x, y = self.xy
        self.world.step(steps)
        return self.xy[0] - x, self.xy[1] - y

    def keeps_pace(self):
        return self.travel(30) == near(self.way * PACE / 2, 0)


def near(*values):
    return pytest.approx(values, abs=0.05)


each_mover = pytest.mark.parametrize("name", MOVERS)


@each_mover
def test_left_alone(name):
    assert Scene(name).keeps_pace()


@each_mover
def test_a_hit(name):
    scene = Scene(name)
    world, mover, (x, _) = scene.world, scene.mover, scene.xy
    foe = world.spawn(Position(x + 50, SIZE / 2))
    assert world.hurt(scene.it, by=foe, knock_back=200, stun=0.1)
    thrown = -200 * (math.sqrt(0.5) if mover.gravity == SIDE else 1)
    if scene.is_tweened or (mover.is_kinematic and not scene.is_routed):
        speed = scene.way * PACE
    else:
        speed = 0 if mover.is_kinematic else thrown
    assert scene.travel(6)[0] == pytest.approx(speed * 0.1, abs=0.05)
    world.step(30)
    after = 0 if mover.dashes else scene.way * PACE if mover.steers else thrown
    assert scene.travel(30) == near(after / 2, 0)


@each_mover
@pytest.mark.parametrize("axis", ["x", "y"])
def test_a_tween(name, axis):
    scene = Scene(name)
    world, start, along = scene.world, scene.xy, "xy".index(axis)
    distance = {"x": -90, "y": 60}[axis]
    world.spawn(Tween(Position, 0.5, of=scene.it, **{axis: start[along] + distance}))
    lead = -PACE / 60 * (scene.is_tweened and axis == "x")  # The older tween has this step first.
    assert scene.travel(10)[along] == pytest.approx(lead + (distance - lead) / 3, abs=0.05)
    world.step(20)
    assert scene.xy[along] == pytest.approx(start[along] + distance, abs=1e-6)
    if not scene.mover.is_kinematic:
        assert world.velocity(scene.it)[along] == pytest.approx(0, abs=1e-6)
    if axis == "y":
        assert scene.xy[0] - start[0] == pytest.approx(scene.way * PACE / 2, abs=0.05)
    else:
        world.step(5)
        goes_on = scene.mover.steers and name != "tween over drift"
        assert scene.travel(30) == near(PACE / 2 * goes_on, 0)


@each_mover
def test_a_parent(name):
    scene = Scene(name)
    world = scene.world
    crane = world.spawn(Position(-200, 100), Kinematic(-30, 60))
    world.add(scene.it, Parent(crane, (5, -20)))
    for _ in range(20):
        world.step()
        x, y = where(world, crane)
        assert scene.xy == near(x + 5, y - 20)
    if not scene.mover.is_kinematic:
        assert world.velocity(scene.it) == near(-30, 60)


@each_mover
@pytest.mark.parametrize("kind", ["plain", "kinematic", "dynamic"])
def test_a_solid_child(name, kind):
    scene = Scene(name)
    position, previous, acceleration, collider = body(*scene.xy, Box(12, 8))
    parts = {"plain": [], "kinematic": [Kinematic()], "dynamic": [previous, acceleration]}[kind]
    child = scene.world.spawn(position, collider, Parent(scene.it, (10, 4)), *parts)
    assert scene.keeps_pace()
    x, y = scene.xy
    is_mirrored = facing_of(scene.world, scene.it)[0] < 0
    assert where(scene.world, child) == near(x + (SIZE - 10 - 12 if is_mirrored else 10), y + 4)


@each_mover
def test_a_moving_platform(name):
    if MOVERS[name].gravity == SIDE:  # Its floor rises, and moves to the right.
        scene = Scene(name, floor=lambda: Kinematic(30, 12))
        is_carried = scene.world.has(scene.it, Character) and not scene.is_tweened
        expected = scene.way * PACE + 30 * is_carried, 12 * (not scene.mover.is_kinematic)
    else:  # A wall sweeps up the room.
        scene = Scene(name)
        scene.world.spawn(Position(-5000, -20), Collider(Box(10_000, 20)), Kinematic(0, 12))
        scene.world.step(5)
        expected = scene.way * PACE, 12 * (not scene.mover.is_kinematic)
    assert scene.travel(60) == pytest.approx(expected, abs=0.1)


@each_mover
def test_a_pause(name):
    scene, twin = Scene(name), Scene(name)
    app = App(scene.world)
    app.push(World([]), overlay=True)
    app.step(30)
    assert scene.xy == twin.xy
    app.pop()
    scene.world.input.press("right")
    app.step(30)
    twin.world.step(30)
    assert scene.xy == twin.xy


@each_mover
def test_sleep(name):
    assert Scene(name, sleep=True, wait=120).keeps_pace()


@each_mover
@pytest.mark.parametrize("through", ["a restore", "a load"])
def test_going_back_to_the_middle_of_a_knock_back_and_a_tween(name, through, tmp_path):
    scene, other = Scene(name), Scene(name)
    world = scene.world
    world.hurt(scene.it, by=GOAL, knock_back=200)
    world.spawn(Tween(Position, 0.2, of=scene.it, y=30))
    world.spawn(Parent(scene.it, (4, 4)), Collider(Box(20, 4)))
    world.step(4)
    if through == "a restore":
        other.world.restore(world.snapshot())
    else:
        world.save(tmp_path / "game")
        other.world.load(tmp_path / "game")
    for _ in range(4):
        world.step(10)
        other.world.step(10)
        assert other.xy == scene.xy
    assert other.world.state_hash() == world.state_hash()
