import math
import random

import pytest
from scripts import ROOT, python

from ecs_dino.jit.arithmetic import cos_sin, power
from ecs_dino.jit.compiler import kernel

# `python tests/pinned_scene.py` prints this on every platform.
PINNED_HASH = "56c0b22bb3c1dcae00ff73a899749f38"


@kernel
def compiled(degrees: float) -> tuple[float, float]:
    return cos_sin(degrees)


PINNED_CHECKSUM = "e5936be73a564612"  # If this changes, raise `SCHEME` in state/checksum.py.


def test_sines_are_the_c_librarys_to_the_last_bit_or_so_and_the_same_compiled():
    draw = random.Random(1)
    for degrees in (draw.uniform(-2000, 2000) for _ in range(2000)):
        assert compiled(degrees) == cos_sin(degrees)
        for ours, theirs in zip(cos_sin(degrees), (math.cos, math.sin), strict=True):
            expected = theirs(math.radians(degrees))
            assert abs(ours - expected) <= 2 * math.ulp(expected)


def test_right_angles_are_exact():
    assert [cos_sin(each) for each in (0, 90, 180, -90, 720)] == [
        (1, 0), (0, 1), (-1, 0), (0, -1), (1, 0),
    ]  # fmt: skip


def test_powers():
    assert [power(0.25, 0.5), power(0, 0.1), power(1, 7), power(0, 0)] == [0.5, 0, 1, 1]
    assert power(0.9, 1 / 60) == pytest.approx(0.9 ** (1 / 60), rel=1e-15)


def test_a_scene_of_turned_shapes_has_one_hash_everywhere(tmp_path):
    printed = python(ROOT / "tests" / "pinned_scene.py", cwd=tmp_path).stdout
    assert printed.split() == [PINNED_HASH, PINNED_CHECKSUM]
