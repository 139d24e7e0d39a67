"""Flashing and additive sprites."""

import numpy as np
import pytest
from pictures import at, solid, stage

from ecs_dino import system
from ecs_dino.components import Fill, Position, Sprite
from ecs_dino.geometry import Box
from ecs_dino.graphics import Image, render

pytestmark = pytest.mark.usefixtures("gl")
FRONT, BEHIND = np.array([200, 100, 0]), np.array([100, 20, 60])


@pytest.mark.parametrize("pixel_art", [False, True])
@pytest.mark.parametrize("behind", [Fill, Sprite])  # Each gets another shader.
@pytest.mark.parametrize("additive", [False, True])
@pytest.mark.parametrize("flash", [0, 0.4, 1])
def test_the_colour_is_as_worked_out(flash, additive, behind, pixel_art):
    world = stage(pixel_art=pixel_art)
    color = tuple(BEHIND.tolist())
    world.spawn(Position(0, 0), Fill(color, Box(4, 4)) if behind is Fill else Sprite(solid(color)))
    image = Image(np.array([[[*FRONT, alpha] for alpha in (255, 102, 0)]], np.uint8))
    looks = {"tint": (255, 51, 255), "opacity": 0.6, "flash": flash, "additive": additive}
    world.spawn(Position(0, 0), Sprite(image, **looks))
    own = FRONT * (1, 0.2, 1) * (1 - flash) + 255 * flash
    for x, alpha in enumerate((0.6, 0.24, 0)):
        wanted = own * alpha + BEHIND * (1 if additive else 1 - alpha)
        assert at(render(world), x, 0) == pytest.approx(tuple(wanted.clip(max=255)), abs=2)


def test_a_flash_is_white_at_night_and_leaves_no_trace():
    world = stage(ambient="navy")
    flashing = world.spawn(Position(0, 0), Sprite(solid((9, 9, 9)), flash=1, additive=True))
    assert at(render(world), 0, 0) == (255, 255, 255)
    world.despawn(flashing)
    world.spawn(Position(0, 0), Fill("white", Box(4, 4)))
    assert at(render(world), 0, 0) == (0, 0, 128)


def test_select_and_compiled_systems_write_both():
    @system(compiled=True)
    def fade(sprite: Sprite):
        sprite.flash = max(sprite.flash - 0.8, 0.0)
        sprite.additive = not sprite.additive

    world = stage(fade)
    world.spawn(Position(0, 0), sprite := Sprite(solid((0, 0, 0))))
    with world.select(Sprite) as (_, sprites):
        sprites.flash = 1
    assert at(render(world), 0, 0) == (255, 255, 255)
    world.step()
    assert (at(render(world), 0, 0), sprite.additive) == ((51, 51, 51), True)
    with pytest.raises(ValueError, match="flash must be from 0 to 1"):
        sprite.flash = 2
