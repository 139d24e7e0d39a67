"""Compiled systems that reach the rest of the world. Plain Python is the oracle."""

import enum
import gc
import math
import random
import sys
from dataclasses import dataclass, field
from typing import NamedTuple

import esper
import numpy as np
import pytest
from scenery import block

from ecs_dino import PairEvent, System, World, component, system, uncompiled
from ecs_dino import components as c
from ecs_dino.components import Collider, Parent, Position, Velocity, body
from ecs_dino.geometry import Box, Circle
from ecs_dino.graphics import Image
from ecs_dino.systems import physics_systems
from ecs_dino.testing import record_events, run_system

both = pytest.mark.parametrize("compiled", [False, True], ids=["plain", "compiled"])
BLADE = Box(30, 4)


class Mood(enum.Enum):
    CALM, CROSS = "calm", "cross"


class Spot(NamedTuple):
    x: float
    y: float


class King:
    pass


@component
class Seeker:
    REACH = 40.0
    target: int = 0
    score: float = 0
    mood: Mood = Mood.CALM


@dataclass(frozen=True)
class Saw(PairEvent):
    seeker: int
    target: int | None
    details: tuple = ()
    kind: str = "saw"


def look_up(seeker: Seeker, position: Position, velocity: Velocity, world: World, entity: int):
    if world.has(seeker.target, King) or not world.exists(seeker.target):
        seeker.target = world.random.randrange(1, 2 * entity + 9)
    if world.has(seeker.target, Seeker, c.Velocity):
        other = world.get(seeker.target, Seeker)
        other.score, other.mood = other.score + seeker.score / 2 + Seeker.REACH, Mood.CROSS
        world.get(seeker.target, Velocity).x += 1
    if world.has(seeker.target, Position):
        x, y = world.center(seeker.target)
        velocity.x, velocity.y = x - position.x, world.bounds(seeker.target)[3] - y
        world.get(seeker.target, Position).y += 0.25
    if world.random.random() < 0.03:
        world.despawn(seeker.target)


def cast(seeker: Seeker, position: Position, collider: Collider, world: World, entity: int):
    x, y = position
    position.x += world.random.uniform(-9, 9)  # The next one's rays must see that.
    hit = world.raycast(position, (x + 90, 0), ignore=entity, sensors=entity % 2 == 0)
    if hit is not None:
        world.emit(Saw(entity, hit.entity, (hit.distance, hit.point, hit.normal)))
        if hit.distance < 1 and world.random.random() < 0.1:
            world.despawn(hit.entity)
    world.emit(Saw(entity, None, (world.raycast((x, y), (x, -99), layers=~2, dynamic=False),)))
    own = world.shape_cast(collider.shape, (x, y), (x, y - 50), ignore=entity)
    world.emit(Saw(entity, 0, details=(own, world.shape_cast(BLADE, (x, y), (0, 0)))))
    world.emit(Saw(entity, 0, (world.nearest((x, y), ignore=entity), world.nearest((x, y + 9), 3))))


