import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ecs_dino import BadFile, Settings

SAMPLE = (Path(__file__).with_name("samples") / "settings-1.json").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def path(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda name, **_: tmp_path / name)
    return tmp_path / "Hills" / "settings.json"


def opened(path=None, data=b""):
    if path:
        path.parent.mkdir()
        path.write_bytes(data)
    return Settings("Hills", volume=0.8, player="", lives=3)


def test_only_what_was_assigned_is_written(path):
    settings = opened()
    assert (settings.volume, settings.folder, path.parent.exists()) == (0.8, path.parent, False)
    settings.volume = 1
    opened().update(keys={"jump": ("w",)})
    settings.lives = 5  # Which keeps the other's keys.
    assert json.loads(path.read_text())["values"] == {
        "volume": 1,
        "keys": {"jump": ["w"]},
        "lives": 5,
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_sample_of_version_1_opens_as_editors_save_it(encoding, path):
    settings = opened(path, SAMPLE.replace("\n", "\r\n").encode(encoding))
    assert (settings.volume, settings.player, settings.lives) == (0.25, "Zoë", 3)
    settings.volume = 0.5
    assert opened().get("bindings", {}) == {"jump": ["space", "w"]}
    assert opened().get("absent", 7) == 7


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SAMPLE[:70], "line 5"),
        ("[]", "does not say"),
        ("[" * 100_000, "(recursion|Stack overflow)"),
        (" " * 2**20 + SAMPLE, "limit of 1,048,576 bytes"),
        (SAMPLE.replace('"version": 1', '"version": 2'), "version 2, from a newer game"),
        (SAMPLE.replace("0.25", '"loud"'), "volume must be a number, like 0.8, got 'loud'"),
        (SAMPLE.replace("0.25", "NaN"), "NaN is not a number"),
        (SAMPLE.replace("0.25", "1e999"), "1e999 is not a number"),
        (SAMPLE.replace('"w"', "[-2.5E+400]"), r"-2.5E\+400 is not a number"),
    ],
    ids=range(9),
)
def test_a_broken_file_is_named_and_never_overwritten(text, cause, path):
    early = opened()
    with pytest.raises(BadFile, match=f"settings.json: .*{cause}"):
        opened(path, text.encode())
    with pytest.raises(BadFile, match=cause):
        early.volume = 0.1
    assert path.read_bytes() == text.encode()


def test_slips_in_the_game_are_named(path):
    settings = opened(path, SAMPLE.encode())
    with pytest.raises(AttributeError, match="'volume'"):
        settings.volum = 1
    with pytest.raises(TypeError, match="lives must be a whole number"):
        settings.lives = True
    with pytest.raises(TypeError, match="keys must be JSON data"):
        settings.update(keys={1})
    with pytest.raises(BadFile, match="fullscreen must be text"):
        settings.get("fullscreen", "")
    with pytest.raises(ValueError, match="a folder can have"):
        Settings("../Hills")
    with pytest.raises(ValueError, match="cannot be called folder"):
        Settings("Hills", folder="")


@pytest.mark.parametrize("objects", [1, 4])
def test_no_threads_change_is_lost(objects, path):
    all_settings = [opened() for _ in range(objects)]

    def assign(thread):
        for count in range(15):
            all_settings[thread % objects].update(**{f"{thread}-{count}": count})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(assign, range(4)))
    wanted = {f"{thread}-{count}": count for thread in range(4) for count in range(15)}
    assert json.loads(path.read_text())["values"] == wanted


@pytest.mark.parametrize("then", [{"lives": 5}, {"volume": 0.1}, {}])
def test_a_change_that_could_not_be_written_holds_and_goes_with_the_next(then, path):
    settings = opened()
    path.parent.write_text("A file is where the folder should be.")
    with pytest.raises(OSError, match="Hills"):
        settings.volume = 0.1
    assert settings.volume == 0.1
    path.parent.unlink()
    settings.update(**then)
    assert json.loads(path.read_text())["values"] == {"volume": 0.1} | then


def test_half_an_emoji_does_not_stop_later_changes(path):
    opened(path, SAMPLE.replace("Zoë", r"Zo\ud83d").encode()).lives = 4
    assert (opened().player, opened().lives) == ("Zo\ud83d", 4)


def test_a_value_that_another_copy_has_changed_can_be_set_back():
    first, second = opened(), opened()
    first.lives, second.lives = 2, 5
    first.lives = 2
    assert opened().lives == 2
    first.update(flag=1)
    first.update(flag=True)
    assert opened().get("flag") is True
