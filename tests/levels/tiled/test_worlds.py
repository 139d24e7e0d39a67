"""Tiled's .world files, and sets of maps."""

import json
from dataclasses import dataclass

import pytest
from scripts import ROOT
from tiled_maps import layer, objects, write_map

from ecs_dino import World
from ecs_dino.components import Collider, ParallaxOrigin, TileLayer
from ecs_dino.levels import LevelError, LevelSet, ascii_level, load_level

BODY = layer([[0, 0], [1, 0]], "Ground", solid=True) + layer(
    [[2, 0], [0, 0]], "Far", 'parallaxx="0.5"'
)
BODY += objects('<object id="1" name="key" x="40" y="8" width="4" height="4"/>', "Things")


def write_world(folder, *names, **content):
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        write_map((folder / name).parent, BODY, (2, 2)).rename(folder / name)
    (path := folder / "all.world").write_text(json.dumps(content))
    return path


@pytest.mark.parametrize("size", [{}, {"width": 64, "height": 64}])
def test_a_map_is_at_its_place(tmp_path, size):
    maps = [{"fileName": "a.tmx", "x": 0, "y": 0}, {"fileName": "in\\b.tmx", "x": 64, "y": -10}]
    path = write_world(tmp_path, "a.tmx", "in/b.tmx", maps=[each | size for each in maps])
    level = load_level(world := World(), path, level="b")
    assert (level.name, level.bounds, level.neighbours) == (
        "b",
        (64, -54, 128, 10),
        {"a": (0, -64, 64, 0)},
    )
    assert world.bounds(world.single(Collider)[0]) == (64, -54, 96, -22)
    assert (level.find("key").x, level.find("key").y) == (104, -2)
    assert world.single(ParallaxOrigin)[1] == ParallaxOrigin(64, 10)


def test_patterns_find_maps_by_their_numbers(tmp_path):
    pattern = {"regexp": r"m(-?\d+)_(\d+)\.tmx", "multiplierX": 64, "multiplierY": 64, "offsetX": 5}
    path = write_world(tmp_path, "m0_0.tmx", "m-1_1.tmx", "other.tmx", patterns=[pattern])
    assert LevelSet(path).names == ["m-1_1", "m0_0"]
    assert load_level(World(), path).bounds == (-59, -128, 5, -64)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"maps": []}, "it has no maps"),
        (
            {"maps": [{"fileName": "gone.tmx", "width": 1, "height": 1}]},
            r"gone\.tmx: there is no such map",
        ),
        ({"maps": [{"fileName": "all.world"}]}, "this is a world, not a Tiled map"),
        ({"maps": [{"fileName": "a.tmx", "x": "east"}]}, "x: expected a number"),
        ({"patterns": [{"regexp": "("}]}, "not a regular expression"),
        ({"patterns": [{"regexp": "a"}]}, "must capture two numbers"),
    ],
)
def test_a_bad_world_is_named_with_its_cause(tmp_path, content, cause):
    with pytest.raises(LevelError, match=rf"all\.world: .*{cause}"):
        load_level(World(), write_world(tmp_path, "a.tmx", **content))


def test_a_set_gives_a_fresh_level_each_time_and_each_plan_serves_once(tmp_path):
    write_world(tmp_path, "a.tmx", "b.tmx", "in/a.tmx")
    levels = LevelSet(tmp_path / "a.tmx", tmp_path / "b.tmx")
    for _ in range(2):
        (plan := levels.read("b")).carry_out(world := World())
        assert world.query(TileLayer)[0][1].tiles.any()
        world.query(TileLayer)[0][1].tiles[:] = 0
    with pytest.raises(RuntimeError, match="read the map again"):
        plan.carry_out(world)
    with pytest.raises(LevelError, match="both have a map 'a'"):
        LevelSet(tmp_path / "a.tmx", tmp_path / "in" / "a.tmx")


def test_a_layer_leads_to_its_entities_after_a_load_too(tmp_path):
    path, spawn = (
        write_map(tmp_path, BODY, (2, 2)),
        {"key": lambda w, item: w.spawn(*item.components())},
    )
    (first := World()).spawn()
    load_level(first, path, spawn=spawn)
    first.save(tmp_path / "game.save")
    level = load_level(world := World(), path, spawn=spawn)
    for _ in range(2):
        assert [world.has(each, Collider) for each in level.entities_of("Ground")] == [True, False]
        assert [world.get(each, TileLayer).parallax for each in level.entities_of("Far")] == [
            (0.5, 1)
        ]
        assert level.entities_of("Things") == [level.find("key").entity]
        world.load(tmp_path / "game.save")
    world.despawn(*level.entities_of("Things"))
    assert level.entities_of("Things") == []
    with pytest.raises(ValueError, match="Did you mean 'Ground'"):
        level.entities_of("ground")


def test_a_level_in_a_games_state_hashes_as_it_did_in_16fffcf():
    @dataclass
    class H:
        level: object

    H.__qualname__ = "H"
    tiled = ROOT / "examples" / "platformer" / "level.tmx"
    builders = {
        "22e4c592c040bb505a6c91ad101c3c32": lambda world: ascii_level(world, ["@ o", "###"]),
        "a81fb3917a4c96d932a36ee898b625c7": lambda world: load_level(world, tiled),
    }
    for then, build in builders.items():
        world = World()
        world.resources[H] = H(build(world))
        assert world.state_hash() == then
