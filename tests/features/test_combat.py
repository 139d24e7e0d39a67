import math

import pytest
from scenery import Hero, block, floor

from ecs_dino import CharacterEvent, World, system
from ecs_dino.components import (
    Collider,
    Damage,
    GravityScale,
    Health,
    Kinematic,
    Position,
    Static,
    Stompable,
    Team,
    body,
)
from ecs_dino.geometry import Box
from ecs_dino.systems import platformer_systems
from ecs_dino.testing import record_events, step_until


@pytest.fixture
def level():
    world = World(platformer_systems((0, -1800)))
    floor(world)
    return world


def sword(world, x, *parts):
    return world.spawn(Position(x, 4), Collider(Box(60, 16), sensor=True), *parts)


def test_hurt_is_a_hit_like_any_other(level):
    hero, foe = Hero(level, 0, 0, health := Health(3, recovery=0.5)), Hero(level, -90, 0)
    events = record_events(level, "hurt", "died")
    assert level.hurt(hero.id, 2, by=foe.id, knock_back=100 * math.sqrt(2))
    assert (*level.velocity(hero.id), hero.character.stunned) == pytest.approx((100, 100, 0.25))
    assert (level.hurt(hero.id), health.points) == (False, 1)
    level.step(31)
    assert level.hurt(hero.id, 5)
    assert (health.points, hero.character.stunned) == (0, 0)
    level.step(40)
    assert not level.hurt(hero.id)
    assert [(e.kind, e.other) for e in events] == [("hurt", foe.id), ("hurt", None), ("died", None)]


def test_hurt_spares_allies_and_what_has_no_health(level):
    a, b, c = (level.spawn(Health(), Team(name)) for name in "xxy")
    assert [level.hurt(each, by=a) for each in (b, c, level.spawn())] == [False, True, False]


def test_bad_arguments_are_refused_before_any_harm(level):
    victim = level.spawn(health := Health(3))
    with pytest.raises(ValueError, match="amount must be 0 or more"):
        level.hurt(victim, -1)
    with pytest.raises(ValueError, match="needs by="):
        level.hurt(victim, knock_back=100)
    with pytest.raises(KeyError, match="999 does not exist"):
        level.hurt(999)
    with pytest.raises(TypeError, match=r"Team\.name must be a string"):
        Team(1)
    with pytest.raises(TypeError, match=r"Damage\.owner must be a whole number"):
        Damage(owner="hero")
    assert health.points == 3


def assign(world, victim):
    world.get(victim, Health).points = 0


def select(world, _):
    with world.select(Health) as (_, health):
        health.points[:] = 0


@system(compiled=True)
def drain(health: Health) -> None:
    health.points = 0.0


def run_compiled(world, _):
    world.systems.append(drain)
    world.step()
    world.systems.pop()


@pytest.mark.parametrize("kill", [assign, select, run_compiled, lambda w, e: w.hurt(e, 9)])
def test_it_dies_once_however_health_reaches_zero_and_again_after_healing(level, kill):
    victim, deaths = level.spawn(health := Health(3, recovery=0)), record_events(level, "died")
    for lives in (1, 2):
        kill(level, victim)
        level.step(3)
        kill(level, victim)
        level.step(3)
        assert deaths == [CharacterEvent("died", victim)] * lives
        health.points = 3


@pytest.mark.parametrize(
    ("teams", "left"), [("aa", 3), ("ab", 2), (("a", None), 2), ((None, None), 3)]
)
def test_teams_decide_between_two_that_both_deal_and_take_damage(level, teams, left):
    healths = Health(3, recovery=0), Health(3, recovery=0)
    for name, health in zip(teams, healths, strict=True):
        Hero(level, 0, 0, health, Damage(), *([Team(name)] if name else []))
    level.step()
    assert [health.points for health in healths] == [left, left]


def test_bullets_spare_their_team_and_spikes_spare_nobody(level):
    hero, boss = Health(9, recovery=0), Health(9, recovery=0)
    Hero(level, 0, 0, hero, Team("heroes"))
    Hero(level, 30, 0, boss, Damage(), Team("foes"))
    sword(level, 0, Damage(2), Team("foes"), Kinematic(10, 0))
    sword(level, 0, Damage(1), Static())
    level.step()
    assert (hero.points, boss.points) == (6, 8)


