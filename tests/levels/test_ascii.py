import numpy as np
import pytest
from tiled_maps import boxes

from ecs_dino import World
from ecs_dino.components import Character, Collider, Intent, Ladder, Position
from ecs_dino.geometry import Box
from ecs_dino.levels import LevelError, ascii_level, colliders
from ecs_dino.systems import platformer_systems


def test_each_character_makes_what_the_legend_says(world):
    level = ascii_level(
        world,
        r"""
        ==  H
        @/\ H
        #####
        """,
        tile_size=8,
    )
    assert (level.bounds, level.start) == ((0, 0, 40, 24), (0, 8))
    assert boxes(world) == [
        (0, 0, 40, 8, "solid"),
        (0, 22, 16, 24, "one_way"),
        (8, 8, 16, 16, "solid"),
        (16, 8, 24, 16, "solid"),
        (32, 8, 40, 24, "ladder"),
    ]
    hit = [bool(world.query_point(xy)) for xy in [(9, 15), (15, 9), (17, 9), (23, 15)]]
    assert hit == [False, True, True, False]


def test_other_characters_are_objects_in_reading_order(world):
    seen = []
    level = ascii_level(world, ["o é", " o"], spawn={"o": lambda _, o: seen.append((o.x, o.y))})
    assert seen == [(0, 32), (32, 0)]
    assert [o.class_name for o in level.objects] == ["o", "é", "o"]
    assert level.find("é").shape == Box(32, 32)
    assert boxes(world) == []


@pytest.mark.parametrize(
    "text", ["#  #\n ##", "\ufeff#..#\r\n.##\r\n", "\n\t#  #\n\t ##\n\t", ["#  #\n", " ##\n"]]
)
def test_layout_of_the_text_does_not_matter(world, text):
    ascii_level(world, text, tile_size=1)
    assert [box[:4] for box in boxes(world)] == [(0, 1, 1, 2), (1, 0, 3, 1), (3, 1, 4, 2)]


@pytest.mark.parametrize("text", ["", [], "\n  \n"])
def test_empty_text_is_an_empty_level(world, text):
    level = ascii_level(world, text)
    assert (level.bounds, level.start, boxes(world)) == ((0, 0, 0, 0), None, [])


def test_bad_text_is_refused(world):
    with pytest.raises(LevelError, match="row 2 has a tab"):
        ascii_level(world, "##\n#\t#")
    with pytest.raises(LevelError, match="100,000,000 cells is past the limit"):
        ascii_level(world, ["#" * 10_000] * 10_000)
    with pytest.raises(LevelError, match="colliders is past the limit of 1,000,000"):
        ascii_level(world, ["#." * 1000, ".#" * 1000] * 600)
    with pytest.raises(TypeError, match="first argument must be the World"):
        ascii_level("###", world)


def test_a_million_solid_tiles_are_one_box(world):
    ascii_level(world, ["#" * 1000] * 1000, tile_size=2)
    assert boxes(world) == [(0, 0, 2000, 2000, "solid")]


def test_stacked_one_way_tiles_stay_apart_and_ladders_stay_whole(world):
    ascii_level(world, ["== H ", "== HH"], tile_size=4)
    assert boxes(world) == [
        (0, 3, 8, 4, "one_way"),
        (0, 7, 8, 8, "one_way"),
        (12, 0, 16, 8, "ladder"),
        (16, 0, 20, 4, "ladder"),
    ]
    assert len(world.query(Ladder)) == 2


@pytest.mark.parametrize("many", [0, 10**9], ids=["in blocks", "box by box"])
def test_merged_colliders_cover_exactly_the_solid_cells(world, monkeypatch, many):
    monkeypatch.setattr(colliders, "_MANY_BOXES", many)
    solid = np.random.default_rng(3).random((40, 70)) < 0.6
    ascii_level(world, ["".join(row) for row in np.where(solid, "#", ".")], tile_size=10)
    covers = [[len(world.query_point((x * 10 + 5, y * 10 + 5))) for x in range(70)]
              for y in reversed(range(40))]  # fmt: skip
    assert covers == solid.astype(int).tolist()
    assert len(world.query(Collider)) <= (solid.sum() / 2 if many else 6)


@pytest.mark.parametrize("many", [0, 10**9], ids=["in blocks", "box by box"])
def test_a_character_walks_over_a_hill_to_the_wall(monkeypatch, many):
    monkeypatch.setattr(colliders, "_MANY_BOXES", many)
    world = World(platformer_systems())
    level = ascii_level(world, ["   /#\\    #", "@ /###\\   #", "###########"])
    hero = world.spawn(Position(*level.start), Collider(Box(20, 30)), Character(), Intent(move=1))
    heights = []
    for _ in range(120):
        world.step()
        heights.append(world.get(hero, Position).y)
    assert max(heights) == pytest.approx(96, abs=0.5)
    assert tuple(world.get(hero, Position)) == pytest.approx((300, 32), abs=0.5)


@pytest.mark.parametrize("text", ["#    \n##.  \t\n   ", ["#    ", "##. \u00a0\n"]])
def test_spaces_at_the_end_of_a_row_do_not_widen_a_level(world, text):
    assert ascii_level(world, text, tile_size=1).bounds == (0, 0, 3, 2)


def test_any_character_can_be_made_a_tile(world):
    kinds = {"G": "solid", "-": "one_way", "^": "sensor", "*": "none", "#": "none"}
    level = ascii_level(world, "GG-^*#", tile_size=4, collision=kinds)
    assert boxes(world) == [
        (0, 0, 8, 4, "solid"),
        (8, 3, 12, 4, "one_way"),
        (12, 0, 16, 4, "sensor"),
    ]
    assert level.objects == []


def test_mistakes_in_art_and_collision_are_named(world):
    with pytest.raises(ValueError, match="key of art must be one character, got 'wall'"):
        ascii_level(world, "#", art={"wall": "wall.png"})
    with pytest.raises(TypeError, match=r"art\['#'\] must be an Image"):
        ascii_level(world, "#", art={"#": 3})
    with pytest.raises(ValueError, match="Did you mean 'solid'"):
        ascii_level(world, "#", collision={"G": "soild"})


@pytest.mark.parametrize("form", [str, str.splitlines])
@pytest.mark.parametrize(
    "text",
    [
        "\ufeffé o\n###", "é\u00a0o\n###", "é\u3000o\u00a0\n###", "e\u0301 o\n###",
        "é o\ufe0f\n#\u200b##", "é o\u0332\n\ufeff###",
    ],
)  # fmt: skip
@pytest.mark.parametrize("key", ["é", "e\u0301"])
def test_text_that_looks_the_same_makes_the_same_level(world, form, text, key):
    seen = []
    level = ascii_level(world, form(text), tile_size=1, spawn={key: lambda _, o: seen.append(o.x)})
    assert [(o.class_name, o.x, o.y) for o in level.objects] == [("é", 0, 1), ("o", 2, 1)]
    assert (seen, level.bounds, boxes(world)) == ([0], (0, 0, 3, 2), [(0, 0, 3, 1, "solid")])


def test_an_emoji_with_its_selector_is_one_character(world):
    ascii_level(world, ["❤\ufe0f❤"], tile_size=1, collision={"❤\ufe0f": "solid"})
    assert boxes(world) == [(0, 0, 2, 1, "solid")]
