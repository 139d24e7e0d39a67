import copy
import dataclasses
import enum
import functools
import math
import pickle
from dataclasses import InitVar, dataclass, field
from typing import ClassVar

import esper
import numpy as np
import pytest
from scripts import ROOT, python

from ecs_dino import World, component, on_change
from ecs_dino.components import Health, Position
from ecs_dino.physics.character_events import CHARACTER_KINDS
from ecs_dino.physics.collision.events import CONTACT_KINDS


class Mood(enum.Enum):
    CALM, ANGRY = "calm", "angry"


class Power(enum.IntFlag):
    FIRE, ICE = 1, 2


@component
class Enemy:
    LIMIT: ClassVar[int] = 9
    hp: float = 20
    hits: int = 0
    poisoned: bool = False
    mood: Mood = Mood.CALM
    powers: Power = Power.FIRE
    name: str = "bat"
    loot: list = field(default_factory=list)


@component
class Frozen:
    pass


def test_it_is_a_dataclass_on_and_off_an_entity(world):
    enemy = Enemy(5, mood="angry", powers=Power.FIRE | Power.ICE)
    wanted = (5.0, 0, False, Mood.ANGRY, Power(3), "bat", [])
    assert (dataclasses.astuple(enemy), type(enemy.hp)) == (wanted, float)
    entity = esper.create_entity(enemy, Frozen())
    world.step()
    world.columns(Enemy)["hp"] += 1
    assert esper.get_components(Enemy, Frozen) == [(entity, (Enemy(6, *wanted[1:]), Frozen()))]
    assert world.columns(Enemy).dtype.names == (
        "entity",
        "hp",
        "hits",
        "poisoned",
        "mood",
        "powers",
    )
    twins = copy.copy(enemy), copy.deepcopy(enemy), pickle.loads(pickle.dumps(enemy))
    enemy.hp = 0
    world.despawn(entity)
    assert ([twin.hp for twin in twins], enemy.hp, enemy.mood) == ([6] * 3, 0, Mood.ANGRY)
    assert world.get(world.spawn(dataclasses.replace(enemy, hits=2)), Enemy).hits == 2


def test_spawn_many_gives_each_its_own_objects(world):
    first, second = world.spawn_many([(0, 0), (1, 1)], Enemy(7, loot=["gem"]), Frozen())
    world.get(second, Enemy).loot.append("key")
    world.get(second, Enemy).hp = 1
    assert world.get(first, Enemy) == Enemy(7, loot=["gem"])
    assert len(world.query(Frozen)) == 2


@pytest.mark.parametrize(
    ("name", "value"), [("hp", 1), ("mood", Mood.ANGRY), ("name", "rat"), ("extra", 1)]
)
def test_each_kind_of_field_is_in_hashes_and_snapshots(world, name, value):
    enemy = world.get(world.spawn(Enemy(loot=())), Enemy)
    before, saved = world.state_hash(), world.snapshot()
    setattr(enemy, name, value)
    assert world.state_hash() != before
    world.restore(pickle.loads(pickle.dumps(saved)))
    assert (world.state_hash(), world.get(1, Enemy) is enemy) == (before, True)


def test_a_snapshot_keeps_references_to_components_and_copies_their_lists(world):
    enemy, place = Enemy(loot=["gem"]), Position(1, 2)
    entity, watcher = world.spawn(enemy, place), world.spawn([enemy, place])
    saved = world.snapshot()
    enemy.loot.clear()
    place.x = 9
    world.despawn(entity)
    for target in (world, World()):
        target.restore(saved)
        now = [target.get(entity, Enemy), target.get(entity, Position)]
        assert now == [Enemy(loot=["gem"]), Position(1, 2)]
        assert list(map(id, target.get(watcher, list))) == list(map(id, now))


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("hp", math.nan, "Enemy.hp must be a number, got nan"),
        ("hp", "3", "Enemy.hp must be a number"),
        ("hits", 1.5, "Enemy.hits must be a whole number"),
        ("hits", 2**63, "Enemy.hits must fit in 64 bits"),
        ("mood", "sad", "Enemy.mood must be a Mood"),
    ],
)
def test_a_bad_value_is_named_and_changes_nothing(world, name, value, message):
    enemy = world.get(world.spawn(Enemy()), Enemy)
    for attempt in (lambda: Enemy(**{name: value}), lambda: setattr(enemy, name, value)):
        with pytest.raises((TypeError, ValueError), match=message):
            attempt()
    assert enemy == Enemy()


