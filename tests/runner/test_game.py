import itertools

import numpy as np
import pytest

from ecs_dino.components import Collider, Position, Static, View
from ecs_dino.geometry import Box
from ecs_dino.runner import DOWN, JUMP, Game, Piece, Replay, Tuning, pilot, sweep
from ecs_dino.runner.layout import DINO, HAZARD, SOLID
from ecs_dino.runner.sprites import frames_of, shape_of

EMPTY = {"cacti": 0, "flyers": 0, "walkers": 0, "pits": 0, "platforms": 0}
FLAT = Tuning(hills=0, acceleration=0, **EMPTY)


def heights(buttons):
    game, found = Game(0, FLAT), []
    for held in buttons:
        game.step(held)
        found.append(game.pose().y - 141)
    return np.array(found)


def test_a_held_jump_is_full_a_tap_is_short_and_a_second_press_goes_higher():
    assert heights([JUMP] * 40).max() == pytest.approx(135, abs=1)
    assert 42 < heights([JUMP] * 3 + [0] * 40).max() < 80
    assert heights([JUMP] * 18 + [0] + [JUMP] * 40).max() == pytest.approx(270, abs=2)


def test_down_drops_fast_and_ducks_without_slowing():
    # From the top, 135 px takes 18 steps at 3,000 px/s², and 9 at four times that.
    assert (heights([JUMP] * 18 + [DOWN] * 30) > 0.1).sum() == pytest.approx(18 + 9, abs=2)
    game = Game(0, FLAT)
    for _ in range(60):
        game.step(DOWN)
    assert game.pose().ducking
    assert game.pose().x == pytest.approx(150 + 420)


def test_speed_rises_to_its_cap_and_hills_cost_no_distance():
    game = Game(0, Tuning(acceleration=100, **EMPTY))
    game.world.step(600)
    # 4.2 s at a mean of 630 px/s, then 5.8 s at 840: 7,518 px.
    assert game.pose().x == pytest.approx(150 + 7518, abs=0.5)
    assert game.result().score == game.scores[0] == 7518 // 40


@pytest.mark.parametrize(
    ("kind", "cause"),
    [("cacti", "cactus"), ("walkers", "walker"), ("flyers", "flyer"), ("pits", "pit")],
)
def test_each_hazard_kills_and_stops_the_course(kind, cause):
    game = Game(1, Tuning(**EMPTY | {kind: 1}))
    game.world.step(1800)
    result = game.result()
    assert (result.alive, result.cause) == (False, cause)
    assert game.world.get(int(game.views[0]), View).x == pytest.approx(game.pose().x - 150, abs=15)
    assert result.steps < 1800


def put(game, x, y, collider, *more):
    bottom = game.world.get(int(game.views[0]), View).y + 141
    game.world.spawn(Position(x, bottom + y), collider, Static(), *more)


def test_a_wall_kills():
    game = Game(0, FLAT)
    put(game, 500, 0, Collider(Box(20, 50), layer=SOLID))
    game.world.step(60)
    assert game.result().cause == "wall"
    assert game.pose().x == pytest.approx(500 - 54, abs=0.1)


def test_only_the_art_can_be_hit():
    # A speck at the height of the feet: the box reaches it 18 px before the toes do.
    game = Game(0, Tuning(hills=0, acceleration=0, **EMPTY))
    put(
        game,
        500,
        6,
        Collider(Box(3, 6), sensor=True, layer=HAZARD, collides_with=DINO),
        Piece("cactus"),
    )
    game.world.step(60)
    assert game.result().cause == "cactus"
    assert game.pose().x + 54 > 500 + 12


