"""A level knows its entities after a restore or a load."""

import copy
import gc
import shutil
import weakref
from dataclasses import dataclass
from pathlib import Path

import pytest
from tiled_maps import layer, write_map

from ecs_dino import System, World
from ecs_dino.components import Decoration, Position
from ecs_dino.levels import ascii_level, load_level

SAMPLES = Path(__file__).parent / "samples"
TOWN, CAVE = ["o..", "#.#"], ["oo.o.", "#.#.#"]


@dataclass
class Loot:
    pass


@dataclass
class Wanderer:
    pass


def coin(world, item):
    return world.spawn(Position(item.x, item.y), Loot())


def hero(world, item=None):
    return world.spawn(Position(0, 32), Wanderer())


def build(world, rows):
    return ascii_level(world, rows, spawn={"o": coin, "@": hero})


def left(world):
    return [entity for entity, _ in world.query(Position)]


def waste_ids(world, count):
    world.despawn(*[world.spawn(Loot()) for _ in range(count)])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "game.save"


@pytest.mark.parametrize("ids_before", [0, 1, 4, 6, 30])
@pytest.mark.parametrize("saves_again", [False, True])
def test_after_a_load_the_map_goes_and_the_hero_stays(path, ids_before, saves_again):
    first = World()
    town, player = build(first, TOWN), hero(first)
    town.unload()
    build(first, CAVE)
    first.save(path)
    if saves_again:  # By a world that never had the Level.
        (between := World()).load(path)
        between.save(path)
    world = World()
    waste_ids(world, ids_before)
    level = build(world, CAVE)
    world.load(path)
    # The town had 2 walls, its art and a coin. The cave has 3 walls, its art and 3 coins.
    assert (player, level.entities) == (5, list(range(6, 13)))
    assert [item.entity for item in level.objects] == [10, 11, 12]
    level.unload()
    assert left(world) == [player]


def test_a_tiled_map_is_known_in_another_folder_and_after_an_edit(tmp_path, path):
    for name in "ab":
        (tmp_path / name).mkdir()
    first, world = World(), World()
    player = hero(first)
    load_level(first, write_map(tmp_path / "a", layer([[1, 0, 1]], solid=True), (3, 1)))
    first.save(path)
    level = load_level(world, write_map(tmp_path / "b", layer([[1, 1, 1]], solid=True), (3, 1)))
    world.load(path)
    level.unload()
    assert left(world) == [player]


def test_an_edited_text_is_known_if_it_has_the_same_ids(path):
    first, world = World(), World()
    build(first, ["o..", "#.#"])
    player = hero(first)
    first.save(path)
    level = build(world, [".o.", "#.#"])
    world.load(path)
    level.unload()
    assert left(world) == [player]


def test_a_level_that_the_save_lacks_takes_nothing(path):
    first, world = World(), World()
    hero(first), build(first, TOWN)
    first.save(path)
    level = build(world, CAVE)
    world.load(path)
    level.unload()
    assert (level.entities, world.state_hash()) == ([], first.state_hash())


@pytest.mark.parametrize("rows", [TOWN, CAVE])
def test_ids_that_are_given_out_again_after_a_restore_are_not_the_levels(rows):
    world = World()
    before = world.snapshot()
    level = build(world, CAVE)
    with_cave = world.snapshot()
    world.restore(before)
    player, other = hero(world), build(world, rows)
    with_other = world.snapshot()
    for snapshot in (None, with_other):
        if snapshot:
            world.restore(snapshot)
        level.unload()
        assert left(world) == [player, *other.entities]
    world.restore(with_cave)
    level.unload()
    assert left(world) == []


@pytest.mark.parametrize("unloads", [False, True])
def test_a_running_game_builds_its_level_again_and_loads(path, unloads):
    world = World()
    level, player = build(world, CAVE), hero(world)
    world.save(path)
    if unloads:
        (old := level).unload()
    level = build(world, CAVE)
    world.load(path)
    level.unload()
    assert left(world) == [player]
    assert not unloads or old.entities == level.entities


@pytest.mark.parametrize(("saved_after", "built_after"), [(0, 0), (0, 7), (7, 0), (3, 0)])
@pytest.mark.parametrize("which", [0, 1])
def test_two_loads_of_one_map_stay_apart(path, saved_after, built_after, which):
    first, world = World(), World()
    waste_ids(first, saved_after), waste_ids(world, built_after)
    saved = [build(first, CAVE), build(first, CAVE)]
    first.save(path)
    levels = [build(world, CAVE), build(world, CAVE)]
    world.load(path)
    levels[which].unload()
    assert left(world) == saved[1 - which].entities


def test_a_second_load_of_a_map_does_not_take_the_first():
    world = World()
    first = build(world, CAVE)
    snapshot = world.snapshot()
    second = build(world, CAVE)
    world.restore(snapshot)
    second.unload()
    assert left(world) == first.entities == list(range(1, 8))


def assign(level, player):
    level.entities = [entity for entity in level.entities if entity != player]


@pytest.mark.parametrize(
    "keep",
    [lambda level, player: level.entities.remove(player), lambda l, _: l.entities.pop(), assign],  # noqa: E741
)
@pytest.mark.parametrize("when", ["before the save", "before the load", "after the load"])
def test_a_hero_who_is_taken_out_of_the_list_stays(path, keep, when):
    first, world = World(), World()
    waste_ids(first, 2)
    level = build(first, ["@o", "##"])
    player = level.find("@").entity
    if when == "before the save":
        keep(level, player)
    first.save(path)
    level = build(world, ["@o", "##"])
    if when == "before the load":
        keep(level, level.find("@").entity)
    world.load(path)
    if when == "after the load":
        keep(level, level.find("@").entity)
    level.unload()
    assert left(world) == [player]


