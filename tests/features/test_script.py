import pytest

from ecs_dino import World
from ecs_dino.components import (
    Position,
    Script,
    Tween,
)
from ecs_dino.systems import game_systems


@pytest.fixture
def world():
    return World(game_systems(), dt=0.125)


def trace(world, read, steps):
    return [(world.step(), read())[1] for _ in range(steps)]


def test_a_script_waits_cues_calls_and_tweens_in_turn(world):
    heard, place = [], Position(0, 0)
    there, up = Tween(Position, 0.25, x=8), Tween(Position, 0.5, y=4)
    steps = 0.25, "go", [there, up], lambda: heard.append("called"), Tween(Position, 0.25, x=0)
    entity = world.spawn(place, Script(*steps))
    world.on("go", lambda cue: heard.append((world.steps, cue.entity)))
    assert trace(world, lambda: tuple(place), 8) == [
        *[(0, 0), (0, 0), (4, 1), (8, 2), (8, 3), (8, 4), (4, 4), (0, 4)]
    ]
    assert heard == [(2, entity), "called"]
    assert not world.has(entity, Script)


def test_a_loop_does_not_drift():
    world, ticks = World(game_systems()), []
    world.spawn(Script(0.11, "tick", loop=True))
    world.on("tick", ticks.append)
    world.step(660)
    assert len(ticks) == 100


def test_a_loop_with_no_wait_runs_once_a_step_and_can_remove_itself(world):
    laps = []
    entity = world.spawn(Script(lambda: laps.append(1), loop=True))
    world.step(3)
    world.add(entity, Script(lambda: world.despawn(entity), lambda: laps.append(1)))
    world.step(2)
    assert len(laps) == 3
