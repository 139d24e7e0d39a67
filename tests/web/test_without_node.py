"""The seams, the names of a browser's controls, and what stops a build before it needs node."""

import ast
import os
import sys
from pathlib import Path

import pytest

import ecs_dino
from ecs_dino.input.browser import PolledPads, key_of
from ecs_dino.input.names import KEYS
from ecs_dino.shipping import BuildError, build
from ecs_dino.shipping.survey import modules_of
from ecs_dino.shipping.web import packages
from ecs_dino.shipping.web.obstacles import libraries_of, without_obstacles

WEB_SIDES = sorted(Path(ecs_dino.__path__[0]).rglob("*_web.py"))


def exported(file):
    [names] = (
        ast.literal_eval(node.value)
        for node in ast.parse(file.read_bytes()).body
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__"
    )
    return names


def test_both_sides_of_each_seam_have_the_same_names():
    assert {"window_web.py", "gl_web.py", "device_web.py", "home_web.py"} <= {
        each.name for each in WEB_SIDES
    }
    for side in WEB_SIDES:
        assert exported(side) == exported(side.with_stem(side.stem.removesuffix("_web")))


def test_every_key_has_a_code():
    codes = [f"Key{letter}" for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"]
    codes += [f"Digit{n}" for n in range(10)] + [f"F{n}" for n in range(1, 13)]
    codes += [f"Arrow{way}" for way in ("Left", "Right", "Up", "Down")]
    codes += ["Space", "Escape", "Tab", "Backspace", "Delete", "Insert", "Home", "End", "PageUp"]
    codes += ["PageDown", "Comma", "Period", "Slash", "Backslash", "Semicolon", "Quote", "Minus"]
    codes += ["Backquote", "Equal", "BracketLeft", "BracketRight", "ShiftRight", "ControlLeft"]
    codes += ["AltLeft", "Enter", "NumpadAdd"]
    assert sorted(key_of(code, "Unidentified", False).name for code in codes) == sorted(KEYS)


@pytest.mark.parametrize(
    ("event", "name", "place"),
    [
        (("KeyW", "z", False), "z", "w"),  # France.
        (("KeyW", "Z", True), "z", "w"),
        (("Digit1", "&", False), "1", "1"),
        (("Digit4", "'", False), "4", "4"),
        (("KeyW", "ц", False), "w", "w"),  # Russia.
        (("Slash", "-", False), "minus", "slash"),  # Germany.
        (("Equal", "+", True), "equal", "equal"),
        (("Numpad4", "ArrowLeft", False), "4", "Numpad4"),
        (("NumpadEnter", "Enter", False), "enter", "NumpadEnter"),
        (("MetaLeft", "Meta", False), None, "MetaLeft"),
    ],
)
def test_a_key_is_named_by_its_label_and_known_by_its_place(event, name, place):
    assert key_of(*event) == (name, place)


def test_gamepads_take_the_lowest_free_player_and_let_go_when_unplugged():
    held = {}
    pads = PolledPads(lambda control, player, value: held.update({(control, player): value}))

    def after(state):
        pads.update(state)
        return {key: round(value, 9) for key, value in held.items() if value}

    first, second = ([1] + [0] * 16, [0.1, 0.1, 0, 0]), ([0] * 7 + [0.5], [0, -0.6])
    theirs = {("pad_right_trigger", 1): 0.5, ("stick_up", 1): 0.5}  # (0.6 - 0.2) / 0.8
    assert after({"3": first, "0": second}) == {("pad_a", 0): 1, **theirs}
    assert after({"0": second}) == theirs
    assert after({"0": second, "7": ([0] * 14 + [1], [])}) == {("pad_left", 0): 1, **theirs}


def game(folder, text):
    (script := folder / "game.py").write_text(text, encoding="utf-8")
    return script


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("import pyglet.shapes", "no pyglet"),
        ("def f(): from PIL import Image", "no Pillow"),
        ("hero.to_pil()", "no Pillow"),
        ("from ecs_dino.graphics import render, save_png", "no Pillow"),
        ("from ecs_dino.net import Session, Udp", "no UDP"),
        ("link = net.Udp(5000)", "no UDP"),
        ("from threading import Thread", "one thread"),
        ("threading.Timer(1, print)", "one thread"),
        ("graphics.save_gif(frames, name)", "no Pillow"),
        ("while app.show(): app.step()", "App.show"),
        ("for _ in range(9): shown = App(world); shown.show()", "App.show"),
    ],
)
def test_what_a_page_cannot_do_is_named_with_its_line(tmp_path, text, cause):
    (tmp_path / "part.py").write_text(f"\n{text}\n")
    with pytest.raises(BuildError, match=rf"part\.py, line 2: .*{cause}"):
        build(game(tmp_path, "import part"), tmp_path / "out", web=True)
    assert not (tmp_path / "out").exists()


def test_what_a_game_can_do_without_is_no_obstacle_and_no_library(tmp_path):
    text = """
import json, threading, typing, shapely.ops, ecs_dino.net
if typing.TYPE_CHECKING:
    import pyglet
try:
    import PIL, hypothesis
except ImportError:
    pass
for door in doors:
    door.show(Item.Thread)
"""
    modules = without_obstacles(modules_of(game(tmp_path, text)), pytest.fail)
    [(name, (requirement, place))] = libraries_of(modules).items()
    assert (name, requirement[:10]) == ("shapely", "shapely==2")
    assert place.endswith("game.py, line 2")


def test_a_tool_beside_the_game_is_left_out_with_a_warning(tmp_path):
    (tmp_path / "make_art.py").write_text("import PIL")
    (tmp_path / "cave.py").write_text("")
    modules, said = modules_of(game(tmp_path, "importlib.import_module(name)")), []
    assert [each.name for each in without_obstacles(modules, said.append)] == ["__main__", "cave"]
    assert [line[:21] for line in said] == ["make_art is left out."]


def test_with_no_npm_one_line_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BuildError, match=r"\A[^\n]*needs npm; install Node\.js[^\n]*\Z"):
        packages.unpack_pyodide(tmp_path / "pyodide")


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for npm is a script")
def test_a_package_with_the_wrong_checksum_is_neither_used_nor_kept(tmp_path, monkeypatch):
    (npm := tmp_path / "npm").write_text(f"#!{sys.executable}\nopen('other.tgz', 'w').write('x')")
    npm.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path / "cache")
    with pytest.raises(BuildError, match=r"\Aother\.tgz has the wrong checksum[^\n]*again\.\Z"):
        packages.unpack_pyodide(tmp_path / "pyodide")
    assert not list((tmp_path / "cache" / "web").iterdir())


def test_a_folder_that_is_no_build_is_left_alone(tmp_path):
    with pytest.raises(BuildError, match="is no earlier build"):
        build(game(tmp_path, ""), tmp_path, web=True)
