import math

import pytest
from pictures import ART

from ecs_dino.components import (
    Animation,
    Camera,
    Collider,
    Fill,
    Particles,
    Position,
    Sprite,
    Text,
    TileLayer,
)
from ecs_dino.geometry import Box, Mask
from ecs_dino.graphics import Clip, Image
from ecs_dino.systems import RenderSystem

LEFT_HALF = Mask([[1, 0]])


def test_a_mask_flips_with_its_sprite(world):
    sprite, collider = Sprite(ART), Collider(LEFT_HALF)
    entity = world.spawn(Position(0, 0), sprite, collider)
    sprite.flip_x = True
    assert (world.query_point((0.5, 0.5)), world.query_point((1.5, 0.5))) == ([], [entity])
    sprite.flip_x, sprite.flip_y = False, True
    assert (collider.flip_x, collider.flip_y) == (False, True)


@pytest.mark.parametrize("later", [None, Sprite, Collider])
def test_a_mask_is_flipped_whichever_comes_first(world, later):
    parts = [Sprite(ART, flip_x=True), Collider(LEFT_HALF)]
    entity = world.spawn(Position(0, 0), *(part for part in parts if type(part) is not later))
    world.add(entity, *parts)
    assert world.get(entity, Collider).placed_shape == Mask([[0, 1]])


def test_other_shapes_do_not_flip(world):
    entity = world.spawn(Position(0, 0), Sprite(ART, flip_x=True), Collider(Box(1, 2)))
    world.get(entity, Sprite).flip_y = True
    assert world.get(entity, Collider) == Collider(Box(1, 2))


def test_restoring_a_snapshot_unflips_both(world):
    entity = world.spawn(Position(0, 0), Sprite(ART), Collider(LEFT_HALF))
    snapshot, before = world.snapshot(), world.state_hash()
    world.get(entity, Sprite).flip_x = True
    world.restore(snapshot)
    assert world.state_hash() == before
    assert not world.get(entity, Sprite).flip_x


def test_how_a_world_looks_is_no_part_of_its_hash(make_world):
    plain, dressed = make_world(), make_world([RenderSystem()])
    looks = Animation(Clip([ART])), Fill(), Text("hi"), Camera(), Particles(rate=99)
    plain.spawn(Position(1, 2))
    entity = dressed.spawn(Position(1, 2), *looks)
    snapshot = dressed.snapshot()
    dressed.despawn(entity)
    dressed.restore(snapshot)
    plain.step(5)
    dressed.step(5)
    assert plain.state_hash() == dressed.state_hash()
    assert dressed.get(entity, Text).text == "hi"


def test_an_unknown_clip_is_named_and_the_old_one_plays_on():
    animation = Animation({"run": Clip([ART]), "jump": Clip([ART])})
    with pytest.raises(ValueError, match=r"Unknown clip 'jmup'\. Did you mean 'jump'"):
        animation.play("jmup")
    assert animation.playing == "run"


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Fill("gren"), r"Fill\.color.*Did you mean 'green'"),
        (lambda: Fill((300, 0, 0)), "0 to 255"),
        (lambda: Fill(Box(1, 1)), r"Fill\.color"),
        (lambda: Sprite(ART, scale=math.nan), r"Sprite\.scale"),
        (lambda: Sprite(ART, opacity=255), r"Sprite\.opacity"),
        (lambda: Text("", align="centre"), "Did you mean 'center'"),
        (lambda: Camera(zoom=0), r"Camera\.zoom"),
        (lambda: Camera(bounds=(0, 0, -1, 5)), r"Camera\.bounds"),
        (lambda: TileLayer([[0.5]], [], 8), "whole numbers"),
        (lambda: TileLayer([[0]], [], 0), "tile_size"),
        (lambda: TileLayer([[0]], [], 8, flips=[[0, 0]]), "shape of tiles"),
        (lambda: RenderSystem((0, 10)), "size"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()


@pytest.mark.parametrize(
    ("component", "name", "advice"),
    [
        (Sprite(ART), "x", "its entity's Position"),
        (Sprite(ART), "color", "tint"),
        (Sprite(ART), "angle", "rotation"),
        (Sprite(ART), "width", "scale"),
        (Text("a"), "colour", "color"),
        (Text("a"), "font_size", "size"),
        (Fill(), "alpha", "opacity"),
    ],
)
def test_a_name_from_another_library_is_not_ignored(component, name, advice):
    with pytest.raises(AttributeError, match=f"has no {name}; use {advice}"):
        setattr(component, name, 1)
    assert not hasattr(component, name)


def test_a_tile_layer_explains_ragged_rows_and_an_unsplit_sheet():
    with pytest.raises(ValueError, match="rows of one length"):
        TileLayer([[0, 0], [0]], [ART], 4)
    for sheet in (Image(ART), "tiles.png"):
        with pytest.raises(TypeError, match=r"Image\.split"):
            TileLayer([[0]], sheet, 4)
