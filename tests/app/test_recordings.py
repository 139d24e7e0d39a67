"""Recording a game, replaying it, and `ecs-dino dev`."""

import contextlib
import gzip
import json
import random
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
from scripts import ROOT, python, without_display

from ecs_dino import BadFile, World
from ecs_dino.app import App
from ecs_dino.files import data_folder
from ecs_dino.files.deck import Deck, playing
from ecs_dino.files.recording import Recording
from ecs_dino.testing import assert_replays

SAMPLE = Path(__file__).with_name("samples") / "version-1.rec"
# A title with a menu, and a level whose seed is new in each run. Settings say where it begins.
GAME = """
import os
from dataclasses import dataclass
from ecs_dino import Settings, System, World, ui
from ecs_dino.app import App, fresh_seed

SETTINGS, STRIDE = Settings("Walk", best=0), 1

@dataclass
class Walked:
    far: float = 0

class Walk(System):
    def process(self, dt):
        world, walked = self.world, self.world.resources[Walked]
        walked.far += STRIDE * world.input.axis("left", "right") * (1 + world.random.random())
        walked.far += world.input.mouse[0] * world.input.pressed("mouse_left")
        if world.input.pressed("jump"):
            SETTINGS.best += 100
        if world.input.pressed("q"):
            raise RuntimeError("a bug")

def begin():
    world = World([Walk()], seed=fresh_seed())
    world.resources[Walked] = Walked(SETTINGS.best)
    app.switch(world, fade=0.1)

title = ui.Menu(ui.Button("Quit", lambda: app.quit()), ui.Button("Play", begin))
app = App(title, title="Walk", settings=SETTINGS)
app.on_focus_lost = lambda: app.push(ui.Menu(ui.Button("Resume", app.pop)))

def player():
    for key in os.environ.get("KEYS", "").split():
        step, name = key.split(":")
        if int(step) == app.steps:
            app.world.input.move_mouse(7.25, 0)
            app._lose_focus() if name == "away" else app.world.input.tap(name)

app.after_step = player
if __name__ == "__main__":
    app.run()
    print(app.steps, app.world.resources.get(Walked), SETTINGS.best)
"""
KEYS = "2:down 4:enter 20:right 22:space 24:away 27:enter 30:right 33:mouse_left"


@pytest.fixture
def walk(tmp_path):
    (script := tmp_path / "walk.py").write_text(GAME)
    homes = dict.fromkeys(
        ["XDG_DATA_HOME", "HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"], str(tmp_path / "home")
    )

    def run(keys="", code=0, **variables):
        env = without_display(
            KEYS=keys, **homes, **{f"ECS_DINO_{k}": v for k, v in variables.items()}
        )
        return python(script, cwd=tmp_path, env=env, code=code)

    return run


def test_a_replay_ends_as_the_game_did_and_leaves_the_players_files_alone(walk, tmp_path):
    walk(KEYS, HEADLESS_STEPS="40")
    played = walk(KEYS, HEADLESS_STEPS="40", RECORD="walk.rec").stdout
    far = float(re.search(r"^40 Walked\(far=(.*)\)", played)[1])
    assert 100 + 2 + 7.25 < far < 100 + 4 + 7.25  # The last run's best, two strides and a click.
    assert played.endswith(" 200\n")
    [settings] = tmp_path.rglob("settings.json")
    before, replayed = settings.read_bytes(), walk(REPLAY="walk.rec")
    assert (replayed.stdout, replayed.stderr, settings.read_bytes()) == (played, "", before)
    assert (tmp_path / "walk.rec").stat().st_size < 800
    assert_replays(tmp_path / "walk.py", tmp_path / "walk.rec")
    (tmp_path / "walk.py").write_text(GAME.replace("best=0), 1", "best=0), 2"))
    with pytest.raises(AssertionError, match="at step 21, which is step 16 of its scene"):
        assert_replays(tmp_path / "walk.py", tmp_path / "walk.rec")


def test_a_step_back_and_a_save_in_a_folder_are_replayed(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda name, **_: tmp_path / name)
    (tmp_path / "Game" / "slots").mkdir(parents=True)
    (slot := tmp_path / "Game" / "slots" / "1").write_text("4")

    def build():
        seed = int((data_folder("Game") / "slots" / "1").read_text())
        return App(World(seed=seed))

    with playing(Deck(None, tmp_path / "a.rec")):
        app = build()
        app._taping.steps_back = True  # As in a window.
        app.step(9)
        app._step_back()
        app.step(2)
    slot.write_text("5")
    apps = []
    assert_replays(lambda: apps.append(build()) or apps[0].run(), tmp_path / "a.rec")
    assert apps[0].world.steps == 10


def test_the_recording_of_a_crash_crashes_again(walk, tmp_path):
    assert "a bug" in walk(KEYS + " 35:q", 1, HEADLESS_STEPS="99", RECORD="walk.rec").stderr
    with pytest.raises(RuntimeError, match=r"(?s)a bug.*After 35 steps"):
        assert_replays(tmp_path / "walk.py", tmp_path / "walk.rec")


@pytest.fixture
def replay(tmp_path, monkeypatch):
    (tmp_path / "walk.py").write_text(GAME)
    monkeypatch.delenv("KEYS", raising=False)

    def replay(data):
        (tmp_path / "walk.rec").write_bytes(data)
        assert_replays(tmp_path / "walk.py", tmp_path / "walk.rec")

    return replay


def edited(**changes):
    content = json.loads(gzip.decompress(SAMPLE.read_bytes()))
    return gzip.compress(json.dumps(content | changes).encode())


