import copy
import math

import esper
import numpy as np
import pytest
from mechanics import (
    G,
    angle,
    centre,
    centred,
    earth,
    ground,
    momenta,
    nail,
    period,
    place,
    speed,
    spinner,
    track,
)

from ecs_dino import JointBroken, system
from ecs_dino.components import (
    Collider,
    Decoration,
    DistanceJoint,
    DragJoint,
    Kinematic,
    PivotJoint,
    Position,
    SliderJoint,
    Spin,
    Static,
    WeldJoint,
    WheelJoint,
    body,
)
from ecs_dino.geometry import Box, Circle


def ball(world, x, y, **collider):
    return world.spawn(*body(x, y, Circle(4), **collider))


def test_a_pendulum_has_its_period_and_keeps_its_swing():
    world = earth()
    bob = ball(world, 100 * math.sin(0.1), -100 * math.cos(0.1))
    world.spawn(DistanceJoint(nail(world, 0, 0), bob))
    xs = track(world, 1200, lambda: place(world, bob)[0])
    assert period(xs) == pytest.approx(
        2 * math.pi * math.sqrt(100 / G) * (1 + 0.1**2 / 16), rel=0.002
    )
    assert xs[-180:].max() == pytest.approx(100 * math.sin(0.1), rel=0.01)


def test_a_pendulum_let_go_level_comes_back_up():
    world = earth(1800)
    bob = ball(world, 100, 0)
    world.spawn(DistanceJoint(nail(world, 0, 0), bob))
    path = track(world, 600, lambda: place(world, bob))
    assert -8 < path[-120:, 1].max() < 0.5
    assert np.hypot(*path.T) == pytest.approx(100, abs=0.1)


def test_a_pinned_rod_has_the_period_of_two_thirds_of_its_length():
    world = earth()
    rod = spinner(world, 0, 0, Box(0.1, 90, offset=(-0.05, -90)), rotation=4)
    world.spawn(PivotJoint(nail(world, 50, 50), rod, (0, 0)))
    angles = track(world, 600, lambda: angle(world, rod))
    assert period(angles) == pytest.approx(2 * math.pi * math.sqrt(60 / G), rel=0.003)


@pytest.mark.parametrize("frequency", [0.5, 2, 8])
@pytest.mark.parametrize("mass", [1, 30])
def test_a_spring_has_its_frequency(frequency, mass):
    world = earth(0)
    a, b = ball(world, 0, 0), ball(world, 110, 0, mass=mass)
    world.spawn(DistanceJoint(a, b, 100, frequency=frequency))
    stretches = track(world, 600, lambda: place(world, b)[0] - place(world, a)[0] - 100)
    assert 1 / period(stretches) == pytest.approx(frequency, rel=0.01)
    assert frequency > 2 or stretches[-120:].max() == pytest.approx(10, rel=0.05)


def test_a_critically_damped_spring_sags_by_its_weight_and_does_not_overshoot():
    world = earth()
    bob = ball(world, 0, -50)
    world.spawn(DistanceJoint(nail(world, 0, 0), bob, frequency=1, damping_ratio=1))
    ys, sag = track(world, 240, lambda: place(world, bob)[1]), G / (2 * math.pi) ** 2
    assert (ys.min(), ys[-1]) == pytest.approx((-50 - sag, -50 - sag), abs=0.01)


def test_a_rope_is_slack_until_it_is_taut_and_bears_the_weight():
    world = earth()
    bob = ball(world, 0, -10, mass=3)
    joint = DistanceJoint(nail(world, 0, 0), bob, 100, rope=True)
    world.spawn(joint)
    world.step(20)
    assert (world.velocity(bob)[1], joint.force) == pytest.approx((-G / 3, 0))
    world.step(100)
    assert (place(world, bob)[1], joint.force) == pytest.approx((-100, 3 * G), rel=1e-3)
    joint.length = 60
    world.step(120)
    assert np.ravel(joint.anchors) == pytest.approx([0, 0, 0, -60], abs=60)
    assert place(world, bob)[1] > -60.1


def test_joined_bodies_keep_their_momentum_and_angular_momentum():
    world = earth(0)
    a, b = (
        spinner(world, 0, 0, Box(30, 6), 100, (40, 90)),
        spinner(world, 30, 0, Box(30, 6), mass=2),
    )
    world.spawn(PivotJoint(a, b, (30, 3)))
    before = momenta(world, [a, b])
    world.step(300)
    assert momenta(world, [a, b])[:3] == pytest.approx(before[:3], rel=0.005)


