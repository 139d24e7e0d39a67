"""The screens of the game, driven by scripted keys."""

import numpy as np
import pytest

from ecs_dino.app import App
from ecs_dino.audio import mixer
from ecs_dino.components import Animation, Position, Sprite, Text
from ecs_dino.runner import Game, Pose, Stage
from ecs_dino.runner.session import Session, play
from ecs_dino.runner.stage import sounds
from ecs_dino.testing import choose
from ecs_dino.ui import Label, Menu


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *a, **k: tmp_path)


def tap(session, key, then=1):
    session.stage.world.input.tap(key)
    session.stage.world.step(then)


def die(session):
    while session.screen == "running":
        session.stage.world.step()


def words(stage):
    shown = [each for _, menu in stage.world.query(Menu) for each in menu.widgets_on_show()]
    labels = [each for each in shown if isinstance(each, Label)]
    return " ".join(each.text for each in [*(text for _, text in stage.world.query(Text)), *labels])


@pytest.mark.parametrize("key", ["space", "up_arrow", "mouse_left", "pad_a"])
def test_the_title_waits_for_a_press_and_each_of_these_jumps(key):
    session, heard = Session(1), sounds()["jump"].plays
    session.stage.world.step(50)
    assert (session.screen, session.game.world.steps) == ("title", 0)
    assert "COURSE 1" in words(session.stage)
    tap(session, key, 40)
    tap(session, key, 2)
    assert session.game.result().jumps == 2
    assert sounds()["jump"].plays == heard + 2


def test_losing_focus_pauses_and_the_press_that_resumes_is_no_jump():
    session = Session(1, title=False)
    session.stage.world.step(10)
    session.pause()
    session.stage.world.step(500)
    assert session.game.world.steps == 10
    session.stage.world.input.press("space")
    session.stage.world.step(5)
    assert (session.game.world.steps, session.game.result().jumps) == (15, 0)


def test_restarting_waits_a_moment_and_the_replay_holds_every_life():
    session = Session(1, title=False)
    tap(session, "space")
    die(session)
    first = session.game.result()
    tap(session, "space", 40)
    assert session.screen == "over"
    assert "cactus" in words(session.stage)
    tap(session, "space", 20)
    played = session.finish()
    assert (played.result.steps, played.result.jumps) == (first.steps + 20, 2)
    assert played.rerun() == played.result


def test_the_best_run_comes_back_as_a_ghost_that_changes_nothing():
    first = Session(1, title=False)
    first.stage.world.input.press("space")
    die(first)
    second = Session(2)
    assert f"BEST {first.game.result().score:05}" in words(second.stage)
    tap(second, "b", 18)
    dinos = second.stage.world.query(Animation, Sprite, Position)
    heights = {sprite.opacity < 1: place.y for _, _, sprite, place in dinos if sprite.z > 3}
    assert heights == pytest.approx({True: (141 + 135) / 3, False: 141 / 3}, abs=0.5)
    plain = Game(1)
    plain.world.step(18)
    assert second.game.result() == plain.result()


def test_an_ai_sets_no_high_score(tmp_path):
    session = Session(1, ai="reflex")
    die(session)
    session.finish()
    assert not list(tmp_path.iterdir())


def test_a_milestone_chimes_once():
    stage, game, heard = Stage(), Game(), sounds()["milestone"].plays
    for points in (98, 99, 100, 100, 101):
        stage.show(game, [Pose(150 + 40 * points, 141)])
    assert sounds()["milestone"].plays == heard + 1


def test_the_dino_is_drawn_in_its_place_and_night_is_darker_than_day(gl):
    stage, game = Stage(), Game()
    stage.show(game)
    stage.world.step()
    day = stage.picture(1)
    rows, columns = np.nonzero((day == (0x2F, 0xB5, 0xC4)).all(axis=2))
    assert 50 <= columns.min() < columns.max() < 68
    assert 180 - 67 <= rows.min() < rows.max() < 180 - 47
    stage.show(game, [Pose(150 + 40 * 650, 141)])
    stage.world.step()
    assert stage.picture(1)[:60].mean() < day[:60].mean() / 2


def test_the_options_screen_sets_the_volume_and_the_keys_for_later_games(monkeypatch):
    def press(app, *keys):
        for key in keys:
            app.world.input.tap(key)
            app.step(2)

    def set_options(app, steps):
        press(app, "o", "left_arrow", "left_arrow")
        choose(app.world, "Jump")
        press(app, "j", "escape")
        app.close()

    monkeypatch.setattr(App, "run", set_options)
    play(1)
    mixer.volume, seen = 1.0, []
    monkeypatch.setattr(App, "run", lambda app, steps: seen.append(app.world.input.bindings()))
    play(1)
    assert (mixer.volume, seen[0]["jump"]) == (0.8, ("j", "pad_a", "pad_up"))
