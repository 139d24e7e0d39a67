"""Lights against geometry. The floor is white and the ambient black, so a pixel is its light."""

import random

import numpy as np
import pytest
import shapely

from ecs_dino import World, system
from ecs_dino import components as c
from ecs_dino.geometry import Box, Circle, Mask, Polygon
from ecs_dino.graphics import Image, lights, render
from ecs_dino.levels import ascii_level
from ecs_dino.systems import RenderSystem, game_systems

pytestmark = pytest.mark.usefixtures("gl")
SIDE, WHITE = 160, Image(np.full((4, 4, 4), 255, np.uint8))


def room(centre=(0, 0), zoom=1, **options):
    view = RenderSystem((SIDE, SIDE), **{"ambient": "black", "show_colliders": False} | options)
    world = World([*game_systems((0, 0)), view])
    world.spawn(c.Position(0, 0), c.Backdrop(WHITE, repeat_y=True, parallax=0, z=-1))
    world.spawn(c.Camera(*centre, zoom=zoom))
    return world


def places(zoom=1, scale=1):
    """Of each pixel's middle, from the middle of the view."""
    steps = (np.arange(SIDE * scale) + 0.5 - SIDE * scale / 2) / zoom / scale
    return np.meshgrid(steps, -steps)


def brightness(world, scale=1):
    return render(world, scale)[:, :, 0] / 255


def even(radius=999, **options):
    return c.Light(radius, **{"shadows": True, "falloff": 0, "seep": 0} | options)


def wall(world, x, y, shape, *parts, **collider):
    return world.spawn(c.Position(x, y), c.Collider(shape, **collider), c.Static(), *parts)


@pytest.mark.parametrize("falloff", [0.5, 1, 3])
@pytest.mark.parametrize(("zoom", "scale", "far"), [(1, 1, 0), (0.25, 2, 0), (8, 1, 1e9)])
def test_brightness_falls_off_as_stated_and_adds_to_the_ambient(falloff, zoom, scale, far):
    world, radius = room((far, -far), zoom, ambient=(51, 0, 0)), 70 / zoom
    world.spawn(
        c.Position(far, -far), c.Light(radius, (204, 0, 255), strength=0.75, falloff=falloff)
    )
    shine = 0.75 * (1 - np.hypot(*places(zoom, scale)) / radius).clip(0) ** falloff
    expected = np.stack([0.2 + 0.8 * shine, 0 * shine, shine], axis=-1)
    assert np.abs(render(world, scale) / 255 - expected).max() < 0.012


@pytest.mark.parametrize("radius", [1e6, 1e20, 1e300])
def test_a_light_of_any_radius_shines_and_is_blocked(radius):
    world = room()
    wall(world, 20, -4, Box(9, 9))
    world.spawn(c.Position(0, 0), even(radius, falloff=1))
    assert brightness(world)[80, [10, 150]].round(1).tolist() == [1, 0]


def test_a_cone_points_where_it_and_its_body_are_turned():
    world = room()
    lamp = even(60, shadows=False, angle=20, spread=60, offset=(0, 0))
    world.spawn(c.Position(0, 0), lamp, c.Kinematic(), c.Spin(70 * 60))
    world.step()
    x, y = places()
    aside, is_near = np.abs(np.degrees(np.arctan2(y, x)) - 90), np.hypot(x, y) < 59
    seen = brightness(world)
    assert (seen[(aside < 23) & is_near].min(), seen[aside > 30.5].max()) == (1, 0)


def outline(shape, x, y):
    if isinstance(shape, Circle):
        return shapely.Point(x, y).buffer(shape.r, 32)
    corners = (
        shape.points if isinstance(shape, Polygon) else shapely.box(*shape.bounds).exterior.coords
    )
    return shapely.Polygon(np.add(corners, (x, y)))


@pytest.mark.parametrize("seed", range(8))
def test_a_pixel_is_lit_just_if_it_can_see_the_light(seed):
    rng, shapes = random.Random(seed), []
    zoom, far, is_pixel_art = rng.choice([0.5, 1, 6]), rng.choice([0, 1e9]), rng.random() < 0.5
    world, unit = room((far, far), zoom, pixel_art=is_pixel_art), 1 / zoom
    lamp = np.array([rng.choice([3, -60, 500]), rng.choice([7, 900])]) * unit
    world.spawn(c.Position(*(lamp + far)), even(9999))
    notched = Polygon(np.multiply([(0, 0), (25, 0), (25, 20), (12, 5), (0, 20)], unit))
    while len(shapes) < 7:
        shape = rng.choice(
            [Box(20 * unit, 3 * unit), Circle(9 * unit), notched, notched.rotated(33)]
        )
        x, y = (rng.randrange(-100, 100) * unit for _ in range(2))
        if not outline(shape, x, y).buffer(unit).contains(shapely.Point(lamp)):
            wall(world, far + x, far + y, shape)
            shapes.append(outline(shape, x, y))
    points = np.stack(places(zoom), axis=-1)[::3, ::3].reshape(-1, 2)
    sights = shapely.linestrings(np.stack([np.broadcast_to(lamp, points.shape), points], axis=1))
    is_hidden = shapely.intersects(sights, shapely.union_all(shapes)).reshape(54, 54)
    # Within a pixel and a half of a shadow's edge, either will do.
    is_sure = np.ones_like(is_hidden)
    for nudge in np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)]) * unit:
        moved = shapely.linestrings(
            np.stack([np.broadcast_to(lamp, points.shape), points + nudge], 1)
        )
        is_sure &= shapely.intersects(moved, shapely.union_all(shapes)).reshape(54, 54) == is_hidden
    seen = brightness(world)[::3, ::3]
    assert is_sure.mean() > 0.8
    assert np.array_equal(seen[is_sure], 1 - is_hidden[is_sure])


