"""A loaded game is the game that was saved."""

import runpy
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import saved_game
from made_fonts import made_font
from saved_game import Hero, Journal, Loot, Mood, Rain, Tween
from scripts import ROOT, python

from ecs_dino import System, World
from ecs_dino import components as c
from ecs_dino.app import App
from ecs_dino.audio import Sound
from ecs_dino.geometry import Box
from ecs_dino.graphics import Image, render
from ecs_dino.levels import ascii_level, load_level
from ecs_dino.physics.dynamics.sleep import Sleep
from ecs_dino.systems import (
    RenderSystem,
    ScrollSystem,
    TerrainSystem,
    game_systems,
    physics_systems,
)
from ecs_dino.systems.terrain import PerlinChunks


@pytest.fixture
def path(tmp_path):
    return tmp_path / "new folder" / "game.save"


def assert_play_alike(world, other, steps=40):
    assert other.state_hash() == world.state_hash()
    world.step(steps)
    other.step(steps)
    assert other.state_hash() == world.state_hash()


def test_a_script_plays_on_from_the_save_of_its_imported_self_and_back(path, tmp_path, gl):
    world = saved_game.build()
    world.step(50)
    world.save(path)
    done = python(saved_game.__file__, path, "later.save", cwd=tmp_path)
    world.step(60)
    assert done.stdout.strip() == world.state_hash()
    other = saved_game.empty()
    other.load(tmp_path / "later.save")
    assert_play_alike(world, other)
    assert np.array_equal(render(other), render(world))


def test_the_sample_of_version_1_opens():
    """Never write this file again: it stands for the saves that players have."""
    world = saved_game.empty()
    world.load(Path(__file__).with_name("samples") / "version-1.save")
    [(_, hero, sprite, health)] = world.query(Hero, c.Sprite, c.Health)
    assert (world.steps, hero.coins, hero.mood, health.points) == (50, 4, Mood.CROSS, 3)
    assert hero.bag[:3] == [Loot("key", 1), Tween(c.Position, {"x": (1, 2.5)}), Rain]
    assert sprite.image.pixels[0, 0].tolist() in ([255, 0, 0, 255], [0, 128, 0, 255])
    assert world.resources[Journal].notes["map"].tolist() == [[1, 0], [0, 1]]
    assert [text.text for _, text in world.query(c.Text)] == ["SAVED"]
    world.step(60)
    [(_, pivot)] = world.query(c.PivotJoint)
    assert pivot.anchors[1] == pytest.approx((250, 120), abs=0.5)
    assert hero.coins == 8  # One in every 15 of 110 steps.


