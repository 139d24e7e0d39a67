import pytest

from ecs_dino import World, system
from ecs_dino.components import (
    Position,
)
from ecs_dino.systems import DragSystem, GravitySystem, game_systems


@pytest.fixture
def world():
    return World(game_systems(), dt=0.125)


def test_a_system_goes_before_or_after_a_named_one(world):
    @system
    def wind(position: Position): ...

    def neighbours(added):
        place = world.systems.index(added)
        return [type(each).__name__ for each in world.systems[place - 1 : place + 2 : 2]]

    world.add_system(wind, after=GravitySystem)
    assert neighbours(wind)[0] == "GravitySystem"
    world.add_system(drag := DragSystem(), before="wind")
    assert neighbours(drag) == ["GravitySystem", "wind"]
    world.add_system(last := DragSystem(), after="ParentSystem")
    assert world.systems[-1] is last
    with pytest.raises(ValueError, match=r"Unknown system 'Verlet'. Did you mean 'VerletSystem'"):
        world.add_system(DragSystem(), before="Verlet")
