import math

import pytest
from pictures import BLUE, GREEN, RED, at, solid, stage

from ecs_dino import System
from ecs_dino.components import Camera, Fill, Position, Sprite, Text
from ecs_dino.geometry import Box, Compound, Polygon
from ecs_dino.graphics import render

pytestmark = pytest.mark.usefixtures("gl")

_POST = Polygon([(2, 1), (9, 1), (9, 9), (2, 9)]).moved(0.5, 0)
# Each is red at (2, 12), and is sorted by a y of 8.
CALLS = {
    "line": lambda canvas, z: canvas.line((2.5, 16), (2.5, 8), RED, z=z),
    "lines": lambda canvas, z: canvas.lines([((2.5, 8), (2.5, 16))], RED, z=z),
    "box": lambda canvas, z: canvas.box(2, 8, 8, 8, RED, z=z),
    "box, downwards": lambda canvas, z: canvas.box(0, 16, 8, -8, RED, True, z=z),
    "boxes": lambda canvas, z: canvas.boxes([((0, 8), (8, 16))], RED, True, z=z),
    "circle": lambda canvas, z: canvas.circle(2, 8, 7, RED, True, z=z),
    "shape": lambda canvas, z: canvas.shape(Box(8, 8).moved(0, 2), 0, 8, RED, True, z=z),
    "polygon outline": lambda canvas, z: canvas.shape(_POST, 0, 8, RED, z=z),
    "compound outline": lambda canvas, z: canvas.shape(
        Compound([_POST, Box(1, 1).moved(20, 0)]).moved(0, 2), 0, 8, RED, z=z
    ),
    "text": lambda canvas, z: canvas.text("T", 0, 8, RED, z=z),
    "image": lambda canvas, z: canvas.image(solid(RED, 8, 16), 0, 8, anchor=(0, 0.5), z=z),
}
each_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


class Drawing(System):
    def __init__(self, draw):
        self.draw = draw


def picture(draw, *entities, **options):
    world = stage(Drawing(draw), **options)
    for components in entities:
        world.spawn(*components)
    return render(world)


def wall(y=0, **options):
    return Position(0, y), Sprite(solid(BLUE, 32, 16), **options)


@each_call
@pytest.mark.parametrize("hud", [False, True])
def test_a_call_is_under_a_higher_z_and_over_the_rest(call, hud):
    def seen(z):
        frame = picture(lambda canvas: call(canvas.hud if hud else canvas, z), wall(z=1, hud=hud))
        return at(frame, 2, 12)

    assert [seen(z) for z in (0, 0.5, 1, 2, None)] == [BLUE, BLUE, RED, RED, RED]


@each_call
def test_ambient_tints_only_a_call_with_a_z_in_the_world(call):
    def red(draw):
        return at(picture(draw, ambient=(51, 255, 255)), 2, 12)[0]

    assert red(lambda canvas: call(canvas, 0)) == 51
    assert red(lambda canvas: call(canvas, None)) == 255
    assert red(lambda canvas: call(canvas.hud, 0)) == 255


@each_call
def test_a_call_is_sorted_by_y_among_those_of_its_z(call):
    def seen(y, z=0, hud=False):
        def draw(canvas):
            call(canvas.hud if hud else canvas, z)

        return at(picture(draw, wall(y, hud=hud), sort_by_y=True), 2, 12)

    assert [seen(y) for y in (7.9, 8, 8.1)] == [BLUE, RED, RED]
    assert [seen(7, z=1), seen(9, z=-1)] == [RED, BLUE]
    assert [seen(7, z=None), seen(7, hud=True)] == [RED, RED]


def test_each_of_many_boxes_is_sorted_by_its_own_y_in_the_world():
    # The camera shows (100, 200) at the bottom left, at twice the size. The wall's foot is at 202.
    corners = [((-99, 0), (-90, 9)), ((100, 201), (104, 206)), ((108, 203), (112, 206))]
    frame = picture(
        lambda canvas: canvas.boxes(corners, RED, z=0),
        (Position(100, 202), Fill(BLUE, Box(16, 8))),
        (Camera(108, 206, zoom=2),),
        sort_by_y=True,
    )
    assert [at(frame, x, 11) for x in (0, 4, 7, 16, 20, 23)] == [RED] * 3 + [BLUE] * 3


@pytest.mark.parametrize("sort_by_y", [False, True])
def test_calls_of_equal_z_keep_their_order_over_the_entities(sort_by_y):
    own_page = solid(GREEN, 2049, 8).region(0, 0, 12, 8)

    def draw(canvas):
        canvas.image(own_page, 0, 0, z=3)
        canvas.image(solid(RED, 8, 8), 0, 0, z=3)
        canvas.box(0, 0, 4, 8, BLUE, True, z=3)

    frame = picture(draw, (Position(0, 0), Text("TTT", z=3)), sort_by_y=sort_by_y)
    assert [at(frame, x, 4) for x in (2, 6, 8)] == [BLUE, RED, GREEN]


def test_a_huge_z_stays_within_its_layer():
    def draw(canvas):
        canvas.box(0, 0, 4, 4, GREEN, True)
        canvas.hud.box(4, 0, 4, 4, BLUE, True, z=-1e300)
        canvas.box(0, 0, 12, 4, RED, True, z=1e300)

    frame = picture(draw)
    assert [at(frame, x, 2) for x in (2, 6, 10)] == [GREEN, BLUE, RED]


@each_call
def test_a_bad_z_is_named(call):
    with pytest.raises(ValueError, match="z must be finite, got nan"):
        picture(lambda canvas: call(canvas, math.nan))
    with pytest.raises(TypeError, match="z must be a number, got 'top'"):
        picture(lambda canvas: call(canvas, "top"))
