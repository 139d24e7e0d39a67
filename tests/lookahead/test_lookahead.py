import numpy as np
import pytest

from ecs_dino import World
from ecs_dino.components import Character, Collider, Intent, Kinematic, Position, Static
from ecs_dino.geometry import Box, Polygon
from ecs_dino.lookahead import Button, End, colliders_ahead, motion, try_plans
from ecs_dino.systems import platformer_systems

DANGER = 2


@pytest.fixture
def scene():
    world = World(platformer_systems())
    world.spawn(Position(-2000, -20), Collider(Box(4000, 20)), Static())
    hero = world.spawn(
        Position(0, 0), Collider(Box(20, 40)), Character(300, 100, 1, acceleration_time=0)
    )
    world.step(2)
    return world, hero


def test_a_plan_ends_exactly_where_the_world_takes_the_character(scene):
    world, hero = scene
    world.spawn(Position(60, 0), Collider(Polygon([(0, 0), (900, 200), (900, 0)])), Static())
    plan = np.random.default_rng(0).choice([8, 8, 8, 9, 9, 10, 4, 0], 20).repeat(6)
    before = world.state_hash()
    outcome = try_plans(world, hero, [plan])
    assert world.state_hash() == before
    intent = world.get(hero, Intent)
    for buttons in map(Button, plan.tolist()):
        intent.move = (Button.RIGHT in buttons) - (Button.LEFT in buttons)
        intent.jump, intent.down = Button.JUMP in buttons, Button.DOWN in buttons
        world.step()
    assert (outcome.end[0], outcome.steps[0]) == (End.FINISHED, 120)
    assert tuple(outcome.position[0]) == tuple(world.get(hero, Position))


def test_each_way_that_a_plan_can_end(scene):
    #  wall        hero  ->       <- bird, at 300 px/s
    #  |-102        0..20          222
    world, hero = scene
    world.spawn(Position(-122, 0), Collider(Box(20, 500)), Static())
    bird = Collider(Box(10, 10), sensor=True, layer=DANGER)
    world.spawn(Position(222, 25), bird, Kinematic(-300, 0))
    plans = np.array([Button.RIGHT, Button.LEFT, Button.JUMP, Button.RIGHT | Button.DOWN])
    tried = try_plans(world, hero, plans[:, None].repeat(200, 1), avoid=DANGER, sight=301)
    assert tried.end[[0, 1, 3]].tolist() == [End.HIT, End.BLOCKED, End.OUT_OF_SIGHT]
    assert tried.steps[[0, 1, 3]].tolist() == [21, 21, 121]  # 202 / 10, 102 / 5, 301 / 2.5
    landing = try_plans(world, hero, [[Button.JUMP] * 200], until_landed=True)
    assert landing.end[0] == End.LANDED
    assert landing.steps[0] == pytest.approx(40, abs=1)  # 2 * sqrt(2 * 100 / 1800) s


@pytest.mark.parametrize(("air_jumps", "top"), [(True, 200), (False, 0)])
def test_a_plan_can_do_without_air_jumps(scene, air_jumps, top):
    plan = [Button.JUMP] * 19 + [0] + [Button.JUMP] * 21
    outcome = try_plans(*scene, [plan], air_jumps=air_jumps, until_landed=True)
    assert outcome.position[0, 1] == pytest.approx(top, abs=1)


def test_what_is_out_of_sight_is_unknown(scene):
    world, hero = scene
    bird = Collider(Box(10, 10), sensor=True, layer=DANGER)
    world.spawn(Position(322, 25), bird, Kinematic(-300, 0))
    ends = [try_plans(world, hero, [[0] * 100], avoid=DANGER, sight=s).end[0] for s in (300, 303)]
    assert ends == [End.FINISHED, End.HIT]


def test_colliders_ahead_gives_the_nearest_from_left_to_right(scene):
    world, hero = scene
    xs = [400, 100, 700, -50, 300, 200]
    made = [world.spawn(Position(x, 5), Collider(Box(10, 30), layer=DANGER), Static()) for x in xs]
    (seen,) = colliders_ahead(world, [hero], 500, count=3, layers=DANGER)
    assert seen["entity"].tolist() == [made[1], made[5], made[4]]
    assert seen[["left", "bottom", "right", "top"]][0].item() == pytest.approx(
        (100, 5, 110, 35), abs=0.01
    )
    (seen,) = colliders_ahead(world, [hero], 150, count=2, layers=DANGER)
    assert seen["entity"].tolist() == [made[1], 0]


def test_colliders_ahead_sees_other_characters_by_their_layer(scene):
    world, hero = scene
    rival = world.spawn(Position(60, 0), Collider(Box(10, 30), layer=DANGER), Character())
    world.step()
    assert colliders_ahead(world, [hero], 100, layers=DANGER)["entity"].tolist() == [[rival]]
    world.get(rival, Collider).layer = DANGER << 1
    assert colliders_ahead(world, [hero], 100, layers=DANGER)["entity"].tolist() == [[0]]


def test_motion(scene):
    world, hero = scene
    world.get(hero, Intent).move = -1
    world.step(6)
    assert np.ravel(motion(world, [hero])) == pytest.approx([-30, 0, -300, 0], abs=0.01)


def test_mistakes_are_named(scene):
    world, hero = scene
    with pytest.raises(KeyError, match="Entity 1 has no Character"):
        try_plans(world, 1, [[0]])
    with pytest.raises(ValueError, match="plans must be"):
        try_plans(world, hero, [0, 1])
    with pytest.raises(KeyError, match="Entity 99"):
        colliders_ahead(world, [99], 10)
    with pytest.raises(KeyError, match="needs a Position and a Collider"):
        colliders_ahead(world, [world.spawn(Position(0, 0))], 10)
