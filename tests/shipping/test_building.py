import importlib.util
import os
import re
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import PIL.Image
import pytest
import soundfile
from made_fonts import BARS, made_font
from scripts import python, without_display

from ecs_dino.files.recording import Recording
from ecs_dino.shipping import BuildError, build, output

NAME = "Zoë's $HOME [1]" + ' "big" game' * (os.name != "nt")
GAME = """
import dataclasses, importlib, math, os, sys
import numpy as np
from ecs_dino import World, component, system
from ecs_dino.app import App
from ecs_dino.audio import Sound
from ecs_dino.components import Fill, Light, Position, Sprite, Text, Velocity, body
from ecs_dino.geometry import Box
from ecs_dino.graphics import Effect, render
from ecs_dino.systems import RenderSystem, physics_systems

class Spent(Exception):
    pass

@component
class Fuel:
    left: float = 9

@dataclasses.dataclass
class Wind:
    speed: float = 2

@dataclasses.dataclass
class Field:
    pull: np.ndarray

@system(compiled=True)
def sway(fuel: Fuel, velocity: Velocity, world: World):
    velocity.x = 50 * math.sin(world.time)

@system(compiled=True)
def blow(fuel: Fuel, wind: Wind):
    fuel.left -= wind.speed
    if fuel.left < 0:
        raise Spent("no fuel")

@system(compiled=True)
def attract(fuel: Fuel, field: Field):
    fuel.left += field.pull[1]

world = World([sway, *physics_systems((0, -9)), RenderSystem((64, 64))])
world.spawn(*body(20, 30, Box(8, 8)), Sprite("hero.png"), Fuel())
App(world).run()
if sys.argv[1:] == ["later"]:
    assert importlib.import_module(f"rooms.{sys.argv[1]}").NAME == "cave"
    # Each of these loads libraries of its own.
    assert len(Sound("beep.ogg")._samples) == 800
    words = Text("\\u0628\\u0628 \\u0628", size=10, font="arabic.ttf", wrap=25)
    assert words.measure()[::2] == (20, ("\\u0628\\u0628 ", "\\u0628"))
    assert (App()._icon is not None) == hasattr(sys, "frozen")
    doubled = Effect("vec4 effect(vec2 uv) { return 2.0 * texture(screen, uv); }")
    lit = World([RenderSystem((8, 8), ambient="black", effects=[doubled])])
    lamp = Light(3, "#400000", falloff=0, shadows=True)
    lit.spawn(Position(0, 0), Fill("white", Box(8, 8)), lamp)
    assert render(lit)[7, ::7].tolist() == [[128, 0, 0], [0, 0, 0]]
    later = World([attract, blow])
    later.resources[Wind], later.resources[Field] = Wind(4), Field(np.ones(2))
    later.spawn(fuel := Fuel())
    later.step(2)
    compiled = sway, blow, attract
    native = [next(iter(each._programs.values())).known[0].loop.is_loaded for each in compiled]
    is_quick = type(vars(Fuel)["left"]).__name__ == "Cell"
    print(world.state_hash(), fuel.left, *native, is_quick, flush=True)
    later.step(2)
"""


@pytest.fixture(scope="module")
def tools(skip_unless_ci):
    if not all(map(importlib.util.find_spec, ("PyInstaller", "ziglang"))):
        skip_unless_ci("building needs the build extra")


