"""A real window on an X server of its own, with real keys."""

import queue
import subprocess
import sys
import threading
import time

import numpy as np
import PIL.ImageGrab
import pytest
from pictures import ART, placed
from scripts import ROOT, python

GAME = """
import sys
sys.path.append(sys.argv[1])
from pictures import ART, stage
from ecs_dino import System
from ecs_dino.app import App
from ecs_dino.components import Camera, Position, Sprite
from ecs_dino.graphics import render

class Reporter(System):
    def process(self, dt):
        keys = self.world.input
        if self.world.steps == 0:
            print("ready", flush=True)
        if keys.pressed("jump"):
            print("jump", flush=True)
        if keys.pressed("fire"):
            print("fire at %.0f %.0f" % keys.mouse, flush=True)
        if keys.released("right"):
            print("stop", flush=True)
        if keys.pressed("t"):
            print("paused" if app.paused else "running", self.world.timings is not None, flush=True)

world = stage(Reporter(), pixel_art=True)
world.spawn(Position(110, 8), Sprite(ART), Camera(116, 12))
before = render(world)
app = App(world, title="window test", window_size=(320, 240))
app.on_focus_lost = lambda: print("focus lost", flush=True)
app.run()
world.systems[-1].debug = False
print("same picture", (render(world) == before).all(), flush=True)
"""


class Game:
    def __init__(self, process, env):
        self.env, self.lines = env, queue.Queue()
        threading.Thread(target=lambda: [*map(self.lines.put, process.stdout)], daemon=True).start()
        self.expect("ready", timeout=300)
        self.window = self.do("search", "--sync", "--onlyvisible", "--name", "window test")
        self.do("windowmove", self.window, 0, 0, "windowfocus", "--sync", self.window)

    def do(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.check_output(command, env=self.env, text=True, timeout=60).strip()

    def expect(self, line, timeout=30):
        assert self.lines.get(timeout=timeout).strip() == line

    def wait_for_picture(self, wanted):
        deadline, box = time.monotonic() + 30, (0, 0, wanted.shape[1], wanted.shape[0])
        while not np.array_equal(PIL.ImageGrab.grab(box, xdisplay=self.env["DISPLAY"]), wanted):
            assert time.monotonic() < deadline, "The window never showed the expected picture."
            time.sleep(0.1)


@pytest.fixture
def game(display):
    command = [sys.executable, "-c", GAME, ROOT / "tests"]
    with subprocess.Popen(command, env=display, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Game(process, display)
        finally:
            process.kill()


def enlarged(scale, side, top):
    picture = placed(ART, 10, 8).repeat(scale, 0).repeat(scale, 1)
    return np.pad(picture, ((top, top), (side, side), (0, 0)))


def test_keys_focus_pause_and_escape(game):
    game.do("key", "--delay", 0, "space")
    game.expect("jump")
    game.do("keydown", "Right", "key", "space")
    game.expect("jump")
    root = game.do("search", "--maxdepth", 0, "--name", "")
    game.do("mousemove", 900, 900, "windowfocus", root)
    game.expect("focus lost")
    game.expect("stop")
    game.do("keyup", "Right", "windowfocus", "--sync", game.window)
    game.do("key", "F3", "sleep", 0.5, "key", "F5", "t", "sleep", 0.3)
    assert game.lines.empty()
    game.do("key", "F6")
    game.expect("paused True")
    game.do("key", "Escape")
    game.expect("same picture True")


def test_resizing_and_fullscreen_stay_crisp_and_the_mouse_stays_true(game):
    game.wait_for_picture(enlarged(10, 0, 0))
    game.do("windowsize", "--sync", game.window, 500, 300)
    game.wait_for_picture(enlarged(12, 58, 6))
    game.do("mousemove", 58 + 12 * 10, 6 + 12 * 16, "click", 1)
    game.expect("fire at 110 8")
    game.do("key", "F11")
    game.wait_for_picture(enlarged(41, 144, 8))


def test_keys_that_go_up_unseen_in_the_change_to_fullscreen_are_released(display, tmp_path):
    code = """
import subprocess
from ecs_dino import World
from ecs_dino.app import App
app = App(World())
app.show()
from pyglet.window import key
subprocess.run(["xdotool", "mousemove", "1599", "999", "keydown", "Right"], check=True)
for symbol in (key.RIGHT, key.F11):  # The release of this F11 never comes.
    app._window.on_key_press(symbol, 0)
app.show(), app.show(), app.step()
print(app.fullscreen, app.world.input.held("right"))
app._window.on_key_release = lambda *_: None
subprocess.run(["xdotool", "keyup", "Right"], check=True)
app.show(), app.step()
app._window.on_key_press(key.F11, 0)
print(app.fullscreen, app.world.input.held("right"))
"""
    assert python("-c", code, cwd=tmp_path, env=display).stdout == "True True\nFalse False\n"


def test_a_loop_of_ones_own_and_a_second_run(display, tmp_path):
    code = """
from ecs_dino import World
from ecs_dino.app import App
app = App(World(), window_size=(1280, 720))
assert app.show() and app.show()
app.close()
app.run(steps=3)
app.run(steps=4, screenshot="last.png")
print(app.steps)
"""
    assert python("-c", code, cwd=tmp_path, env=display).stdout == "7\n"
    assert PIL.Image.open(tmp_path / "last.png").size == (1280, 720)


def test_pictures_can_be_made_beside_a_pyglet_window_of_the_games_own(display, tmp_path):
    code = """
import pyglet
from ecs_dino import World
from ecs_dino.graphics import render
from ecs_dino.systems import RenderSystem
window = pyglet.window.Window()
print(render(World([RenderSystem(background="red")]))[0, 0].tolist())
print(pyglet.gl.current_context is window.context, list(pyglet.app.windows) == [window])
"""
    assert python("-c", code, cwd=tmp_path, env=display).stdout == "[255, 0, 0]\nTrue True\n"


def test_while_a_window_is_open_collections_skip_what_came_before(display, tmp_path):
    code = """
import gc
from ecs_dino import World
from ecs_dino.app import App
from ecs_dino.systems import physics_systems
early = []
def is_searched():
    return any(found is early for found in gc.get_objects())
app = App(World(physics_systems()))
app.show()
while_open = is_searched()
app.close()
print(while_open, is_searched())
"""
    assert python("-c", code, cwd=tmp_path, env=display).stdout == "False True\n"
