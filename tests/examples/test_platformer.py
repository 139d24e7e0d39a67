"""Plays examples/platformer by pressing its keys. Places are in tiles of 16 px."""

import runpy
from pathlib import Path

import pytest

from ecs_dino.components import Character, Chase, FollowPath, Health, Patrol, Position, Stompable
from ecs_dino.testing import assert_deterministic, record_events, step_until

MAIN = Path(__file__).parents[2] / "examples" / "platformer" / "main.py"
DANGERS = ["beetle", "spikes", "bat", "fox"]
new_game = runpy.run_path(str(MAIN))["Game"]


class Player:
    def __init__(self):
        self.game = new_game()
        self.world = self.game.world
        self.character = self.world.get(self.game.player, Character)

    def at(self, entity=None):
        x, y = self.world.get(entity or self.game.player, Position)
        return x / 16, y / 16

    def hold(self, keys, until):
        for key in keys.split():
            self.world.input.press(key)
        self.world.step()
        step_until(self.world, until)
        self.world.input.release_all()

    def run_to(self, x):
        self.hold("right_arrow", lambda: self.at()[0] >= x)

    def jump(self, keys="right_arrow"):
        self.world.step()
        self.hold(f"space {keys}", lambda: self.character.grounded)


def test_scripted_keys_reach_the_flag_unhurt():
    player = Player()
    world, events = player.world, record_events(player.world, "hurt")
    beetle, fox = (world.query(kind)[0][0] for kind in (Patrol, Chase))
    lift, bat = sorted(
        (e for e, _ in world.query(FollowPath)), key=lambda e: world.has(e, Stompable)
    )

    player.run_to(12)
    assert player.at()[1] == pytest.approx(5, abs=0.01)  # Up the slope.
    player.run_to(17.5)
    player.hold("", lambda: player.at(beetle)[0] > 25.5)
    player.jump()
    player.jump("")
    assert player.at()[1] == pytest.approx(6, abs=0.01)  # Up through a one-way plank.
    player.hold("", lambda: player.at(beetle)[0] < player.at()[0] + 0.6)
    player.hold("down_arrow", lambda: not world.exists(beetle))
    player.hold("", lambda: player.character.grounded)
    player.run_to(25)
    player.jump()
    player.hold("", lambda: player.at(lift)[0] < 31.1)
    player.run_to(32)
    player.hold("", lambda: player.at(lift)[0] > 37.9)
    assert player.at()[0] > 38  # Carried over the water.
    player.run_to(43)
    player.jump()
    player.run_to(50.9)
    player.hold("up_arrow", lambda: player.at()[1] > 9.99)
    player.run_to(53)
    player.hold("", lambda: player.at(bat)[0] > 56 and player.at(bat)[1] > 11.5)
    player.run_to(60.3)
    player.jump()
    assert player.at()[1] == pytest.approx(7, abs=0.01)
    player.hold("down_arrow", lambda: player.at()[1] < 3.01)
    player.run_to(72)
    player.hold("", lambda: player.at(fox)[0] < player.at()[0] + 3)
    player.jump("")
    player.run_to(79)
    player.jump()
    assert not player.game.won
    player.hold("right_arrow", lambda: player.game.won)

    assert [event.entity for event in events] == [beetle, fox]
    assert player.game.coins >= 12


@pytest.mark.parametrize("invulnerable", [0, 2])
def test_falling_in_the_water_goes_back_to_the_start(invulnerable):
    player = Player()
    player.world.get(player.game.player, Health).invulnerable = invulnerable
    player.world.teleport(player.game.player, 40 * 16, 80)
    player.hold("", lambda: player.at()[0] < 5)
    player.world.step(90)
    assert player.at() == pytest.approx((3, 3), abs=0.01)
    assert player.world.get(player.game.player, Health).points == 3


@pytest.mark.parametrize("place", [(22, 3), (45, 3), (58.5, 10), (73, 3)], ids=DANGERS)
def test_standing_in_the_way_hurts(place):
    player = Player()
    player.world.teleport(player.game.player, place[0] * 16, place[1] * 16)
    health = player.world.get(player.game.player, Health)
    player.hold("", lambda: health.points < 3)
    assert health.points == 2


def test_it_is_deterministic():
    assert_deterministic(lambda: new_game().world, 20)