def test_the_sample_of_version_1_replays(replay, capsys):
    """Never write this file again: it stands for the recordings that games keep."""
    replay(SAMPLE.read_bytes())
    assert capsys.readouterr().out.endswith(" 200\n")


def test_with_another_releases_checksums_the_last_hash_still_counts(replay):
    replay(edited(scheme=99, checks="AAAB" * 9))
    with pytest.raises(AssertionError, match="by its end, at step 40"):
        replay(edited(scheme=99, seed=1))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda: SAMPLE.read_bytes()[:-9], "cut short"),
        (lambda: b"", "it is empty"),
        (lambda: b"\x80\x04 a pickle", "not a recording"),
        (lambda: edited(format="ecs-dino save"), "not a recording"),
        (lambda: edited(version=2), "version 2"),
        (lambda: edited(game="Chess"), "of 'Chess', and this game is 'Walk'"),
        (lambda: edited(items=[[10**12, ""]]), "1,296,000 steps"),
        (lambda: edited(items=[[1, ""], [1, "[[["]]), "not a frame of input"),
        (lambda: edited(seed="x"), "its seed is 'x'"),
        (lambda: edited(checks="!"), "bad data"),
        (lambda: edited(folders={"Walk": {"../x": ""}}), "not a plain name"),
        (lambda: edited(folders={"Walk": {"..": ""}}), "not a plain name"),
        (lambda: gzip.compress(bytes(33 << 20), 1), "limit of 33,554,432 bytes"),
    ],
)
def test_a_bad_recording_is_refused_by_name(replay, spoil, cause):
    with pytest.raises(BadFile, match=f"Cannot replay .*walk.rec: .*{cause}"):
        replay(spoil())


def test_no_file_raises_anything_but_bad_file(tmp_path):
    rng, text, read = random.Random(0), gzip.decompress(SAMPLE.read_bytes()), 0
    scraps = (
        b"null",
        b"[]",
        b"{}",
        b"1e999",
        b"-1",
        b'"x"',
        b"0.5",
        b"",
        b"true",
        b'"\\ud800"',
        b"9" * 30,
    )
    parts = [match.span() for match in re.finditer(rb'"(\\.|[^"])*"|\d+|\[[^\[\]]*\]', text)]
    for _ in range(600):
        start, end = rng.choice(parts)
        (tmp_path / "a.rec").write_bytes(
            gzip.compress(text[:start] + rng.choice(scraps) + text[end:])
        )
        with contextlib.suppress(BadFile):
            read += len(Recording.read(tmp_path / "a.rec").items) < 99
    assert 0 < read < 300


@pytest.mark.slow
def test_lantern_keep_replays_from_its_title_to_its_second_room(tmp_path):
    record = (
        "from benchmarks.keep_player import Player; from ecs_dino.testing import choose\n"
        "player = Player(); player.app.world.input.tap('enter'); player.app.step(2)\n"
        "player.play_until(lambda: player.quest and player.quest.room == 1)"
    )
    env = without_display(XDG_DATA_HOME=str(tmp_path), ECS_DINO_RECORD=str(tmp_path / "keep.rec"))
    python("-c", record, cwd=ROOT, env=env)
    recording = Recording.read(tmp_path / "keep.rec")
    assert len(recording.checks) == 2 * len(recording.items) > 1000
    assert_replays(ROOT / "examples" / "lantern_keep" / "main.py", tmp_path / "keep.rec")


def wait_for(is_done):
    deadline = time.monotonic() + 120
    while not is_done():
        assert time.monotonic() < deadline
        time.sleep(0.05)


DEV_GAME = """
from pathlib import Path
from ecs_dino import System, World
from ecs_dino.app import App

class Count(System):
    jumps = 0
    def process(self, dt):
        self.jumps += STRIDE * self.world.input.pressed("jump")
        if self.world.input.pressed("jump"):
            print("jumps", self.jumps, flush=True)

STRIDE = 1
App(World([Count()]), title="Count", window_size=(160, 90)).run()
"""


@pytest.mark.slow
def test_dev_replays_after_an_edit_and_outlasts_a_bad_one(display, tmp_path):
    (game := tmp_path / "game").mkdir()
    (script := game / "count.py").write_text(DEV_GAME)
    log = tmp_path / "log"

    def press(*keys):
        find = ["xdotool", "search", "--sync", "--onlyvisible", "--name", "^Count$"]
        subprocess.run([*find, "windowfocus", "--sync", "key", *keys], env=display, timeout=120)

    with log.open("w") as out:
        command = [sys.executable, "-m", "ecs_dino", "dev", script]
        dev = subprocess.Popen(command, stdout=out, stderr=out, env=display, cwd=tmp_path)
    try:
        press("space")
        wait_for(lambda: "jumps 1" in log.read_text())  # Two presses within one step count once.
        press("space")
        wait_for(lambda: "jumps 2" in log.read_text())
        script.write_text(DEV_GAME.replace("STRIDE = 1", "STRIDE = None"))
        wait_for(lambda: "Waiting for an edit" in log.read_text())
        assert "TypeError" in log.read_text()
        script.write_text(DEV_GAME.replace("STRIDE = 1", "STRIDE = 10"))
        wait_for(lambda: "jumps 20" in log.read_text())
        press("space")
        wait_for(lambda: "jumps 30" in log.read_text())
        press("Escape")
        assert dev.wait(60) == 0
    finally:
        dev.send_signal(2) if dev.poll() is None else None
        dev.wait()
