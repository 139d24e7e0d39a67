import pytest

from ecs_dino import World
from ecs_dino.components import Character, Collider, Intent, JumpAI, Position, Static
from ecs_dino.geometry import Box
from ecs_dino.systems import JumpAISystem, platformer_systems


def runner(world, **settings):
    character = Character(300, 100, acceleration_time=0)
    character.grounded = True
    parts = Collider(Box(20, 40)), character, Intent(move=1), JumpAI(**settings)
    return world.spawn(Position(0, 0), *parts)


@pytest.mark.parametrize(
    ("x", "y", "layer", "jumps"),
    [
        (79, 0, 1, True),  # Its nose is at 20, and 0.2 s at 300 px/s is 60 px.
        (81, 0, 1, False),
        (-40, 0, 1, False),  # Behind it.
        (50, -30, 1, False),  # Level with its feet.
        (50, 41, 1, False),  # Over its head.
        (50, 0, 2, False),
    ],
)
def test_it_jumps_at_what_rises_above_its_feet_within_the_window(x, y, layer, jumps):
    world = World([JumpAISystem()])
    entity = runner(world, layers=1)
    world.spawn(Position(x, y), Collider(Box(30, 30), layer=layer), Static())
    world.step()
    assert world.get(entity, Intent).jump is jumps


def test_it_clears_a_row_of_walls():
    world = World([JumpAISystem(), *platformer_systems()])
    world.spawn(Position(-100, -20), Collider(Box(3000, 20)), Static())
    for x in (300, 700, 1100):
        world.spawn(Position(x, 0), Collider(Box(20, 40)), Static())
    entity = runner(world)
    world.step(300)
    assert tuple(world.get(entity, Position)) == pytest.approx((1500, 0), abs=0.01)
    assert [event.kind for event in world.character_events].count("jumped") == 3