def test_the_rest_of_dataclasses_works(world):
    class Named:
        def describe(self):
            return "a"

    @component
    class Seeker(Named):
        entity: "int"
        scale: InitVar[float] = 1
        best: float = field(default=math.inf, kw_only=True)
        reach: float = field(init=False)
        next: "Seeker | None" = None

        def __post_init__(self, scale):
            self.reach = 10 * scale

        def describe(self):
            return f"{super().describe()} seeker of {self.entity}"

    @component
    @dataclass(order=True)
    class Boss(Enemy):
        phase: int = field(default_factory=lambda: np.int64(2))

    entity = world.spawn(Seeker(77, 2), Boss(hp=99))
    seeker, boss = world.get(entity, Seeker), world.get(entity, Boss)
    assert (seeker.describe(), seeker.reach, seeker.best) == ("a seeker of 77", 20, math.inf)
    assert (boss.hp, boss.phase, boss > Boss()) == (99, 2, True)
    assert world.columns(Seeker)["entity"].tolist() == [entity]


def test_a_class_that_cannot_be_one_is_refused(world):
    with pytest.raises(ValueError, match="needs @component too"):
        world.spawn(type("Boss", (Enemy,), {})())
    with pytest.raises(TypeError, match="frozen"):
        component(dataclass(frozen=True)(type("Fixed", (), {})))
    with pytest.raises(TypeError, match="cannot extend Health"):
        component(type("Armoured", (Health,), {}))


def test_a_type_checker_sees_fields_and_parameters(tmp_path, skip_unless_ci):
    try:
        import mypy  # noqa: F401
    except ModuleNotFoundError:
        skip_unless_ci("mypy is not installed")
    kinds = {
        kind: event
        for event, names in (("ContactEvent", CONTACT_KINDS), ("CharacterEvent", CHARACTER_KINDS))
        for kind in (event, *map(repr, names))
    }
    lines = [
        "from ecs_dino import World, component, system, components as c",
        "@component\nclass Enemy:\n    hp: float = 20",
        "@system(compiled=True)\ndef heal(enemy: Enemy) -> None: enemy.hp += 1",
        "World([heal]).query(Enemy, without=int)[0][1].hp + Enemy(hp=3).hp",
        "Enemy(hp='3')",
        "heal(3)",
        "c.Velocity().x *= 2",
        "from typing import assert_type",
        "from ecs_dino import CharacterEvent, ContactEvent",
        "@system\ndef tick(world: World, dt: float) -> None: ...",
        "mine = [heal, tick]",
        "world = World(mine)",
        "assert_type(c.DistanceJoint(1, 2, length=None).length, float)",
        "world.on('scored', lambda event: event.points)",
        "from collections.abc import Callable",
        "def hear(event: object) -> None: ...",
        *(
            f"assert_type(world.on({kind}, hear), Callable[[{event}], object])"
            for kind, event in kinds.items()
        ),
    ]
    (tmp_path / "game.py").write_text("\n".join(lines))
    as_installed = "--follow-imports=silent"  # A game's author sees no errors inside a library.
    report = python("-m", "mypy", as_installed, tmp_path / "game.py", cwd=ROOT, code=1).stdout
    assert [line.split(":")[1] for line in report.splitlines() if ": error" in line] == ["8", "9"]


def test_stacked_hooks_each_watch_their_own_field(world):
    seen = []

    @component
    class Gauge:
        x: float = 0
        y: float = 0

        @on_change("x")
        @on_change("y")
        def note(self):
            seen.append((self.x, self.y))

    gauge = world.get(world.spawn(Gauge()), Gauge)
    seen.clear()
    gauge.x = 1
    gauge.y = 2
    assert seen == [(1, 0), (1, 2)]


def test_methods_may_close_over_arrays_and_reach_super_through_a_decorator():
    weights = np.array([2, 3])

    def wrapped(method):
        return functools.wraps(method)(lambda self: method(self))

    class Base:
        def total(self):
            return 10

    @component
    class Scale(Base):
        load: float = 1

        def weigh(self):
            return self.load * weights.sum()

        @wrapped
        def total(self):
            return super().total() + self.weigh()

    assert Scale().total() == 15


@pytest.mark.parametrize("several", [list, set, frozenset, iter])
def test_requirements_may_come_in_any_collection(world, several):
    @component
    class Shell:
        hardness: int = 3

    @component(requires=several([Shell]))
    class Crab:
        pass

    assert world.get(world.spawn(Crab()), Shell).hardness == 3
