import gc
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pictures import ART, BLUE, GREEN, RED, WHITE, at, lit_box, placed, quads_drawn, solid, stage

from ecs_dino.components import (
    Animation,
    Backdrop,
    Collider,
    Fill,
    Particles,
    Position,
    Sprite,
    Static,
    TileLayer,
)
from ecs_dino.geometry import Box, Circle, Compound, Mask, Polygon
from ecs_dino.graphics import Clip, Image, render

pytestmark = pytest.mark.usefixtures("gl")


def gpu():
    from ecs_dino.graphics.gpu import device

    return device()


@pytest.mark.parametrize("pixel_art", [False, True])
@pytest.mark.parametrize(
    ("options", "art", "x", "y"),
    [
        ({}, ART, 10, 8),
        ({"flip_x": True}, ART[:, ::-1], 10, 8),
        ({"flip_y": True}, ART[::-1], 10, 8),
        ({"anchor": (0.5, 1), "offset": (1, 2)}, ART, 8, 6),
        ({"scale": (2, 3)}, ART.repeat(2, axis=1).repeat(3, axis=0), 10, 8),
        ({"rotation": 90}, np.rot90(ART), 6, 8),
        ({"rotation": 90, "flip_x": True, "anchor": (0.5, 0.5)}, np.rot90(ART[:, ::-1]), 8, 5),
        ({"tint": (255, 0, 255)}, ART * (1, 0, 1), 10, 8),
        ({"visible": False}, ART * 0, 10, 8),
    ],
)
def test_a_sprite_is_placed_to_the_pixel(options, art, x, y, pixel_art):
    world = stage(pixel_art=pixel_art)
    world.spawn(Position(10, 8), Sprite(ART, **options))
    assert_array_equal(render(world), placed(art, x, y))


def test_every_field_can_change_after_spawning_and_survives_pickling():
    world, sprite = stage(), Sprite(solid(RED))
    world.spawn(Position(10, 8), sprite)
    render(world)
    sprite.image, sprite.anchor, sprite.flip_y, sprite.tint = ART, (1, 0), True, "cyan"
    assert_array_equal(render(world), placed(ART[::-1] * (0, 1, 1), 4, 8))
    other = stage()
    other.spawn(Position(10, 8), pickle.loads(pickle.dumps(sprite)))
    assert_array_equal(render(other), render(world))


def test_alpha_and_opacity_blend_and_ambient_spares_the_hud():
    world = stage(ambient=(255, 255, 0))
    world.spawn(Position(0, 0), Sprite(solid((200, 100, 200, 128)), opacity=0.5))
    world.spawn(Position(8, 0), Sprite(solid(WHITE), hud=True))
    assert at(render(world), 1, 1) == pytest.approx((50, 25, 0), abs=1)
    assert at(render(world), 9, 1) == WHITE


def test_draw_order_is_hud_then_z_then_kind_then_spawn_order():
    world = stage()
    layers = [
        Sprite(solid((1, 0, 0)), hud=True, z=-5),
        Fill((2, 0, 0), Box(4, 4), z=0.5),
        Sprite(solid((4, 0, 0))),
        Sprite(solid((3, 0, 0))),
        Fill((5, 0, 0), Box(4, 4)),
        TileLayer([[0]], [solid((6, 0, 0))], 4),
        Backdrop(solid((7, 0, 0))),
        Sprite(solid((8, 0, 0)), z=-1),
    ]
    entities = [world.spawn(Position(0, 0), layer) for layer in layers]
    seen = []
    for number in (0, 1, 3, 2, 4, 5, 6, 7):
        seen.append(at(render(world), 1, 1)[0])
        world.despawn(entities[number])
    assert seen == [1, 2, 3, 4, 5, 6, 7, 8]


@pytest.mark.parametrize("scale", [1.5, 3])
def test_a_cell_of_a_sheet_takes_no_colour_from_its_neighbours(scale):
    sheet = np.full((12, 12, 3), RED, np.uint8)
    sheet[4:8, 4:8] = GREEN
    world = stage()
    world.spawn(Position(10.3, 8.6), Sprite(Image(sheet).split(4, 4)[4], rotation=20, scale=1.7))
    frame = render(world, scale)
    assert frame[..., 1].any()
    assert not frame[..., 0].any()


def test_draw_calls_do_not_grow_with_entities_and_those_off_screen_are_culled():
    world, images = stage(), [solid(color) for color in (RED, GREEN, BLUE)]
    for n in range(1500):
        look = Sprite(images[n % 3]) if n % 2 else Fill("white", Circle(2))
        world.spawn(Position(n % 20, 5), look)
        world.spawn(Position(-5 if n % 2 else 32, 5), Sprite(images[0]))
    render(world)
    before = gpu().draw_calls
    render(world)
    assert gpu().draw_calls - before <= len(gpu().atlas.pages)
    assert quads_drawn() == 1500


def test_the_atlas_reuses_the_room_of_dead_images_and_keeps_the_living():
    world, sprite = stage(), Sprite(ART)
    world.spawn(Position(10, 8), Sprite(ART, z=1))
    world.spawn(Position(20, 0), sprite)
    render(world)
    gc.collect()
    pages = len(gpu().atlas.pages)
    for shade in range(1, 25):
        sprite.image = solid((shade, 0, 0), 1000, 1000)
        frame = render(world)
        assert at(frame, 25, 5) == (shade, 0, 0)
        assert_array_equal(frame[:, :20], placed(ART, 10, 8)[:, :20])
    assert len(gpu().atlas.pages) <= pages + 1


