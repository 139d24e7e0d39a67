import enum
import threading
from collections import deque
from dataclasses import dataclass, field

import esper
import numpy as np
import pytest
from scenery import Hero, block, floor

from ecs_dino import System, World
from ecs_dino.components import Collider, Decoration, FollowPath, Patrol, Position, Text, body
from ecs_dino.geometry import Box, Circle
from ecs_dino.systems import platformer_systems


class Mood(enum.Enum):
    CALM = 1
    WILD = 2


@dataclass(slots=True)
class Brain:
    weights: np.ndarray
    mood: Mood = Mood.CALM
    seen: set = field(default_factory=set)


@dataclass(frozen=True)
class Name:
    text: str


class Look:
    presentation = True

    def __init__(self, colour):
        self.colour, self.texture = colour, threading.Lock()


class Fountain(System):
    def __init__(self):
        self.balls, self.noise = deque(), np.random.default_rng(1)

    def process(self, dt):
        world = self.world
        parts = body(world.random.uniform(0, 60), 60, Circle(6), friction=0.3, restitution=0.2)
        self.balls.append(world.spawn(*parts, Brain(self.noise.random(3)), Name(str(world.steps))))
        if len(self.balls) > 20:
            world.despawn(self.balls.popleft())
        for entity, brain in esper.get_component(Brain):
            brain.weights += world.random.random()
            brain.seen.update(map(str, world.touching(entity)))


def busy_world(seed=0):
    world = World([Fountain(), *platformer_systems()], seed=seed)
    floor(world)
    block(world, 90, 0, 30, 8, FollowPath([(90, 0), (140, 40)]))
    Hero(world, -50, 0, Patrol())
    return world


def test_a_restored_run_matches_the_uninterrupted_one():
    straight, world = busy_world(), busy_world()
    straight.step(150)
    straight.step(60)
    world.step(150)
    snapshot = world.snapshot()
    for target in (world, world, busy_world(seed=5)):
        target.step(17)
        target.restore(snapshot)
        target.step(60)
        assert target.state_hash() == straight.state_hash()
        assert target.events == straight.events != []


def test_references_that_the_game_holds_stay_live():
    class Keeper(System):
        def process(self, dt):
            self.position.x += 1

    world = World([keeper := Keeper()])
    keeper.position = position = Position(0, 0)
    entity = world.spawn(position, name := Name("before"), 7, [1])
    snapshot = world.snapshot()
    world.step(5)
    world.get(entity, list).append(2)
    world.add(entity, Brain(np.zeros(1)), 8)
    world.restore(snapshot)
    world.step(2)
    assert position is world.get(entity, Position) is keeper.position
    assert (position.x, world.get(entity, int), world.get(entity, list)) == (2, 7, [1])
    assert world.get(entity, Name) is name
    assert not world.has(entity, Brain)


def test_a_ducking_character_is_restored_low():
    world = World(platformer_systems())
    floor(world)
    hero = Hero(world, 0, 0)
    hero.hold(2, down=True)
    snapshot = world.snapshot()
    hero.hold(2)
    assert world.query_point((8, 20)) == [hero.id]
    world.restore(snapshot)
    assert (world.query_point((8, 20)), world.query_point((8, 10))) == ([], [hero.id])


CHANGES = {
    "position": lambda world, e: setattr(world.get(e, Position), "x", 1e-300),
    "shape": lambda world, e: setattr(world.get(e, Collider), "shape", Box(1, 1)),
    "array": lambda world, e: world.get(e, Brain).weights.fill(2),
    "enum": lambda world, e: setattr(world.get(e, Brain), "mood", Mood.WILD),
    "set": lambda world, e: world.get(e, Brain).seen.add("x"),
    "random": lambda world, e: world.random.random(),
    "system": lambda world, e: world.systems[0].noise.random(),
    "deque": lambda world, e: world.systems[0].balls.append(1),
    "entity": lambda world, e: world.spawn(),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_the_hash_sees_every_change_and_restore_undoes_it(change):
    world = World([Fountain()])
    entity = world.spawn(*body(0, 0, Circle(1)), Brain(np.zeros(2)))
    before, snapshot = world.state_hash(), world.snapshot()
    change(world, entity)
    assert world.state_hash() != before
    world.restore(snapshot)
    assert world.state_hash() == before


def test_presentation_is_outside_the_simulation():
    plain, fancy = busy_world(), busy_world()
    ghost = fancy.spawn(Decoration(), Position(5, 5))
    fancy.add(1, Look("red"))
    fancy.add(2, Look("green"))
    snapshot = fancy.snapshot()
    fancy.get(1, Look).colour = "blue"
    fancy.teleport(ghost, 9, 9)
    fancy.despawn(2)
    fancy.restore(snapshot)
    plain.step(30)
    fancy.step(30)
    assert fancy.state_hash() == plain.state_hash()
    assert (fancy.get(1, Look).colour, fancy.get(2, Look).colour) == ("blue", "green")
    assert fancy.get(ghost, Position) == Position(9, 9)


def test_an_object_that_cannot_be_copied_is_named_and_can_supply_a_hook(world):
    class Link:
        def __init__(self):
            self.lock, self.sent = threading.Lock(), 0

    link = Link()
    world.spawn(link)
    for action in (world.snapshot, world.state_hash):
        with pytest.raises(TypeError, match=r"Link of entity 1.*__getstate__"):
            action()
    Link.__getstate__ = lambda self: {"sent": self.sent}
    snapshot, link.sent = world.snapshot(), 5
    world.restore(snapshot)
    assert (link.sent, link.lock.locked()) == (0, False)


def test_a_restore_removes_a_later_attribute_whatever_its_name(world):
    class Task:
        pass

    class Processor(esper.Processor):
        def process(self):
            pass

    world.spawn(task := Task())
    with world:
        esper.add_processor(processor := Processor(), priority=3)
    snapshot, before = world.snapshot(), world.state_hash()
    task.priority, task.owner = 5, "Ann"
    world.restore(snapshot)
    assert (vars(task), processor.priority, world.state_hash()) == ({}, 3, before)


def test_a_snapshot_of_other_systems_is_refused():
    world = busy_world()
    before = world.state_hash()
    with pytest.raises(ValueError, match="Fountain"):
        world.restore(World().snapshot())
    assert world.state_hash() == before


def test_a_system_keeps_hold_of_the_labels_that_are_on_screen():
    class Hud(System):
        def process(self, dt):
            pass

    def build():
        world, hud = World(), Hud()
        world.systems.append(hud)
        hud.labels = [Text("free"), Text("on a body"), Text("on a coin")]
        owners = [world.spawn(Position(0, 0), hud.labels[0], Decoration())]
        return world, hud, owners + [world.spawn(Position(0, 0), text) for text in hud.labels[1:]]

    world, hud, owners = build()
    snapshot = world.snapshot()
    for target, system in ((world, hud), build()[:2]):
        target.despawn(owners[2])
        target.restore(snapshot)
        assert [id(text) for text in system.labels] == [id(target.get(e, Text)) for e in owners]