def search(seeker: Seeker, position: Position, world: World, entity: int):
    x, y = position
    near = world.query_region((x + 25, y - 25), (x - 25, y + 25), ignore=entity)
    for other in near:
        seeker.score = seeker.score / 2 + other
        for third in world.touching(other):
            seeker.score += third * (third in near) + len(world.query_point((x, y)))
    boxes = world.query_region((x, y), (x + 9, y + 9), exact=False, sensors=False)
    round_it = world.query_shape(Circle(world.random.uniform(1, 30)), (x, y), layers=2)
    world.emit(Saw(entity, round_it[-1] if round_it else None, (len(boxes), not near)))
    if near and world.has(near[0], Collider) and world.random.random() < 0.2:
        world.get(near[0], Position).x += 20
        world.get(near[-1], Collider).sensor ^= True
        world.despawn(near[len(near) // 2])


def crowd(listed, seed, count):
    world, dice = World([*physics_systems((0, -100)), listed], seed=seed), random.Random(seed)
    for _ in range(count):
        populate(world, dice)
    return world, dice


def populate(world, dice):
    x, y, size = dice.uniform(0, 300), dice.uniform(0, 100), dice.uniform(3, 9)
    shape, layer = dice.choice([Circle(size), Box(size, 7)]), dice.choice([1, 2])
    made = body(x, y, shape, layer=layer, sensor=dice.random() < 0.2)
    match dice.randrange(8):
        case 0:
            block(world, x, y - 60, 40, 9, layer=layer)
        case 1:
            world.spawn(Position(x, y), c.Sprite(Image(np.zeros((2, 6, 4), np.uint8))), King())
        case 2:
            world.spawn(Parent(world.spawn(*made, c.Spin(50))), Seeker(), Collider(Circle(2)))
        case 3:
            world.spawn(Position(x, y), Collider(shape), c.Kinematic(9, 0), Seeker())
        case _:
            world.spawn(*made, Seeker(dice.randrange(40)))


@pytest.mark.parametrize(("seed", "count"), [(0, 6), (1, 40), (2, 150)])
@pytest.mark.parametrize("function", [look_up, cast, search])
def test_it_gives_the_state_and_the_events_of_plain_python(function, seed, count):
    runs = []
    for compiled in (False, True):
        world, dice = crowd(system(compiled=compiled)(function), seed, count)
        events, hashes = record_events(world, Saw), []
        for step in range(12):
            world.step()
            hashes.append(world.state_hash())
            if step == 3:
                saved = world.snapshot()
            elif step == 8:
                world.restore(saved)
            elif step % 2:  # Statics alone make the arrays grow, and leave the matches as they are.
                world.spawn_many([(n, -500) for n in range(count * step)], c.Static())
            else:
                populate(world, dice)
        runs.append((hashes, events, repr(events)))
    assert runs[0][:2] == runs[1][:2]
    assert runs[0][2] == runs[1][2]  # An int has stayed an int.
    assert len(runs[0][1]) > count or function is look_up


@both
@pytest.mark.parametrize("others", [0, 100], ids=["asked", "listed"])
def test_a_missing_entity_or_component_raises_as_in_python(world, compiled, others):
    @system(compiled=compiled)
    def follow(seeker: Seeker, world: World):
        seeker.score += world.get(seeker.target, Position).x

    place, bare = world.spawn(Position(1, 0)), world.spawn(King())
    world.spawn_many(np.zeros((others, 2)), Seeker(place))
    for n, (_, each) in enumerate(world.query(Seeker)):
        each.target = n + 3
    entity = world.spawn(seeker := Seeker())
    for seeker.target, message in ((bare, "Entity 2 has no Position"), (999, "999 does not exist")):
        with pytest.raises(KeyError, match=message) as caught:
            run_system(world, follow)
        assert f"For entity {entity}." in caught.value.__notes__
    seeker.target = place
    run_system(world, follow)
    assert seeker.score == 1


@both
def test_what_is_despawned_is_gone_at_once_with_its_children(world, compiled):
    @system(compiled=compiled)
    def cull(seeker: Seeker, entity: int, world: World):
        world.emit(Saw(entity, len(world.query_point((0, 0))), (world.exists(1),)))
        world.despawn(seeker.target)
        if seeker.score:
            seeker.score = world.get(seeker.target, Position).x

    def ball():
        return Position(0, 0), Collider(Circle(1), layer=4)

    first = world.spawn(*(parts := ball()), Seeker(1))
    world.spawn(*ball(), Parent(first), Seeker())
    last = world.spawn(*ball(), Seeker(first, score=1))
    with pytest.raises(KeyError, match="Entity 1 does not exist"):
        run_system(world, cull)
    assert world.events_of(Saw) == [Saw(first, 3, (True,)), Saw(last, 1, (False,))]
    assert ([row[0] for row in world.query(Position)], parts[1].layer) == ([last], 4)


@both
def test_one_that_awaits_espers_deletion_can_be_read_but_does_not_exist(make_world, compiled):
    @system
    def doom(world: World):
        if world.steps:
            esper.delete_entity(1)

    @system(compiled=compiled)
    def read(seeker: Seeker, world: World):
        seeker.score = world.get(1, Position).x + world.exists(1) + world.has(1, Position)

    world = make_world([doom, read])
    world.spawn(Position(10, 0))
    world.spawn(seeker := Seeker())
    assert [world.step() or seeker.score for _ in range(2)] == [12, 10]


@both
@pytest.mark.parametrize(
    ("score", "error", "message"),
    [
        (math.inf, ValueError, "end must be finite, got inf"),
        (-1, ValueError, "max_distance must be 0 or more"),
        (2**33, ValueError, "layers must be a mask of at most 32 bits"),
        (1, AttributeError, "'NoneType' object has no attribute"),
        (2, IndexError, "index"),
    ],
)
def test_a_mistake_in_a_query_raises_as_in_python(world, compiled, score, error, message):
    @system(compiled=compiled)
    def ask(seeker: Seeker, world: World):
        hit = world.raycast((0, 0), (seeker.score, 0))
        world.nearest((0, 0), seeker.score, layers=int(seeker.score))
        seeker.score = hit.distance if seeker.score == 1 else world.query_point((0, 0))[0]

    world.spawn(Seeker(score=score))
    with pytest.raises(error, match=message):
        run_system(world, ask)


@both
def test_events_keep_their_order_their_types_and_their_handlers(make_world, compiled):
    @system(compiled=compiled)
    def shout(seeker: Seeker, entity: int, world: World):
        world.emit("boo")
        world.emit(Saw(target=seeker.target, seeker=entity, details=(seeker.mood, Spot(1.5, 2.0))))
        world.emit(Spot(seeker.score, entity))

    world = make_world([shout])
    king, heard = world.spawn(King()), record_events(world, "boo", Spot)
    world.on("saw", heard.append, between=(Seeker, King))
    world.spawn(Seeker(king, 7, Mood.CROSS))
    world.spawn(Seeker())
    world.step()
    assert heard == ["boo", Saw(2, 1, (Mood.CROSS, (1.5, 2))), (7, 2), "boo", (0, 3)]
    assert (type(heard[1].details[1]), type(heard[2].y)) == (Spot, int)


@dataclass
class Diary:
    lines: list = field(default_factory=list)
    count: int = 0

    @uncompiled
    def write(self, seeker: Seeker, world: World, words: str = "hm") -> tuple[float, bool]:
        self.count += 10
        self.lines.append((words, seeker.score, self.count, world.random.random()))
        return seeker.score / 2, len(self.lines) > 1


@both
def test_an_uncompiled_method_sees_and_changes_what_the_loop_does(make_world, compiled):
    @system(compiled=compiled)
    def confide(seeker: Seeker, diary: Diary, world: World, entity: int):
        seeker.score, diary.count = world.random.random(), diary.count + 1
        diary.write(seeker, world)
        half, is_later = diary.write(seeker, world, words="ah")
        seeker.target = diary.count + is_later
        world.teleport(entity, half, world.velocity(entity)[0])

    world, dice = make_world([confide], seed=3, dt=0.5), random.Random(3)
    world.resources[Diary] = diary = Diary()
    entity = world.spawn(seeker := Seeker(), Position(0, 0), Velocity(4, 0))
    world.step()
    score, first, second = dice.random(), dice.random(), dice.random()
    assert diary.lines == [("hm", score, 11, first), ("ah", score, 21, second)]
    assert (seeker.target, *world.get(entity, Position)) == (22, score / 2, 4)


def test_python_that_moves_rows_or_returns_the_wrong_thing_ends_the_loop(make_world):
    class Breeder(System):
        @system(compiled=True)
        def process(self, seeker: Seeker):
            seeker.score = self.breed(seeker.target)

        @uncompiled
        def breed(self, count: int) -> float:
            self.world.spawn_many(np.zeros((count, 2)), Seeker())
            return "none"

    world = make_world([Breeder()])
    world.spawn(seeker := Seeker(1000))
    with pytest.raises(RuntimeError, match="breed spawned, despawned, added or removed"):
        world.step()
    seeker.target = 0
    with pytest.raises((TypeError, ValueError), match="none"):
        world.step()
    assert (seeker.score, len(world.query(Seeker))) == (0, 1001)


def reads_a_tag(seeker: Seeker, world: World):
    world.get(1, King)


def reads_an_event(seeker: Seeker):
    seeker.target = Saw(1, 2).target


def hands_over_a_list(seeker: Seeker, world: World):
    world.emit(Saw(1, 2, world.touching(1)))


def spawns(seeker: Seeker, world: World):
    world.spawn(King())


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (reads_a_tag, "King has no columns"),
        (reads_an_event, "it can only hand an object on"),
        (hands_over_a_list, "it cannot hand Python a list"),
        (spawns, "World has no spawn"),
    ],
)
def test_what_it_cannot_do_is_named_with_its_line(world, function, cause):
    line = function.__code__.co_firstlineno + 1
    with pytest.raises(TypeError, match=f"line {line}: .* cannot be compiled: {cause}"):
        run_system(world, system(compiled=True)(function))


def test_calls_of_python_leak_nothing():
    world, _ = crowd(system(compiled=True)(cast), 1, 30)

    def blocks():
        world.restore(saved)
        world.step(40)
        gc.collect()
        return sys.getallocatedblocks(), sys.getrefcount(Saw), sys.getrefcount(None) // 200

    saved = world.snapshot()
    # A lap makes over 20,000 objects. A leak shows in every lap, and a cache that fills in a few.
    growth = np.diff([blocks() for _ in range(8)], axis=0)
    assert np.abs(np.median(growth, axis=0)).max() <= 100


def test_one_switch_runs_every_system_as_python(monkeypatch):
    @system(compiled=True)
    def listing(seeker: Seeker):
        seeker.score = len([1, 2])

    monkeypatch.setenv("ECS_DINO_UNCOMPILED", "1")
    world = World([listing])
    world.spawn(seeker := Seeker())
    world.step()
    assert seeker.score == 2
