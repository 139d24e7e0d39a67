import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecs_dino.spatial import BSPTree, Grid, Quadtree

INDEXES = [Grid, Quadtree, BSPTree, lambda boxes: Grid(boxes, cell_size=7)]


def meet(a, b):
    return ((a[:, None, 0] <= b[None, :, 1]) & (b[None, :, 0] <= a[:, None, 1])).all(axis=2)


def brute_force(boxes):
    return np.argwhere(np.triu(meet(boxes, boxes), 1))


def boxes_at(corners, sizes):
    return np.stack([corners, corners + sizes], axis=1).astype(float)


def layout(name, rng, n=400, d=2):
    corners, sizes = rng.uniform(-150, 150, (n, d)), rng.uniform(1, 30, (n, d))
    if name == "lattice":
        corners, sizes = rng.integers(-12, 12, (n, d)) * 4, 4
    elif name == "floor":
        corners[0, 0], sizes[0, 0] = -50_000, 100_000
    elif name == "sizes":
        sizes = 10 ** rng.uniform(-4, 3, (n, d))
    elif name == "clusters":
        corners[::2] += 1e9
    elif name == "line":
        corners[:, 0] = 3
    elif name == "points":
        corners, sizes = rng.integers(0, 9, (n, d)), 0
    elif name == "one spot":
        corners[:] = 5
    elif name == "huge":
        corners[::3] *= 1e300
        corners[1::3] += 1e17
        sizes[::50] = 1e305
    return boxes_at(corners, sizes)


LAYOUTS = ["even", "lattice", "floor", "sizes", "clusters", "line", "points", "one spot", "huge"]


@pytest.mark.parametrize("index", INDEXES)
@pytest.mark.parametrize("name", LAYOUTS)
def test_pairs_and_queries_match_brute_force(index, name):
    boxes = layout(name, np.random.default_rng(1))
    built = index(boxes)
    np.testing.assert_array_equal(built.pairs(), brute_force(boxes))
    for box in [*boxes[:20], np.array([[-1e6, -9], [1e6, 9]])]:
        np.testing.assert_array_equal(built.query(box), np.flatnonzero(meet(box[None], boxes)))


coordinates = st.floats(-1e12, 1e12) | st.integers(-20, 20)


@pytest.mark.parametrize("index", INDEXES)
@given(st.lists(st.tuples(*[coordinates] * 4), max_size=30))
def test_any_boxes_match_brute_force(index, numbers):
    boxes = np.sort(np.array(numbers, float).reshape(-1, 2, 2), axis=1)
    np.testing.assert_array_equal(index(boxes).pairs(), brute_force(boxes))


@pytest.mark.parametrize("name", LAYOUTS[:-1])
def test_the_bsp_tree_matches_brute_force_in_3d(name):
    rng = np.random.default_rng(2)
    boxes = layout(name, rng, d=3)
    tree = BSPTree(boxes)
    np.testing.assert_array_equal(tree.pairs(), brute_force(boxes))
    for centre in boxes[:10, 0] + 0.5:
        outside = np.maximum(np.maximum(boxes[:, 0] - centre, centre - boxes[:, 1]), 0)
        wanted = np.flatnonzero(np.linalg.norm(outside, axis=1) <= 25)
        np.testing.assert_array_equal(tree.query_sphere(centre, 25), wanted)
        path = rng.normal(0, 100, 3)
        times = np.sort((boxes - centre) / path, axis=1)
        enter, leave = times[:, 0].max(axis=1).clip(0), times[:, 1].min(axis=1).clip(None, 1)
        hits, distances = tree.raycast(centre, centre + path)
        assert sorted(hits) == np.flatnonzero(enter <= leave).tolist()
        wanted = np.sort(enter[enter <= leave]) * np.linalg.norm(path)
        np.testing.assert_allclose(distances, wanted, atol=1e-4)


@pytest.mark.parametrize("index", INDEXES[:3])
def test_every_box_starts_in_a_cell(index):
    boxes = layout("even", np.random.default_rng(3))
    cells = index(boxes).cells()
    assert len(cells) > 20
    assert meet(boxes[:, [0, 0]], cells).any(axis=1).all()


@pytest.mark.parametrize("index", INDEXES[:3])
def test_fifty_thousand_boxes_on_one_point_are_refused(index):
    with pytest.raises(ValueError, match="limit is 4,000,000"):
        index(np.ones((50_000, 2, 2))).pairs()


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Grid([[[0, 0], [np.nan, 1]]]), "nan"),
        (lambda: Grid(np.zeros((3, 2, 3))), r"\(n, 2, 2\)"),
        (lambda: Quadtree([[[0, 0], [1, 1]], [[5, 0], [1, 1]]]), "box 1"),
        (lambda: Grid([], cell_size=0), "cell_size"),
        (lambda: BSPTree(np.zeros((3, 2, 3))).raycast((0, 0), (1, 1)), "3 coordinates"),
    ],
)
def test_bad_boxes_are_named(build, message):
    with pytest.raises(ValueError, match=message):
        build()
