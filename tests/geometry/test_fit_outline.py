import math

import numpy as np
import pytest
import shapely
from mechanics import G, earth, place
from oracles import outlines

from ecs_dino.components import Collider, Position, Spin, Static, body
from ecs_dino.geometry import Circle, Mask, fit_outline

YS, XS = np.mgrid[299.5:0:-1, 0.5:400]


def area_of(shape):
    return shapely.union_all(
        [shapely.Polygon(points) for points, _ in outlines(shape._baked)], grid_size=1e-6
    )


def ball_on(pixels, x, y, radius):
    world = earth()
    world.spawn(Position(0, 0), Collider(fit_outline(Mask(pixels)), friction=1), Static())
    return world, world.spawn(*body(x, y, Circle(radius), friction=1), Spin())


@pytest.mark.parametrize("degrees", [5, 20, -20, 33, 45])
@pytest.mark.parametrize("radius", [2, 4, 12])
def test_a_ball_rolls_down_a_slope_of_pixels_as_far_as_a_disc_should(degrees, radius):
    angle = math.radians(degrees)
    depth = 150 + (XS - 200) * math.tan(angle) - YS
    caves = (depth > 10) & ((XS % 50 - 25) ** 2 + (YS % 50 - 25) ** 2 < 15**2)
    world, ball = ball_on((depth > 0) & ~caves, 200, 150 + radius / math.cos(angle), radius)
    start = place(world, ball)
    world.step(60)
    assert math.dist(start, place(world, ball)) == pytest.approx(
        2 / 3 * G * abs(math.sin(angle)) / 2, rel=0.05
    )


def test_a_ball_rolls_through_a_bowl_and_up_the_other_side():
    bowl = (XS - 200) ** 2 + (YS - 200) ** 2 < 150**2
    world, ball = ball_on(~bowl, 200 - 145 * 0.6, 200 - 145 * 0.8, 4)
    reach = max(world.step() or place(world, ball)[0] for _ in range(150))
    assert 200 + 145 * 0.6 * 0.7 < reach < 200 + 145 * 0.6 + 1  # Each corner takes a little.


def test_level_ground_beside_a_crater_stays_exactly_level():
    pixels = (YS < 100) & ((XS - 200) ** 2 + (YS - 120) ** 2 > 40**2)
    world, ball = ball_on(pixels, 100, 104, 4)
    world.step(120)
    assert place(world, ball) == pytest.approx((100, 104), abs=0.03)


def test_square_corners_holes_and_the_offset_are_kept():
    pixels = np.ones((12, 16), bool)
    pixels[2:6, 3:9] = False
    expected = shapely.box(5, -7, 21, 5) - shapely.box(8, -1, 14, 3)
    assert area_of(fit_outline(Mask(pixels, offset=(5, -7)))).equals(expected)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("tolerance", [0, 1, 2.5])
def test_it_differs_from_any_mask_only_near_the_edges(seed, tolerance):
    random, (ys, xs) = np.random.default_rng(seed), np.mgrid[:50, :70]
    pixels = random.random(xs.shape) < 0.02 * (seed % 3)
    for x, y, radius in random.uniform((0, 0, 1), (70, 50, 25), (6, 3)):
        pixels ^= (xs - x) ** 2 + (ys - y) ** 2 < radius**2
    exact, fitted = area_of(Mask(pixels)), area_of(fit_outline(Mask(pixels), tolerance))
    assert ((exact ^ fitted) - exact.boundary.buffer(tolerance + 0.51)).area < 1e-3


def test_a_lone_pixel_is_still_a_shape():
    assert area_of(fit_outline(Mask([[0, 1]], offset=(3, 4)))).equals(shapely.box(4, 4, 5, 5))


def test_what_cannot_be_fitted_is_named():
    with pytest.raises(ValueError, match="no solid pixel"):
        fit_outline(Mask([[0]]))
    with pytest.raises(ValueError, match="tolerance"):
        fit_outline(Mask([[1]]), -1)
    with pytest.raises(ValueError, match="2,400 points is past the limit"):
        fit_outline(Mask((XS % 10 < 5) & (YS % 20 < 5)))
