from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pictures import BLUE, GREEN, RED, WHITE, at, solid, stage

from ecs_dino import System
from ecs_dino.components import (
    Backdrop,
    Camera,
    Collider,
    Fill,
    Particles,
    Position,
    Sprite,
    Static,
    Text,
    TileLayer,
)
from ecs_dino.geometry import Box, Compound
from ecs_dino.graphics import render, scene, screen
from ecs_dino.systems import RenderSystem

pytestmark = pytest.mark.usefixtures("gl")


def block(color, **options):
    return Sprite(solid(color, 8, 8), **options)


def on_its_own_page(color):
    return solid(color, 2049, 8).region(0, 0, 8, 8)


# At (0, y), each covers x = 2 from y + 2 to y + 7. There the "T" has its stem.
LOOKS = {
    "sprite": block,
    "other page": lambda color: Sprite(on_its_own_page(color)),
    "fill": lambda color: Fill(color, Box(8, 8)),
    "text": lambda color: Text("T", size=8, color=color),
}


def draw_calls(world):
    from ecs_dino.graphics.gpu import device

    render(world)
    before = device().draw_calls
    render(world)
    return device().draw_calls - before


@pytest.mark.parametrize("lower", LOOKS)
@pytest.mark.parametrize("higher", LOOKS)
def test_the_lower_is_in_front_whatever_its_kind_page_or_age(lower, higher):
    for looks in permutations([(4, lower, RED), (6, higher, BLUE)]):
        world = stage(sort_by_y=True)
        for y, kind, color in looks:
            world.spawn(Position(0, y), LOOKS[kind](color))
        assert (at(render(world), 2, 9), at(render(world), 2, 13)) == (RED, BLUE)


def test_it_is_off_by_default_and_can_change_between_frames():
    world = stage()
    world.spawn(Position(0, 4), block(RED))
    world.spawn(Position(0, 6), block(BLUE))
    assert at(render(world), 2, 9) == BLUE
    for setting, color in ((True, RED), (False, BLUE)):
        RenderSystem.of(world).sort_by_y = setting
        assert at(render(world), 2, 9) == color


def test_an_empty_world_is_drawn():
    assert not render(stage(sort_by_y=True)).any()


def test_a_crowd_is_painted_by_z_then_y_then_kind_then_age(monkeypatch):
    monkeypatch.setattr(scene, "_spare_lists", [])  # It must grow in mid-frame.
    world, white, things = stage(size=(200, 120), sort_by_y=True), solid(WHITE, 8, 8), []
    places = np.random.default_rng(0).integers(0, (192, 112, 3, 2), (3000, 4)).tolist()
    halves = Compound([Box(4, 8), Box(4, 8, offset=(4, 0))])
    for age, (x, y, z, is_sprite) in enumerate(places):
        color = age % 256, age // 256, 255
        look = Sprite(white, tint=color, z=z) if is_sprite else Fill(color, halves, z=z)
        world.spawn(Position(x, y), look)
        things.append((z, -y, is_sprite, age, x, y, color))
    wanted = np.zeros((120, 200, 3), np.uint8)
    for *_, x, y, color in sorted(things):
        wanted[y : y + 8, x : x + 8] = color
    assert_array_equal(render(world), wanted[::-1])


def test_one_entity_keeps_its_text_over_its_sprite_over_its_fill():
    world = stage(sort_by_y=True)
    world.spawn(Position(0, 4), LOOKS["text"](RED), block(GREEN), Fill(BLUE, Box(12, 8)))
    assert [at(render(world), x, 8) for x in (2, 6, 10)] == [RED, GREEN, BLUE]


def test_ties_are_still_grouped_by_page():
    world, images = stage(sort_by_y=True), [on_its_own_page(RED), on_its_own_page(BLUE)]
    for x in range(20):
        world.spawn(Position(x, 4), Sprite(images[x % 2]))
    assert draw_calls(world) == 2


