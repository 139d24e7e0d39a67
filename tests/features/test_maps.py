"""West and East lie side by side, 320 px square, and Cave is far away. Tops are at y = 0."""

from dataclasses import dataclass

import pytest
from ldtk_projects import entities, entity, int_grid, level, write_project
from tiled_maps import objects, write_map

from ecs_dino import BadFile, World, component
from ecs_dino.app import App
from ecs_dino.components import (
    Camera,
    Character,
    Collider,
    Controls,
    Decoration,
    DistanceJoint,
    Door,
    Fill,
    Health,
    Parent,
    Position,
    Remembered,
    Static,
    Text,
    Timer,
    TopDown,
    Traveller,
)  # fmt: skip
from ecs_dino.geometry import Box
from ecs_dino.levels import LevelError, LevelSet, LevelWarning
from ecs_dino.systems import MapSystem, RenderSystem, game_systems
from ecs_dino.testing import assert_deterministic, script, step_until

FLOOR = int_grid([[0] * 10] * 9 + [[1] * 10])


@component
class Chest:
    coins: int = 5


@dataclass
class Bat:
    name: str


SPAWN = {
    "Chest": lambda w, item: w.spawn(
        *item.components(), Static(), Chest(), Remembered(Chest, Position)
    ),
    "Bat": lambda w, item: w.spawn(Position(item.x, item.y), Bat(item.id)),
    "Coin": lambda w, item: w.spawn(Position(item.x, item.y), Fill(shape=Box(2, 2)), Remembered()),
}


def write(folder, *more, door=(), cave="Cave"):
    things = entity("Chest", 200, 50, "chest"), entity("Bat", 9, 9), entity("Coin", 5, 5, "coin")
    way_in = entity("Door", 30, 272, "in", **{"leads_to": "Cave"} | dict(door))
    west = level("West", entities(*things, entity("Start", 150, 272), way_in, *more), FLOOR)
    inside = entity("Exit", 100, 272, "out", Leads_to="West"), entity("Altar", 200, 272, "altar")
    east = level("East", FLOOR, at=(320, 0))
    return write_project(folder, west, east, level(cave, entities(*inside), FLOOR, at=(5000, 0)))


class Game:
    def __init__(self, path, *, begin=True, spawn=SPAWN, **options):
        self.maps = MapSystem(LevelSet(path), spawn=spawn, **options)
        self.world = world = World([*game_systems(), self.maps, RenderSystem((64, 36))])
        if begin:
            body = Position(0, 0), Collider(Box(10, 10)), Character(120), Controls()
            self.hero = world.spawn(*body, Health(3), Traveller())
            world.spawn(Camera(follow=self.hero))
            self.maps.go("West")

    def walk(self, way, to):
        self.world.input.press(way)
        step_until(self.world, lambda: self.maps.here == to)
        self.world.input.release_all()

    def visit(self, *names):
        for name in names:
            self.maps.go(name)
            self.world.step()

    def feet(self):
        left, bottom, right, _ = self.world.bounds(self.world.single(Controls)[0])
        return pytest.approx(((left + right) / 2, bottom), abs=0.1)


@pytest.fixture
def game(tmp_path):
    return Game(write(tmp_path))


def test_a_door_leads_to_the_door_that_leads_back(game):
    assert game.feet() == (158, -288)
    game.world.hurt(game.hero)
    game.walk("left", "Cave")
    assert game.feet() == (5108, -288)
    assert game.world.single(Camera)[1].bounds == (5000, -320, 5320, 0)
    assert not game.world.query(Chest)
    script(game.world, [(60, ""), (30, "right")])  # He stands in it, and then steps off.
    assert game.maps.here == "Cave"
    game.walk("left", "West")
    assert (game.feet(), game.world.get(game.hero, Health).points) == ((38, -288), 2)


@pytest.mark.parametrize(
    "door",
    [
        {"arrives_at": "Altar"},
        {"arrives_at": "altar"},
        {"leads_to": ("EntityRef", {"levelIid": "Cave iid", "entityIid": "altar"})},
    ],
)
def test_a_door_can_say_where_it_ends(tmp_path, door):
    (game := Game(write(tmp_path, door=door))).walk("left", "Cave")
    assert game.feet() == (5208, -288)


def test_a_door_can_wait_for_a_press(tmp_path):
    game = Game(write(tmp_path, door={"action": "up"}))
    game.world.teleport(game.hero, 33, -288)
    game.world.step(30)
    assert game.maps.here == "West"
    game.walk("up", "Cave")


