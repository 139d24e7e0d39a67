import pytest

from benchmarks.keep_player import Player
from ecs_dino.components import Health, Position
from ecs_dino.testing import choose


def test_the_game_can_be_won():
    player = Player()
    choose(player.app.world, "New game")
    player.play_until(lambda: player.shows("The end"))
    assert player.talks >= 10
    assert not player.level.query(player.game["King"])
    choose(player.app.world, "The end")
    assert player.shows("space: jump    x: sword    shift: dash")


def test_a_death_or_a_new_start_goes_back_to_the_last_lantern():
    player = Player()
    choose(player.app.world, "New game")
    player.play_until(lambda: player.route and player.route[0][0] == 71 * 16)
    level, gems = player.level, player.quest.gems
    level.get(player.quest.hero, Health).points = 0
    player.app.step(40)
    again = Player()
    choose(again.app.world, "Continue")
    for each in (player, again):
        world, hero = each.app.world, each.quest.hero
        assert world is not level
        assert world.get(hero, Position).x == pytest.approx(56 * 16, abs=24)
        assert (world.get(hero, Health).points, each.quest.gems) == (5, gems)


def test_a_broken_save_is_explained_and_kept():
    Player().game["enter"](0, 0)
    player = Player()
    player.game["SAVE"].write_bytes(cut := player.game["SAVE"].read_bytes()[:500])
    choose(player.app.world, "Continue")
    choose(player.app.world, "Back")
    assert player.game["SAVE"].read_bytes() == cut
