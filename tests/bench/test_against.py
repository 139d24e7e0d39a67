"""Timing beside a revision. The trees here are stand-ins whose scene logs each of its calls."""

import shutil

import pytest
from scripts import ROOT

from benchmarks import against

CATALOGUE = """
from pathlib import Path

from benchmarks.timing import OURS, Result, available, race

def call():
    with open("../calls", "a") as calls:
        calls.write(Path.cwd().name)

def scene(scale):
    return Result(race(available({OURS: lambda: call, "peer": lambda: 1 / 0}), 3, round(scale)))

SCENES = {"scene": scene}
"""


@pytest.fixture
def trees(tmp_path):
    for name in "ab":
        (tmp_path / name / "benchmarks").mkdir(parents=True)
        for file in ("__init__.py", "timing.py"):
            shutil.copy(ROOT / "benchmarks" / file, tmp_path / name / "benchmarks")
        (tmp_path / name / "benchmarks" / "catalogue.py").write_text(CATALOGUE)
        (tmp_path / name / "ecs_dino.py").write_text("def precompile(): pass")
    return [tmp_path / "a", tmp_path / "b"]


def test_each_tree_runs_its_own_code_in_turns_and_without_peers(trees, tmp_path):
    results = against.in_turns(trees, "scene", 2)
    assert (tmp_path / "calls").read_text() == "aabb" * 3
    assert [list(seconds) for seconds in results] == [["ecs_dino"]] * 2


def test_a_scene_that_fails_is_named_with_its_tree(trees):
    (trees[1] / "ecs_dino.py").write_text("raise SystemExit(1)")
    with pytest.raises(SystemExit, match=r"scene failed in .*b\.$"):
        against.in_turns(trees, "scene", 2)


def test_a_revision_that_lacks_the_scene_leaves_its_column_empty(trees):
    (trees[0] / "benchmarks" / "catalogue.py").write_text("SCENES = {}")
    [row] = against.rows("scene", [against.in_turns(trees, "scene", 2)])
    assert row.startswith("| scene | ecs_dino | | ")


def test_a_ratio_is_the_median_of_the_rounds_own():
    times = [(0.002, 0.003), (0.004, 0.004), (0.010, 0.011)]
    rounds = [({"x": then}, {"x": now, "new": 0.001}) for then, now in times]
    assert list(against.rows("s", rounds)) == [
        "| s | x | 4.00 | 4.00 | 1.10 | 1.00 to 1.50 |",
        "| s | new | | 1.00 | | |",
    ]
