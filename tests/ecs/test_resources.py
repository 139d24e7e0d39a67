from dataclasses import dataclass, field

import pytest

from ecs_dino import System, World
from ecs_dino.physics import Pairs
from ecs_dino.testing import run_system


@dataclass
class Score:
    points: int = 0
    log: list = field(default_factory=list)


class Counter(System):
    needs = (Score,)

    def process(self, dt):
        self.world.resources[Score].points += 1


def test_a_resource_is_in_hashes_and_is_restored_in_place():
    world, score = World([Counter()]), Score()
    world.resources[Score] = score
    world.step(2)
    saved, before = world.snapshot(), world.state_hash()
    score.log.append("cheated")
    assert world.state_hash() != before
    world.resources[str] = "added later"
    world.restore(saved)
    assert world.resources[Score] is score
    assert (dict(world.resources), world.state_hash()) == ({Score: Score(2)}, before)
    other = World([Counter()])
    other.restore(saved)
    other.step()
    assert (other.resources[Score].points, score.points) == (3, 2)


def test_a_presentation_resource_is_left_out(world):
    class Jukebox:
        presentation = True

    before, saved = world.state_hash(), world.snapshot()
    world.resources[Jukebox] = Jukebox()
    assert world.state_hash() == before
    world.restore(saved)
    assert Jukebox in world.resources


def test_run_system_uses_what_is_given_in_place_of_its_provider(make_world):
    class Reset(System):
        provides = (Score,)

        def process(self, dt):
            self.world.resources[Score] = Score(100)

    world = make_world([Reset()])
    run_system(world, Counter(), steps=3, given=[Score(10)])
    assert world.resources[Score].points == 13
    run_system(world, Counter(), steps=3)
    assert world.resources[Score].points == 101


def test_mistakes_are_named(world):
    with pytest.raises(KeyError, match=r"world.resources\[Score\] = Score"):
        world.resources[Score]
    with pytest.raises(TypeError, match=r"must be a Pairs"):
        world.resources[Pairs] = [(1, 2)]
    with pytest.raises(TypeError, match="go by class"):
        world.resources["score"] = 1
    with pytest.raises(TypeError, match="list of resources"):
        run_system(world, Counter(), given=Pairs([]))
    for attempt in (lambda: run_system(world, Counter()), World([Counter()]).step):
        with pytest.raises(ValueError, match=r"Counter needs a Score in world\.resources"):
            attempt()