def test_sprites_of_one_page_and_fills_take_one_draw_call():
    world, cells = stage(sort_by_y=True), solid(RED, 8, 4).split(4, 4)
    for n in range(600):
        look = Sprite(cells[n % 2]) if n % 3 else Fill(BLUE, Box(4, 4))
        world.spawn(Position(n % 28, n % 19), look)
    assert draw_calls(world) == 1


def test_the_position_counts_and_not_where_the_image_reaches():
    world = stage(sort_by_y=True)
    world.spawn(Position(0, 4), block(RED, offset=(0, 4)))
    world.spawn(Position(0, 6), block(BLUE, anchor=(0, 0.5)))
    assert at(render(world), 2, 9) == RED


@pytest.mark.parametrize("far", [0, 1e12])
def test_less_than_a_pixel_decides_even_far_from_the_origin(far):
    world = stage(sort_by_y=True)
    world.spawn(Camera(16, far + 12))
    world.spawn(Position(0, far + 4.1), block(RED))
    world.spawn(Position(0, far + 4.2), block(BLUE))
    assert at(render(world), 2, 9) == RED


def test_parallax_counts():
    world = stage(sort_by_y=True)
    world.spawn(Camera(16, 112))  # 100 px up, so these are drawn at 104 - 100 and 56 - 50.
    world.spawn(Position(0, 104), block(RED))
    world.spawn(Position(0, 56), block(BLUE, parallax=0.5))
    assert (at(render(world), 2, 9), at(render(world), 2, 13)) == (RED, BLUE)


@pytest.mark.parametrize(("alpha", "color"), [(0.25, RED), (0.75, BLUE)])
def test_a_mover_is_sorted_where_it_is_drawn_between_steps(alpha, color):
    walker = Position(0, 2)

    class Walk(System):
        def process(self, dt):
            walker.y += 8  # Drawn at 4, and then at 8.

    world = stage(Walk(), sort_by_y=True)
    world.spawn(walker, block(RED))
    world.spawn(Position(0, 6), block(BLUE))
    world.step()
    frame = screen.to_array([screen.SceneFrame(world, RenderSystem.of(world), alpha)], 1)
    assert at(frame, 2, 9) == color


def test_a_bare_collider_is_sorted_as_a_fill():
    world = stage(sort_by_y=True, show_colliders=True)
    world.spawn(Position(0, 6), Collider(Box(8, 8)), Static())
    world.spawn(Position(0, 8), block(BLUE))
    world.spawn(Position(0, 0), block(RED))
    assert [at(render(world), 2, y) for y in (7, 9, 15)] == [RED, (0x6B, 0x7A, 0x94), BLUE]


def test_the_hud_is_not_sorted():
    world = stage(sort_by_y=True)
    world.spawn(Position(0, 4), block(RED, hud=True))
    world.spawn(Position(0, 6), block(BLUE, hud=True))
    world.spawn(Position(0, 2), block(GREEN))
    assert [at(render(world), 2, y) for y in (3, 5, 9)] == [GREEN, RED, BLUE]


def test_scenery_stays_behind_and_particles_and_the_canvas_in_front():
    class Marker(System):
        def process(self, dt):
            pass

        def draw(self, canvas):
            canvas.shape(Box(1, 1), 2, 10, (1, 0, 0), filled=True)

    world, spark = stage(Marker(), sort_by_y=True), Particles(speed=0, size=4, color=(2, 0, 0))
    world.spawn(Position(0, 20), spark)
    world.spawn(Position(0, 4), LOOKS["text"]((3, 0, 0)))
    world.spawn(Position(0, 5), block((4, 0, 0)))
    world.spawn(Position(0, 0), TileLayer([[0]], [solid((5, 0, 0), 16, 16)], 16))
    world.spawn(Position(0, -4), Backdrop(solid((6, 0, 0)), repeat_y=True))
    spark.burst(1, at=(2, 11))  # Covers y from 9 to 13.
    world.step()
    frame = render(world)
    assert [at(frame, 2, y)[0] for y in (10, 9, 7, 5, 2, 20)] == [1, 2, 3, 4, 5, 6]
