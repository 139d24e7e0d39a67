import sys

import pytest
from pictures import RED, at, lit_box, solid, stage

from ecs_dino import System, World
from ecs_dino.app import App
from ecs_dino.assets.files import BUILT_ICON
from ecs_dino.components import Position, PrevPosition, Sprite
from ecs_dino.graphics import Image
from ecs_dino.graphics.screen import letterbox, to_array
from ecs_dino.systems import RenderSystem, VerletSystem


class Doing(System):
    def __init__(self, action):
        self.action = action

    def process(self, dt):
        self.action(self.world)


def moving(speed):
    world = stage(VerletSystem())
    parts = Position(0, 0), PrevPosition(0, 0), Sprite(solid(RED))
    return world, world.spawn(*parts, velocity=(speed, 0))


def test_the_frame_rate_changes_nothing():
    hashes = set()
    for fps in (30, 60, 144):
        world, entity = moving(300)
        app = App(world)
        for _ in range(2 * fps):
            app.advance(1 / fps)
        assert world.get(entity, Position).x == pytest.approx(600)
        hashes.add(world.state_hash())
    assert len(hashes) == 1


def test_a_stall_is_not_caught_up():
    app = App(World())
    app.advance(30)
    app.advance(1 / 60)
    assert app.steps == 7


def test_drawing_interpolates_between_steps(gl):
    app, lefts = App(moving(480)[0]), []
    app.advance(1 / 60)
    for _ in range(5):
        lefts.append(lit_box(to_array(app._frames(interpolated=True), 1))[0])
        app.advance(1 / 240)
    assert lefts == [0, 2, 4, 6, 8]


def test_a_press_fires_once_however_many_steps_a_frame_runs():
    presses = []
    app = App(World([Doing(lambda world: presses.append(world.input.pressed("jump")))]))
    app.world.input.tap("space")
    app.advance(1 / 240)
    app.advance(4 / 60)
    assert presses == [True, False, False, False]


def test_a_paused_game_advances_a_step_at_a_time():
    app = App(World())
    app.paused = True
    app.advance(0.1)
    app.step()
    app.paused, app.speed = False, 0.5
    app.advance(0.1)
    assert app.steps == 1 + 3


def test_only_the_top_scene_steps_and_leaving_the_last_quits():
    app = App()
    menu = World([Doing(lambda world: world.steps == 2 and app.pop())])
    game = World(
        [
            Doing(
                lambda world: app.push(menu) if world.steps == 1 else world.steps == 4 and app.pop()
            )
        ]
    )
    app.push(game)
    app.step(100)
    assert (game.steps, menu.steps, app.steps) == (5, 3, 8)


def test_a_key_let_go_in_another_scene_is_not_stuck():
    app = App(game := World())
    game.input.press("right")
    app.step()
    app.push(World())
    app.pop()
    app.step()
    assert not game.input.held("right")


def test_a_key_held_into_another_scene_is_not_a_new_press():
    app = App(World())
    app._scenes.down["space", 0] = 1  # As the window records it.
    app.switch(World())
    app.step()
    assert app.world.input.held("jump")
    assert not app.world.input.pressed("jump")


def test_an_overlay_veils_the_scene_below_and_another_scene_hides_it(gl):
    app = App(moving(0)[0])
    app.push(World([RenderSystem((32, 24), background=(0, 0, 0, 51))]), overlay=True)
    assert at(app.render(), 0, 0) == (204, 0, 0)
    app.switch(stage())
    assert not app.render().any()


def test_an_exception_names_the_system_and_the_step():
    app = App(World([Doing(lambda world: 1 / (2 - world.steps))]))
    with pytest.raises(ZeroDivisionError) as caught:
        app.advance(0.1)
    assert caught.value.__notes__ == ["In Doing, at step 3."]


@pytest.mark.parametrize(
    ("pixel_art", "window", "box"),
    [
        (True, (1000, 700), (20, 80, 960, 540)),
        (False, (1000, 700), (0, 69, 1000, 562)),
        (True, (160, 160), (0, 35, 160, 90)),
    ],
)
def test_letterboxing(pixel_art, window, box):
    assert letterbox(RenderSystem((320, 180), pixel_art=pixel_art), *window) == box


def test_a_loop_of_your_own_ends_headless_and_leaves_its_last_frame(gl, monkeypatch, tmp_path):
    monkeypatch.setenv("ECS_DINO_HEADLESS_STEPS", "5")
    monkeypatch.setenv("ECS_DINO_SCREENSHOT", str(tmp_path / "last.png"))
    app = App(moving(120)[0])
    while app.show():
        app.step()
    app.close()
    assert (app.steps, app.show()) == (5, False)
    assert lit_box(Image(tmp_path / "last.png").pixels[..., :3])[0] == 10


def test_a_built_game_has_the_icon_of_its_build_unless_it_names_one(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "_MEIPASS", str(tmp_path), raising=False)
    assert App()._icon is None
    Image.from_text(["###"], {"#": "red"}).to_pil().save(tmp_path / BUILT_ICON)
    assert App()._icon.size == (3, 1)
    assert App(icon=(own := solid(RED)))._icon is own


def test_the_stack_of_scenes_can_be_read_cut_back_and_cleared():
    a, b, c, d = (World() for _ in range(4))
    app = App(a)
    for world in (b, c, d):
        app.push(world)
    app.scene_stack().clear()
    app.pop(to=d)
    assert app.scene_stack() == [a, b, c, d]
    app.pop(to=b)
    assert app.scene_stack() == [a, b]
    with pytest.raises(ValueError, match="scene_stack"):
        app.pop(to=d)
    app.switch(c, clear=True)
    app.step()
    assert (app.scene_stack(), c.steps) == ([c], 1)
