import pytest
from scenery import Hero, block, floor

from ecs_dino import World
from ecs_dino.components import (
    Chase,
    Patrol,
)
from ecs_dino.systems import platformer_systems
from ecs_dino.testing import record_events


@pytest.fixture
def void():
    return World(platformer_systems((0, -1800)))


def track(enemy, steps):
    return list(zip(*[enemy.world.step() or enemy.xy for _ in range(steps)], strict=True))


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
