import math
import pickle

import numpy as np
import pytest
import shapely
from hypothesis import assume, given
from hypothesis import strategies as st
from oracles import outlines
from PIL import Image

from ecs_dino import graphics
from ecs_dino.components import Collider
from ecs_dino.geometry import Box, Circle, Compound, Mask, Polygon, contact, fit_boxes, fit_hull

L_SHAPE = np.array([[1, 0, 0, 0], [1, 0, 0, 0], [1, 1, 1, 1]], bool)


def pieces_of(shape):
    return [shapely.Polygon(points) for points, _ in outlines(shape._baked)]


@given(st.sets(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=3, max_size=14))
def test_a_polygon_on_a_lattice_splits_into_convex_pieces_that_cover_it(points):
    ring = sorted(points, key=lambda p: (math.atan2(p[1] - 3.1, p[0] - 2.93), p))
    twin = shapely.Polygon(ring)
    assume(twin.is_valid)
    pieces = pieces_of(Polygon(ring))
    assert all(piece.area == piece.convex_hull.area for piece in pieces)
    assert sum(piece.area for piece in pieces) == twin.area
    assert shapely.union_all(pieces).symmetric_difference(twin).area < 1e-9


def test_a_comb_of_two_thousand_points_splits():
    teeth = [(x + dx, y) for x in range(0, 1000, 2) for dx, y in [(0, 1), (0, 9), (1, 9), (1, 1)]]
    ring = [*teeth, (999, 0), (0, 0)]
    assert sum(piece.area for piece in pieces_of(Polygon(ring))) == 999 + 500 * 8


@pytest.mark.parametrize(
    "points",
    [
        [(0, 0), (10, 0), (10, 0), (0, 10)],
        [(0, 0), (5, 0), (10, 0), (5, 5), (0, 10), (0, 0)],
        [(0, 10), (10, 0), (0, 0), (0, 0), (0, 4)],
    ],
)
def test_repeated_and_collinear_points_and_winding_change_nothing(points):
    found = contact(Circle(2), (6, 6), Polygon(points), (0, 0))
    assert found.depth == pytest.approx(2 - math.sqrt(2))
    assert found.normal == pytest.approx((math.sqrt(0.5), math.sqrt(0.5)))


def nested(depth):
    shape = Box(1, 1)
    for _ in range(depth):
        shape = Compound([shape])
    return shape


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Box(0, 1), "width.*0"),
        (lambda: Box(1, -2), "height.*-2"),
        (lambda: Circle(math.nan), "radius.*nan"),
        (lambda: Circle(1, offset=(math.inf, 0)), "offset.*inf"),
        (lambda: Polygon([(0, 0), (9, 0), (0, 9), (9, 9)]), "edges at points 1 and 3 cross"),
        (lambda: Polygon([(0, 0), (1, 1), (2, 2)]), "zero area"),
        (lambda: Polygon([]), "zero area"),
        (lambda: Polygon([(0, 0), (1, math.nan), (2, 0)]), "nan"),
        (lambda: Polygon(np.zeros((1_000_000, 2))), "limit of 2,048"),
        (lambda: Compound([]), "empty"),
        (lambda: nested(33), "nesting 33"),
        (lambda: Mask(np.zeros((0, 3))), "non-empty"),
        (lambda: Mask(np.zeros((2, 2, 3))), "2D"),
        (lambda: Mask(np.zeros((1, 5000))), "limit of 4096"),
        (lambda: Collider(Mask(np.indices((800, 800)).sum(0) % 2)), "320,000 convex pieces"),
        (lambda: Mask(L_SHAPE).rotated(30), "cannot be rotated"),
        (lambda: fit_hull(Mask([[False]])), "no solid pixel"),
    ],
)
def test_a_bad_shape_names_its_fault(build, message):
    with pytest.raises(ValueError, match=message):
        build()


def test_a_compound_that_doubles_at_every_level_is_refused_early():
    def double(shape):
        for _ in range(30):
            shape = Compound([shape, shape])

    with pytest.raises(ValueError, match="limit of 250,000"):
        double(Box(1, 1))


def test_a_mask_is_the_alpha_above_a_threshold(tmp_path):
    image = Image.new("RGBA", (3, 1))
    image.putdata([(9, 9, 9, 0), (9, 9, 9, 1), (9, 9, 9, 200)])
    image.save(tmp_path / "dot.png")
    assert Mask.from_image(tmp_path / "dot.png").pixels.tolist() == [[False, True, True]]
    assert Mask.from_image(graphics.Image(image)) == Mask.from_image(image)
    assert Mask.from_image(image, threshold=1).pixels.tolist() == [[False, False, True]]


def test_an_unreadable_image_is_named(tmp_path):
    (tmp_path / "junk.png").write_text("not a picture")
    with pytest.raises(ValueError, match=r"junk\.png"):
        Mask.from_image(tmp_path / "junk.png")
    with pytest.raises(FileNotFoundError, match=r"gone\.png"):
        Mask.from_image(tmp_path / "gone.png")


def test_fitting_an_l_shape():
    hull = shapely.Polygon(fit_hull(Mask(L_SHAPE)).points)
    assert hull.equals(shapely.Polygon([(0, 0), (4, 0), (4, 1), (1, 3), (0, 3)]))
    assert fit_boxes(Mask(L_SHAPE), 1).parts == (Box(4, 3),)
    boxes = pieces_of(fit_boxes(Mask(L_SHAPE), 5))
    assert len(boxes) == 2
    assert shapely.union_all(boxes).equals(shapely.box(0, 0, 4, 1).union(shapely.box(0, 0, 1, 3)))


def test_shapes_are_values():
    shape = Compound([Box(1, 2), Circle(3), Mask(L_SHAPE), Polygon([(0, 0), (1, 0), (0, 1)])])
    assert pickle.loads(pickle.dumps(shape)) == shape
    assert len({Box(1, 2), Box(1.0, 2.0), Box(1, 2, offset=(1, 0))}) == 2
    with pytest.raises(AttributeError, match="cannot change"):
        Box(1, 2).w = 5
