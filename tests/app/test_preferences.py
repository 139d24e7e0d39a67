"""What the App keeps from one start to the next."""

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
    [({"bindings": {"0": {"dash": ["shfit"]}}}, "shfit"), ({"volume": -1.0}, "volume")],
)
def test_a_bad_stored_value_is_named_with_its_file(stored, cause, tmp_path):
    Settings("Game").update(**stored)
    before = (tmp_path / "settings.json").read_bytes()
    with pytest.raises(BadFile, match=rf"settings\.json.*{cause}"):
        start()
    assert (tmp_path / "settings.json").read_bytes() == before
