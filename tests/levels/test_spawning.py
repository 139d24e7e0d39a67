"""Spawn functions, properties, templates, and the Level that loading returns."""

from dataclasses import dataclass

import pytest
from tiled_maps import boxes, layer, objects, properties, sheet, write_map

from ecs_dino.components import Collider, Decoration, Position, Sprite, TileLayer, body
from ecs_dino.geometry import Box
from ecs_dino.levels import LevelWarning, ascii_level, load_level
from ecs_dino.systems import physics_systems


@dataclass
class Coin:
    pass


def coin(world, item):
    return world.spawn(*item.components(sensor=True), Coin())


def test_functions_match_class_then_name_then_layer_and_run_in_their_own_order(world, tmp_path):
    layers = objects(
        '<object id="1"/><object id="2" name="n"/><object id="3" name="n" type="c"/>'
        '<object id="4" class="c"/>'
    )
    calls = []
    spawn = {key: lambda _, item, key=key: calls.append((key, item.id)) for key in "cOn"}
    load_level(world, write_map(tmp_path, layers), spawn=spawn)
    assert calls == [("c", 3), ("c", 4), ("O", 1), ("n", 2)]


def test_painted_tiles_go_to_a_function_in_place_of_the_layer(world, tmp_path):
    layers = layer([[2, 1, 2]], solid=True)
    path = write_map(tmp_path, layers, (3, 1), "", sheet('<tile id="1" type="coin"/>'))
    level = load_level(world, path, spawn={"coin": coin})
    assert [box[::4] for box in boxes(world)] == [(0, "sensor"), (32, "solid"), (64, "sensor")]
    assert [item.entity for item in level.objects] == [e for e, *_ in world.query(Coin, Sprite)]
    assert (world.query(TileLayer)[0][1].tiles != 0).tolist() == [[False, True, False]]
    assert level.layers[0].tiles == 3


def test_components_of_a_point(world, tmp_path):
    level = load_level(world, write_map(tmp_path, objects('<object name="Start" x="5" y="20"/>')))
    marker = level.find("Start")
    assert level.start == (5, 300)
    assert marker.components() == (Position(5, 300),)
    assert marker.components(Box(2, 3), mass=4)[1] == Collider(Box(2, 3), mass=4)
    with pytest.raises(ValueError, match="has no area to collide with; give components"):
        marker.components(sensor=True)
    with pytest.raises(ValueError, match="Did you mean 'Start'"):
        level.find("start")


def test_custom_properties(world, tmp_path):
    listed = (
        '<properties><property name="s" value="007"/><property name="lines">a\nb</property>'
        '<property name="i" type="int" value="-3"/><property name="f" type="float" value="2"/>'
        '<property name="b" type="bool" value="false"/>'
        '<property name="c" type="color" value="#80ff0010"/>'
        '<property name="unset" type="color" value=""/>'
        '<property name="file" type="file" value="art\\x.png"/>'
        '<property name="o" type="object" value="7"/><property name="no" type="object" value="0"/>'
        f'<property name="k" type="class" propertytype="K">{properties(hp=2)}</property>'
        '<property name="l" type="list"><item type="int" value="1"/><item type="object" value="7"/>'
        "</property></properties>"
    )
    level = load_level(world, write_map(tmp_path, listed + objects('<object id="7"/>')))
    [seventh] = level.objects
    assert level.properties == {
        "s": "007", "lines": "a\nb", "i": -3, "f": 2.0, "b": False, "c": (255, 0, 16, 128),
        "unset": None, "file": tmp_path / "art" / "x.png", "o": seventh, "no": None,
        "k": {"hp": 2}, "l": [1, seventh],
    }  # fmt: skip


def test_an_object_inherits_from_its_template_and_its_tile(world, tmp_path):
    (tmp_path / "sub").mkdir()
    tile = f'<tile id="1" type="bat">{properties(a=1, b=1, c=1)}</tile>'
    (tmp_path / "set.tsx").write_text(sheet(tile))
    (tmp_path / "sub" / "bat.tx").write_text(
        '<template><tileset firstgid="10" source="../set.tsx"/>'
        f'<object name="Vlad" gid="11" width="8" height="8">{properties(b=2, c=2)}</object>'
        "</template>"
    )
    layers = objects(
        f'<object template="sub/bat.tx" x="1" y="320" width="20">{properties(c=3)}</object>'
        '<object template="sub/bat.tx" type="boss" gid="1"/>'
    )
    first, second = load_level(world, write_map(tmp_path, layers)).objects
    assert (first.name, first.class_name, first.x, first.shape) == ("Vlad", "bat", 1, Box(20, 8))
    assert first.properties == {"a": 1, "b": 2, "c": 3}
    assert (second.class_name, second.properties) == ("boss", {"b": 2, "c": 2})


def test_a_class_spelled_another_way_is_pointed_out(world, tmp_path):
    with pytest.warns(LevelWarning, match="spawn has 'coin', but the map spells that class 'Coin'"):
        load_level(
            world, write_map(tmp_path, objects('<object type="Coin"/>')), spawn={"coin": coin}
        )


def test_a_function_that_raises_leaves_the_world_as_it_was(world, tmp_path):
    def broken(world, item):
        world.spawn(Position(0, 0), Decoration())
        return item.properties["speed"]

    layers = layer([[1]], solid=True) + objects('<object type="bat" x="3" y="0"/>')
    kept = world.spawn(Position(1, 2))
    before = world.state_hash()
    with pytest.raises(KeyError) as raised:
        load_level(world, write_map(tmp_path, layers, (1, 1)), spawn={"bat": broken})
    assert "In spawn['bat'], for <LevelObject 'bat' at (3, 32)>" in raised.value.__notes__[0]
    assert world.state_hash() == before
    assert [entity for entity, _ in world.query(Position)] == [kept]


def test_unload_removes_the_level_alone_and_a_snapshot_brings_it_back(make_world, tmp_path):
    world = make_world(physics_systems())
    kept = world.spawn(Position(1, 2))
    layers = layer([[1]], solid=True) + objects('<object type="coin" gid="2"/>')
    level = load_level(world, write_map(tmp_path, layers, (1, 1)), spawn={"coin": coin})
    saved, loaded = world.snapshot(), boxes(world)
    level.unload()
    assert [entity for entity, _ in world.query(Position)] == [kept]
    world.restore(saved)
    assert (boxes(world), len(world.query(TileLayer)), len(loaded)) == (loaded, 1, 2)


def test_a_handler_can_swap_levels(make_world):
    world = make_world(physics_systems())
    first = ascii_level(world, "#")
    ball = world.spawn(*body(0, 40, Box(8, 8)))

    def swap(event):
        world.off("enter", swap)
        first.unload()
        ascii_level(world, "=", tile_size=8)

    world.on("enter", swap)
    world.step(60)
    assert world.get(ball, Position).y == pytest.approx(8, abs=0.1)
