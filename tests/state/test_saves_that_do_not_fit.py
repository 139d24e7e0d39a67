"""Saves from an older game, and bad ones."""

import functools
import gzip
import json
import sys
import types
from dataclasses import dataclass

import pytest
import saved_game

from ecs_dino import BadFile, World
from ecs_dino.state.saves import file

HEAD = "from dataclasses import *\nfrom ecs_dino import System, component\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "game.save"


@pytest.fixture
def release(monkeypatch):
    """Makes one release of a game after another. The classes of the last are gone."""
    made = []

    def make(source):
        for kind in made:
            kind.__qualname__ = "gone"
        monkeypatch.setitem(sys.modules, "a_game", game := types.ModuleType("a_game"))
        exec(HEAD + source, vars(game))
        every = [object]
        for kind in every:
            every += type.__subclasses__(kind) if kind is object or "ecs" in str(kind) else ()
        every += [kind for kind in vars(game).values() if isinstance(kind, type)]
        made[:] = [kind for kind in every if kind.__module__ == "a_game"]
        return game

    yield make
    make("")


@pytest.mark.parametrize("decorator", ["@component", "@dataclass", "@dataclass(slots=True)"])
def test_an_added_field_takes_its_default_and_a_dropped_one_goes(decorator, release, path):
    old = release(f"{decorator}\nclass Orc:\n hp: int\n pet: object\nclass Pet: pass")
    world = World()
    world.spawn(old.Orc(5, old.Pet()))
    world.save(path)
    fields = "rage: float = 0.5\n hp: int = 1\n bag: list = field(default_factory=list)"
    new, world = release(f"{decorator}\nclass Orc:\n {fields}"), World()
    world.load(path)
    assert world.get(1, new.Orc) == new.Orc(0.5, 5, [])
    assert not hasattr(world.get(1, new.Orc), "pet")
    new = release(f"{decorator}\nclass Orc:\n hp: int\n name: str")
    with pytest.raises(BadFile, match="Orc has no name; give that field a default"):
        World().load(path)


def test_dropped_classes_must_be_named_and_added_ones_stay(release, path):
    system = "class {}(System):\n def __init__(self): self.n = 1\n def process(self, dt): pass\n"
    old = release("@component\nclass Mana: pass\nclass Gong: pass\n" + system.format("Tide"))
    world = World([old.Tide()])
    world.spawn(old.Mana(), saved_game.Hero(coins=3))
    world.emit(old.Gong())
    world.step()
    world.save(path)
    new = release("class Quests: pass\n" + system.format("Wind"))
    world = World([wind := new.Wind()])
    world.resources[new.Quests] = quests = new.Quests()
    world.step()
    world.resources[saved_game.Journal] = saved_game.Journal()  # Gained in play, after the save.
    with pytest.raises(BadFile, match=r"game.save: it has the component Mana.*dropped=\['Mana'\]"):
        world.load(path)
    with pytest.raises(BadFile, match="the system Tide"):
        world.load(path, dropped=["Mana"])
    world.load(path, dropped=["Mana", "Tide"])
    world.step()
    assert (world.get(1, saved_game.Hero).coins, wind.n) == (3, 1)
    assert list(world.resources.values()) == [quests]


def edited(change):
    def edit(data):
        change(content := json.loads(gzip.decompress(data)))
        return gzip.compress(json.dumps(content).encode())

    return edit


def replaced(old, new):
    return lambda data: gzip.compress(gzip.decompress(data).replace(old, new))


def with_resource(value):
    return edited(lambda content: content["resources"].update({"python:tuple": value}))