@pytest.mark.parametrize("scale", [1, 3, 16, 17])
def test_a_whole_scale_shows_each_texel_and_none_of_its_neighbours(scale):
    pixels = np.random.default_rng(0).integers(0, 256, (4, 4, 3), np.uint8)
    middle, world = Image(pixels).region(1, 1, 2, 2), stage(size=(40, 40))
    world.spawn(Position(3, 2), Sprite(middle, scale=scale))
    wanted = pixels[1:3, 1:3].repeat(scale, 0).repeat(scale, 1)
    assert_array_equal(render(world), placed(wanted, 3, 2, (40, 40)))


def test_an_image_larger_than_a_page_is_drawn():
    world = stage()
    world.spawn(Position(-2990, 0), Sprite(np.tile(ART, (1, 500, 1))))
    assert_array_equal(render(world), placed(np.tile(ART, (1, 2, 1))[:, 2:], 0, 0))


def test_an_animation_shows_each_frame_for_its_time():
    world = stage()
    frames = [solid((shade, 0, 0)) for shade in (1, 2, 3)]
    animation = Animation({"run": Clip(frames, fps=20), "end": Clip(frames, 30, loop=False)})
    world.spawn(Position(0, 0), animation)

    def watch(steps):
        return [(at(render(world), 0, 0)[0], world.step())[0] for _ in range(steps)]

    assert watch(10) == [1, 1, 1, 2, 2, 2, 3, 3, 3, 1]
    animation.play("run")
    assert watch(3) == [1, 1, 2]
    animation.play("end")
    assert not animation.finished
    assert watch(8) == [1, 1, 2, 2, 3, 3, 3, 3]
    assert animation.finished


@pytest.mark.parametrize(
    ("shape", "area"),
    [
        (Box(10, 6, offset=(-3, 1)), 60),
        (Circle(7), np.pi * 49),
        (Polygon([(0, 0), (12, 0), (12, 10), (6, 4), (0, 10)]), 84),
        (Compound([Box(3, 3), Circle(2, offset=(8, 8))]), 9 + np.pi * 4),
        (Mask(np.tri(8)), 36),
    ],
)
@pytest.mark.parametrize("own", [False, True])
def test_a_fill_covers_its_shape(shape, area, own):
    world = stage()
    parts = [Fill("red", shape)] if own else [Fill("red"), Collider(shape)]
    world.spawn(Position(10, 10), *parts)
    frame = render(world, 8)
    assert frame.sum() / 255 / 64 == pytest.approx(area, rel=0.02)
    assert np.divide(lit_box(frame), 8) == pytest.approx(np.add(shape.bounds, 10), abs=0.26)


def test_a_fill_keeps_its_shape_while_thousands_of_others_come_and_go():
    world, changing = stage(), Fill("blue", Box(1, 1))
    world.spawn(Position(-9000, 0), changing)
    world.spawn(Position(2, 3), Fill("red", Box(5, 6)))
    for round_number in range(3):
        crowd = [
            world.spawn(Position(-99, -99), Fill("red", Box(1 + n / 999, 1 + round_number)))
            for n in range(900)
        ]
        render(world)
        for entity in crowd:
            world.despawn(entity)
        changing.shape = Circle(1 + round_number)
        assert lit_box(render(world)) == (2, 3, 7, 9)


def test_textured_fills_join_up():
    world = stage()
    world.spawn(Position(6, 4), Fill(shape=Box(5, 8), image=ART))
    world.spawn(Position(11, 4), Fill(shape=Polygon([(0, 0), (7, 0), (7, 8), (0, 8)]), image=ART))
    assert_array_equal(render(world), placed(np.tile(ART, (2, 2, 1)), 6, 4))


def test_bare_colliders_show_until_the_world_has_art():
    world = stage()
    world.spawn(Position(-5e8, 0), Collider(Box(1e9, 3)), Static())
    assert lit_box(render(world)) == (0, 0, 32, 3)
    world.spawn(Position(10, 8), Sprite(ART))
    assert lit_box(render(world)) == (10, 8, 16, 12)
    world.systems[-1].show_colliders = True
    assert lit_box(render(world)) == (0, 0, 32, 12)


def test_particles_fly_outlive_their_emitter_and_change_no_result():
    world = stage()
    jet = Particles(speed=60, angle=0, spread=0, size=2, color="red", image=solid(WHITE))
    entity = world.spawn(Position(0, 0), jet)
    jet.burst(500, at=(4, 10))
    world.step()
    world.despawn(entity)
    del jet
    gc.collect()
    world.step(11)
    assert lit_box(render(world)) == (9, 9, 17, 11)  # 30 to 60 px/s, for 0.2 s.
    world.step(19)
    assert not render(world).any()
    assert world.random.random() == stage().random.random()


def test_an_emitter_keeps_its_rate():
    world = stage()
    world.spawn(Position(5, 5), Particles(rate=25, lifetime=100))
    world.step(120)
    assert len(world.systems[-1]._particles.alive) == 50
