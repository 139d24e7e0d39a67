"""Several cameras, clipping, and pictures as Images."""

import random

import numpy as np
import pytest

from ecs_dino import System, World
from ecs_dino import components as c
from ecs_dino.geometry import Box, Circle
from ecs_dino.graphics import Image, render, render_image
from ecs_dino.systems import RenderSystem

DOT = Image.from_text(["rg", "b."], {"r": "red", "g": "lime", "b": "blue"})


class Draws(System):
    presentation = True

    def __init__(self, draw):
        self.draw = draw


def town(size, pixel_art, *cameras):
    marks = Draws(lambda canvas: canvas.circle(20, 20, 9, "#ffff0080", filled=True, z=1))
    world, rng = (
        World([marks, RenderSystem(size, pixel_art=pixel_art, ambient="gray")]),
        random.Random(1),
    )
    world.spawn(c.Position(0, 0), c.TileLayer(np.zeros((9, 9), int), [DOT], 8, z=-1))
    for _ in range(30):
        look = rng.choice(
            [
                c.Sprite(DOT, scale=4),  # At no zoom here is a pixel just between two texels.
                c.Fill("teal", Circle(4)),
                c.Text("hi"),
                c.Light(30, shadows=True),
            ]
        )
        wall = c.Collider(Box(3, 3)), c.Static()
        world.spawn(c.Position(rng.randrange(-30, 90), rng.randrange(-30, 90)), look, *wall)
    for camera in cameras:
        world.spawn(camera)
    return world


@pytest.mark.parametrize(("pixel_art", "scale"), [(True, 1), (True, 3), (False, 2)])
def test_each_viewport_shows_what_a_screen_of_its_size_would(gl, pixel_art, scale):
    parts = {
        (0, 0, 0.5, 1): (10, 20, 1),
        (0.5, 0.5, 0.5, 0.5): (40, 5, 2),
        (0.5, 0, 0.25, 0.5): (0, 60, 0.5),
    }
    cameras = [c.Camera(x, y, zoom=zoom, viewport=part) for part, (x, y, zoom) in parts.items()]
    picture = render(town((160, 80), pixel_art, *cameras), scale)[::-1].astype(int)
    for part, (x, y, zoom) in parts.items():
        left, bottom, width, height = (np.multiply(part, (160, 80, 160, 80))).astype(int).tolist()
        alone = render(town((width, height), pixel_art, c.Camera(x, y, zoom=zoom)), scale)[::-1]
        shown = picture[bottom * scale :, left * scale :][: height * scale, : width * scale]
        assert np.abs(shown - alone).max() <= 1
    assert np.unique(picture[: 40 * scale, 120 * scale :]).tolist() == [0x1D, 0x24, 0x33]


def test_a_minimap_shows_its_own_layers_unlit_and_the_hud_goes_over_all_once(gl):
    hud = Draws(lambda canvas: canvas.hud.box(0, 0, 20, 1, "#ffffff80", filled=True))
    world = World([hud, RenderSystem((20, 10), background="black", ambient="#808080")])
    world.spawn(c.Camera(0, 0, viewport=(0.5, 0, 0.5, 0.5), shows=2, background="navy", lit=False))
    world.spawn(c.Camera(99, 99))
    world.spawn(c.Camera(0, 0))
    world.spawn(c.Position(-9, -9), c.Fill("red", Box(18, 18)))
    world.spawn(c.Position(0, 0), c.Fill("lime", Box(1, 1), view_layers=2))
    world.spawn(c.Position(18, 2), c.Fill("yellow", Box(1, 1), hud=True))
    picture = render(world)[::-1]
    seen = [picture[y, x].tolist() for x, y in ((10, 5), (12, 3), (15, 3), (18, 2), (0, 0))]
    assert seen == [[128, 0, 0], [0, 0, 128], [0, 255, 0], [255, 255, 0], [128] * 3]


def test_the_screen_maps_through_the_camera_that_a_point_is_over():
    world = World([view := RenderSystem((200, 100))])
    world.spawn(left := c.Camera(1000, 0, viewport=(0, 0, 0.5, 1)))
    world.spawn(right := c.Camera(0, 500, zoom=2, viewport=(0.5, 0, 0.5, 1)))
    assert (view.to_world(60, 50), view.to_world(160, 60)) == ((1010, 0), (5, 505))
    assert [view.camera_at(x, 9) is right for x in (-5, 99, 100)] == [False, False, True]
    assert (view.to_screen(5, 505, right), view.camera is left) == ((160, 60), True)
    assert view.visible == (950, -50, 1050, 50)