@pytest.mark.parametrize("name", ["dino_run", "dino_duck", "flyer", "walker", "cactus_large_0"])
def test_a_hit_shape_lies_within_every_frame_of_its_art(name):
    shape = shape_of(name)
    left, bottom = (int(edge) // 3 for edge in shape.offset)
    solid = shape.pixels[::-3, ::3]
    for frame in frames_of(name):
        drawn = frame[::-1, :, 3] > 0
        assert drawn[bottom:, left:][: solid.shape[0], : solid.shape[1]][solid].all()
        assert solid.sum() > 0.7 * drawn.sum()


def test_the_observation_measures_the_next_obstacle():
    game = Game(0, FLAT)
    put(game, 150 + 54 + 217, 10, Collider(Box(30, 40), sensor=True, layer=HAZARD))
    game.step()
    expected = [0.42, 0, 1, 0, 210 / 420, 294 / 420, 0.1, 0.5, 0, *[2, 2, 0, 0, 0] * 2]
    assert game.observe()[0] == pytest.approx(expected, abs=1e-4)


def test_the_hash_is_the_same_under_each_broad_phase(broad_phase):
    played = Replay.record(4, "planner", 1500)
    game = Game(4, broad_phase=broad_phase)
    for held in played.runs[0].buttons:
        game.step(held)
    assert game.result() == played.result


def test_a_course_plays_alike_to_the_last_bit_in_any_lane_and_after_a_restart():
    alone, crowd = Game(9), Game([1] * 1024, Tuning())
    crowd.world.step(3)
    crowd.restart([0, 1023], [9, 9])
    for view in crowd.views[1:-1].tolist():
        crowd.world.get(view, View).speed = 0
        crowd.world.get(view, View).acceleration = 0
    buttons = pilot(alone, "planner")
    for _ in range(700):
        held = buttons()[0]
        alone.step(held)
        crowd.step(held)
        assert crowd.pose(0) == crowd.pose(1023) == alone.pose()
    assert alone.result().jumps > 3


def test_a_negative_index_counts_from_the_last_dino():
    game = Game([1, 2], dinos=2)
    assert [game.pose(index).y for index in range(-4, 0)] == [141] * 4


@pytest.mark.parametrize("moment", [0, 777, 1301])
def test_restore_then_the_same_inputs_gives_the_uninterrupted_hash(moment):
    played = Replay.record(2, "planner", 1800)
    buttons, game = played.runs[0].buttons, Game(2)
    for held in buttons[:moment]:
        game.step(held)
    saved = game.world.snapshot()
    for _ in range(600):
        game.step()
    assert not game.alive[0]
    for target in (game, Game(99)):
        target.world.restore(saved)
        for held in buttons[moment:]:
            target.step(held)
        assert target.result() == played.result


def test_the_planner_survives_top_speed_where_the_others_die():
    quick = Tuning(acceleration=20)
    none, reflex, planner = (
        sweep(range(4), ai, 2400, quick, jobs=1) for ai in ("none", "reflex", "planner")
    )
    assert all(result.alive for result in planner)
    assert all(a.score < b.score and not b.alive for a, b in zip(none, reflex, strict=True))


def test_the_planner_survives_three_minutes_and_never_jumps_in_the_air():
    run = Replay.record(0, "planner", 10_800).runs[0]
    assert run.result.alive
    poses = [run.pose(step) for step in range(10_801)]
    assert all(a.grounded for a, b in itertools.pairwise(poses) if b.jumps > a.jumps)
    assert any(pose.ducking for pose in poses)


def test_the_planner_waits_to_see_the_far_side_when_a_jump_is_longer_than_the_screen():
    fast = Tuning(gravity=4150, jump_height=200, start_speed=1280, top_speed=1280, pits=20)
    assert all(result.alive for result in sweep(range(3), "planner", 1200, fast, jobs=1))


def test_the_planner_presses_the_same_alone_and_in_a_crowd():
    alone = Replay.record(4, "planner", 1200).runs[0].buttons
    crowd = Game([7, 4, 8])
    buttons = pilot(crowd, "planner")
    for held in alone:
        crowd.step(buttons())
        assert crowd.buttons[1] == held


def test_a_sweep_gives_the_same_results_in_any_number_of_processes():
    alone = [Replay.record(seed, "reflex", 900).result for seed in range(5)]
    for jobs in (1, 2):
        swept = sweep(range(5), "reflex", 900, jobs=jobs)
        assert [r.as_dict() for r in swept] == [r.as_dict() | {"state_hash": ""} for r in alone]


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="1,024 courses"):
        Game(range(1025))
    with pytest.raises(TypeError, match="seed"):
        Game(1.5)
    with pytest.raises(ValueError, match="buttons"):
        Game().step([1, 1])
    with pytest.raises(ValueError, match="returned 7"):
        pilot(Game(), lambda seen: 7)()
