import itertools
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest
from PIL import Image

from ecs_dino import System, World
from ecs_dino.components import Acceleration, body
from ecs_dino.geometry import Circle
from ecs_dino.systems import GravitySystem
from ecs_dino.testing import assert_deterministic, assert_same_image, run_system, script, step_until


@dataclass
class Score:
    value: float = 0


def test_the_plugin_imports_nothing_heavy():
    program = (
        "import sys, ecs_dino.pytest_plugin; print({'numba', 'numpy', 'esper'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def test_step_until_counts_and_gives_up(world):
    assert step_until(world, lambda: world.steps == 7) == 7
    with pytest.raises(AssertionError, match="after 5 steps"):
        step_until(world, lambda: False, limit=5)
    assert world.steps == 12


def test_run_system_runs_only_that_system_and_keeps_the_list(make_world):
    class Count(System):
        calls = 0

        def process(self, dt):
            self.calls += 1

    listed, alone = Count(), Count()
    world = make_world([listed])
    run_system(world, alone, steps=3)
    assert (listed.calls, alone.calls, world.systems) == (0, 3, [listed])


def test_a_script_holds_and_releases(make_world):
    seen = []

    class Watch(System):
        def process(self, dt):
            seen.append((self.world.input.held("right"), self.world.input.pressed("jump")))

    world = make_world([Watch()])
    script(world, [(1, "right"), (2, "right jump"), (1, "jump")])
    world.step()
    assert seen == [(True, False), (True, True), (True, False), (False, False), (False, False)]


@pytest.mark.parametrize("leaks", [False, True])
def test_the_determinism_check_names_the_first_step_and_component(leaks):
    outside = itertools.count()

    class Scoring(System):
        def process(self, dt):
            leak = next(outside) if leaks and self.world.steps >= 4 else 0
            self.world.get(1, Score).value += self.world.random.random() + leak

    def build():
        world = World([Scoring()])
        world.spawn(Score())
        return world

    if leaks:
        with pytest.raises(AssertionError, match="At step 5, Score of entity 1 differs"):
            assert_deterministic(build, 10)
    else:
        assert assert_deterministic(build, 10) is None


def test_image_comparison_writes_the_frame_and_a_diff(tmp_path):
    frame, golden = np.full((4, 6, 3), 90, np.uint8), tmp_path / "golden.png"
    with pytest.raises(AssertionError, match="no picture"):
        assert_same_image(frame, golden)
    (tmp_path / "golden.actual.png").rename(golden)
    frame[1, 2, 0] = 93
    assert_same_image(frame, golden, tolerance=3)
    assert_same_image(frame, golden, max_pixels=1)
    with pytest.raises(AssertionError, match="1 pixels differ"):
        assert_same_image(frame, golden, tolerance=2)
    diff = np.asarray(Image.open(tmp_path / "golden.diff.png"))
    assert np.argwhere(diff[..., 0] == 255).tolist() == [[1, 2]]
    with pytest.raises(AssertionError, match=r"\(6, 3\)"):
        assert_same_image(frame[:3], golden)


def test_run_system_takes_what_is_needed_from_the_world(make_world):
    class Watch(System):
        needs = (GravitySystem,)

        def process(self, dt):
            pass

    for systems, pull in [([GravitySystem((0, -5))], -5), ([], -1800)]:
        world = make_world(systems)
        ball = world.spawn(*body(0, 0, Circle(1)))
        run_system(world, Watch())
        assert world.get(ball, Acceleration).y == pull


def test_run_system_says_what_it_cannot_make(make_world):
    class Wind(System):
        def __init__(self, speed):
            self.speed = speed

        def process(self, dt):
            self.speed += 1

    class Gust(Wind):
        needs = (Wind,)

    wind, gust = Wind(0), Gust(10)
    with pytest.raises(TypeError, match="Gust needs a Wind; put one in"):
        run_system(make_world(), gust)
    run_system(make_world([wind, gust]), gust)
    assert (wind.speed, gust.speed) == (1, 11)


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda world: step_until(world, world.steps > 3), "must be a function, as in lambda"),
        (lambda world: script(world, [("right", 3)]), r"A beat is .* got \('right', 3\)"),
        (lambda world: script(world, (3, "right")), "A beat is"),
        (lambda world: script(world, [(3, ["right", "jump"])]), "A beat is"),
        (lambda world: script(world, [(0.5, "right")]), "steps must be a whole number"),
        (assert_deterministic, "a function that makes a World"),
        (lambda world: assert_deterministic(lambda: None), "must return a World, got None"),
        (lambda world: assert_same_image(world, "a.png"), r"render\(world\)"),
    ],
)
def test_a_slip_gets_the_right_form(world, slip, message):
    with pytest.raises(TypeError, match=message):
        slip(world)