def test_single_tiled_maps_name_each_others_files(tmp_path):
    for name, other in ("ab", "ba"):
        link = (
            f'<properties><property name="leads_to" type="file" value="{other}.tmx"/></properties>'
        )
        body = objects(f'<object id="1" x="0" y="0" width="20" height="20">{link}</object>')
        write_map(tmp_path, body).rename(tmp_path / f"{name}.tmx")
    maps = MapSystem(LevelSet(tmp_path / "a.tmx", tmp_path / "b.tmx"), collision={})
    world = World([*game_systems(), maps])
    maps.go("a")
    world.spawn(Position(40, 305), Collider(Box(8, 8)), TopDown(move_x=-1), Traveller())
    step_until(world, lambda: maps.here == "b")
    step_until(
        world, lambda: maps.here == "a"
    )  # He has turned back in the door, at the map's edge.


def test_an_edge_is_crossed_in_stride_with_all_that_travels(game):
    world = game.world
    dog = world.spawn(Position(0, -100), Traveller(leads=False))
    sword = world.spawn(Parent(game.hero, (5, 5)))
    stays = [dog, sword, world.spawn(Parent(sword)), world.spawn(Timer(99, "late"))]
    stays.append(world.spawn(Position(0, 0), Text("HUD", hud=True)))
    goes = [world.spawn(Position(9, -9)), world.spawn(Position(0, 0), Decoration())]
    game.walk("right", "East")
    assert world.center(game.hero) == pytest.approx((323, -283), abs=1.1)
    assert world.velocity(game.hero) == pytest.approx((120, 0))
    assert game.feet() == tuple(world.get(dog, Position))
    assert [*map(world.exists, stays + goes)] == [True] * 5 + [False] * 2
    world.input.press("right")
    world.step(300)
    assert game.maps.here == "East"  # There is nothing past its other edge.


def test_a_map_remembers_what_is_remembered_and_makes_the_rest_afresh(game):
    world = game.world
    chest, box = world.single(Chest)
    box.coins = 0
    world.teleport(chest, 220, -60)
    world.despawn(world.single(Bat)[0], world.single(Fill)[0])
    world.spawn(Position(77, -77), Bat("dropped"), Remembered())
    for _ in range(3):
        game.visit("Cave")
        assert not world.query(Remembered)
        game.visit("West")
        assert world.single(Chest, Position)[1:] == (Chest(0), Position(220, -60))
        assert [bat.name for _, bat in world.query(Bat)] == ["Bat 9 9", "dropped"]
        assert not world.query(Fill)
    world.remove(world.single(Chest)[0], Chest)
    game.visit("Cave", "West")
    assert not world.query(Chest)
    game.visit("Cave")
    game.maps.forget("West")
    game.visit("West")
    assert (world.single(Chest)[1].coins, len(world.query(Bat)), len(world.query(Fill))) == (
        5,
        1,
        1,
    )


def test_what_is_carried_off_stays_where_it_is_put_down(game):
    world = game.world
    world.add(coin := world.single(Fill)[0], Parent(game.hero))
    game.visit("Cave")
    world.remove(coin, Parent)
    game.visit("West")
    assert not world.query(Fill)
    game.visit("Cave")
    assert world.single(Fill, Position)[2].x > 5000


def test_what_on_enter_spawns_is_a_part_of_the_map(tmp_path):
    def on_enter(world, level):
        world.spawn(Bat(level.name), Decoration())

    (game := Game(write(tmp_path), on_enter=on_enter)).visit("Cave")
    assert [bat.name for _, bat in game.world.query(Bat)] == ["Cave"]
    with pytest.raises(ValueError, match="is Remembered, so the spawn function"):
        Game(write(tmp_path), spawn={"Coin": lambda w, item: SPAWN["Coin"](w, item) and None})


@pytest.mark.parametrize(
    ("door", "cause"),
    [
        (
            {"leads_to": "Cav"},
            "from 'West' to 'Cav': world.ldtk: Unknown map 'Cav'. Did you mean 'Cave'",
        ),
        ({"arrives_at": "Alter"}, "Unknown object 'Alter'"),
        ({"leads_to": "East"}, "no door back"),
    ],
)
def test_a_door_to_nowhere_is_named_and_the_map_stays(tmp_path, door, cause, recwarn):
    game = Game(write(tmp_path, door=door))
    assert [each.category for each in recwarn] == [LevelWarning] * ("Cav" in door.values())
    before = game.world.query(Position)
    with pytest.raises(LevelError, match=cause):
        game.walk("left", "Cave")
    game.world.step(5)
    assert (game.maps.here, game.world.query(Position)) == ("West", before)


def play(game):
    game.world.single(Chest)[1].coins = 2
    game.world.spawn(Position(77, -77), Bat("dropped"), Remembered())
    script(game.world, [(70, "left"), (20, "")])
    assert game.maps.here == "Cave"


