import pytest
from scenery import floor, where

from ecs_dino import World, system
from ecs_dino.components import (
    Character,
    Collider,
    Controls,
    Facing,
    FollowRoute,
    Health,
    Kinematic,
    Parent,
    Position,
    Sprite,
    TopDown,
    Tween,
    Velocity,
    body,
    facing_of,
)
from ecs_dino.geometry import Box
from ecs_dino.graphics import Image
from ecs_dino.systems import game_systems

ART = Image.from_text(["#" * 10], {"#": "white"})


@pytest.fixture
def world():
    return World(game_systems((0, 0)))


def thing(world, *parts):
    return world.spawn(Position(0, 0), Collider(Box(10, 10)), *parts)


LEFTWARDS = {
    "kinematic": lambda: [Kinematic(-50, 0), Facing()],
    "tween": lambda: [Tween(Position, 0.1, x=-9), Facing()],
    "route": lambda: [FollowRoute((-200, 5)), Facing()],
    "top-down": lambda: [TopDown(), Controls()],
    "top-down on a route": lambda: [TopDown(), FollowRoute((-200, 5))],
    "tweened top-down": lambda: [TopDown(), Tween(Position, 0.1, x=-9)],
    "character": lambda: [Character(), Controls()],
    "tweened character": lambda: [Character(), Tween(Position, 0.1, x=-9)],
}


@pytest.mark.parametrize("mover", LEFTWARDS)
def test_any_mover_that_goes_left_has_its_sword_on_the_left(world, mover):
    hero = thing(world, *LEFTWARDS[mover]())
    sword = world.spawn(Parent(hero, (12, 0)), Collider(Box(20, 2), sensor=True))
    world.input.press("left")
    world.step(20)
    assert facing_of(world, hero) == facing_of(world, sword) == pytest.approx((-1, 0))
    assert where(world, sword)[0] == pytest.approx(where(world, hero)[0] - 22)


def test_a_sword_and_a_sprite_keep_their_side_while_the_hero_walks_up(world):
    hero = thing(world, TopDown(), Controls(), Facing(), sprite := Sprite(ART))
    sword = world.spawn(Parent(hero, (12, 0)), Collider(Box(20, 2), sensor=True))
    for way in ("left", "up"):
        world.input.release_all()
        world.input.press(way)
        world.step(20)
    assert (facing_of(world, hero), sprite.flip_x) == ((0, 1), True)
    assert where(world, sword)[0] == pytest.approx(where(world, hero)[0] - 22)


def test_it_faces_the_way_that_it_went_once_it_stops(world):
    ball = world.spawn(*body(0, 0, Box(4, 4)), Velocity(-30, 40), Facing(flips_sprite=False))
    world.add(ball, sprite := Sprite(ART))
    world.step()
    world.set_velocity(ball, 0, 0)
    world.step(3)
    assert (facing_of(world, ball), sprite.flip_x) == (pytest.approx((-0.6, 0.8)), False)


def test_a_locked_facing_is_the_games_own():
    world = World(game_systems())
    floor(world)
    hero = thing(world, Character(), Controls(), Facing(-1, locked=True), sprite := Sprite(ART))
    world.input.press("right")
    world.step(20)
    assert where(world, hero)[0] > 0
    assert (facing_of(world, hero), sprite.flip_x) == ((-1, 0), True)


def test_a_knock_back_turns_no_follower_round(world):
    foe = world.spawn(*body(0, 0, Box(10, 10)), FollowRoute((200, 5)), Health(3), Facing())
    world.step(5)
    world.hurt(foe, by=world.spawn(Position(99, 5)), knock_back=300)
    for _ in range(30):
        world.step()
        assert facing_of(world, foe)[0] > 0.99


def test_a_compiled_system_can_ask(world):
    @system(compiled=True)
    def drift_forwards(kinematic: Kinematic, entity: int, world: World):
        kinematic.vx, kinematic.vy = facing_of(world, entity)

    world.add_system(drift_forwards)
    left, right = (thing(world, Kinematic(), Sprite(ART, flip_x=flip)) for flip in (True, False))
    world.step()
    assert (world.velocity(left), world.velocity(right)) == ((-1, 0), (1, 0))