@pytest.mark.parametrize("seed", range(4))
def test_a_camera_keeps_several_in_frame_and_closes_in_again(seed):
    rng, world = random.Random(seed), World([view := RenderSystem((200, 100))])
    flock = [world.spawn(c.Position(500, 500)) for _ in range(3)]
    options = {"smoothing": rng.choice([0, 0.3]), "dead_zone": (rng.choice([0, 30]),) * 2}
    options |= {"viewport": rng.choice([None, (0, 0, 0.4, 1)]), "bounds": (0, 0, 3000, 3000)}
    world.spawn(c.Camera(zoom=2, follow=flock, margin=10, **options))
    for _ in range(60):
        world.teleport(rng.choice(flock), rng.uniform(10, 900), rng.uniform(10, 900))
        world.step()
        places = np.array([tuple(at) for _, at in world.query(c.Position)])
        left, bottom, right, top = view.visible
        assert (places.min(axis=0) - (left, bottom)).min() > 10 - 1e-9
        assert ((right, top) - places.max(axis=0)).min() > 10 - 1e-9
    world.despawn(*flock[1:])
    world.step(300)
    assert view.visible[3] - view.visible[1] == pytest.approx(50, abs=0.01)


@pytest.mark.parametrize("smoothing", [0, 0.3])
@pytest.mark.parametrize("corner", [1, 999])
def test_it_does_not_back_away_from_a_bound_to_show_a_margin_beyond_it(smoothing, corner):
    world = World([view := RenderSystem((200, 100))])
    pair = [world.spawn(c.Position(corner, corner)), world.spawn(c.Position(500, 500))]
    world.spawn(c.Camera(follow=pair, margin=30, smoothing=smoothing, bounds=(0, 0, 1000, 1000)))
    world.step()
    world.teleport(pair[1], corner, corner)
    world.step(240)
    expected = (0, 0, 200, 100) if corner == 1 else (800, 900, 1000, 1000)
    assert view.visible == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize(
    "bad", [(0, 0, 0, 1), (0, 0, 1, -0.5), (0.6, 0, 0.5, 1), (0, 0, 320, 180), (0, 1), 1]
)
def test_a_bad_viewport_is_named(bad):
    with pytest.raises(ValueError, match=r"Camera\.viewport must be"):
        c.Camera(viewport=bad)


@pytest.mark.parametrize("scale", [1, 3])
@pytest.mark.parametrize("on_hud", [True, False])
def test_a_clip_keeps_everything_within_it_and_nests(gl, scale, on_hud):
    def picture(is_clipped):
        def draw(canvas):
            canvas = canvas.hud if on_hud else canvas
            with canvas.clip(*(4, 2, 20, 10) if is_clipped else (-9, -9, 99, 99)):
                canvas.box(0, 0, 40, 20, "red", filled=True)
                with canvas.clip(-99, -99, 999, 999):
                    canvas.text("WWWWW", 0, 5)
                    canvas.circle(22, 4, 6, "blue", filled=True)
                with canvas.clip(200, 0, 5, 5):
                    canvas.box(0, 0, 40, 20, "lime", filled=True)
            canvas.box(38, 18, 2, 2, filled=True)

        return render(World([Draws(draw), RenderSystem((40, 20), background="black")]), scale)[::-1]

    whole, expected = picture(False), np.zeros((20 * scale, 40 * scale, 3), np.uint8)
    inside = np.s_[2 * scale : 12 * scale, 4 * scale : 24 * scale]
    expected[inside], expected[18 * scale :, 38 * scale :] = whole[inside], 255
    assert np.array_equal(picture(True), expected)
    assert len(np.unique(whole[inside].reshape(-1, 3), axis=0)) >= 3


def test_a_world_becomes_an_image_even_in_the_midst_of_drawing_another(gl):
    inner = World([RenderSystem((4, 4), background="#00000000")])
    inner.spawn(c.Position(0, 0), c.Fill("#ff000080", Box(2, 4)))
    assert render_image(inner).pixels[0, ::2].tolist() == [[255, 0, 0, 128], [0, 0, 0, 0]]

    def draw(canvas):
        canvas.box(0, 0, 4, 1, "lime", filled=True)
        canvas.image(render_image(inner), 0, 1)

    picture = render(World([Draws(draw), RenderSystem((4, 4), background="blue")]))
    assert picture[2:, ::2].tolist() == [[[128, 0, 127], [0, 0, 255]], [[0, 255, 0]] * 2]
