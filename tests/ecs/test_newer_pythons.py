"""Games that use what only a newer Python has."""

import sys

import pytest
from scripts import python

FORWARD = """
from dataclasses import dataclass
from typing import TYPE_CHECKING
from ecs_dino import System, component, on_add, system, uncompiled
import ecs_dino
if TYPE_CHECKING:
    from ecs_dino import World
    from nowhere import Seconds, Sound

@system(compiled=True)
def count(link: Link, score: Score, world: World):
    score.total += score.doubled(link.hp)

@component
class Link:
    hp: int = 3
    next: Link | None = None
    sound: Sound = None

    @on_add
    def heal(self, world: World, entity: int):
        self.hp += 1

@dataclass
class Score:
    total: float = 0.5
    sound: Sound = None

    @uncompiled
    def doubled(self: Score, hp: Seconds) -> int:
        return 2 * hp

class Idle(System):
    def process(self, dt: Seconds): ...

world = ecs_dino.World([count, Idle()])
world.resources[Score] = Score()
world.spawn(Link(next=Link()))
world.step()
world.save("game.save")
world.load("game.save")
print(world.resources[Score].total, world.columns(Link)["hp"][0])
"""
LAZY = """
lazy import math
lazy import helpers
lazy from helpers import GAIN, Mood, grown
lazy from ecs_dino.components import Position
from ecs_dino import World, component, system

@component
class Plant:
    mood: Mood = 1

@system(compiled=True)
def grow(position: Position, plant: Plant):
    position.x = grown(math.sqrt(position.x)) * GAIN + helpers.GAIN

world = World([grow])
world.spawn(place := Position(16, 0), plant := Plant())
world.step()
print(place.x, plant.mood.name)
"""
HELPERS = """
import enum
lazy from math import floor
GAIN, Mood = 10, enum.Enum("Mood", "CALM ANGRY")
def grown(x): return floor(x + 1.5)
"""


@pytest.mark.skipif(sys.version_info < (3, 14), reason="it needs Python 3.14")
def test_annotations_may_name_what_is_not_defined(tmp_path):
    (tmp_path / "game.py").write_text(FORWARD)
    assert python("game.py", cwd=tmp_path).stdout.split() == ["8.5", "4"]


@pytest.mark.skipif(sys.version_info < (3, 15), reason="it needs Python 3.15")
def test_compiled_code_uses_lazy_imports(tmp_path):
    (tmp_path / "game.py").write_text(LAZY)
    (tmp_path / "helpers.py").write_text(HELPERS)
    assert python("game.py", cwd=tmp_path).stdout.split() == ["60.0", "CALM"]
