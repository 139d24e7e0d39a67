import pytest
from mechanics import angle, centre, earth, ground, nail, place, spinner

from ecs_dino.components import (
    Acceleration,
    Collider,
    Decoration,
    DistanceJoint,
    GravityScale,
    Kinematic,
    PivotJoint,
    Position,
    PrevPosition,
    Spin,
    Static,
    body,
)
from ecs_dino.geometry import Box, Circle


@pytest.fixture(params=[False, True], ids=["plain", "spinning"])
def scene(request):
    """Two towers of three boxes, asleep."""
    world = earth(sleep=True)
    floor, extra = ground(world), [Spin] * request.param
    towers = [
        [
            world.spawn(*body(x, 20 * n, Box(20, 20), friction=0.6), *(kind() for kind in extra))
            for n in range(3)
        ]
        for x in (0, 200)
    ]
    world.step(60)
    assert all(map(world.is_asleep, towers[0] + towers[1]))
    return world, floor, *towers


def test_nothing_sleeps_unless_asked():
    world = earth()
    ground(world)
    box = world.spawn(*body(0, 0, Box(20, 20)))
    world.step(120)
    assert not world.is_asleep(box)


def test_sleepers_stay_put_and_in_touch_with_no_events(scene):
    world, floor, tower, _ = scene
    before = [tuple(place(world, box)) for box in tower]
    world.step(120)
    assert [tuple(place(world, box)) for box in tower] == before
    assert (world.events, world.velocity(tower[2])) == ([], (0, 0))
    assert [world.touching(box) for box in tower] == [
        [floor, tower[1]],
        [tower[0], tower[2]],
        [tower[1]],
    ]
    world.set_velocity(tower[2], 1, 0)
    world.step(120)
    assert (world.events, world.is_asleep(tower[2])) == ([], True)


def shove(world, box):
    world.get(box, Acceleration).x = 3000


def resize(world, box):
    world.get(box, Collider).shape = Box(20, 10)


def weigh_down(world, box):
    world.get(box, Collider).mass = 2


DISTURBANCES = {
    "velocity": lambda world, box: world.set_velocity(box, 50, 0),
    "impulse": lambda world, box: world.apply_impulse(box, (50, 0), (0, 0)),
    "teleport": lambda world, box: world.teleport(box, -90, 0),
    "acceleration": shove,
    "shape": resize,
    "mass": weigh_down,
    "despawn": lambda world, box: world.despawn(box),
    "made static": lambda world, box: world.add(box, Static()),
    "ball": lambda world, _: world.spawn(*body(-6, 10, Circle(4)), velocity=(600, 0)),
    "platform": lambda world, _: world.spawn(
        Position(-10.2, 1), Collider(Box(10, 10)), Kinematic(30, 0)
    ),
    "new wall": lambda world, _: world.spawn(Position(-5, 1), Collider(Box(10, 10)), Static()),
    "joint": lambda world, box: world.spawn(DistanceJoint(nail(world, -50, 0), box, 10)),
}


@pytest.mark.parametrize("disturb", DISTURBANCES.values(), ids=DISTURBANCES)
def test_a_disturbance_wakes_its_whole_island_at_once_and_no_other(scene, disturb):
    world, _, tower, other = scene
    disturb(world, tower[0])
    world.step()
    assert [world.is_asleep(box) for box in tower[1:] + other] == [False] * 2 + [True] * 3


def lower(world, floor):
    world.get(floor, Position).y -= 500


def make_ghostly(world, floor):
    world.get(floor, Collider).collides_with = 0


@pytest.mark.parametrize("remove", [lambda world, floor: world.despawn(floor), lower, make_ghostly])
def test_an_island_falls_when_it_loses_its_support(scene, remove):
    world, floor, tower, _ = scene
    remove(world, floor)
    world.step(30)
    assert [world.velocity(box)[1] for box in tower] == pytest.approx([-250] * 3, rel=0.02)
    assert ("exit", floor, tower[0]) in [(event.kind, event.a, event.b) for event in world.events]


def test_a_hit_has_the_same_result_asleep_as_awake():
    results = []
    for sleep in (False, True):
        world = earth(sleep=sleep)
        ground(world)
        tower = [spinner(world, 0, 20 * n, Box(20, 20), friction=0.6) for n in range(3)]
        world.step(60)
        world.spawn(*body(-30, 50, Circle(5)), velocity=(500, 0))
        world.step(20)
        results.append([each for box in tower for each in (*centre(world, box), angle(world, box))])
    assert results[1] == pytest.approx(results[0], rel=0.05, abs=0.05)


def test_gravity_changing_or_sleep_ending_wakes_all(scene):
    world, _, tower, _ = scene
    world.systems[-1].sleep = False
    world.step()
    assert not world.is_asleep(tower[0])
    world.systems[-1].sleep = True
    world.step(60)
    world.systems[0].gravity = 0, 600
    world.step(6)
    assert world.velocity(tower[0])[1] == pytest.approx(60, rel=0.02)


def test_a_hanging_body_sleeps_until_its_joint_changes_or_goes():
    world = earth(sleep=True)
    bob, wheel = world.spawn(*body(0, -50, Circle(4))), spinner(world, 90, 0, Circle(8))
    cord, axle = DistanceJoint(nail(world, 0, 0), bob), PivotJoint(1 + wheel, wheel, (90, 0))
    joint, _ = world.spawn(cord), world.spawn(axle)
    world.step(60)
    assert world.is_asleep(bob)
    assert world.is_asleep(wheel)
    cord.length, axle.motor_speed = 51, 1
    world.step(120)
    assert (place(world, bob)[1], angle(world, wheel)) == pytest.approx((-51, 2), abs=0.05)
    assert world.is_asleep(bob)
    world.despawn(joint)
    world.step(30)
    assert world.velocity(bob)[1] == pytest.approx(-250, rel=0.02)


def test_a_sensor_sees_a_sleeper_and_does_not_wake_it(scene):
    world, _, tower, _ = scene
    beam = world.spawn(Position(-30, 45), Collider(Box(4, 4), sensor=True), Kinematic(120, 0))
    world.step(40)
    assert [(event.kind, event.a, event.b) for event in world.events] == [
        ("enter", tower[2], beam),
        ("exit", tower[2], beam),
    ]
    assert world.is_asleep(tower[2])


def test_a_decoration_that_spins_or_rests_changes_nothing():
    hashes = []
    for decorations in (0, 2):
        world = earth(sleep=True)
        ground(world)
        for n in range(decorations):
            world.spawn(Decoration(), Position(0, 0), PrevPosition(0, 0), GravityScale(0), Spin(n))
        for n in range(30):
            world.spawn(*body(0, 20 * n, Box(20, 20), mass=30))
        hashes.append([world.step(20) or world.state_hash() for _ in range(9)])
    assert hashes[0] == hashes[1]
