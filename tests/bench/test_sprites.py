import runpy

from scripts import ROOT


def test_every_library_in_the_benchmark_draws_the_same_picture(gl):
    measure = runpy.run_path(str(ROOT / "benchmarks" / "sprites.py"))["measure"]
    results = measure(count=50, frames=2)
    assert {"ecs_dino", "pyglet"} <= results.keys()
    assert all(timing.mismatch == 0 for timing in results.values())