BAD = {
    "cut": (lambda data: data[: len(data) // 2], "cut short"),
    "without its last byte": (lambda data: data[:-1], "cut short"),
    "empty": (lambda data: b"", "it is empty"),
    "a changed byte": (lambda data: data[:-8] + bytes([data[-8] ^ 1]) + data[-7:], "damaged"),
    "a picture": (lambda data: b"\x89PNG\r\n", "not a saved game"),
    "other JSON": (lambda data: gzip.compress(b"[1]"), "not a saved game"),
    "deep JSON": (lambda data: gzip.compress(b"[" * 100_000), "not a saved game"),
    "newer": (edited(lambda content: content.update(version=3)), "version 3.*update the game"),
    "another dt": (edited(lambda content: content.update(dt=0.5)), "dt of 0.5"),
    "no entities": (edited(lambda content: content.pop("entities")), "bad data.*entities"),
    "too deep": (with_resource(json.loads("[" * 201 + "]" * 201)), "limit of 100 deep"),
    "text for a number": (replaced(b'"coins":1', b'"coins":"x"'), "bad data"),
    "an unknown member": (replaced(b'"CROSS"', b'"SAD"'), "Mood.SAD"),
    "an unknown component": (replaced(b":Hero", b":Wizard"), "component Wizard"),
    "a class of Python's": (replaced(b"saved_game:Tween", b"subprocess:Popen"), "class Popen"),
    "a library's class": (replaced(b"saved_game:Tween", b"_pytest.mark:Mark"), "class Mark"),
    "a part of the engine": (replaced(b"saved_game:Tween", b"ecs_dino:World"), "class World"),
    "a system as data": (replaced(b"saved_game:Tween", b"saved_game:Rain"), "Rain, which is not"),
    "a module to import": (replaced(b"saved_game:Tween", b"this:s"), "class s"),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_save_is_named_and_changes_nothing(case, path):
    spoil, cause = BAD[case]
    world = saved_game.build()
    world.step()
    world.save(path)
    path.write_bytes(data := spoil(path.read_bytes()))
    world.step(20)
    before = world.state_hash()
    with pytest.raises(BadFile, match=f"Cannot load .*game.save: .*{cause}"):
        world.load(path)
    assert (world.state_hash(), path.read_bytes(), "this" in sys.modules) == (before, data, False)


def test_a_built_game_knows_its_libraries_by_a_list(release, path, tmp_path, monkeypatch):
    world = World()
    world.spawn(release("class OfALibrary: pass").OfALibrary())
    world.save(path)
    (tmp_path / "ecs-dino-libraries.txt").write_text("numpy\na_game")
    monkeypatch.setattr(sys, "_MEIPASS", str(tmp_path), raising=False)
    with pytest.raises(BadFile, match="component OfALibrary"):
        World().load(path)


def test_a_librarys_resource_is_saved(release, path, tmp_path, monkeypatch):
    (tmp_path / "ecs-dino-libraries.txt").write_text("numpy\na_game")
    monkeypatch.setattr(sys, "_MEIPASS", str(tmp_path), raising=False)
    kind = release("from ecs_dino import Resource\n@dataclass\nclass Wind(Resource): x: int").Wind
    world, other = World(), World()
    world.resources[kind] = kind(7)
    world.save(path)
    other.load(path)
    assert other.resources[kind] == kind(7)


def test_a_missing_save(path):
    with pytest.raises(FileNotFoundError, match=r"game\.save"):
        World().load(path)


def test_the_limit_on_size_holds_both_ways(path, monkeypatch):
    World().save(path)
    monkeypatch.setattr(file.SAVE, "max_bytes", 1000)
    with pytest.raises(BadFile, match="limit of 1,000 bytes"):
        World().load(path)
    with pytest.raises(ValueError, match="limit of 1,000"):
        World().save(path)


@dataclass
class Door:
    opens: object


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (lambda: 0, "<lambda> is a function; hold a name"),
        ([sys.stdin.__class__, 1], "is not the game's own"),
        (types.SimpleNamespace(), "types.SimpleNamespace is not plain data"),
        (functools.reduce(lambda held, _: (held,), range(101), ()), "more than 100 deep"),
    ],
)
def test_what_is_not_data_is_refused_and_the_old_save_stays(value, cause, path):
    world = World()
    world.save(path)
    before = path.read_bytes()
    world.spawn(Door(value))
    with pytest.raises(TypeError, match=f"Door.opens of entity 1 .*{cause}.*saved = False"):
        world.save(path)
    assert path.read_bytes() == before
