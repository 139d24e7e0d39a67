"""The hash, the checksum, snapshots, pickles and saves agree on what state is."""

import collections
import dataclasses
import datetime
import decimal
import enum
import gzip
import itertools
import pickle
import random
import types
import uuid
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np
import pytest
import saved_game

from ecs_dino import BadFile, System, World, component, system
from ecs_dino import components as c
from ecs_dino.geometry import Box, Circle
from ecs_dino.systems import ScriptSystem, physics_systems


@dataclass
class Holder:
    value: object


@dataclass(slots=True)
class Slim:
    items: list


class Pair(NamedTuple):
    items: list
    name: str


class Bag(list):
    pass


class Way(enum.Flag):
    UP = 1
    LEFT = 2


def by_restore(world, path):
    saved = world.snapshot()
    return lambda: world.restore(saved) or world


def by_another_world(world, path):
    saved = world.snapshot()
    return lambda: (other := World()).restore(saved) or other


def by_pickle(world, path):
    saved = world.snapshot()
    return lambda: (other := World()).restore(pickle.loads(pickle.dumps(saved))) or other


def by_save(world, path):
    world.save(path / "a.save")
    return lambda: (other := World()).load(path / "a.save") or other


@pytest.fixture(params=[by_restore, by_another_world, by_pickle, by_save])
def keep(request, tmp_path):
    """Gives a function that gives a world as this one is now, however often it is called."""
    return lambda world: request.param(world, tmp_path)


def swap(value):
    return lambda holder: setattr(holder, "value", value)


VALUES = {
    "path": (lambda: Path("a/b.png"), swap(Path("a/c.png"))),
    "pure path": (lambda: PurePosixPath("/a"), swap(PurePosixPath("/b"))),
    "fraction": (lambda: Fraction(1, 3), swap(Fraction(2, 3))),
    "decimal": (lambda: decimal.Decimal("1.10"), swap(decimal.Decimal("1.1"))),
    "date": (lambda: datetime.date(2020, 2, 29), swap(datetime.date(2020, 3, 1))),
    "moment": (lambda: datetime.datetime(2020, 1, 2, 3, tzinfo=datetime.UTC), swap(None)),
    "time": (lambda: datetime.time(1, 2), swap(datetime.time(1, 3))),
    "span": (lambda: datetime.timedelta(-1, 2, 3), swap(datetime.timedelta())),
    "uuid": (lambda: uuid.UUID(int=7), swap(uuid.UUID(int=8))),
    "range": (lambda: range(2, 9, 3), swap(range(3))),
    "one": (lambda: 1, swap(True)),
    "zero": (lambda: 0.0, swap(-0.0)),
    "flags": (lambda: Way.UP | Way.LEFT, swap(Way.UP)),
    "shape": (lambda: Box(1, 2), swap(Box(1, 3))),
    "scalar": (lambda: np.float32(1.5), swap(np.float32(2))),
    "list": (lambda: [1, [2]], lambda h: h.value[1].append(3)),
    "tuple": (lambda: (1, [2]), lambda h: h.value[1].clear()),
    "named tuple": (lambda: Pair([1], "a"), lambda h: h.value.items.pop()),
    "slots": (lambda: Slim([1]), lambda h: setattr(h.value, "items", [])),
    "dict": (lambda: {(1, 2): [], "a": 1}, lambda h: h.value.pop("a")),
    "set": (lambda: {1, 2}, lambda h: h.value.add(3)),
    "frozen set": (lambda: frozenset([Way.UP, "a"]), swap(frozenset())),
    "counter": (lambda: collections.Counter("aab"), lambda h: h.value.update("b")),
    "default dict": (lambda: collections.defaultdict(list), lambda h: h.value[1].append(2)),
    "ordered dict": (lambda: collections.OrderedDict(a=1), lambda h: h.value.update(b=2)),
    "deque": (lambda: collections.deque([1, 2], 2), lambda h: h.value.append(3)),
    "subclass": (lambda: Bag([1]), lambda h: h.value.append(3)),
    "bytes": (lambda: bytearray(b"a"), lambda h: h.value.append(3)),
    "array": (lambda: np.arange(6.0).reshape(2, 3).T, lambda h: h.value.fill(1)),
    "rows": (lambda: np.zeros(2, "i4,f8"), lambda h: h.value["f1"].fill(1)),
    "random": (lambda: random.Random(1), lambda h: h.value.random()),
    "generator": (lambda: np.random.default_rng(1), lambda h: h.value.random()),
    "component": (lambda: c.Position(1, 2), lambda h: setattr(h.value, "x", 3)),
}