def test_a_motor_keeps_its_speed_and_stops_at_its_limit():
    world = earth()
    arm = spinner(world, 0, 0, Box(80, 6, offset=(0, -3)))
    hinge = PivotJoint(nail(world, 0, 0), arm, (0, 0), motor_speed=90, min_angle=-30, max_angle=120)
    world.spawn(hinge)
    world.step(60)
    assert (angle(world, arm), world.get(arm, Spin).speed) == pytest.approx((90, 90), abs=0.1)
    assert track(world, 60, lambda: angle(world, arm))[25:] == pytest.approx(120, abs=0.05)
    assert hinge.angle == pytest.approx(120, abs=0.05)
    hinge.motor_speed = -300
    world.step(25)
    hinge.motor_speed = None
    assert track(world, 120, lambda: angle(world, arm))[20:] == pytest.approx(-30, abs=0.05)


@pytest.mark.parametrize(("share", "holds"), [(1.02, True), (0.98, False)])
def test_a_brake_holds_no_more_than_its_torque(share, holds):
    world = earth()
    arm = spinner(world, 0, 0, Box(80, 6, offset=(0, -3)), mass=2)
    world.spawn(
        PivotJoint(nail(world, 0, 0), arm, (0, 0), motor_speed=0, motor_torque=share * 2 * G * 40)
    )
    world.step(60)
    assert (abs(angle(world, arm)) < 0.1) == holds


def test_a_weld_holds_out_a_beam_and_moves_two_as_one():
    world = earth()
    pieces = [nail(world, 0, 0), *(spinner(world, 20 * n, -2, Box(20, 4)) for n in range(6))]
    for n in range(6):
        world.spawn(WeldJoint(pieces[n], pieces[n + 1], (20 * n, 0)))
    world.step(120)
    assert centre(world, pieces[-1]) == pytest.approx((110, 0), abs=0.5)


def test_a_slider_runs_down_its_rail_to_its_limit_and_a_motor_lifts_it():
    world = earth()
    cart = spinner(world, 0, 0, centred(20, 10), 300)
    rail = SliderJoint(nail(world, 0, 0), cart, (4, -3), max_travel=100)
    world.spawn(rail)
    world.step(30)
    assert world.velocity(cart) == pytest.approx(np.multiply((0.8, -0.6), 0.6 * G / 2), rel=1e-3)
    world.step(60)
    assert (*place(world, cart), angle(world, cart)) == pytest.approx((80, -60, 0), abs=0.05)
    rail.motor_speed = -50
    world.step(60)
    assert (*place(world, cart), rail.travel) == pytest.approx((40, -30, 50), abs=0.1)


def test_a_car_sits_on_its_springs_and_drives_at_its_wheels_speed():
    world = earth()
    ground(world, 1)
    chassis = spinner(world, 0, 25, centred(80, 10), mass=10)
    wheels = [spinner(world, x, 10, Circle(10), friction=1) for x in (-30, 30)]
    axles = [WheelJoint(chassis, wheel, frequency=2, motor_torque=20_000) for wheel in wheels]
    for axle in axles:
        world.spawn(axle)
    world.step(120)
    assert place(world, chassis)[1] == pytest.approx(25 - G / (4 * math.pi) ** 2 / 2, abs=0.02)
    for axle in axles:
        axle.motor_speed = -math.degrees(20)
    world.step(180)
    assert (*world.velocity(chassis), angle(world, chassis)) == pytest.approx((200, 0, 0), abs=0.5)


@pytest.mark.parametrize("turns", [False, True])
@pytest.mark.parametrize(("weight", "most"), [(1, 0.02), (50, 0.02), (1000, 0.2)])
def test_a_chain_of_fifteen_links_hardly_stretches(weight, most, turns):
    world = earth()
    links, joints = [nail(world, 0, 0)], []
    for n in range(15):
        mass = weight if n == 14 else 1
        if turns:
            links.append(spinner(world, 20 * n, -2, Box(20, 4), mass=mass, collides_with=0))
            joints.append(PivotJoint(links[-2], links[-1], (20 * n, 0)))
        else:
            links.append(ball(world, 20 * n + 20, 0, mass=mass))
            joints.append(DistanceJoint(links[-2], links[-1]))
        world.spawn(joints[-1])
    gaps = track(world, 300, lambda: [math.dist(*joint.anchors) for joint in joints])
    assert np.abs(gaps - (0 if turns else 20)).sum(axis=1).max() / 300 < most