EXAMPLES = {
    "breakout.py": lambda names: names["build"](App()),
    "car.py": lambda names: names["build"](App()),
    "slingshot.py": lambda names: names["build"](App()),
    "platformer/main.py": lambda names: names["Game"]().world,
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_loads_into_a_new_game_of_itself(name, path, gl):
    names = runpy.run_path(str(ROOT / "examples" / name))
    world, other = EXAMPLES[name](names), EXAMPLES[name](names)
    world.step(45)
    other.step(3)
    world.save(path)
    other.load(path)
    assert_play_alike(world, other, steps=20)
    assert np.array_equal(render(other), render(world))


def sleeping_tower():
    world = World(physics_systems(sleep=True))
    world.spawn(c.Position(-99, 0), c.Collider(Box(200, 10), friction=0.5), c.Static())
    boxes = [world.spawn(*c.body(0, 10 + 20 * n, Box(20, 20)), c.Spin()) for n in range(3)]
    world.step(120)
    assert world.is_asleep(boxes[0])
    return world, boxes


def test_sleepers_sleep_on_and_wake_alike(path):
    (world, boxes), other = sleeping_tower(), World(physics_systems(sleep=True))
    world.spawn(*c.body(8, 200, Box(20, 20)), c.Spin())
    world.save(path)
    other.load(path)
    assert other.is_asleep(boxes[0])
    assert_play_alike(world, other)


def test_sleepers_saved_by_16fffcf_open_asleep_and_miss_no_write():
    """It has a tower, and a jar whose shelf was despawned just before the save."""
    world, top, jar = World(physics_systems(sleep=True)), 4, 6
    world.load(Path(__file__).with_name("samples") / "sleepers-16fffcf.save")
    assert world.is_asleep(jar)
    assert world.state_hash() == "d005861a128abb3635c0c10f7e16bc89"
    world.step(90)
    assert [world.get(e, c.Position).y for e in (top, jar)] == pytest.approx([50, 10], abs=0.5)
    assert world.is_asleep(top)


def test_an_engine_cache_of_another_version_is_dropped(path, monkeypatch):
    world, boxes = sleeping_tower()
    world.save(path)
    monkeypatch.setattr(Sleep, "save_version", 2)
    world.load(path)
    assert not world.is_asleep(boxes[0])
    world.step(30)
    assert world.get(boxes[2], c.Position).y == pytest.approx(50, abs=1)


def test_terrain_goes_on_where_it_was(path):
    world, other = (World([ScrollSystem(), TerrainSystem()]) for _ in range(2))
    world.spawn(c.View(speed=2000), c.Terrain(PerlinChunks(width=90), seed=5))
    world.step(20)
    world.save(path)
    other.load(path)
    assert_play_alike(world, other)


def test_a_handler_saves_and_loads_as_its_step_ends(path):
    world = World()
    world.on("checkpoint", lambda _: (world.save(path), world.spawn(Hero(coins=7))))
    world.on("fell", lambda _: (world.load(path), world.spawn(Hero(coins=9))))
    world.emit("checkpoint")
    world.step(5)
    world.emit("fell")
    world.step(3)
    assert (world.steps, [hero.coins for _, hero in world.query(Hero)]) == (1 + 2, [7])


def test_components_and_images_that_the_game_holds_stay_live(path):
    world, dot = World(), Image.from_text("x", {"x": "#123456"})
    entity = world.spawn(hero := Hero(coins=1), c.Sprite(dot))
    world.save(path)
    hero.coins = 2
    world.load(path)
    assert world.get(entity, Hero) is hero
    assert hero.coins == 1
    assert world.get(entity, c.Sprite).image is dot


def test_equal_images_are_stored_once(path):
    noise, world = np.random.default_rng(0).integers(0, 256, (128, 128, 4), np.uint8), World()
    for _ in range(5):
        world.spawn(c.Sprite(Image(noise)))
    world.save(path)
    assert noise.nbytes < path.stat().st_size < 1.3 * noise.nbytes


def test_a_font_is_found_after_the_game_has_moved(path, tmp_path, monkeypatch):
    (old := tmp_path / "old" / "fonts").mkdir(parents=True)
    world = World()
    label = world.spawn(c.Text("A", font=made_font(old / "mine.ttf")))
    world.save(path)
    monkeypatch.chdir(old.parent.rename(tmp_path / "new"))
    world.load(path)
    assert world.get(label, c.Text).font == str(tmp_path / "new" / "fonts" / "mine.ttf")
    monkeypatch.chdir(tmp_path)
    with pytest.warns(UserWarning, match="mine.ttf is gone"):
        world.load(path)


@dataclass
class Menu:
    presentation, saved = True, False
    on_pick: object = print


def test_what_is_not_saved_outlives_a_load(path):
    world, other = World(), World()
    world.spawn(Menu())
    world.spawn(Hero())
    world.spawn(c.Text("cloud"), c.Decoration())
    world.spawn(Menu(), c.Decoration())
    world.save(path)
    menus = Menu(min), Menu(max), Menu(abs)
    other.spawn(menus[0])  # As in the save.
    other.spawn(menus[1])  # The save needs its id.
    hud = other.spawn(menus[2], c.Decoration())
    other.spawn(c.Text("old cloud"), c.Decoration())
    other.load(path)
    found = {menu.on_pick: entity for entity, menu in other.query(Menu)}
    assert (len(found), found[min], found[abs]) == (3, 1, hud)
    assert other.has(found[max], c.Decoration)
    assert [text.text for _, text in other.query(c.Text)] == ["cloud"]
    assert other.state_hash() == world.state_hash()


def test_a_field_called_saved_is_only_a_field(path):
    @dataclass
    class Hostage:
        saved: bool = False

    world = World()
    world.spawn(Hostage(saved=True))
    world.save(path)
    world.despawn(1)
    world.load(path)
    assert world.get(1, Hostage).saved


def test_a_system_keeps_its_callbacks_and_loses_what_it_learnt_since(path):
    class Referee(System):
        def __init__(self, on_win):
            self.on_win, self.goals = on_win, 2

    World([Referee(lambda: "old")]).save(path)
    world = World([referee := Referee(lambda: "new")])
    referee.goals, referee.winner = 5, "us"
    world.load(path)
    assert (referee.on_win(), referee.goals, hasattr(referee, "winner")) == ("new", 2, False)
    referee.phase = referee.process
    with pytest.raises(TypeError, match=r"Referee\.phase .* process is a function"):
        world.save(path)


def test_cycles_and_a_long_chain_of_components(path):
    class Bag(list):
        pass

    world, other, last = World(), World(), None
    for _ in range(300):
        world.spawn(last := Journal(notes={"next": last, "bag": Bag([1]), "world": world}))
    world.get(1, Journal).notes["next"] = last
    world.save(path)
    other.load(path)
    notes = other.get(1, Journal).notes
    assert notes["next"] is other.get(300, Journal)
    assert (notes["world"], type(notes["bag"]), notes["bag"]) == (other, Bag, [1])


def test_a_process_that_is_killed_as_it_saves_leaves_the_last_save(path):
    code = (
        "import os, sys; from ecs_dino import World\n"
        "world = World(); world.step(7); world.save(sys.argv[1]); world.step()\n"
        "os.fsync = lambda _: (print(flush=True), input()); world.save(sys.argv[1])"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, path], **pipes) as child:
        assert child.stdout.readline()
        child.kill()
    world = World()
    world.load(path)
    assert world.steps == 7


