import pytest
from scenery import Hero, block, floor, slope, where

from ecs_dino import CharacterEvent, World
from ecs_dino.components import (
    Chase,
    Collider,
    Damage,
    FollowPath,
    Health,
    Patrol,
    Static,
    Stompable,
)
from ecs_dino.geometry import Circle
from ecs_dino.systems import ChaseSystem, CombatSystem, PathSystem, PatrolSystem, platformer_systems
from ecs_dino.testing import record_events, run_system, step_until


@pytest.fixture
def void():
    return World(platformer_systems((0, -1800)))


def track(enemy, steps):
    return list(zip(*[enemy.world.step() or enemy.xy for _ in range(steps)], strict=True))


def test_a_patrol_turns_at_a_wall_and_at_a_ledge(void):
    #  #
    #  #  e
    #  ######
    #        ####
    block(void, 0, -32, 200, 32)
    block(void, -10, 0, 10, 50)
    block(void, 200, -64, 200, 32)
    xs, ys = track(Hero(void, 100, 0, Patrol(), run_speed=120, acceleration_time=0.1), 600)
    assert min(xs[300:]) == pytest.approx(0, abs=0.01)
    assert 175 < max(xs[300:]) <= 184
    assert min(ys) == pytest.approx(0, abs=0.01)


def test_a_patrol_crosses_a_hill_and_may_be_told_to_ignore_ledges(void):
    block(void, 0, -32, 400, 32)
    slope(void, (100, 0), (180, 80), (260, 0))
    careful, reckless = Hero(void, 20, 0, Patrol()), Hero(void, 20, 0, Patrol(turn_at_ledges=False))
    xs, _ = track(careful, 180)
    assert max(xs) > 370
    assert careful.xy[1] >= 0 > reckless.xy[1]


@pytest.mark.parametrize(
    ("distance", "wall", "sight", "arrives"),
    [(250, False, True, True), (350, False, True, False), (250, True, True, False)],
)
def test_a_chase_needs_range_and_sight(void, distance, wall, sight, arrives):
    floor(void)
    if wall:
        block(void, 100, 0, 10, 30)
    hero = Hero(void, distance, 0)
    enemy = Hero(void, 0, 0, Chase(hero.id, 300, line_of_sight=sight))
    void.step(120)
    assert enemy.xy[0] == pytest.approx(distance if arrives else 0, abs=5)


@pytest.mark.parametrize(("gap", "crosses"), [(40, True), (130, True), (200, False)])
def test_a_chaser_jumps_only_the_gaps_that_it_can_clear(void, gap, crosses):
    # A full jump lasts 2/3 s, which is 160 px.
    block(void, 0, -300, 100, 300)
    block(void, 100 + gap, -300, 300, 300)
    hero = Hero(void, 380, 0)
    enemy = Hero(void, 0, 0, Chase(hero.id, 600), acceleration_time=0.08)
    _, ys = track(enemy, 240)
    assert min(ys) > -0.01
    assert (enemy.xy[0] > 360) == crosses


@pytest.mark.parametrize(("height", "climbs"), [(80, True), (120, False)])
def test_a_chaser_jumps_only_the_steps_that_it_can_clear(void, height, climbs):
    floor(void)
    block(void, 100, 0, 300, height)
    hero, jumps = Hero(void, 300, height), record_events(void, "jumped")
    enemy = Hero(void, 0, 0, Chase(hero.id, 600, line_of_sight=False), acceleration_time=0.08)
    void.step(180)
    assert enemy.xy == pytest.approx((300, height) if climbs else (84, 0), abs=10)
    assert len(jumps) == climbs


def test_a_chaser_drops_to_a_target_below_and_patrols_again_when_it_is_gone(void):
    floor(void)
    block(void, 0, 0, 100, 60)
    hero = Hero(void, 300, 0)
    enemy = Hero(void, 60, 60, Chase(hero.id, 600), Patrol(-1, pace=0.5))
    void.step(90)
    assert enemy.xy == pytest.approx((300, 0), abs=5)
    void.despawn(hero.id)
    void.step(2)
    assert abs(void.velocity(enemy.id)[0]) == pytest.approx(120)


def test_a_flyer_loops_its_path(void):
    bat = void.spawn(
        FollowPath([(0, 0), (30, 0), (30, 40)], speed=60, loop=True), Collider(Circle(4))
    )
    void.step(60)
    assert where(void, bat) == pytest.approx((30, 30))
    void.step(70)
    assert where(void, bat) == pytest.approx((10, 0))


def test_damage_knocks_back_then_spares_for_the_recovery_time(void):
    floor(void)
    spikes = block(void, 30, 0, 20, 20, Static(), Damage(), sensor=True)
    hero = Hero(void, 0, 0, health := Health(2, recovery=1))
    events = record_events(void, "hurt", "died")
    hero.intent.move = 1
    step_until(void, lambda: events)
    hero.hold(5, move=1)
    assert (health.points, hero.xy[0] < 5, hero.xy[1] > 5) == (1, True, True)
    hero.hold(30)
    void.teleport(hero.id, 32, 0)
    assert step_until(void, lambda: health.points == 0) == pytest.approx(25, abs=1)
    void.step(200)
    assert events == [CharacterEvent(kind, hero.id, spikes) for kind in ("hurt", "hurt", "died")]


@pytest.mark.parametrize("height", [40, 900])
def test_a_stomp_kills_and_bounces_unharmed(void, height):
    floor(void)
    enemy = Hero(void, 0, 0, Damage(), Stompable(bounce=300))
    hero = Hero(void, 4, height, health := Health(3))
    events = record_events(void, "stomped", "hurt", "died")
    step_until(void, lambda: events)
    assert void.velocity(hero.id) == pytest.approx((0, 300))
    void.step(90)
    assert events == [CharacterEvent(k, enemy.id, hero.id) for k in ("stomped", "hurt", "died")]
    assert health.points == 3


def test_walking_into_an_enemy_hurts_but_enemies_spare_each_other(void):
    floor(void)
    enemies = [Hero(void, 50, 0, Damage(), Stompable()) for _ in range(2)]
    Hero(void, 0, 0, health := Health(3)).hold(20, move=1)
    assert health.points == 2
    assert [void.get(enemy.id, Health).points for enemy in enemies] == [1, 1]


def test_each_system_runs_alone(world):
    target = Hero(world, -100, 0, Health(3))
    walker, chaser = Hero(world, -100, 0, Patrol(), Damage()), Hero(world, 0, 0, Chase(target.id))
    flyer = world.spawn(FollowPath([(0, 0), (0, 99)], speed=45))
    for system in (PatrolSystem(), ChaseSystem(), PathSystem(), CombatSystem()):
        run_system(world, system)
    assert (walker.intent.move, chaser.intent.move) == (1, -1)
    assert world.velocity(flyer) == pytest.approx((0, 45))
    assert world.get(target.id, Health).points == 2
