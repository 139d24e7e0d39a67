"""The same rules, as plain Python, compiled and with `select`, give the same state."""

import enum
import math
from dataclasses import dataclass

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scenery import floor

from ecs_dino import System, World, component, system
from ecs_dino.components import Kinematic, Position, Static, Velocity, body
from ecs_dino.geometry import Circle
from ecs_dino.systems import physics_systems


class Mood(enum.Enum):
    CALM, ANGRY = "calm", "angry"


@component
class Enemy:
    hp: float = 20
    ticks: int = 0
    poisoned: bool = False
    mood: Mood = Mood.CALM


@component
class Frozen:
    pass


@dataclass
class Wind:
    strengths: np.ndarray


def poison(enemy: Enemy, velocity: Velocity, entity, world: World, dt):
    if enemy.poisoned:
        enemy.hp -= 40 * dt
        enemy.ticks += 1
        velocity.x *= 0.9
    if enemy.hp < 5:
        enemy.mood = Mood.ANGRY
    if enemy.hp <= 0:
        world.despawn(entity)


def blow(enemy: Enemy, position: Position, wind: Wind, world: World):
    enemy.poisoned = world.random.random() < 0.5
    if enemy.mood == Mood.ANGRY:
        position.x += wind.strengths[enemy.ticks % 3] * math.sqrt(abs(position.y))


class InBulk(System):
    def process(self, dt):
        world = self.world
        with world.select(Enemy, Velocity, without=Frozen) as (entities, enemy, velocity):
            enemy.hp[enemy.poisoned] -= 40 * dt
            enemy.ticks += enemy.poisoned
            velocity.x[enemy.poisoned] *= 0.9
            enemy.mood[enemy.hp < 5] = Mood.ANGRY
            world.despawn(*entities[enemy.hp <= 0])
        with world.select(Enemy, Position) as (entities, enemy, position):
            enemy.poisoned = [world.random.random() < 0.5 for _ in entities] or False
            push = world.resources[Wind].strengths[enemy.ticks % 3] * np.sqrt(abs(position.y))
            position.x[enemy.mood == Mood.ANGRY] += push[enemy.mood == Mood.ANGRY]


def rules(compiled):
    return [system(compiled=compiled, without=Frozen)(poison), system(compiled=compiled)(blow)]


VERSIONS = rules(False), rules(True), [InBulk()]
NUMBERS = st.floats(0, 60)
EXTRAS = st.lists(st.sampled_from([Frozen, Static, Kinematic]), max_size=2, unique=True)
TURNS = st.tuples(NUMBERS, NUMBERS, st.floats(0, 8), EXTRAS, st.integers(2, 30), st.integers(0, 3))


@settings(max_examples=40)
@given(st.lists(TURNS, min_size=5, max_size=20), st.integers(0, 9))
def test_all_three_give_the_same_state(turns, seed):
    worlds = [World([*version, *physics_systems()], seed=seed) for version in VERSIONS]
    for world in worlds:
        world.resources[Wind] = Wind(np.array([0.1, -0.3, 0.0]))
        floor(world)
    for x, y, hp, extras, victim, steps in turns:
        for world in worlds:
            moving = body(x, y, Circle(5))
            world.spawn(*moving, Enemy(hp, poisoned=True), *(kind() for kind in extras))
            world.despawn(victim * 2)
            world.step(steps)
        assert len({world.state_hash() for world in worlds}) == 1
