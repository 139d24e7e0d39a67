"""What was written against a release, or stored by it, still works. Each has a folder here."""

import io
import json
import runpy
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
from scripts import ROOT, python, run_example, run_page
from surface import breaks, surface

from ecs_dino import Settings
from ecs_dino.runner import Replay, Tuning

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/api.json"))
FIRST = Path(__file__).parent / "a0af199"
SECOND = Path(__file__).parent / "16fffcf"
TOUR = runpy.run_path(str(SECOND / "tour.py"), run_name="tour")
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


@each_release
def test_no_public_name_parameter_or_flag_has_gone(release):
    then = json.loads((release / "api.json").read_text())
    assert len(then) > 700
    assert list(breaks(then, surface())) == []


@pytest.mark.parametrize(
    ("now", "complaint"),
    [
        (None, "f is gone"),
        ([["a", "POSITIONAL_OR_KEYWORD", None]], "f has lost b"),
        ([["b", "POSITIONAL_OR_KEYWORD", "1"], ["a", "POSITIONAL_OR_KEYWORD", "0"]], "has moved a"),
        ([["a", "POSITIONAL_OR_KEYWORD", None], ["b", "KEYWORD_ONLY", "1"]], "has moved b"),
        ([["a", "POSITIONAL_OR_KEYWORD", None], ["b", "POSITIONAL_OR_KEYWORD", "2"]], "default"),
        ([["c", "KEYWORD_ONLY", None]], "now requires c"),
    ],
)
def test_each_kind_of_break_is_seen(now, complaint):
    then = {"f": [["a", "POSITIONAL_OR_KEYWORD", None], ["b", "POSITIONAL_OR_KEYWORD", "1"]]}
    assert complaint in "; ".join(breaks(then, {} if now is None else {"f": now}))


@pytest.mark.parametrize("name", ["planner", "reflex-dies", "configured"])
def test_a_stored_replay_runs_again_to_the_same_result(name, tmp_path):
    file = FIRST / f"{name}.json"
    done = python("-m", "ecs_dino", "replay", file, "--json", cwd=tmp_path)
    assert json.loads(done.stdout) == json.loads(file.read_text())["runs"][0]["result"]


def test_a_stored_config_gives_the_course_that_it_gave():
    tuning, then = Tuning.load(FIRST / "config.toml"), Replay.load(FIRST / "configured.json")
    assert (tuning.gravity, tuning.air_jumps, tuning.flyers) == (2600, 0, 4)
    assert Replay.record(11, "planner", 2400, tuning).result == then.result


@pytest.mark.parametrize("scene", TOUR["SCENES"], ids=lambda scene: scene.__name__)
@pytest.mark.parametrize("start", ["built", "loaded"])
@pytest.mark.parametrize("uncompiled", "01")
def test_a_program_and_its_saves_keep_their_hashes(scene, start, uncompiled, monkeypatch):
    monkeypatch.setenv("ECS_DINO_UNCOMPILED", uncompiled)
    world = TOUR["built"](scene) if start == "built" else TOUR["loaded"](scene, SECOND)
    then = json.loads((SECOND / "hashes.json").read_text())
    assert TOUR["hashes"](world) == then[scene.__name__][start]


def test_stored_settings_open(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda name, **_: tmp_path)
    shutil.copy(SECOND / "settings.json", tmp_path)
    settings = Settings("Tour", volume=1.0, player="", keys={})
    assert (settings.volume, settings.player) == (0.25, "Zoë")
    assert settings.keys == {"jump": ["space", "w"]}


@each_release
def test_its_manual_and_examples_still_run(release, gl, tmp_path):
    """Only those that have changed since: the rest are run as today's."""
    command = ["git", "archive", release.name, "README.md", "docs", "examples"]
    try:
        archive = subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        pytest.skip(f"this copy has no git history back to {release.name}")
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(then := tmp_path / "then", filter="data")
    for path in [*then.rglob("*.md"), *(then / "examples").rglob("*.py")]:
        now = ROOT / path.relative_to(then)
        if not now.exists() or now.read_bytes() != path.read_bytes():
            (run_page if path.suffix == ".md" else run_example)(path, tmp_path)