@pytest.mark.parametrize(("make", "change"), VALUES.values(), ids=VALUES)
def test_each_kind_of_value_is_seen_to_change_and_comes_back(make, change, keep):
    world = World()
    world.spawn(Holder(make()))
    before, back = (world.state_hash(), world.checksum()), keep(world)
    for _ in range(2):
        change(world.get(1, Holder))
        assert world.state_hash() != before[0]
        assert world.checksum() != before[1]
        world = back()
        assert (world.state_hash(), world.checksum()) == before
        assert type(world.get(1, Holder).value) is type(make())


@pytest.mark.parametrize("way", [by_restore, by_another_world])
def test_what_only_its_class_can_copy_is_replaced_and_keeps_its_references(way):
    world, shared = World(), [1]
    world.spawn(c.Position(0, 0), Holder((iter(range(2)), shared)))
    world.spawn(types.SimpleNamespace(items=shared, at=world.get(1, c.Position)))
    back = way(world, None)
    for _ in range(2):
        counter, items = world.get(1, Holder).value
        assert (list(counter), items) == ([0, 1], [1])
        items.append(2)
        world = back()
        holder = world.get(2, types.SimpleNamespace)
        assert holder.items is world.get(1, Holder).value[1]
        assert holder.at is world.get(1, c.Position)


@pytest.mark.parametrize("has_base", [True, False])
def test_views_of_one_array_stay_views(keep, has_base):
    world, grid = World(), np.arange(16.0).reshape(4, 4)
    world.spawn(Holder([grid[1:3, ::-1], grid[:, 3], *[grid] * has_base]))
    rows, column, *_ = keep(world)().get(1, Holder).value
    rows += 100
    assert column.tolist() == [3, 107, 111, 15]


@dataclass(eq=False)
class Room:
    name: tuple
    doors: list = field(default_factory=list)


@pytest.mark.parametrize("side", [8, 50])
def test_rooms_that_list_their_neighbours(keep, side):
    world, rooms = World(), {at: Room(at) for at in itertools.product(range(side), repeat=2)}
    for (x, y), room in rooms.items():
        room.doors += filter(None, map(rooms.get, [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)]))
    world.spawn(Holder(rooms[0, 0]))
    before, back = world.checksum(), keep(world)
    rooms[side - 1, side - 1].doors.clear()
    assert world.checksum() != before
    first = (other := back()).get(1, Holder).value
    assert other.checksum() == before
    assert first.doors[0].doors[0] is first


def test_a_set_that_cannot_come_back_in_its_order_says_so(keep):
    world, seen = World(), set(range(100))
    for number in set(range(100)) - {3, 33, 64, 97}:
        seen.discard(number)
    world.spawn(Holder(seen))
    back = keep(world)
    seen.clear()
    with pytest.warns(UserWarning, match="another order.*sorted"):
        assert back().get(1, Holder).value == {3, 33, 64, 97}


def stored_parts():
    return [
        *(c.Position(1, 2), c.PrevPosition(3, 4), c.Acceleration(), c.GravityScale(), c.Spin()),
        *(c.Collider(Box(2, 2)), c.Kinematic(), c.Health(3), c.Intent()),
    ]


COLUMNS = [(type(p), n) for p in stored_parts() for n in p._fields if n != "shape"]


