import json
import math

import numpy as np
import pytest

from ecs_dino.terrain import PerlinNoise1D


def test_it_reproduces_the_reference(shared):
    reference = json.loads((shared / "reference" / "perlin.json").read_text())
    assert reference["cases"]
    for case in reference["cases"]:
        noise = PerlinNoise1D(int(case["seed"]))
        assert noise(np.array(reference["x"])) == pytest.approx(case["noise"], abs=1e-9)
        assert [noise(x) for x in reference["x"]] == pytest.approx(case["noise"], abs=1e-9)


def test_it_is_zero_at_integers_and_spans_a_half_either_way():
    noise = PerlinNoise1D(3)
    assert not noise(np.arange(-300, 300)).any()
    assert set(noise(np.arange(256) + 0.5)) == {-0.5, 0, 0.5}
    assert np.abs(noise(np.linspace(-300, 300, 20_001))).max() <= 0.5


def test_an_array_keeps_its_shape_and_nan_is_refused():
    assert PerlinNoise1D(1)(np.zeros((2, 3))).shape == (2, 3)
    with pytest.raises(ValueError, match="nan"):
        PerlinNoise1D(1)(math.nan)
