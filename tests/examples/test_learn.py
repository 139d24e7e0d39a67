import runpy

import numpy as np
import pytest
from PIL import Image
from scripts import ROOT

pytest.importorskip("gymnasium")


@pytest.fixture(scope="module")
def learn():
    return runpy.run_path(str(ROOT / "examples" / "learn.py"))


def test_the_paddle_learns_to_hit_the_ball(learn):
    functions = [learn[name] for name in ("build", "act", "observe", "reward")]
    weights, curve = learn["train"](learn["GameEnv"](*functions, 3, frame_skip=4), 7, 8)
    assert curve[0] < 0.5
    assert curve[-1] > 0.8
    assert weights[0].argmax() == 2, "a ball to the right should call for a move right"


def test_a_rising_curve_is_drawn_rising(learn, tmp_path):
    learn["save_curve"]([0, 1], tmp_path / "curve.png")
    pixels = np.asarray(Image.open(tmp_path / "curve.png")).astype(int)
    rows, columns = np.nonzero(pixels[..., 2] - pixels[..., 0] > 100)  # The blue ones.
    assert np.corrcoef(columns, -rows)[0, 1] > 0.99
