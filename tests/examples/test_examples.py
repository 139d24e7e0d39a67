"""Runs every example as a script."""

import runpy

import numpy as np
import pytest
from PIL import Image
from scripts import ROOT, run_example

from ecs_dino.app import App
from ecs_dino.components import Lifetime, Position, Text
from ecs_dino.testing import assert_deterministic, script, step_until

FOLDER = ROOT / "examples"
EXAMPLES = sorted([*FOLDER.glob("*.py"), *FOLDER.glob("*/main.py")])


def test_every_example_folder_has_a_script_that_is_run():
    folders = {path.parent for path in FOLDER.glob("*/*.py")}
    assert folders <= {path.parent for path in EXAMPLES}
    assert FOLDER / "breakout.py" in EXAMPLES


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: str(path.relative_to(FOLDER)))
def test_example_runs(path, gl, tmp_path):
    shot = tmp_path / "last-frame.png"
    done = run_example(path, tmp_path, ECS_DINO_SCREENSHOT=str(shot))
    if shot.exists():
        assert len(np.unique(np.asarray(Image.open(shot).convert("L")))) > 1
    else:
        assert done.stdout


def start(name):
    names, app = runpy.run_path(str(FOLDER / f"{name}.py")), App()
    app.push(names["build"](app))
    return names, app, app.world


def test_breakout_scores_for_a_brick_and_ends_after_three_misses():
    game, app, world = start("breakout")
    [(_, paddle)] = world.query(game["Paddle"])
    world.input.tap("confirm")
    step_until(world, lambda: paddle.score, limit=120)
    assert len(world.query(game["Brick"])) == 6 * 14 - paddle.score // 10
    world.input.press("left")
    while app.world is world:
        world.input.tap("confirm")
        app.step(2)
        assert app.steps < 20_000
    assert paddle.lives == 0
    assert f"GAME OVER: {paddle.score}" in [label.text for _, label in app.world.query(Text)]


def test_breakout_stands_still_while_paused():
    _, app, world = start("breakout")
    world.input.tap("pause")
    app.step(30)
    assert world.steps == 1
    app.world.input.tap("pause")
    app.step(30)
    assert world.steps == 30


def test_the_shooter_has_thousands_of_bullets_and_its_turrets_can_be_shot():
    game, _, world = start("shooter")
    [(_, ship, here)] = world.query(game["Ship"], Position)
    ship.shield = 1000
    world.step(300)
    assert len(world.query(Lifetime)) > 2000
    turrets = [tuple(position) for _, _, position in world.query(game["Turret"], Position)]
    world.input.move_mouse(*min(turrets, key=lambda xy: np.hypot(*np.subtract(xy, [*here]))))
    script(world, [(200, "fire")])
    assert ship.score >= 100


@pytest.mark.parametrize("name", ["breakout", "shooter"])
def test_example_is_deterministic(name):
    assert_deterministic(lambda: start(name)[2], steps=12)