def test_nobody_stomps_an_ally(level):
    Hero(level, 0, 0, Stompable(), Team("a"), health := Health(1))
    Hero(level, 0, 40, Team("a")).hold(30)
    assert health.points == 1


def test_a_sword_hurts_each_enemy_once_and_knocks_it_away_from_its_owner(level):
    #  [hero][near]      Both of these are left of the sword's middle.
    #   ====sword========
    hero = Hero(level, 0, 0, own := Health(3))
    healths = [Health(3, recovery=0) for _ in range(4)]
    near = Hero(level, 10, 0, healths[0], Team("foes"))
    block(level, 40, 10, 8, 8, Kinematic(), healths[1], sensor=True)
    block(level, 50, 0, 8, 20, Static(), healths[2])
    level.spawn(*body(30, 0, Box(8, 8)), healths[3])
    level.step(5)
    blade = sword(level, 4, Damage(owner=hero.id, once=True), Team("heroes"))
    level.step()
    assert level.velocity(near.id)[0] == pytest.approx(300 * math.sqrt(0.5))
    saved = level.snapshot()
    for x in (5, 6, 300, 7, 8):
        level.teleport(blade, x, 4)
        level.step()
    assert (own.points, [health.points for health in healths]) == (3, [2] * 4)
    level.restore(saved)
    level.step()
    assert level.get(near.id, Health).points == 2


def test_a_shot_outlives_its_owner(level):
    archer, target = Hero(level, 500, 0), Hero(level, 50, 0, Health())
    sword(level, 0, Damage(owner=archer.id))
    level.despawn(archer.id)
    level.step()
    assert level.velocity(target.id)[0] > 0


def test_damage_knocks_back_then_spares_for_the_recovery_time(level):
    floor(level)
    spikes = block(level, 30, 0, 20, 20, Static(), Damage(), sensor=True)
    hero = Hero(level, 0, 0, health := Health(2, recovery=1))
    events = record_events(level, "hurt", "died")
    hero.intent.move = 1
    step_until(level, lambda: events)
    hero.hold(5, move=1)
    assert (health.points, hero.xy[0] < 5, hero.xy[1] > 5) == (1, True, True)
    hero.hold(30)
    level.teleport(hero.id, 32, 0)
    assert step_until(level, lambda: health.points == 0) == pytest.approx(25, abs=1)
    level.step(200)
    assert events == [CharacterEvent(kind, hero.id, spikes) for kind in ("hurt", "hurt", "died")]


@pytest.mark.parametrize("height", [40, 900])
def test_a_stomp_kills_and_bounces_unharmed(level, height):
    floor(level)
    enemy = Hero(level, 0, 0, Damage(), Stompable(bounce=300))
    hero = Hero(level, 4, height, health := Health(3))
    events = record_events(level, "stomped", "hurt", "died")
    step_until(level, lambda: events)
    assert level.velocity(hero.id) == pytest.approx((0, 300))
    level.step(90)
    assert events == [CharacterEvent(k, enemy.id, hero.id) for k in ("stomped", "hurt", "died")]
    assert health.points == 3


def test_walking_into_an_enemy_hurts_but_enemies_spare_each_other(level):
    floor(level)
    enemies = [Hero(level, 50, 0, Damage(), Stompable()) for _ in range(2)]
    Hero(level, 0, 0, health := Health(3)).hold(20, move=1)
    assert health.points == 2
    assert [level.get(enemy.id, Health).points for enemy in enemies] == [1, 1]


@pytest.mark.parametrize(("gravity", "scale"), [((0, 0), 1), ((0, -1800), 0)])
def test_what_gravity_does_not_pull_flies_straight_away_from_the_blow(gravity, scale):
    world = World(platformer_systems(gravity))
    pot = world.spawn(*body(-5, -5, Box(10, 10)), Health(3), GravityScale(scale))
    world.hurt(pot, by=world.spawn(Position(30, 40)), knock_back=100)
    assert world.velocity(pot) == pytest.approx((-60, -80))
