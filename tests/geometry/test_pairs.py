import itertools
import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from oracles import KINDS, TOLERANCE, overlap_clearly, placed, random_shape
from shapely import affinity

from ecs_dino.geometry import (
    Box,
    Circle,
    Mask,
    Polygon,
    contact,
    contact_many,
    overlaps,
    overlaps_many,
)

SQUARE = [(0, 0), (10, 0), (10, 10), (0, 10)]


@pytest.mark.parametrize(("kind_a", "kind_b"), list(itertools.product(KINDS, KINDS)))
def test_every_pair_of_kinds_agrees_with_shapely(kind_a, kind_b):
    rng = np.random.default_rng([KINDS.index(kind_a), KINDS.index(kind_b)])
    seen = set()
    for _ in range(6):
        (a, twin_a), (b, twin_b) = random_shape(rng, kind_a), random_shape(rng, kind_b)
        b_xy = rng.uniform(-1000, 1000, 2)
        twin_b = placed(twin_b, b_xy)
        for a_xy in b_xy + rng.normal(0, 16, (10, 2)):
            here, found = placed(twin_a, a_xy), contact(a, a_xy, b, b_xy)
            assert overlaps(a, a_xy, b, b_xy) == (found is not None)
            seen.add(found is None)
            if found is None:
                assert not overlap_clearly(here, twin_b)
                continue
            assert here.distance(twin_b) < TOLERANCE
            assert math.hypot(*found.normal) == pytest.approx(1)
            moved = placed(here, np.multiply(found.normal, found.depth))
            assert not overlap_clearly(moved, twin_b)
            assert moved.distance(twin_b) < TOLERANCE
            point = shapely.Point(found.point)
            if {kind_a, kind_b} <= {"box", "circle", "convex"}:
                assert (
                    max(point.distance(here), point.distance(twin_b)) <= found.depth / 2 + TOLERANCE
                )
    assert seen == {True, False}


@pytest.mark.parametrize("kind", ["box", "circle", "convex", "concave"])
def test_a_turned_shape_agrees_with_shapely(kind):
    rng = np.random.default_rng(5)
    for degrees in [90, 180, -90, *rng.uniform(-400, 400, 6)]:
        shape, twin = random_shape(rng, kind)
        twin = affinity.rotate(twin, degrees, origin=(0, 0))
        assert shape.rotated(degrees).bounds == pytest.approx(twin.bounds, abs=TOLERANCE)
        for xy in rng.uniform(-25, 25, (20, 2)):
            wanted = twin.distance(shapely.Point(xy)) <= 1
            assert overlaps(shape.rotated(degrees), (0, 0), Circle(1), xy) == wanted


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("x", "y"), [(True, False), (False, True), (True, True)])
def test_a_flipped_shape_is_mirrored_within_its_bounds(kind, x, y):
    rng = np.random.default_rng(9)
    shape, twin = random_shape(rng, kind)
    left, bottom, right, top = shape.bounds
    middle = ((left + right) / 2, (bottom + top) / 2)
    twin = affinity.scale(twin, -1 if x else 1, -1 if y else 1, origin=middle)
    for xy in rng.uniform((left, bottom), (right, top), (60, 2)):
        wanted = twin.distance(shapely.Point(xy)) <= 0.2
        assert overlaps(shape.flipped(x, y), (0, 0), Circle(0.2), xy) == wanted


masks = arrays(bool, st.tuples(st.integers(1, 4), st.sampled_from([1, 5, 63, 64, 65, 130])))


@given(masks, masks, st.integers(-270, 270), st.integers(-9, 9))
def test_masks_agree_with_brute_force_at_half_pixels(a, b, half_x, half_y):
    def covered(pixels, x, y):
        doubled = np.kron(pixels[::-1], np.ones((2, 2)))
        return set(map(tuple, np.argwhere(doubled) + np.array([y, x])))

    wanted = bool(covered(a, half_x, half_y) & covered(b, 0, 0))
    xy = (half_x / 2, half_y / 2)
    assert overlaps(Mask(a), xy, Mask(b), (0, 0)) == wanted
    assert (contact(Mask(a), xy, Mask(b), (0, 0)) is not None) == wanted


def test_single_pixels_meet_across_every_word_boundary():
    for column, other in itertools.product([0, 63, 64, 127, 128], repeat=2):
        a, b = (Mask([np.arange(129) == at]) for at in (column, other))
        hits = [x for x in range(-130, 131) if overlaps(a, (x, 0), b, (0, 0))]
        assert hits == [other - column]


@pytest.mark.parametrize("a", [Box(10, 10), Polygon(SQUARE), Mask(np.ones((10, 10)))])
@pytest.mark.parametrize("b", [Box(10, 10), Polygon(SQUARE), Mask(np.ones((10, 10)))])
def test_flat_sides_that_touch_do_not_overlap_but_a_circle_does(a, b):
    assert not overlaps(a, (10, 3), b, (0, 0))
    assert not overlaps(a, (10, 10), b, (0, 0))
    assert overlaps(a, (9.999, 3), b, (0, 0))
    assert overlaps(Circle(5), (15, 3), b, (0, 0))
    assert overlaps(a, (0, 0), Circle(5), (13, 14))
    assert not overlaps(a, (0, 0), Circle(5), (13, 14.001))


def test_a_body_in_the_hollow_of_a_u_is_clear():
    #  #   #
    #  # o #
    #  #####
    u = Polygon([(0, 0), (30, 0), (30, 30), (20, 30), (20, 10), (10, 10), (10, 30), (0, 30)])
    assert not overlaps(Circle(3), (15, 20), u, (0, 0))
    assert overlaps(Circle(3), (15, 12), u, (0, 0))


def test_the_contact_of_two_circles():
    found = contact(Circle(5), (6, 0), Circle(3), (0, 0))
    assert found == ((1, 0), 2, (2, 0))


def test_arrays_of_pairs_match_single_pairs():
    rng = np.random.default_rng(2)
    shapes = [random_shape(rng, kind)[0] for kind in KINDS * 2] * 2
    positions = rng.uniform(0, 60, (len(shapes), 2))
    pairs = list(itertools.combinations(range(len(shapes)), 2))
    singles = [contact(shapes[i], positions[i], shapes[j], positions[j]) for i, j in pairs]
    assert overlaps_many(shapes, positions, pairs).tolist() == [c is not None for c in singles]
    _, depths, _ = contact_many(shapes, positions, pairs)
    np.testing.assert_array_equal(depths, [c.depth if c else np.nan for c in singles])


def test_one_shape_serves_every_position():
    hits = overlaps_many(Circle(1), [(0, 0), (2, 0), (5, 0)], [(0, 1), (1, 2)])
    assert hits.tolist() == [True, False]
    assert overlaps_many(Circle(1), [], []).shape == (0,)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: overlaps(Circle(1), (math.nan, 0), Circle(1), (0, 0)), "a_xy.*nan"),
        (lambda: overlaps_many(Circle(1), [(0, 0)], [(0, 1)]), "index 1"),
        (lambda: overlaps_many([Circle(1)], [(0, 0), (1, 1)], [(0, 1)]), "1 shapes but 2"),
        (lambda: contact_many(Circle(1), [(0, math.inf)], [(0, 0)]), "inf"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
