"""Configs, replays and the high score."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from ecs_dino.files import write_atomically
from ecs_dino.runner import Diverged, Replay, Tuning
from ecs_dino.runner.high_score import BestRun

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture(scope="module")
def played():
    return Replay.record(3, "reflex", 2000, Tuning(gravity=2800))


@pytest.fixture
def file(tmp_path):
    return tmp_path / "some file"


def test_a_version_1_config():
    assert Tuning.load(SAMPLES / "tuning-1.toml") == Tuning(gravity=2000, jump_height=150.5, pits=0)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_config_as_people_save_it(file, encoding, newline):
    file.write_bytes(
        newline.join(["# px/s²", "gravity = '2500'", "air_jumps = 2.0"]).encode(encoding)
    )
    tuning = Tuning.load(file)
    assert repr(tuning) == repr(Tuning(gravity=2500.0, air_jumps=2))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gravty = 3000", "Unknown key 'gravty'. Did you mean 'gravity'"),
        ("gravity = nan", "gravity must be from 100 to 20000, got nan"),
        ("gravity = -3000", "got -3000"),
        ("gravity = 'high'", "gravity must be a number"),
        ("air_jumps = 1.5", "whole number"),
        ("gravity: 3", "not valid TOML.*line 1"),
        ("version = 2", "version 2"),
        ("top_speed = 100", "below start_speed"),
        ("jump_height = 20", "No course is passable.*jump_height is 20"),
        ("gravity = 20000", "No course is passable.*gravity"),
        ("top_speed = 3000", "No course is passable.*on screen"),
        ("#" * 70_000, "over the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_config_is_explained(file, text, message):
    file.write_text(text)
    with pytest.raises(ValueError, match=message) as caught:
        Tuning.load(file)
    assert "some file" in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8", "shift_jis", "gbk"])
def test_a_comment_in_any_language_and_encoding(file, encoding):
    file.write_bytes("#重力、速度\ngravity=2500".encode(encoding))
    assert Tuning.load(file).gravity == 2500


def test_a_file_that_is_not_text(file):
    file.write_bytes(bytes(range(256)))
    with pytest.raises(ValueError, match="not a text file"):
        Tuning.load(file)


def test_a_config_pasted_from_a_web_page(file):
    file.write_text("gravity\u00a0=\u00a02500", encoding="utf-8")
    assert Tuning.load(file).gravity == 2500


def test_a_replay_is_small_and_plays_again(played, file):
    played.save(file)
    assert file.stat().st_size < 3000
    loaded = Replay.load(file)
    assert loaded.rerun() == played.result
    assert np.array_equal(loaded.runs[0].path, played.runs[0].path)


def test_a_version_1_replay_takes_the_same_path():
    replay = Replay.load(SAMPLES / "replay-1.json")
    again = Replay.record(replay.result.seed, "planner", replay.result.steps, replay.tuning)
    assert replay.result.steps == 1800
    # If this fails after a change to the rules, the course or the physics, raise SIMULATION.
    assert np.array_equal(again.runs[0].path, replay.runs[0].path)


def edited(played, file, edit):
    played.save(file)
    content = json.loads(file.read_text())
    edit(content)
    file.write_text(json.dumps(content, indent=2).replace("\n", "\r\n"), encoding="utf-8-sig")
    return Replay.load(file)


def test_a_replay_that_another_tool_has_rewritten_plays_the_same(played, file):
    def as_floats(content):
        content["runs"][0]["inputs"] = np.array(content["runs"][0]["inputs"], float).tolist()

    assert edited(played, file, as_floats).rerun() == played.result


def test_a_replay_that_diverges_says_at_which_step(played, file):
    def press_later(content):
        inputs = content["runs"][0]["inputs"]
        inputs[0][1] += 1
        inputs[1][1] -= 1
        content["simulation"] = 0

    first_jump = int(np.flatnonzero(played.runs[0].buttons)[0]) + 1
    with pytest.raises(Diverged, match=f"at step {first_jump}:.*simulation 0") as caught:
        edited(played, file, press_later).rerun()
    assert caught.value.step == first_jump


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda c: c.update(version=2), "newer"),
        (lambda c: c.update(format="other"), "not an ecs-dino replay"),
        (lambda c: c.pop("tuning"), "no 'tuning'"),
        (lambda c: c.update(runs=[]), "no runs"),
        (lambda c: c["tuning"].update(wind=1), "Unknown key 'wind'"),
        (lambda c: c["runs"][0]["inputs"].append([0, 10**12]), "inputs cover"),
        (lambda c: c["runs"][0]["inputs"].append([9, 0]), "not a pair"),
        (lambda c: c["runs"][0]["result"].update(steps=10**12), "limit"),
        (lambda c: c["runs"][0]["result"].update(seed="x"), "'seed'"),
        (lambda c: c["runs"][0].update(path="AAAA"), "path"),
    ],
)
def test_a_bad_replay_is_explained(played, file, edit, message):
    with pytest.raises(ValueError, match=message):
        edited(played, file, edit)


def test_a_replay_cut_anywhere_is_called_truncated(played, file):
    played.save(file)
    whole = file.read_bytes().strip()
    for length in range(1, len(whole), 7):
        file.write_bytes(whole[:length])
        with pytest.raises(ValueError, match="truncated"):
            Replay.load(file)


@pytest.fixture
def best(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *a, **k: tmp_path / "data")
    return BestRun(Tuning())


def test_only_a_better_run_is_kept_and_each_tuning_has_its_own(best, played):
    best.offer(played.runs[0])
    BestRun(Tuning()).offer(Replay.record(3, "none", 500).runs[0])
    assert BestRun(Tuning()).score == played.result.score
    assert BestRun(Tuning(pits=0)).score == 0
    assert [path.name for path in best.path.parent.iterdir()] == ["best.json"]


def test_a_damaged_high_score_is_set_aside_and_never_overwritten(best, played, capsys):
    best.path.parent.mkdir()
    for junk in ("first", "second"):
        best.path.write_text(junk)
        BestRun(Tuning()).offer(played.runs[0])
    aside = sorted(best.path.parent.glob("*.damaged-*"))
    assert [path.read_text() for path in aside] == ["first", "second"]
    assert "best.json.damaged-2" in capsys.readouterr().err
    assert BestRun(Tuning()).score == played.result.score


def test_a_newer_high_score_is_left_alone(best, played):
    best.path.parent.mkdir()
    best.path.write_text(newer := '{"format": "ecs-dino replay", "version": 2}')
    BestRun(Tuning()).offer(played.runs[0])
    assert best.path.read_text() == newer


def test_a_failed_write_keeps_the_old_high_score_until_the_next(best, played, monkeypatch, capsys):
    best.offer(low := Replay.record(3, "none", 500).runs[0])

    def full(descriptor):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", full)
        best.offer(played.runs[0])
    assert "No space left" in capsys.readouterr().err
    assert BestRun(Tuning()).score == low.result.score
    best.offer(low)
    assert BestRun(Tuning()).score == played.result.score


def test_saves_that_are_killed_leave_no_pile_of_files(tmp_path):
    code = (
        "import os; from ecs_dino.files import write_atomically;"
        "os.fsync = lambda _: os._exit(9); write_atomically('best.json', 'new')"
    )
    (tmp_path / "best.json").write_text("old")
    for _ in range(3):
        assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == 9
    assert ((tmp_path / "best.json").read_text(), len(os.listdir(tmp_path))) == ("old", 2)
    write_atomically(tmp_path / "best.json", "new")
    assert os.listdir(tmp_path) == ["best.json"]


def test_a_save_survives_another_that_clears_the_folder_meanwhile(tmp_path, monkeypatch):
    def interrupted(source, target):
        monkeypatch.undo()
        monkeypatch.setattr("ecs_dino.files.writing._in_use", set())  # As in another process.
        write_atomically(tmp_path / "b.json", "theirs")
        os.replace(source, target)

    monkeypatch.setattr("os.replace", interrupted)
    write_atomically(tmp_path / "a.json", "ours")
    saved = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert saved == {"a.json": "ours", "b.json": "theirs"}