@pytest.mark.parametrize("is_placed", [True, False])
def test_every_field_counts_in_the_checksum_and_is_restored(is_placed):
    world = World()
    world.spawn(*stored_parts()[not is_placed :])
    saved, seen = world.snapshot(), {world.checksum(): world.state_hash()}
    for kind, name in filter(lambda column: world.has(1, column[0]), COLUMNS):
        value = getattr(part := world.get(1, kind), name)
        setattr(part, name, {bool: not value, int: value // 2, float: value / 2 + 0.3}[type(value)])
        assert world.checksum() not in seen, (kind, name)
        seen[world.checksum()] = world.state_hash()
        world.restore(saved)
        assert seen[world.checksum()] == world.state_hash() == next(iter(seen.values()))


def test_an_attribute_of_a_games_own_on_a_built_in_component_counts(keep):
    world = World()
    entity, _ = world.spawn_many([(0, 0), (9, 9)], c.Static())
    plain, saved = world.checksum(), world.snapshot()
    world.get(entity, c.Position).owners = ["Ann"]
    marked, back = world.checksum(), keep(world)
    world.get(entity, c.Position).owners.append("Bo")
    assert len({plain, marked, world.checksum()}) == 3
    assert back().get(entity, c.Position).owners == ["Ann"]
    world.restore(saved)
    assert (world.checksum(), hasattr(world.get(entity, c.Position), "owners")) == (plain, False)


def test_a_restore_leaves_alone_what_has_not_changed(monkeypatch):
    world = World(physics_systems())
    walls = world.spawn_many([(9 * n, 0) for n in range(600)], c.Collider(Box(8, 8)), c.Static())
    ball = world.spawn(*c.body(0, 50, Circle(3)))
    world.step()
    saved, gone = world.snapshot(), world.get(walls[3], c.Position)
    world.despawn(walls[3])
    world.teleport(walls[5], 0, 99)
    world.step(5)
    bound, bind = [], world._tables.bind
    monkeypatch.setattr(world._tables, "bind", lambda e, parts: bound.append(e) or bind(e, parts))
    world.restore(saved)
    assert (bound, len(world._bodies.changed_statics)) == ([walls[3]], 2)
    assert world.get(walls[3], c.Position) is gone
    assert [world.query_point((9 * n + 1, 1)) for n in (3, 5)] == [[walls[3]], [walls[5]]]
    assert world.get(ball, c.Position).y > 49


def test_a_component_that_has_gone_to_another_world_stays_there():
    world, other = World(), World()
    world.spawn(health := c.Health(3))
    saved = world.snapshot()
    other.spawn(world.remove(1, c.Health))
    health.points = 1
    world.restore(saved)
    assert (world.get(1, c.Health).points, other.get(1, c.Health).points) == (3, 1)


def test_a_snapshot_pickles_whatever_its_systems_are():
    @system
    def drift(position: c.Position):
        position.x += 1

    world, other = World([drift]), World([drift])
    world.spawn(c.Position(0, 0))
    world.step(2)
    other.restore(pickle.loads(pickle.dumps(world.snapshot())))
    other.step()
    assert other.get(1, c.Position).x == 3


def as_foe(kind, base=component):
    return base(type("Foe", (), {"__annotations__": {"hp": kind}, "__module__": __name__}))


@pytest.mark.parametrize("count", [1, 40])
def test_a_float_that_became_an_int_loads_or_is_named(count, tmp_path):
    for hp in (5.0, 5.5):
        world, old = World(), as_foe(float)
        for _ in range(count):
            world.spawn(old(hp))
        world.save(tmp_path / f"{hp}.save")
        old.__qualname__ = "gone"
    world, new = World(), as_foe(int)
    world.spawn(new(0))
    world.load(tmp_path / "5.0.save")
    assert [foe.hp for _, foe in world.query(new)] == [5] * count
    with pytest.raises(BadFile, match=r"Foe\.hp must be a whole number, got 5\.5"):
        world.load(tmp_path / "5.5.save")
    new.__qualname__ = "gone"


@pytest.mark.parametrize("count", [1, 40])
def test_renamed_classes_open_old_saves(count, tmp_path):
    def classes(part, resource, stage):
        return (
            dataclasses.make_dataclass(part, ["n"], namespace={"__module__": __name__}),
            type(resource, (), {}),
            type(stage, (System,), {"process": lambda self, dt: None, "__module__": __name__}),
        )

    old, new = classes("Orc", "Purse", "Tide"), classes("Ogre", "Wallet", "Flood")
    world, other = World([old[2]()]), World([new[2]()])
    world.systems[0].height, world.resources[old[1]] = 4, old[1]()
    for n in range(count):
        world.spawn(old[0](n))
    world.step()
    world.save(path := tmp_path / "a.save")
    for kind in old:
        kind.__qualname__ = "gone"
    with pytest.raises(BadFile, match="renamed="):
        other.load(path)
    other.load(path, renamed={"Orc": new[0], "Purse": "Wallet", "Tide": new[2]})
    assert [ogre.n for _, ogre in other.query(new[0])] == list(range(count))
    assert (list(other.resources), other.systems[0].height) == ([new[1]], 4)
    for kind in new:
        kind.__qualname__ = "gone"


def test_a_librarys_dataclass_is_told_its_cure(tmp_path, monkeypatch):
    world, kind = World(), dataclasses.make_dataclass("Stats", ["n"])
    kind.__module__ = "numpy"
    world.spawn(Holder(kind(3)))
    with pytest.raises(TypeError, match=r"Holder\.value .*`saved = True`"):
        world.save(tmp_path / "a.save")
    world.spawn(kind(4))
    world.despawn(1)
    with pytest.raises(TypeError, match=r"Stats .*`saved = True`"):
        world.save(tmp_path / "a.save")
    kind.saved = True
    assert by_save(world, tmp_path)().get(2, kind) == kind(4)


@pytest.mark.parametrize("index", [b"2", b"-1", b"0.5", b"null"])
def test_a_script_whose_index_was_edited_is_a_bad_file(index, tmp_path):
    world = World([ScriptSystem()])
    world.spawn(c.Script(1, "cue"))
    world.save(path := tmp_path / "a.save")
    edited = gzip.decompress(path.read_bytes()).replace(b'"index":0', b'"index":' + index)
    path.write_bytes(gzip.compress(edited))
    with pytest.raises(BadFile, match=r"Script\.index"):
        world.load(path)


def crowded():
    world = World(physics_systems())
    for n in range(20):
        parts = c.body(9 * n, n, Circle(2 + n % 3), mass=1 + n)
        world.spawn(
            *parts,
            c.Fill((n, 0, 0)),
            c.Spin(n),
            saved_game.Hero(n, saved_game.Mood.CROSS, ()),
            Holder(("key", n)),
        )
    world.resources[saved_game.Journal] = saved_game.Journal(notes={"at": world.get(7, c.Position)})
    world.step(10)
    return world


@pytest.mark.parametrize("is_new", [True, False])
def test_a_crowd_is_saved_by_its_fields_and_references_into_it_hold(is_new, tmp_path):
    world, other = crowded(), World(physics_systems()) if is_new else crowded()
    held = None if is_new else other.get(7, c.Position)
    world.step(5)
    world.save(path := tmp_path / "a.save")
    assert gzip.decompress(path.read_bytes()).count(b'"restitution"') < 5
    other.load(path)
    assert other.resources[saved_game.Journal].notes["at"] is other.get(7, c.Position)
    assert is_new or held is other.get(7, c.Position)
    for _ in range(2):
        assert (other.state_hash(), other.checksum()) == (world.state_hash(), world.checksum())
        assert other.query(c.Fill) == world.query(c.Fill)
        other.step(20), world.step(20)


def test_the_sample_of_version_2_opens():
    """Never write this file again: it stands for the saves that players have."""
    world = World(physics_systems())
    world.load(Path(__file__).with_name("samples") / "version-2.save")
    notes = world.resources[saved_game.Journal].notes
    assert [holder.value for _, holder in world.query(Holder)] == [("key", n) for n in range(20)]
    assert world.get(20, saved_game.Hero) == saved_game.Hero(19, saved_game.Mood.CROSS, ())
    assert [collider.mass for _, collider in world.query(c.Collider)] == list(range(1, 21))
    assert (notes["at"] is world.get(7, c.Position), notes["share"]) == (True, Fraction(1, 3))
    notes["grid"][1, 1] = 5
    assert notes["row"].tolist() == [0, 5]


class Counting:
    def __init__(self):
        self.n, self.next = 1, self.count

    def count(self):
        self.n += 1


class Copying(Counting):
    def __deepcopy__(self, memo):
        (twin := Copying()).n = self.n
        return twin


class Angry(Counting):
    pass


class Cached(Counting):
    cache = None

    def __getstate__(self):
        return {"n": self.n, "next": self.next}


class Metres(float):
    pass


class ByName(dict):
    __getattr__ = dict.__getitem__

    def __iter__(self):
        return iter(sorted(self.keys()))


@pytest.mark.parametrize("way", [by_restore, by_another_world, by_pickle])
def test_objects_with_ways_of_their_own_come_back(way):
    world, locked, (far := Metres(2)).n = World(), np.ones(2), 1
    locked.flags.writeable = False
    world.spawn(Copying(), types.SimpleNamespace(n=1), Holder([Counting(), Cached(), far]))
    world.spawn(Holder([locked, np.ones(2)]))
    back = way(world, None)
    for _ in range(2):
        parts = [world.get(1, Copying), world.get(1, types.SimpleNamespace)]
        (machine, cached, far), (locked, short) = (world.get(e, Holder).value for e in (1, 2))
        assert [each.n for each in (*parts, machine, cached, far)] == [1] * 5
        assert (type(machine), cached.cache, locked.tolist(), len(short)) == (
            Counting,
            None,
            [1, 1],
            2,
        )
        machine.next()
        assert machine.n == 2
        parts[0].n = parts[1].n = cached.n = cached.cache = far.n = 9
        machine.__class__, locked.flags.writeable = Angry, True
        locked.fill(9)
        short.base is None and short.resize(5, refcheck=False)
        world = back()


def test_a_dict_that_lists_its_keys_its_own_way_comes_back():
    world = World()
    world.spawn(Holder(named := ByName(b=1, a=2)))
    saved = world.snapshot()
    named.clear()
    world.restore(saved)
    assert (named.a, named.b) == (2, 1)
