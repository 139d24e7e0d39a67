"""What the App keeps from one start to the next."""

from unittest.mock import Mock

import pytest

from ecs_dino import BadFile, Settings, World
from ecs_dino.app import App
from ecs_dino.audio import mixer


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *a, **k: tmp_path)


def start(dash="shift", sword="x"):
    mixer.music_volume = 1.0
    app = App(World(), settings=Settings("Game"))
    app.bind("dash", dash)
    app.bind("sword", sword)
    return app


def test_the_players_choices_come_back_and_new_defaults_still_reach_them():
    app = start()
    mixer.music_volume, app.fullscreen = 0.3, True
    app.world.input.rebind("dash", "z")
    app.step()
    app = start(dash="c", sword="v")
    keys = app.world.input.bindings()
    assert (mixer.music_volume, app.fullscreen) == (0.3, True)
    assert (keys["dash"], keys["sword"]) == (("z",), ("v",))
    app.reset_bindings()
    app.close()
    assert start().world.input.bindings()["dash"] == ("shift",)


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        ({"bindings": {"0": {"dash": ["shfit"]}}}, "shfit"),
        ({"app.bindings": {"0": {"dash": "space"}}}, "dash must have a list"),
        ({"volume": -1.0}, "volume"),
        ({"volume": 10**400}, "volume"),
    ],
)
def test_a_bad_stored_value_is_named_with_its_file(stored, cause, tmp_path):
    Settings("Game").update(**stored)
    before = (tmp_path / "settings.json").read_bytes()
    with pytest.raises(BadFile, match=rf"settings\.json.*{cause}"):
        start()
    assert (tmp_path / "settings.json").read_bytes() == before


@pytest.mark.parametrize("own", [{"jump": ["space", "w"]}, {"one": {"jump": 32}}, ["w"], "wasd"])
def test_a_games_own_bindings_and_the_players_keys_leave_each_other_alone(own):
    Settings("Game").update(bindings=own)
    app = start()
    app.world.input.rebind("dash", "z")
    app.close()
    assert Settings("Game").get("bindings") == own
    Settings("Game").update(bindings={"jump": ["k"]})
    assert start().world.input.bindings()["dash"] == ("z",)


def test_keys_that_an_earlier_app_stored_come_back_until_they_are_reset():
    Settings("Game").update(bindings={"0": {"dash": ["z"]}, "1": {"dash": ["pad_y"]}})
    app = start()
    assert [app.world.input.bindings(n)["dash"] for n in (0, 1)] == [("z",), ("pad_y",)]
    app.reset_bindings()
    app.close()
    assert start().world.input.bindings()["dash"] == ("shift",)


@pytest.mark.parametrize("later", [App.close, lambda app: app.push(World())])
def test_a_choice_that_could_not_be_stored_is_stored_later(later, monkeypatch):
    app = start()
    mixer.music_volume = 0.3
    with monkeypatch.context() as patch:
        patch.setattr("os.replace", refusal := Mock(side_effect=OSError("The disk is full")))
        with pytest.warns(UserWarning, match="not stored: The disk is full"):
            app.step(100)
    assert refusal.call_count == 1  # Not over and over in mid-game.
    later(app)
    assert Settings("Game").get("music_volume") == 0.3


def test_a_volume_that_was_declared_whole_does_not_end_the_game():
    app = App(World(), settings=Settings("Game", music_volume=1))
    mixer.music_volume = 0.5
    with pytest.warns(UserWarning, match="music_volume must be a whole number"):
        app.step()
