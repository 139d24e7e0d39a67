import contextlib
import importlib.util
import io
import json
import os
import re
import subprocess
import sys
import time

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from ecs_dino import runner
from ecs_dino.cli import app

COMMAND = [sys.executable, "-m", "ecs_dino"]
NO_DISPLAY = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}
UNUSED = {"PIL", "backports.zstd", "bidi", "charset_normalizer", "miniaudio", "pyglet", "rich"}
UNUSED |= {"soundfile", "uharfbuzz"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


def call(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False)


def result_of(line):
    return json.loads(call(f"{line} --json").stdout)


def python(code, env=NO_DISPLAY):
    done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def modules_after(line):
    return python(
        f"import sys; from ecs_dino.cli import app; app({line.split()}, standalone_mode=False); "
        "print(*sys.modules)"
    )


@pytest.mark.parametrize("command", ["", *app.commands])
def test_help_is_whole_and_loads_no_engine(command):
    *help, modules = modules_after(f"{command} --help").splitlines()
    assert help[0].startswith("Usage:")
    assert not [line for line in help[1:] if line.endswith("...")]
    assert not {*UNUSED, "esper", "numba", "numpy"} & set(modules.split())


def test_a_physics_step_loads_nothing_for_pictures_sound_or_text():
    modules = python(
        "import sys; from ecs_dino import World, components, geometry, systems\n"
        "world = World(systems.physics_systems())\n"
        "world.spawn(*components.body(0, 0, geometry.Box(1, 1)))\n"
        "world.step(); print(*sys.modules)"
    )
    assert not UNUSED & set(modules.split())


def test_ctrl_c_exits_quietly_with_130(tmp_path):
    (tmp_path / "stopper.py").write_text("def act(seen):\n    raise KeyboardInterrupt")
    done = call("run --ai stopper:act")
    assert (done.exit_code, done.stdout, "Abort" in done.stderr) == (130, "", False)


def test_with_a_display_no_command_plays(monkeypatch):
    asked = []

    def play(*arguments, **options):
        asked.append((arguments, options))
        return runner.Replay.record(0, "none", 1, runner.Tuning())

    monkeypatch.setattr("ecs_dino.app.has_display", lambda: True)
    monkeypatch.setattr(runner, "play", play)
    assert call("").exit_code == 0
    assert asked == [((None, runner.Tuning(), "none"), {"steps": None, "screenshot": None})]


def test_another_process_gets_the_same_hash_with_no_gl_and_no_user_data(tmp_path, monkeypatch):
    monkeypatch.setitem(NO_DISPLAY, "XDG_DATA_HOME", str(tmp_path))
    printed, modules = modules_after("run --seed 8 --ai reflex --json").splitlines()
    result = result_of("run --seed 8 --ai reflex")
    assert json.loads(printed) == result
    assert list(result) == ["seed", "steps", "score", "jumps", "alive", "cause", "state_hash"]
    assert not UNUSED & set(modules.split())
    assert not list(tmp_path.iterdir())


def test_a_recording_replays_and_makes_pictures(gl):
    result = result_of("run --ai planner --steps 300 --record game --screenshot last.png")
    assert (result["steps"], result["alive"], result["cause"]) == (300, True, None)
    assert result_of("replay game") == result
    assert call("replay game --gif game.gif --start 100 --steps 20 --scale 1").exit_code == 0
    with Image.open("last.png") as still, Image.open("game.gif") as moving:
        assert (still.size, moving.size, moving.n_frames) == ((960, 540), (320, 180), 10)


def test_a_users_policy_plays_and_its_prints_stay_off_the_json(tmp_path):
    (tmp_path / "hopper.py").write_text(
        "print('hello')\ndef act(seen):\n    return int(seen[4] < 0.15 or seen[1] > 0)\n"
        "def broken(seen):\n    return 1 / 0\n"
    )
    assert result_of("run --ai hopper:act --steps 400")["alive"]
    assert "ZeroDivisionError" in (error := call("run --ai hopper:broken").stderr)
    assert "hopper.py, line 5" in error


def test_sweep():
    summary = result_of("sweep --seeds 3 --seed 10 --ai none --jobs 1")
    scores = sorted(result_of(f"run --seed {seed}")["score"] for seed in (10, 11, 12))
    assert (summary["seeds"], summary["survived"], summary["causes"]) == (3, 0, {"cactus": 3})
    assert [summary["score"][mark] for mark in ("min", "median", "max")] == scores


@pytest.mark.skipif(not importlib.util.find_spec("ray"), reason="the ray extra is not installed")
def test_sweep_on_a_local_ray_instance():
    line = "sweep --seeds 4 --steps 900 --jobs 1"
    env = NO_DISPLAY | {"RAY_ADDRESS": "local"}
    printed = subprocess.check_output([*COMMAND, *line.split(), "--ray", "--json"], env=env)
    assert json.loads(printed) == result_of(line)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run --ai plannr", "Unknown AI 'plannr'"),
        ("run --ai nowhere:act", "No module named 'nowhere'"),
        ("run --ai math:nothing", "no function 'nothing'"),
        ("run --steps -1", "-1"),
        ("run --seed 1e99", "1e99"),
        (f"run --seed {2**64}", str(2**64)),
        ("run --speed 3", "--speed"),
        ("run --config [bold]x.toml", "[bold]x.toml: No such file"),
        ("run --record no/where", "no folder no"),
        ("run --screenshot .", "is a folder"),
        ("run --config a --record a", "would overwrite"),
        ("replay missing", "missing: No such file"),
        ("replay a --gif a", "would overwrite"),
        ("sweep --seeds 0", "--seeds"),
    ],
)
def test_a_mistake_gets_a_message(line, message):
    done = call(line)
    assert done.exit_code != 0
    assert message in done.stderr
    assert done.stdout == ""


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_the_ai_plays_in_the_terminal():
    done = subprocess.run(COMMAND, env=NO_DISPLAY, capture_output=True, text=True, check=True)
    assert "no display" in done.stderr.splitlines()[0]
    assert "####" in done.stdout
    assert "score" in done.stdout.splitlines()[-1]


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_in_a_small_terminal_each_frame_is_cropped_and_drawn_over_the_last(monkeypatch):
    def sleep(seconds):
        if sys.stdout.getvalue().count("course") == 3:
            raise KeyboardInterrupt

    for name, value in {"COLUMNS": "40", "LINES": "10", "TERM": "xterm"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(time, "sleep", sleep)
    with contextlib.redirect_stdout(Terminal()) as shown, pytest.raises(KeyboardInterrupt):
        runner.play_in_terminal()
    *frames, end = shown.getvalue().split("\x1b[9A")
    assert [frame.count("\n") for frame in frames] == [9, 9, 9]
    assert max(map(len, re.sub(r"\x1b.*?[lK]", "", "".join(frames)).splitlines())) == 39
    assert end.endswith("\x1b[?25h")  # The cursor is back.


def test_a_sweep_shows_its_progress_only_in_a_terminal():
    line = "sweep --seeds 2 --steps 5 --jobs 1"
    with contextlib.redirect_stderr(Terminal()) as shown:
        app(line.split(), standalone_mode=False)
    assert re.findall(r"(\d)/2", shown.getvalue()) == ["0", "1", "2"]
    assert call(line).stderr == ""


def test_real_keys_make_the_dino_jump_and_the_game_replays_to_the_same_hash(display, tmp_path):
    env = display | {"XDG_DATA_HOME": str(tmp_path)}
    (tmp_path / "calm.toml").write_text("rest = 10\nhills = 0")

    def xdotool(*words):
        return subprocess.check_output(["xdotool", *words], env=env, text=True, timeout=240)

    line = "play --seed 5 --config calm.toml --record game --screenshot last.png --json"
    with subprocess.Popen([*COMMAND, *line.split()], env=env, stdout=subprocess.PIPE) as game:
        try:
            window = xdotool("search", "--sync", "--onlyvisible", "--name", "^ecs-dino$").strip()
            xdotool("windowfocus", "--sync", window, "mousemove", "--window", window, "400", "300")
            for down, up in (
                (["keydown", "space"], ["keyup", "space"]),
                (["keydown", "Up"], ["keyup", "Up"]),
                (["mousedown", "1"], ["mouseup", "1"]),
            ):
                time.sleep(0.9)
                xdotool(*down, "sleep", "0.2", *up)
            time.sleep(0.5)
            xdotool("key", "Escape")
            result = json.loads(game.communicate(timeout=60)[0])
        finally:
            game.kill()
    assert result["jumps"] == 3
    assert result_of("replay game") == result
    assert len(np.unique(np.asarray(Image.open("last.png").convert("L")))) > 20
    assert len(list((tmp_path / "ecs_dino").glob("best-*.json"))) == 1
