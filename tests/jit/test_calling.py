import sys
from typing import NamedTuple

import numpy as np
import pytest

from ecs_dino.jit.compiler import kernel
from ecs_dino.jit.records import Array, Array1, Array2, Record, Rows


class Item(Record):
    weight: float
    count: int


class Load(NamedTuple):
    items: Rows[Item]
    factor: float


@kernel
def weigh(load: Load, grid: Array2[np.int32], out: Array1[np.float64]) -> tuple[int, float, bool]:
    for n in range(len(load.items)):
        out[n] = load.items[n].weight * load.items[n].count * load.factor
    return grid[1, 0], out[0], grid.shape[1] == 3


def items():
    return np.array([(1.5, 2), (4.0, 1)], Item.dtype)


GRID = np.arange(6, dtype=np.int32).reshape(2, 3)


@pytest.mark.parametrize("factor", [10, 10.0, np.float32(10), np.int8(10)])
def test_any_number_will_do_for_a_float_and_the_results_are_pythons(factor):
    out = np.zeros(2)
    result = weigh(Load(items(), factor), GRID, out)
    assert (result, list(map(type, result))) == ((3, 30, True), [int, float, bool])
    assert out.tolist() == [30, 40]


def test_strided_arrays_are_read_and_written_where_they_are():
    out = np.zeros(4)
    assert weigh((items()[::-1], 1.0), np.asfortranarray(GRID), out[::2]) == (3, 4, True)
    assert out.tolist() == [4, 0, 3, 0]


@pytest.mark.parametrize(
    "arguments",
    [
        ((items(), 1), GRID.astype(np.int64), np.zeros(2)),
        ((items(), 1), GRID[0], np.zeros(2)),
        ((items(), 1), GRID, [0.0, 0.0]),
        ((items(), 1), GRID, None),
        ((np.zeros(2, [("count", int), ("weight", float)]), 1), GRID, np.zeros(2)),
        ((items(),), GRID, np.zeros(2)),
        ([items(), 1], GRID, np.zeros(2)),
        ((items(), "1"), GRID, np.zeros(2)),
        ((items(), 1), GRID),
    ],
)
def test_arguments_that_do_not_fit_are_an_error_and_not_a_crash(arguments):
    with pytest.raises(TypeError):
        weigh(*arguments)


def test_calls_leak_no_reference():
    out, twins = np.zeros(2), [np.dtype(Item.dtype.descr) for _ in range(2)]
    arrays = [items().view(dtype) for dtype in twins]

    def counts_after(calls):
        for n in range(calls):
            weigh((arrays[n % 2], 1.0), GRID, out)
        return [sys.getrefcount(each) for each in (out, *arrays, *twins)]

    assert counts_after(2) == counts_after(100)


def test_a_kernel_without_exact_annotations_is_named():
    @kernel
    def vague(values: Array) -> None:
        pass

    with pytest.raises(TypeError, match="vague: annotate `values`"):
        vague(np.zeros(1))
