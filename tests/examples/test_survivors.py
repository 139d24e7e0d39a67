"""Plays examples/survivors, mostly against enemies that are placed by the test."""

import math

import pytest

from ecs_dino import World
from ecs_dino.app import App
from ecs_dino.components import Collider, Position, Sprite, Static, body
from ecs_dino.geometry import Circle
from ecs_dino.testing import assert_deterministic, script, step_until
from examples.survivors import main as game


def start(horde=0, limit=0):
    app = App()
    app.push(game.build(app, horde, limit))
    return app, app.world, app.world.query(game.Hero)[0][0]


def place_enemy(world: World, hero, dx, hp, speed=0):
    x, y = world.get(hero, Position)
    parts = body(x + dx, y, Circle(5), layer=game.ENEMY)
    return world.spawn(*parts, Sprite(game.BREEDS[0][0]), game.Enemy(0, hp, speed))


def tint_of(world):
    with world.select(game.Enemy, Sprite) as (_, _, sprite):
        return tuple(sprite.tint[0])


def test_the_hero_walks_as_fast_diagonally_as_straight():
    _, world, hero = start()
    before = [*world.get(hero, Position)]
    script(world, [(30, "right up")])
    assert math.dist(before, [*world.get(hero, Position)]) == pytest.approx(95 / 2)


def test_the_hero_stays_in_the_arena():
    _, world, hero = start()
    world.teleport(hero, 40, 40)
    script(world, [(120, "left down")])
    assert min(world.get(hero, Position)) > 0


def test_an_enemy_is_shot_flashes_dies_and_is_counted():
    _, world, hero = start()
    entity = place_enemy(world, hero, 80, hp=2)
    enemy = world.get(entity, game.Enemy)
    step_until(world, lambda: enemy.hp < 2, limit=30)
    assert (enemy.hp, tint_of(world)) == (1, (255, 255, 255))
    assert world.velocity(entity)[0] > 0
    world.step(10)
    assert tint_of(world) == game.TINTS[0]
    step_until(world, lambda: not world.exists(entity), limit=30)
    assert world.resources[game.Score].kills == 1


def test_an_enemy_finds_its_way_round_a_rock():
    #   hero   (rock)   enemy
    _, world, hero = start()
    world.get(hero, game.Hero).reload = math.inf
    rocks = world.query(Position, Collider, Static)
    _, (x, y), rock, _ = min(rocks, key=lambda row: math.dist([*row[1]], (570, 570)))
    reach = rock.shape.r + 20
    world.teleport(hero, x - reach, y)
    entity = place_enemy(world, hero, 2 * reach, hp=1, speed=60)
    step_until(world, lambda: entity in world.touching(hero), limit=400)


def test_the_dead_are_replaced_out_of_sight():
    _, world, hero = start(horde=200, limit=200)
    world.step(20)
    world.despawn(*(entity for entity, _ in world.query(game.Enemy)))
    world.step()
    here = [*world.get(hero, Position)]
    assert all(math.dist(here, [*at]) > 367 for _, at, _ in world.query(Position, game.Enemy))
    world.step(20)
    assert len(world.query(game.Enemy)) == 200


def test_space_calls_the_horde_up_to_five_thousand():
    world = game.build(App())
    script(world, [(1, "space"), (1, "")] * 5 + [(10, "")])
    assert len(world.query(game.Enemy)) == 5000


def test_bites_end_the_game_and_enter_starts_another():
    app, world, hero = start()
    world.get(hero, game.Hero).health, world.get(hero, game.Hero).reload = 3, math.inf
    place_enemy(world, hero, 20, hp=1, speed=60)
    step_until(world, lambda: not world.exists(hero), limit=200)
    world.input.tap("confirm")
    app.step(2)
    assert app.world is not world
    assert app.world.query(game.Hero)[0][1].health == 100


def battle():
    _, world, hero = start(horde=200, limit=200)
    for dx in (-70, -50, 40, 60):
        place_enemy(world, hero, dx, hp=1, speed=30)
    world.input.press("up")
    return world


def test_it_is_deterministic():
    assert_deterministic(battle, steps=30)


def test_a_restored_battle_ends_the_same():
    world = battle()
    world.step(2)
    snapshot = world.snapshot()
    world.step(60)
    assert world.resources[game.Score].kills
    end = world.state_hash()
    world.restore(snapshot)
    world.step(60)
    assert world.state_hash() == end


def test_its_compiled_systems_do_the_same_as_plain_python(monkeypatch):
    compiled, plain = battle(), battle()
    compiled.step(20)
    for rule in (game.flow, game.steer, game.animate):
        monkeypatch.setattr(rule, "compiled", False)
    plain.step(20)
    assert plain.state_hash() == compiled.state_hash()