@pytest.mark.parametrize("options", [{}, {"softness": 6}, {"seep": 40, "haze": 1}])
@pytest.mark.parametrize("at", [(0, 0), (8, 8), (-16, 0), (3.3, -9.1)])
@pytest.mark.parametrize("zoom", [0.7, 1])
def test_no_light_gets_out_of_a_ring_of_separate_tiles(at, options, zoom):
    """Its corners are left out, so there the tiles meet only at a point."""
    world = room(zoom=zoom)
    for along in range(-24, 24, 8):
        for x, y in ((along, -32), (along, 24), (-32, along), (24, along)):
            wall(world, x, y, Box(8, 8))
    world.spawn(c.Position(*at), even(**options))
    seen, reach = brightness(world), np.maximum(*np.abs(places(zoom)))
    assert seen[reach > 36].max() == 0
    assert seen[reach < 20].min() > 0.9


def test_a_levels_tiles_and_a_mask_block_it_and_it_seeps_in_as_far_as_it_is_told():
    world = room()
    ascii_level(world, "\n".join(["..##"] * 5), tile_size=16)
    world.spawn(c.Position(32, 0), c.Fill("white", Box(32, 80), z=9))
    wall(world, -40, -80, Mask(np.ones((160, 3), bool)))
    world.spawn(c.Position(0, 40.5), even(seep=20))
    row = brightness(world)[39]
    assert row[80 + 32 : 80 + 64] == pytest.approx(
        (1 - (np.arange(32) + 0.5) / 20).clip(0), abs=0.02
    )
    assert (row[:39].max(), row[44:110].min()) == (0, 1)


def test_a_soft_edge_is_as_wide_as_the_flame_looks():
    world = room()
    wall(world, -40, -200, Box(1, 200))
    world.spawn(c.Position(-70, 0), even(softness=4))
    column = brightness(world)[
        ::-1, 80 + 50
    ]  # The edge is 30 px away, and this is 90 px beyond it.
    expected = (0.5 + (np.arange(SIDE) + 0.5 - 80) / (2 * 4 * 90 / 30)).clip(0, 1)
    assert np.abs(column - expected).max() < 0.12


@pytest.mark.parametrize(
    ("parts", "blocks"),
    [
        (lambda: (c.Collider(Box(9, 9)), c.Static()), True),
        (lambda: (c.Collider(Box(9, 9), sensor=True), c.Static()), False),
        (lambda: (c.Collider(Box(9, 9), one_way=True), c.Static()), False),
        (lambda: (c.Collider(Box(9, 9)), c.Static(), c.Shadow(casts=False)), False),
        (lambda: (c.Collider(Box(9, 9)), c.Kinematic()), False),
        (lambda: (c.Collider(Box(9, 9)), c.Kinematic(), c.Spin(), c.Shadow()), True),
        (lambda: (c.Shadow(Box(9, 9)), c.Decoration()), True),
        (lambda: (c.Shadow(),), False),
    ],
)
def test_what_casts_a_shadow(parts, blocks):
    world = room()
    world.spawn(*c.body(0, 0, Circle(5)), c.Shadow(), even())  # Its own does not.
    thing = world.spawn(c.Position(20, -4), *parts())
    assert brightness(world)[80, 150] == (not blocks)
    world.despawn(thing)
    assert brightness(world).min() == 1


def test_what_glows_and_the_hud_need_no_light():
    world = room(ambient=(0, 0, 51))
    world.spawn(c.Position(-70, -70), c.Light(5))
    for x, options in enumerate([{}, {"glow": 0.6}, {"glow": 1}]):
        world.spawn(c.Position(10 * x, 0), c.Sprite(WHITE, **options))
        world.spawn(c.Position(10 * x, 10), c.Fill("white", Box(4, 4), **options))
        world.spawn(c.Position(10 * x, 20), c.TileLayer([[0]], [WHITE], 4, **options))
    world.spawn(c.Position(150, 150), c.Sprite(WHITE, hud=True))
    for _ in range(2):
        picture = render(world)
        for row in (78, 68, 58):
            assert picture[row, 81:111:10].tolist() == [[0, 0, 51], [153, 153, 173], [255] * 3]
        assert picture[8, 151].tolist() == [255] * 3
        world.despawn(3)


def test_tweens_and_compiled_systems_drive_it_and_it_is_saved_but_not_hashed(tmp_path):
    @system(compiled=True)
    def redden(light: c.Light):
        light.strength, light.color = 0.5, (255, 0, 0)

    world, other = room(), room()
    bare = other.spawn(c.Position(0, 0)), wall(other, 20, 0, Box(9, 9))
    world.spawn(c.Position(0, 0), even(10), c.Tween(c.Light, 0.1, radius=50))
    wall(world, 20, 0, Box(9, 9), c.Shadow(Circle(6)))
    world.systems.append(redden)
    world.step(9)
    other.step(9)
    assert (other.state_hash(), other.checksum()) == (world.state_hash(), world.checksum())
    picture = render(world)
    assert (picture[80, 35].tolist(), picture[80, 25].tolist()) == (
        [pytest.approx(128, abs=1), 0, 0],
        [0] * 3,
    )
    world.save(tmp_path / "a.save")
    other.despawn(*bare)
    other.load(tmp_path / "a.save")
    assert np.array_equal(render(other), picture)


def test_lights_past_the_limit_are_left_out_with_a_warning():
    world = room()
    world.spawn_many([(9999, 0)] * 500 + [(-50, 0)] * lights.MAX_SHADOWED, even(9))
    assert brightness(world)[80, 30] == 1
    world.spawn(c.Position(50, 0), even(9))
    with pytest.warns(UserWarning, match="256 with shadows"):
        assert brightness(world)[80, 130] == 0
