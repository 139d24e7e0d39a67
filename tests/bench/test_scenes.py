"""Each scene runs tiny, for correctness. Nothing here asserts a time."""

import importlib.util
import math

import numpy as np
import pytest

from benchmarks import report, rigid, scenes
from benchmarks.catalogue import SCENES
from benchmarks.engines import Ours, OursOneByOne, PlainEsper
from benchmarks.timing import OURS, Comparison, Result

SOUND = {
    "swarm": "0 escaped",
    "pile": "0 escaped",
    "mixed": "0 escaped",
    "churn": "0 escaped",
    "small": "0 escaped",
    "level": "0 off their floor",
}


@pytest.mark.parametrize("name", SCENES)
def test_a_tiny_scene_runs(name, gl):
    result = SCENES[name](0.01)
    assert result.seconds
    assert all(math.isfinite(seconds) for seconds in result.seconds.values())
    if name in SOUND:
        assert result.quality[OURS].split(", ")[-1] == SOUND[name]


@pytest.mark.parametrize(
    ("name", "peer", "module"), [("rays", "pymunk", "pymunk"), ("masks", "pygame-ce", "pygame")]
)
def test_a_peer_finds_the_same(name, peer, module, skip_unless_ci):
    if not importlib.util.find_spec(module):
        skip_unless_ci(f"{peer} is not installed")
    found = SCENES[name](0.05).quality
    assert found[OURS] == found[peer]
    assert 0 < int(found[OURS].split()[0]) < 500  # Of 500: some hit and some do not.


def test_the_pile_settles_with_little_overlap(broad_phase):
    scene = scenes.pile()
    engine = Ours(scene, broad_phase)
    engine.world.step(180)
    xy = engine.positions()
    xy = xy[np.argsort(xy[:, 0])]
    # Sorted by x, a circle's neighbours are among the next few dozen.
    distances = np.concatenate([np.hypot(*(xy[k:] - xy[:-k]).T) for k in range(1, 80)])
    overlaps = 8 - distances[distances < 8]
    assert len(overlaps) > 4000
    assert np.percentile(overlaps, 99) <= 0.5
    assert rigid.overlap(scene.outlines, xy) == pytest.approx(np.percentile(overlaps, 99))
    assert rigid.escaped(scene, xy) == 0


def test_a_small_pile_comes_to_rest_and_stays():
    engine = Ours(scenes.pile(400))
    engine.world.step(1200)
    before = engine.positions()
    engine.world.step(300)
    assert np.abs(engine.positions() - before).max() < 0.5


def test_both_ways_of_churning_are_the_same_work():
    engines = [kind(scenes.swarm(100, churn=5)) for kind in (Ours, OursOneByOne)]
    for engine in engines * 30:
        engine.step()
    assert engines[0].world.state_hash() == engines[1].world.state_hash()


def test_the_plain_esper_peer_really_collides():
    places, speeds = np.array([(20.0, 50), (40, 50)]), np.array([(60.0, 0), (-60, 0)])
    engine = PlainEsper(scenes.Scene((100, 100), 0, places, speeds, [4.0, 4.0]))
    for _ in range(30):
        engine.step()
    assert engine.positions()[:, 0] == pytest.approx([26, 34])


def test_the_report_compares_with_the_fastest_form_of_a_peer():
    result = Result({OURS: 0.002, "peer (a)": 0.009, "peer (b)": 0.006})
    result.against("peer")
    result.comparisons.append(Comparison("growth", 1.2, is_growth=True))
    text = report.section("title", result)
    assert "against peer: **3x**\n" in text
    assert "growth: **1.2x**\n" in text
