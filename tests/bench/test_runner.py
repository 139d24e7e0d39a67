"""Each of the runner's benchmarks, tiny."""

import runpy
from pathlib import Path

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


def measure(name, *sizes):
    return runpy.run_path(BENCHMARKS / f"{name}.py")["measure"](*sizes)


def test_course_search():
    figures = measure("course_search", 1, 1, 600)
    assert figures["unfair seeds"] == figures["unfair tunings"] == []
    assert figures["per 10,000 px"]["cactus"] > 5


def test_survival():
    figures = measure("runner_survival", 2, 400, 1)
    assert [figures[ai]["survived"] for ai in ("none", "reflex", "planner")] == [0, 2, 2]


def test_hour():
    figures = measure("runner_hour", 3000)
    assert sum(figures["deaths"]) >= 2
    assert max(figures["entities"]) < 30


def test_frames(gl):
    figures = measure("runner_frames", 200)
    assert (figures["frames"], figures["compiles"]) == (200, 0)
