import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pictures import ART, BLUE, GREEN, RED, at, lit_box, placed, quads_drawn, solid, stage

from ecs_dino.components import (
    Backdrop,
    Camera,
    Fill,
    ParallaxOrigin,
    Position,
    Sprite,
    Static,
    TileLayer,
)
from ecs_dino.geometry import Box
from ecs_dino.graphics import Clip, Image, render

pytestmark = pytest.mark.usefixtures("gl")


@pytest.mark.parametrize("flips", range(8))
def test_a_tile_flips_diagonally_and_then_on_each_axis(flips):
    art = ART.transpose(1, 0, 2) if flips & TileLayer.FLIP_DIAGONAL else ART
    art = art[:, ::-1] if flips & TileLayer.FLIP_X else art
    art = art[::-1] if flips & TileLayer.FLIP_Y else art
    world = stage()
    layer = TileLayer([[-1, 7], [3, -1]], {7: ART}, (8, 5), flips=np.full((2, 2), flips))
    world.spawn(Position(1, 2), layer)
    assert_array_equal(render(world), placed(art, 9, 7))


@pytest.mark.parametrize("pixel_art", [False, True])
@pytest.mark.parametrize("kind", ["tiles", "sprites", "fills"])
def test_no_zoom_or_camera_position_opens_a_seam(kind, pixel_art):
    sheet = np.full((21, 21, 3), RED, np.uint8)
    sheet[7:14, 7:14] = GREEN
    tile, world, camera = Image(sheet).split(7, 7)[4], stage(pixel_art=pixel_art), Camera()
    world.spawn(camera)
    if kind == "tiles":
        world.spawn(Position(0.3, 0.3), TileLayer(np.zeros((14, 14), int), [tile], 7))
    for x, y in np.ndindex(14, 14) if kind != "tiles" else ():
        look = Sprite(tile) if kind == "sprites" else Fill(GREEN, Box(7, 7))
        world.spawn(Position(7 * x + 0.3, 7 * y + 0.3), Static(), look)
    for camera.x, camera.y, camera.zoom, scale in np.random.default_rng(0).uniform(
        (40, 40, 0.5, 1), (60, 60, 3, 3), (25, 4)
    ):
        assert (render(world, scale) == GREEN).all()


def test_a_million_tiles_are_culled_and_edits_show():
    world, tiles = stage(), np.zeros((1000, 1000), np.int32)
    world.spawn(Position(-4000, -4000), TileLayer(tiles, [solid(RED, 8, 8), solid(BLUE, 8, 8)], 8))
    tiles[499, 501] = 1
    frame = render(world)
    assert (at(frame, 7, 7), at(frame, 8, 7), at(frame, 8, 8)) == (RED, BLUE, RED)
    assert 0 < quads_drawn() < 40


def test_a_distant_view_costs_at_most_a_tile_a_pixel():
    world = stage()
    world.spawn(TileLayer(np.zeros((4000, 4000), np.uint8), [solid(RED)], 4))
    world.spawn(Camera(8000, 8000, zoom=1 / 400))
    assert (render(world) == RED).all()
    assert 0 < quads_drawn() <= 34 * 26


def test_a_large_tile_shows_though_its_cell_is_off_screen():
    world = stage()
    layer = TileLayer([[0]], [solid(RED)], 4, tile_offsets={0: (1, 2)}, tile_sizes={0: (50, 40)})
    world.spawn(Position(-45, -30), layer)
    assert lit_box(render(world)) == (0, 0, 6, 12)


def test_animated_tiles_follow_the_worlds_time():
    world = stage()
    world.spawn(
        Position(0, 0), TileLayer([[0]], [Clip([solid(RED), solid(BLUE)], durations=[0.1, 0.5])], 4)
    )
    seen = [(world.step(steps), at(render(world), 0, 0))[1] for steps in (5, 1, 29, 1)]
    assert seen == [RED, BLUE, BLUE, RED]


def test_a_backdrop_repeats_drifts_and_lags_by_its_parallax():
    world = stage()
    world.spawn(Position(0, 5), Backdrop(ART, parallax=(0.5, 1), velocity=(-60, 0)))
    world.spawn(Camera(16 + 6e8 + 4, 12))
    world.step()
    assert_array_equal(render(world), placed(np.tile(ART, (1, 7, 1))[:, 3:35], 0, 5))


def test_parallax_layers_line_up_at_the_origin():
    world = stage()
    world.spawn(Position(100, 100), Sprite(ART, parallax=0.25))
    world.spawn(Camera(108, 100), ParallaxOrigin(100, 100))
    assert_array_equal(render(world), placed(ART, 14, 12))


def test_a_backdrop_fills_a_view_that_holds_trillions_of_copies():
    world = stage()
    world.spawn(Backdrop(np.full((2, 2, 3), RED, np.uint8), repeat_y=True), Camera(zoom=1e-6))
    assert (render(world) == RED).all()