def test_it_replays_from_a_snapshot_or_a_whole_save_across_doors(tmp_path):
    game, beats = Game(path := write(tmp_path)), [(200, "right")]
    play(game)
    game.world.step()
    snapshot = game.world.snapshot()
    game.world.save(tmp_path / "whole.save")
    script(game.world, beats)
    ending = game.world.state_hash()
    assert game.maps.here == "East"
    for world in (game.world, Game(path, begin=False).world):
        for go_back, start in ((world.load, tmp_path / "whole.save"), (world.restore, snapshot)):
            world.step()
            go_back(start)
            assert world.single(Camera)[1].bounds == (5000, -320, 5320, 0)
            script(world, beats)
            assert world.state_hash() == ending


def test_the_fade_changes_no_result(tmp_path):
    fades = iter([0, 3, 0.4, 1] * 3)

    def build():
        game = Game(write(tmp_path), fade=next(fades))
        game.world.input.press("left")
        return game.world

    assert_deterministic(build, 150)


def test_the_picture_darkens_while_the_game_waits_and_then_brightens(tmp_path, gl):
    game = Game(write(tmp_path), fade=0.4)
    app, shades = App(game.world), []
    RenderSystem.of(game.world).background = "white"
    game.maps.go("Cave")
    for _ in range(6):
        shades.append((game.maps.here, round(app.render()[0, 0, 0] / 255, 1)))
        app.advance(0.1 - 1e-9)
    assert shades[:3] == [("West", 1), ("West", 0.5), ("West", 0)]
    assert shades[3:] == [
        ("Cave", pytest.approx(0.4, abs=0.11)),
        ("Cave", pytest.approx(0.9, abs=0.11)),
        ("Cave", 1),
    ]


@pytest.mark.parametrize("ends_in", ["West", "Cave"])
def test_a_save_that_names_its_maps_gets_their_patches(tmp_path, ends_in):
    play(game := Game(write(tmp_path)))
    game.visit(*[ends_in] * (ends_in != "Cave"))
    game.world.spawn(DistanceJoint(game.hero, game.world.query(Static)[0][0]))
    before = game.world.state_hash()
    game.world.save(path := tmp_path / "a.save", embed=False)
    assert game.world.state_hash() == before

    later = Game(write(tmp_path, entity("Chest", 10, 50, "new")), begin=False)
    for _ in range(2):
        later.world.load(path)
        assert (later.maps.here, later.feet()) == (ends_in, game.feet().expected)
        assert later.world.random.getstate() == game.world.random.getstate()
        later.world.step(3)
        assert later.world.single(Character)[1].grounded
        later.visit("West")
        assert [chest.coins for _, chest in later.world.query(Chest)] == [2, 5]
        assert [bat.name for _, bat in later.world.query(Bat)] == ["Bat 9 9", "dropped"]


def test_a_save_from_a_handler_has_the_rest_of_its_step(game, tmp_path):
    world, path = game.world, tmp_path / "a.save"
    world.on("open", lambda _: world.save(path, embed=False))
    world.on("open", lambda _: world.despawn(world.single(Fill)[0]))
    world.on("again", lambda _: world.load(path))
    for event in ("open", "again"):
        world.emit(event)
        world.step()
    assert (len(world.query(Fill)), len(world.query(Chest)), len(world.query(Door))) == (0, 1, 1)


@pytest.mark.filterwarnings("ignore:.*leads nowhere")
def test_a_save_whose_map_is_gone_is_refused_and_the_world_stays(game, tmp_path):
    game.visit("Cave")
    game.world.save(path := tmp_path / "a.save", embed=False)
    later = Game(write(tmp_path, cave="Grotto"))
    before = later.world.state_hash()
    with pytest.raises(BadFile, match=r"a\.save: world\.ldtk: Unknown map 'Cave'"):
        later.world.load(path)
    assert later.world.state_hash() == before


def test_a_traveller_gets_off_what_he_rides_and_goes_on_alone(tmp_path):
    places = ("Near", 0), ("Far", 5000)
    rooms = (level(name, entities(entity("Start", 50, 50)), at=(x, 0)) for name, x in places)
    maps = MapSystem(LevelSet(write_project(tmp_path, *rooms)))
    world = World([maps])
    hero = world.spawn(Position(0, 0), Collider(Box(4, 4)), Traveller())
    maps.go("Near")
    world.add(hero, Parent(cart := world.spawn(Position(1, 1))))
    maps.go("Far")
    world.step()
    assert not world.exists(cart)
    assert not world.has(hero, Parent)
    assert 5000 < world.get(hero, Position).x < 5100
