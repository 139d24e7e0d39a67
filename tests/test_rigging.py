import math

import numpy as np
import pytest
from mechanics import G, earth, ground, nail, place, track

from ecs_dino import JointBroken
from ecs_dino.components import Collider, DistanceJoint, Fill, body
from ecs_dino.geometry import Circle
from ecs_dino.rigging import cloth, rope


def joints(world, rig):
    return [world.get(each, DistanceJoint) for each in rig.joints]


@pytest.mark.parametrize(
    ("tied", "xs"),
    [("", [0, 20, 40, 60]), ("a", [20, 40, 60]), ("b", [0, 20, 40]), ("ab", [20, 40])],
)
def test_a_rope_has_a_bead_at_each_loose_end_and_none_at_a_tied_one(tied, xs):
    world = earth()
    ends = {end: nail(world, 500, 500) for end in tied}
    rig = rope(world, (0, 7), (60, 7), spacing=21, **ends)
    assert np.allclose([place(world, bead) for bead in rig.beads], [(x, 7) for x in xs])
    assert [joint.length for joint in joints(world, rig)] == pytest.approx([20] * 3)
    spans = [((x, 7), (x + 20, 7)) for x in (0, 20, 40)]
    assert np.allclose([joint.anchors for joint in joints(world, rig)], spans)


def test_a_rope_can_have_both_ends_on_one_entity():
    world = earth()
    frame = nail(world, 0, 0)
    rig = rope(world, (0, 0), (60, 0), a=frame, b=frame, spacing=20)
    spans = [((x, 0), (x + 20, 0)) for x in (0, 20, 40)]
    assert np.allclose([joint.anchors for joint in joints(world, rig)], spans)


def test_a_weight_hangs_at_the_ropes_length_and_its_top_bears_everything():
    world = earth()
    weight = world.spawn(*body(0, -120, Circle(5), mass=2))
    rig = rope(world, (0, 0), (0, -120), a=nail(world, 0, 0), b=weight)
    world.step(120)
    assert place(world, weight) == pytest.approx((0, -120), abs=0.5)
    forces = [joint.force for joint in joints(world, rig)]
    assert forces == pytest.approx([(2 + 0.1 * below) * G for below in range(9, -1, -1)], rel=0.01)


def test_a_long_rope_hangs_as_a_catenary_from_the_start():
    # y = 100 cosh(x / 100), from x = -100 to 100.
    world = earth()
    posts = {"a": nail(world, -100, 0), "b": nail(world, 100, 0)}
    rig = rope(world, (-100, 0), (100, 0), length=200 * math.sinh(1), **posts)
    middle = track(world, 300, lambda: place(world, rig.beads[len(rig.beads) // 2]))
    assert np.abs(middle - (0, -100 * (math.cosh(1) - 1))).max() < 3


@pytest.mark.parametrize("end", [(100, 0), (-60, 70), (0, -50), (0, 0)])
def test_a_long_rope_starts_between_its_ends_with_no_link_stretched(end):
    world = earth()
    beads = np.array([place(world, bead) for bead in rope(world, (0, 0), end, length=240).beads])
    links = np.hypot(*np.diff(beads, axis=0).T)
    assert np.allclose(beads[[0, -1]], [(0, 0), end])
    assert (np.median(links), links.max()) == pytest.approx((12, 12), abs=0.01)


@pytest.mark.parametrize(("options", "y"), [({}, 20 - G / 2), ({"collides_with": 1}, 3)])
def test_beads_pass_through_things_unless_asked(options, y):
    world = earth()
    ground(world)
    rig = rope(world, (0, 20), (60, 20), radius=3, **options)
    world.step(60)
    assert place(world, rig.beads[2])[1] == pytest.approx(y, rel=0.02)


@pytest.mark.parametrize(("share", "breaks"), [(1.2, False), (0.8, True)])
def test_a_rope_snaps_under_too_great_a_weight(share, breaks):
    world = earth()
    weight = world.spawn(*body(0, -36, Circle(5), mass=5))
    hook = nail(world, 0, 0)
    rope(world, (0, 0), (0, -36), a=hook, b=weight, break_force=share * 5 * G)
    world.step(60)
    assert (bool(world.events_of(JointBroken)), place(world, weight)[1] < -100) == (breaks, breaks)


def test_a_cloth_hangs_from_its_top_row_as_a_grid():
    world = earth()
    rig = cloth(world, (10, 50), 4, 3, a=nail(world, 0, 0), spacing=10)
    assert len(rig.joints) == 4 + 3 * 3 + 4 * 2  # To the rail, across and down.
    world.step(120)
    grid = [(x, y) for y in (50, 40, 30) for x in (10, 20, 30, 40)]
    assert np.allclose([place(world, bead) for bead in rig.beads], grid, atol=0.1)


def test_a_cloth_tears_where_it_is_pulled_and_the_rest_hangs_on():
    world = earth()
    rig = cloth(world, (0, 0), 8, 4, a=nail(world, 0, 0), break_force=10 * G)
    world.step(30)
    assert all(map(world.exists, rig.joints))
    world.get(corner := rig.beads[-1], Collider).mass = 50
    world.step(120)
    assert place(world, corner)[1] < -300
    assert math.hypot(*place(world, rig.beads[-8])) < 3 * 12 + 1


def test_the_colour_goes_on_each_joint_and_other_keywords_on_each_bead():
    world = earth()
    red, unseen = (
        cloth(world, (0, 0), 2, 2, color="red", mass=3),
        rope(world, (0, 0), (9, 9), color=None),
    )
    assert [(entity, fill.color) for entity, fill in world.query(Fill)] == [
        (joint, "red") for joint in red.joints
    ]
    assert [world.get(rig.beads[0], Collider).mass for rig in (red, unseen)] == [3, 0.1]


ENDS = (0, 0), (60, 0)


@pytest.mark.parametrize(
    ("make", "arguments", "options", "cause"),
    [
        (rope, ENDS, {"a": 1, "b": 99}, "entity 99 does not exist"),
        (rope, ENDS, {"length": -5}, "length must be .* got -5"),
        (rope, ENDS, {"spacing": 0}, "spacing must be"),
        (rope, ENDS, {"spacing": 1e-6}, "60,000,000 beads is past the limit"),
        (rope, ENDS, {"spacing": 1e-320}, "past the limit"),
        (rope, ENDS, {"radius": -1}, "radius"),
        (rope, ENDS, {"color": "no such colour"}, "no such colour"),
        (rope, ENDS, {"break_force": -1}, "break_force must be 0 or more"),
        (rope, ((0, 0), (0, 0)), {}, "length must be"),
        (rope, ((0, 0), (math.nan, 0)), {}, "end must be finite"),
        (cloth, ((0, 0), 3, 3), {"a": 99}, "entity 99 does not exist"),
        (cloth, ((0, 0), 3, 3), {"mass": 0}, "mass"),
        (cloth, ((0, 0), 0, 3), {}, "columns must be .* got 0"),
        (cloth, ((0, 0), -2, -3), {}, "columns must be .* got -2"),
        (cloth, ((0, 0), 3, 2.5), {}, "rows must be .* got 2.5"),
        (cloth, ((0, 0), 1000, 1000), {}, "1,000,000 beads is past the limit"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing_half_made(make, arguments, options, cause):
    world = earth()
    hook = nail(world, 0, 0)
    with pytest.raises((ValueError, TypeError), match=cause):
        make(world, *arguments, **options)
    world.step()
    assert (world.exists(hook), world.query(Collider), world.query(DistanceJoint)) == (True, [], [])
