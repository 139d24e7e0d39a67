"""Run these with `python -m pytest`. They need no window. `make_world` is a ready-made fixture."""

from game import Wallet, build_world, collect, spawn_coin, spawn_player

from ecs_dino.components import Position
from ecs_dino.systems import physics_systems
from ecs_dino.testing import assert_deterministic, script


def test_a_wallet_takes_only_the_coin_that_it_touches(make_world):
    world = make_world([*physics_systems(gravity=(0, 0)), collect])
    player = spawn_player(world, 0, 0)
    near, far = spawn_coin(world, 10, 10, value=5), spawn_coin(world, 100, 10)
    world.step(2)
    assert world.get(player, Wallet).coins == 5
    assert not world.exists(near)
    assert world.exists(far)


def test_running_right_collects_the_coins_on_the_floor():
    world = build_world()
    script(world, [(180, "right")])
    _, wallet, position = world.single(Wallet, Position)
    assert wallet.coins == 2
    assert position.x > 600


def test_the_game_is_deterministic():
    assert_deterministic(build_world, steps=30)