@pytest.mark.parametrize("count", [2, 3, 10, 20, 60])
def test_a_bridge_that_is_spawned_straight_calms_down(count):
    world = earth(1800)
    planks = [spinner(world, 30 * n, -4, Box(30, 8)) for n in range(count)]
    ends = [nail(world, 0, 0), *planks, nail(world, 0, 0)]
    for n in range(count + 1):
        world.spawn(PivotJoint(ends[n], ends[n + 1], (30 * n, 0)))
    speeds = track(world, 600, lambda: [speed(world, plank) for plank in planks])
    assert speeds[-60:].max() < (0.05 if count <= 10 else 0.3) * speeds[:60].max()
    assert centre(world, planks[count // 2])[1] > -0.05 * 30 * count


def test_a_joint_follows_a_kinematic_body():
    world = earth(0)
    crank = world.spawn(Position(0, 0), Collider(Circle(5)), Kinematic(60, 0), Spin(90))
    rider = ball(world, 50, 0)
    world.spawn(PivotJoint(crank, rider, (50, 0)))
    world.step(60)
    assert place(world, rider) == pytest.approx((60, 50), abs=0.1)


@pytest.mark.parametrize("collide", [False, True])
def test_jointed_bodies_collide_only_if_asked(collide):
    world = earth()
    floor, bob = ground(world), ball(world, 0, 20)
    world.spawn(DistanceJoint(floor, bob, 50, rope=True, collide=collide))
    world.step(120)
    assert place(world, bob)[1] == pytest.approx(4 if collide else -50, abs=0.1)
    assert world.touching(bob) == [floor] * collide


@pytest.mark.parametrize(("share", "breaks"), [(1.02, False), (0.98, True)])
@pytest.mark.parametrize("kind", [DistanceJoint, WeldJoint, SliderJoint])
def test_a_joint_breaks_past_its_force_with_an_event(kind, share, breaks):
    world, heard = earth(), []
    hook, bob = nail(world, 0, 0), ball(world, 0, -30, mass=2)
    joint = world.spawn(kind(hook, bob, break_force=share * 2 * G))
    world.on(JointBroken, heard.append, between=(bob, Static))
    world.step(30)
    assert (world.exists(joint), place(world, bob)[1] < -50) == (not breaks, breaks)
    assert heard == [JointBroken(joint, bob, hook, pytest.approx(2 * G, rel=1e-3))] * breaks


def test_despawning_a_body_ends_its_joints_and_no_others():
    world = earth()
    chain = [nail(world, 0, 0), *(ball(world, 0, -20 * n) for n in range(1, 5))]
    joints = [world.spawn(DistanceJoint(*chain[n : n + 2])) for n in range(4)]
    world.add(chain[1], WeldJoint(chain[1], chain[2]))
    world.step(5)
    world.despawn(chain[2])
    ball(world, 500, 0)  # It takes the row.
    world.step(30)
    assert [world.exists(joint) for joint in joints] == [True, False, False, True]
    assert (
        world.exists(chain[1]),
        world.has(chain[1], WeldJoint),
        world.events_of(JointBroken),
    ) == (True, False, [])
    assert place(world, chain[1]) == pytest.approx((0, -20), abs=0.01)
    assert place(world, chain[3]) - place(world, chain[4]) == pytest.approx((0, 20), abs=0.01)


def test_anchors_are_taken_as_the_joint_is_spawned():
    world = earth(0)
    a, b = spinner(world, 0, 0, Box(10, 10), rotation=90), spinner(world, 50, 0, Box(10, 10))
    joint = DistanceJoint(a, b, at_a=(-5, 10), at_b=(55, 10))
    world.spawn(joint)
    world.teleport(b, 80, 0)
    world.get(a, Collider).rotation = 0
    assert (joint.length, *np.ravel(joint.anchors)) == pytest.approx((60, 10, 5, 85, 10))
    assert copy.deepcopy(joint) == joint


def test_a_drag_does_not_pull_a_body_through_a_wall():
    world = earth()
    ground(world)
    box = spinner(world, 0, 0, Box(20, 20))
    world.spawn(hand := DragJoint(box, (10, 10)))
    hand.target = 10, -5000
    assert track(world, 60, lambda: centre(world, box)[1]).min() > 9.4


def test_joints_can_be_driven_in_bulk_and_from_compiled_systems():
    @system(compiled=True)
    def throttle(joint: PivotJoint):
        joint.motor_speed = joint.motor_torque / 1000

    world = earth(0)
    wheels = [spinner(world, 50 * n, 0, Circle(5)) for n in range(3)]
    for n, wheel in enumerate(wheels):
        world.spawn(PivotJoint(nail(world, 0, 0), wheel, (50 * n, 0), motor_torque=1e5))
    with world.select(PivotJoint) as (_, joints):
        joints.motor_speed[:2] = 10, 20
    world.step(2)
    assert [world.get(each, Spin).speed for each in wheels] == pytest.approx([10, 20, 0])
    world.systems.insert(0, throttle)
    world.step(2)
    assert [world.get(each, Spin).speed for each in wheels] == pytest.approx([100] * 3)
    world.systems.pop(0)
    world.columns(PivotJoint)["motor_speed"] = -30
    world.step(2)
    assert [world.get(each, Spin).speed for each in wheels] == pytest.approx([-30] * 3)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: DistanceJoint(1, 99), "DistanceJoint: entity 99 does not exist"),
        (lambda: PivotJoint(3, 3, (0, 0)), "PivotJoint joins entity 3 to itself"),
        (lambda: WeldJoint(1, 2), "WeldJoint: entities 1 and 2 are both Static"),
        (lambda: DistanceJoint(1, 3, -5), r"DistanceJoint.length must be 0 or more, got -5"),
        (lambda: WheelJoint(3, 4), "WheelJoint: entity 4 has no Position"),
        (lambda: SliderJoint(1, 3, (0, 0)), "SliderJoint.axis must be a direction"),
        (lambda: SliderJoint(1, 3, min_travel=2, max_travel=1), "min_travel, 2.0, is above"),
        (lambda: PivotJoint(1, 3, (0, math.nan)), "PivotJoint.at must be finite"),
        (lambda: PivotJoint(1, 3, (0, 0), motor_speed=9), "give entity 3 a Spin"),
        (lambda: DragJoint(1, (0, 0)), "DragJoint: entity 1 is Static"),
        (lambda: WeldJoint(1, 3, break_force=-1), "break_force must be 0 or more"),
    ],
)
def test_a_bad_joint_is_refused_by_name(make, cause):
    world = earth()
    nail(world, 0, 0), nail(world, 9, 0), ball(world, 20, 0), world.spawn()
    with pytest.raises(ValueError, match=cause):
        world.spawn(make())
    world.step()
    assert world.spawn() == 5


