import sys

import numpy as np
import PIL.Image
import pytest
from numpy.testing import assert_array_equal
from pictures import ART, BLUE, GREEN, RED, at, lit_box, placed, stage
from scripts import python, without_display

from ecs_dino import System
from ecs_dino.components import Camera, Collider, Position, Sprite, Static, body
from ecs_dino.geometry import Box, Circle, Polygon
from ecs_dino.graphics import render, save_gif, save_png
from ecs_dino.systems import physics_systems


class Drawing(System):
    def __init__(self, draw):
        self.draw = draw


def drawn(draw, camera=None):
    world = stage(Drawing(draw))
    if camera:
        world.spawn(camera)
    return render(world)


def test_a_png_is_enlarged_without_blur(gl, tmp_path):
    world = stage(pixel_art=True)
    world.spawn(Position(10.2, 7.8), Sprite(ART))
    save_png(world, tmp_path / "new" / "shot.png", scale=3)
    wanted = placed(ART, 10, 8).repeat(3, 0).repeat(3, 1)
    assert_array_equal(PIL.Image.open(tmp_path / "new" / "shot.png"), wanted)


def test_a_gif_keeps_its_colours_and_its_pace(tmp_path):
    frames = [placed(ART, x, 8) for x in range(6)]
    save_gif(iter(frames), tmp_path / "clip.gif", fps=30)
    total = 0
    with PIL.Image.open(tmp_path / "clip.gif") as gif:
        for number, frame in enumerate(frames):
            gif.seek(number)
            total += gif.info["duration"]
            assert_array_equal(gif.convert("RGB"), frame)
    assert total == 200
    with pytest.raises(ValueError, match="no frames"):
        save_gif([], tmp_path / "clip.gif")


@pytest.mark.parametrize(
    ("draw", "box", "pixels"),
    [
        (lambda c: c.box(2, 3, 10, 5), (2, 3, 12, 8), 26),
        (lambda c: c.box(2, 3, 10, 5, filled=True), (2, 3, 12, 8), 50),
        (lambda c: c.line((2, 5), (12, 5), width=2), (2, 4, 12, 6), 20),
        (lambda c: c.circle(12, 12, 8), (4, 4, 20, 20), np.pi * (64 - 49)),
        (lambda c: c.shape(Polygon([(0, 0), (20, 0), (0, 10)]), 2, 3, filled=True), None, 100),
        (lambda c: c.text("T", 2, 3), (2, 5, 8, 12), 18),
    ],
)
def test_the_canvas_draws(gl, draw, box, pixels):
    frame = drawn(draw)
    assert box is None or lit_box(frame) == box
    assert frame[..., 0].sum() / 255 == pytest.approx(pixels, rel=0.03)


def test_the_canvas_and_pyglet_objects_share_the_camera_and_the_hud_is_on_top(gl):
    def draw(canvas):
        import pyglet

        canvas.hud.box(16, 12, 1, 1, GREEN, filled=True)
        canvas.pyglet(pyglet.shapes.Rectangle(100, 100, 2, 1, color=BLUE))
        canvas.box(100, 100, 4, 3, RED, filled=True)

    frame = drawn(draw, Camera(100, 100, zoom=2))
    assert lit_box(frame) == (16, 12, 24, 18)
    assert [at(frame, x, 12) for x in (16, 17, 19, 20)] == [GREEN, BLUE, BLUE, RED]


def test_an_error_in_draw_names_the_system(gl):
    with pytest.raises(ValueError, match="Did you mean 'red'") as caught:
        drawn(lambda canvas: canvas.box(0, 0, 1, 1, "redd"))
    assert caught.value.__notes__ == ["In Drawing.draw, after step 0."]


def test_the_overlay_shows_colliders_contacts_and_velocities(gl, broad_phase):
    world = stage(*physics_systems(broad_phase=broad_phase), size=(400, 200), show_colliders=False)
    world.spawn(Position(200, 0), Collider(Box(200, 20)), Static())
    world.spawn(*body(250, 30.5, Circle(10)), velocity=(300, 0))
    world.timings, world.systems[-1].debug = {}, True
    world.step(10)
    frame = render(world)
    assert min(at(frame, 210, 19)) > 128  # The floor's outline.
    assert at(frame, 300, 20) == (255, 92, 138)
    assert (111, 240, 255) in (at(frame, 325, 29), at(frame, 325, 30))
    assert (frame[:100, :176] == 255).all(axis=2).any()


def test_stepping_a_world_that_can_be_drawn_loads_no_pyglet(tmp_path):
    code = """
import sys
from ecs_dino import World, app, audio, components, graphics, systems
world = World([systems.RenderSystem()])
world.spawn(components.Text("é"), components.Camera(), components.Particles(rate=99))
audio.Sound.tone(440, 0.1).play()
app.App(world).step(3)
assert "pyglet" not in sys.modules
"""
    python("-c", code, cwd=tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_run_says_so_in_one_line(tmp_path):
    code = "from ecs_dino import World, app; app.run(World())"
    [line] = python("-c", code, cwd=tmp_path, code=1).stderr.splitlines()
    assert "no display" in line
    assert "xvfb-run" in line


@pytest.mark.skipif(sys.platform != "linux", reason="other systems come with OpenGL")
@pytest.mark.parametrize(("library", "package"), [("GL", "libgl1"), ("EGL", "libegl1")])
def test_a_missing_library_is_named_with_its_package(gl, tmp_path, library, package):
    code = f"""
import pyglet.lib
from ecs_dino import World, graphics
load = pyglet.lib.load_library
pyglet.lib.load_library = lambda *names, **options: (
    load("absent") if names == ("{library}",) else load(*names, **options))
import ctypes.util
find = ctypes.util.find_library
ctypes.util.find_library = lambda name: None if name == "{library}" else find(name)
try:
    graphics.render(World())
except graphics.DisplayError as error:
    print(error)
"""
    [line] = python("-c", code, cwd=tmp_path, env=without_display()).stdout.splitlines()
    assert line.endswith(f"`sudo apt install {package}`.")


def test_swapped_arguments_are_named(world):
    with pytest.raises(TypeError, match=r"first argument .* got 'shot\.png'"):
        save_png("shot.png", world)


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere, processes are spawned.")
def test_a_process_forked_after_drawing_is_told_why_it_cannot_draw(gl, tmp_path):
    code = """
import os
from ecs_dino import World
from ecs_dino.graphics import DisplayError, render
render(World())
if os.fork():
    os.wait()
else:
    try:
        render(World())
    except DisplayError as error:
        print(error, flush=True)
    os._exit(0)
"""
    assert "forked from one that has" in python("-c", code, cwd=tmp_path).stdout
