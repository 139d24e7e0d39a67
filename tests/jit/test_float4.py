import numba
import numpy as np
import pytest

from ecs_dino.jit import float4
from ecs_dino.jit.backend import codegen  # noqa: F401  It tells numba of Float4.
from ecs_dino.jit.float4 import Vector
from ecs_dino.physics.collision.planes import SOLID, ContactPlane
from ecs_dino.physics.dynamics.coloring import PADDING, color_contacts


@numba.njit(error_model="numpy")
def arithmetic(first, second, out):
    a, b = float4.load(first), float4.load(second)
    float4.store(out[0], a * b + a - 0.1)
    float4.store(out[1], float4.repeated(1.0) / -b)
    float4.store(out[2], float4.sqrt(a * a))
    float4.store(out[3], float4.maximum(a, b))
    float4.store(out[4], float4.minimum(a, 0.5))
    float4.store(out[5], float4.where_positive(a, a, b))
    return float4.any_positive(a)


@numba.njit
def swap_axes(vectors, rows):
    float4.prefetch(vectors, 10**15, 0)
    x, y = float4.gather(vectors, rows)
    float4.scatter(vectors, rows, y, x + 100.0)


@numba.njit
def meet(boxes):
    return float4.meet(boxes[0], boxes[1])


def test_each_lane_has_the_exact_result_of_scalar_arithmetic():
    for a, b in np.random.default_rng(0).normal(size=(200, 2, 4)):
        out = np.empty((6, 4))
        assert arithmetic(a, b, out) == (a > 0).any()
        wanted = [a * b + a - 0.1, 1 / -b, np.sqrt(a * a), np.maximum(a, b), np.minimum(a, 0.5)]
        assert (out == [*wanted, np.where(a > 0, a, b)]).all()


def test_gather_and_scatter_touch_only_their_rows():
    vectors = Vector.zeros(6)
    vectors["x"], vectors["y"] = range(6), range(10, 16)
    swap_axes(vectors, np.array([5, 0, 3, 2], np.uint32))
    assert vectors.tolist() == [(10, 100), (1, 11), (12, 102), (13, 103), (4, 14), (15, 105)]


@pytest.mark.parametrize("x", [-3, -2, 0, 4, 5])
@pytest.mark.parametrize("y", [-3, -2, 0, 6, 7])
def test_boxes_meet_when_they_overlap_or_touch(x, y):
    assert meet(np.array([[0.0, 0, 4, 6], [x, y, x + 2, y + 2]])) == (-2 <= x <= 4 and -2 <= y <= 6)


def test_a_wide_contact_shares_no_body_and_each_body_keeps_its_order():
    rng, bodies, contacts = np.random.default_rng(0), 300, ContactPlane.zeros(2000)
    contacts["a"] = rng.integers(0, bodies, len(contacts))
    contacts["b"] = (contacts["a"] + rng.integers(1, 30, len(contacts))) % bodies
    contacts["at_wall"] = rng.random(len(contacts)) < 0.2
    contacts["b"][contacts["at_wall"]] = bodies + 5
    contacts["role"] = np.where(rng.random(len(contacts)) < 0.9, SOLID, SOLID - 1)
    order, colors = np.empty(4 * len(contacts), np.uint32), np.empty((2, len(contacts)), np.uint32)
    count = color_contacts(
        contacts, np.empty(0, bool), np.empty(bodies + 1, np.uint32), *colors, order
    )
    last = {}
    for number, lanes in enumerate(order[: 4 * count].reshape(-1, 4).tolist()):
        for n in (n for n in lanes if n != PADDING):
            for row in {int(contacts["a"][n]), int(contacts["b"][n])} - {bodies + 5}:
                last_number, last_contact = last.get(row, (-1, -1))
                assert last_number < number
                assert last_contact < n
                last[row] = number, n
    listed = sorted(n for n in order[: 4 * count].tolist() if n != PADDING)
    assert listed == np.flatnonzero(contacts["role"] == SOLID).tolist()
    assert count < len(listed) / 3
