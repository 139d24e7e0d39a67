"""A game with some of everything that a save must hold. state/samples/ has a save of it.

As a script: `saved_game.py FROM TO` loads FROM, plays on, saves TO and prints its hash.
"""

import enum
import random
import sys
from collections import defaultdict, deque
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ecs_dino import System, World, component, system
from ecs_dino import components as c
from ecs_dino.audio import Sound
from ecs_dino.geometry import Box, Circle, Compound, Mask, Polygon
from ecs_dino.graphics import Clip, Image
from ecs_dino.levels import ascii_level
from ecs_dino.systems import RenderSystem, platformer_systems


class Mood(enum.Enum):
    CALM, CROSS = 1, 2


class Loot(NamedTuple):
    name: str
    worth: int = 1


@dataclass(frozen=True, slots=True)
class Tween:
    target: type
    to: dict


@component
class Hero:
    coins: int = 0
    mood: Mood = Mood.CALM
    bag: list = field(default_factory=list)


@dataclass
class Journal:
    landings: int = 0
    notes: dict = field(default_factory=dict)


class Rain(System):
    def __init__(self):
        self.dice, self.noise, self.hero = random.Random(3), np.random.default_rng(4), None

    def process(self, dt):
        world = self.world
        if world.steps % 15 == 0:
            x = 40 + 60 * self.dice.random() + self.noise.uniform(0, 9) + world.random.random()
            world.spawn(*c.body(x, 120, Circle(3)), c.Fill("cyan"), c.Lifetime(0.9))
            self.hero.coins += 1


@system
def count_landings(world: World):
    world.resources[Journal].landings += len(world.events_of("enter"))


def empty():
    return World([count_landings, *platformer_systems(), Rain(), RenderSystem((320, 160))])


def build():
    world = empty()
    brick = Image.from_text("ab\nba", {"a": "brown", "b": "orange"})
    ascii_level(world, "#        #\n#    /#  #\n##########", art={"#": brick})
    frames = Image.from_text("rrgg\nr..g", {"r": "red", "g": "green"}).split(2, 2)
    bag = [Loot("key"), Tween(c.Position, {"x": (1, 2.5)}), Rain, Sound.tone(440, 0.01)]
    world.systems[-2].hero = hero = Hero(mood=Mood.CROSS, bag=bag)
    parts = c.Character(), c.Patrol(), c.Health(3), c.Animation(Clip(frames)), hero
    player = world.spawn(c.Position(70, 40), c.Collider(Box(12, 20)), *parts)
    world.get(player, c.Sprite).scale = 8
    wedge = Polygon([(0, 0), (20, 0), (8, 5), (0, 20)]).rotated(10)
    hub = world.spawn(c.Position(250, 120), c.Collider(Mask(np.eye(4))), c.Static())
    arm = world.spawn(*c.body(260, 120, Compound([wedge, Circle(4)])), c.Spin(), c.Fill("pink"))
    world.spawn(c.PivotJoint(hub, arm, (250, 120)))
    world.spawn(c.Position(4, 140), c.Text("SAVED", size=8, hud=True), c.Decoration())
    world.spawn(c.Position(9, 9), c.Particles(color="gold"), c.Camera(160, 80))
    notes = {(1, 2): {3}, "map": np.eye(2), "far": float("inf"), "last": deque([b"x"], 4)}
    world.resources[Journal] = Journal(notes=notes | {"seen": defaultdict(list)})
    return world


if __name__ == "__main__":
    game = empty()
    game.load(sys.argv[1])
    game.step(60)
    game.save(sys.argv[2])
    print(game.state_hash())