def test_a_bad_joint_from_plain_esper_comes_off_and_an_anchor_cannot_be_moved():
    world = earth()
    hook, bob = nail(world, 0, 0), ball(world, 20, 0)
    with world:
        esper.create_entity(DistanceJoint(hook, 99))
        good = esper.create_entity(pin := PivotJoint(hook, bob, (0, 0)))
    with pytest.raises(ValueError, match="entity 99 does not exist"):
        world.step()
    with pytest.raises(ValueError, match=r"PivotJoint\.at is fixed"):
        pin.at = 5, 5
    with pytest.raises(ValueError, match="is a Decoration"):
        world.spawn(WeldJoint(bob, world.spawn(Position(0, 0), Decoration())))
    world.step()
    assert (world.exists(good), pin.at) == (True, (0, 0))


@pytest.mark.parametrize("edit", ["despawn", "length", "collide"])
def test_reading_joints_while_changing_them_makes_each_link_once(edit, monkeypatch):
    world, count, made = earth(), 40, []
    for n in range(count):
        bob = world.spawn(*body(20 * n, 0, Circle(2), mass=1 + n))
        world.spawn(DistanceJoint(nail(world, 20 * n, 30), bob))
    world.step(30)
    links = DistanceJoint._links
    monkeypatch.setattr(DistanceJoint, "_links", lambda rows: made.append(len(rows)) or links(rows))
    for n, (entity, joint) in enumerate(world.query(DistanceJoint)):
        assert joint.force == pytest.approx(G * (1 + n), rel=0.01)
        assert np.allclose(joint.anchors, [(20 * n, 30), (20 * n, 0)], atol=0.1)
        if edit == "despawn":
            world.despawn(entity)
        else:
            setattr(joint, edit, {"length": 31, "collide": True}[edit])
    world.spawn(new := DistanceJoint(nail(world, 0, 0), bob))
    assert new.force == 0
    world.step()
    assert 0 < sum(made) <= 2 * (count + 1)  # Once to size the links, and once to fill them.