def test_a_system_saves_the_whole_of_its_step(path):
    class Autosave(System):
        def process(self, dt):
            if self.world.steps == 2:
                self.world.save(path)

    world, other = (World([Autosave(), *physics_systems()]) for _ in range(2))
    world.spawn(*c.body(0, 0, Box(4, 4)))
    world.step(10)
    other.load(path)
    assert other.steps == 3
    other.step(7)
    assert other.state_hash() == world.state_hash()


def test_a_process_that_has_imported_only_world_knows_the_engines_classes(path, tmp_path):
    world = World()
    ascii_level(world, "#/")
    world.spawn([Sound.tone(440, 0.01)])
    world.save(path)
    code = "import sys, ecs_dino; w = ecs_dino.World(); w.load(sys.argv[1]); print(w.state_hash())"
    assert python("-c", code, path, cwd=tmp_path).stdout.strip() == world.state_hash()


def test_a_tiled_level_brings_its_art_to_an_empty_world(path, gl):
    world, other = (World([RenderSystem((400, 225))]) for _ in range(2))
    load_level(world, ROOT / "examples" / "platformer" / "level.tmx")
    world.save(path)
    other.load(path)
    assert np.array_equal(picture := render(other), render(world))
    assert len(np.unique(picture)) > 20


def test_a_game_goes_on_from_the_middle_of_a_script_a_tween_and_a_route(tmp_path):
    def new():
        world = World(game_systems(gravity=(0, 0)))
        world.on("slam", lambda _: slams.append(world.steps))
        return world

    slams, first, second = [], new(), new()
    script = c.Script(c.Tween(c.Position, 1, x=60, ease="in"), 0.5, "slam")
    boss = first.spawn(c.Position(0, 0), script)
    hat = first.spawn(c.Parent(boss, (0, 9)), c.Health(0.5), c.Tween(c.Health, 1, points=4))
    hunter = first.spawn(c.Position(0, 200), c.FollowRoute(hat, 300))
    first.step(30)
    first.save(tmp_path / "game.save")
    second.load(tmp_path / "game.save")
    for world in (first, second):
        world.step(70)
    assert (tuple(second.get(hat, c.Position)), second.get(hat, c.Health).points) == ((60, 9), 4)
    assert second.get(hunter, c.FollowRoute).state == c.RouteState.ARRIVED
    assert slams == [90, 90]
    assert second.state_hash() == first.state_hash()