@pytest.mark.builds
@pytest.mark.slow
def test_a_game_is_built_and_plays_elsewhere_as_it_does_from_source(tmp_path, tools, gl):
    home = tmp_path / "it's [here]"
    (home / "assets").mkdir(parents=True)
    (home / "game.py").write_text(GAME)
    (home / "rooms").mkdir()
    (home / "rooms" / "later.py").write_text("import colorsys\nNAME = 'cave'")
    PIL.Image.new("RGB", (8, 8), "red").save(home / "assets" / "hero.png")
    soundfile.write(home / "beep.ogg", np.zeros(800), 8000)
    made_font(home / "arabic.ttf", BARS | {"\u0628": BARS["a"]})
    options = "--out", "out", "--name", NAME, "--zip", "--icon", "assets/hero.png"
    # Linux then has no OpenGL, like a build server.
    no_driver = without_display(**{"__EGL_VENDOR_LIBRARY_FILENAMES": "none"})
    said = python("-m", "ecs_dino", "build", "game.py", *options, cwd=home, env=no_driver).stderr
    assert re.findall(r"Warning: .*: (\w+) cannot be prebuilt", said) == ["attract"]
    assert "licence text was found for engine" not in said
    assert "no picture was checked" in said or sys.platform != "linux"
    assert sorted(os.listdir(home / "out")) == [NAME, f"{NAME}.zip"]
    env = without_display(ECS_DINO_HEADLESS_STEPS="30", XDG_DATA_HOME=str(tmp_path / "data"))
    expected = python("game.py", "later", cwd=home, env=env, code=1).stdout.split()

    with zipfile.ZipFile(home / "out" / f"{NAME}.zip") as archive:
        assert not [name for name in archive.namelist() if "numba" in name or "llvm" in name]
        assert f"{NAME}/_internal/assets/hero.png" in archive.namelist()
        notices = archive.read(f"{NAME}/_internal/THIRD-PARTY-NOTICES.txt").decode()
    holders = "Python Software Foundation", "Alex Holkner", "Benjamin Moran", "Secret Labs", "NumPy"
    assert [holder for holder in holders if holder not in notices] == []
    program = shutil.move(home / "out" / NAME, tmp_path) + f"/{NAME}"
    shutil.rmtree(home)
    env["ECS_DINO_SCREENSHOT"] = "shot.png"
    done = subprocess.run([program, "later"], cwd=tmp_path, env=env, capture_output=True, text=True)
    # Fuel goes 9, 6, 3, 0, and then below.
    assert (done.returncode, done.stdout.split()) == (
        1,
        [expected[0], "3.0", "True", "True", "False", "True"],
    )
    assert (np.asarray(PIL.Image.open(tmp_path / "shot.png")) == (255, 0, 0)).all(2).sum() == 64
    if sys.platform == "linux":
        assert "Spent: no fuel" in (tmp_path / "data" / NAME / "crash.log").read_text()
        assert len(Recording.read(tmp_path / "data" / NAME / "crash.rec").items) == 30 + 1


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("open('level.dat')", r"(?s)game\.py cannot be built.*level\.dat"),
        (
            "from ecs_dino import system\nfrom ecs_dino.components import Position\n"
            "@system(compiled=True)\ndef later(p: Position):\n    p.x = len([p.x])",
            r"game\.py, line \d: later cannot be compiled",
        ),
    ],
)
def test_what_would_fail_for_a_player_fails_the_build(tmp_path, tools, source, message):
    (tmp_path / "game.py").write_text(source)
    with pytest.raises(BuildError, match=message):
        build(tmp_path / "game.py", tmp_path / "out")
    assert os.listdir(tmp_path) == ["game.py"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"script": "lost.py"}, r"no script lost\.py"),
        ({"name": "../up"}, "cannot be called '../up'"),
        ({"name": ".."}, "cannot be called"),
        ({"name": ""}, "cannot be called"),
        ({"name": "mine"}, "mine exists, and is no earlier build"),
        ({"name": "game.py"}, "exists"),
        ({"zipped": True}, r"game\.zip exists"),
        ({"icon": "game.py"}, r"icon game\.py cannot be used"),
        ({"icon": "lost.png"}, r"icon lost\.png cannot be used"),
    ],
)
def test_bad_arguments_are_named_and_nothing_is_touched(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    for name in ("game.py", "mine/notes.txt"):
        (tmp_path / name).write_text("pass")
    zipfile.ZipFile(tmp_path / "game.zip", "w").close()
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(BuildError, match=message):
        build(**{"script": "game.py", "out": ".", **options})
    assert sorted(tmp_path.rglob("*")) == before


def test_a_second_build_replaces_the_first_and_keeps_what_was_added(tmp_path):
    folder = tmp_path / "game"
    for version in ("first", "second"):
        built = tmp_path / version / "built"
        (built / output.CONTENTS).mkdir(parents=True)
        (built / output.CONTENTS / version).touch()
        (built / "game").write_text(version)
        output.check_free(folder, tmp_path / "game.zip")
        output.deliver(built, folder, tmp_path / "game.zip", zip_from=tmp_path)
        (folder / f"licence {version}").touch()
    assert (folder / "game").read_text() == "second"
    assert (folder / "licence first").exists()
    assert not (folder / output.CONTENTS / "first").exists()