def test_what_is_appended_goes_too_but_not_what_later_has_its_id(path):
    world = World()
    level = build(world, CAVE)
    snapshot = world.snapshot()
    level.entities += [dropped := world.spawn(Position(0, 0))]
    world.save(path)
    world.restore(snapshot)
    assert hero(world) == dropped
    level.unload()
    assert left(world) == [dropped]
    world.load(path)
    level.unload()
    assert left(world) == []


def test_decorations_and_levels_that_spawn_functions_make_go_too(path):
    def nested(world):
        spawn = {
            "c": lambda world, _: world.spawn(Position(0, 0), Decoration()),
            "r": lambda world, _: build(world, TOWN),
        }
        return ascii_level(world, "cr#", spawn=spawn)

    first, world = World(), World()
    mine = [hero(first), first.spawn(Position(0, 0), Decoration())]
    nested(first)
    first.save(path)
    level = nested(world)
    world.load(path)
    level.unload()
    assert left(world) == mine


class Rooms(System):
    def process(self, dt):
        pass


def with_rooms():
    world = World([rooms := Rooms()])
    rooms.level = build(world, CAVE)
    rooms.ids = rooms.level.entities
    world.despawn(rooms.level.entities[-1])
    return world, rooms


@pytest.mark.parametrize("how", ["restore", "restore elsewhere", "load"])
def test_a_level_that_a_system_holds_keeps_the_hash(path, how):
    world, rooms = with_rooms()
    player, snapshot = hero(world), world.snapshot()
    world.save(path)
    assert world.state_hash() == "397d150e4fd7e58639c0246e5aa3ba98"  # As release 16fffcf gave.
    if how != "restore":
        world, rooms = with_rooms()
    world.load(path) if how == "load" else world.restore(snapshot)
    assert world.state_hash() == "397d150e4fd7e58639c0246e5aa3ba98"
    rooms.level.unload()
    assert left(world) == [player]


def test_a_world_with_a_level_is_freed():
    world = weakref.ref(with_rooms()[0])
    gc.collect()
    assert world() is None


def old_game(ids_before):
    """Release 16fffcf saved this, with 0 and with 5, as the files in samples/."""
    world = World()
    waste_ids(world, ids_before)
    level, player = build(world, CAVE), hero(world)
    world.despawn(level.entities[0])  # A wall is knocked down, a coin rolls, and one is spent.
    world.get(level.objects[2].entity, Position).x += 9
    world.remove(level.objects[0].entity, Loot)
    return world, player


@pytest.mark.parametrize("saved_after", [0, 5])
@pytest.mark.parametrize("built_after", [0, 2, 5])
def test_a_save_from_before_the_labels_unloads(path, saved_after, built_after):
    shutil.copy(SAMPLES / f"unlabelled-{saved_after}.save", path)
    then, player = old_game(saved_after)
    for _ in range(2):
        world = World()
        waste_ids(world, built_after)
        level = build(world, CAVE)
        world.load(path)
        assert world.state_hash() == then.state_hash()
        world.save(path)
        level.unload()
        assert left(world) == [player]


@pytest.mark.parametrize(
    "rows", [TOWN, ["ooooo", "#.#.#"], ["#.#.#.#.#.#.#.#.#"], ["oooooooooo"], ["o" * 13, "#"]]
)
@pytest.mark.parametrize("saved_after", [0, 5])
def test_such_a_save_never_costs_the_hero(rows, saved_after):
    world = World()
    level = build(world, rows)
    world.load(SAMPLES / f"unlabelled-{saved_after}.save")
    level.unload()
    assert len(world.query(Wanderer)) == 1


def test_two_maps_are_unloaded_apart_whatever_order_they_were_built_in(path):
    first, world = World(), World()
    town, player, _ = build(first, TOWN), hero(first), build(first, CAVE)
    first.save(path)
    cave, again = build(world, CAVE), build(world, TOWN)
    world.load(path)
    cave.unload()
    assert left(world) == [*town.entities, player]
    again.unload()
    assert left(world) == [player]


def test_a_hero_who_came_from_the_town_stays_when_he_leaves_it_again(path):
    first, world = World(), World()
    level = build(first, ["@o", "##"])
    level.entities.remove(player := level.find("@").entity)
    level.unload()
    ascii_level(first, ["@o", "##"], spawn={"o": coin})
    first.save(path)
    level = ascii_level(world, ["@o", "##"], spawn={"o": coin})
    world.load(path)
    level.unload()
    assert left(world) == [player]


def test_a_restore_keeps_the_hash_of_a_system_that_holds_an_unloaded_level():
    world, rooms = with_rooms()
    rooms.level.unload()
    rooms.next = build(world, CAVE)
    before = world.state_hash()
    world.restore(world.snapshot())
    assert world.state_hash() == before
    rooms.level.unload()
    assert left(world) == rooms.next.entities


def test_a_shallow_copy_of_a_level_unloads_it():
    world = World([])
    level = ascii_level(world, "##")
    copy.copy(level).unload()
    assert [world.exists(each) for each in level.entities] == [False] * len(level.entities) != []
