"""Courses, judged by the search in benchmarks/, which knows nothing of the generator."""

import random
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from ecs_dino.components import Collider, Position, Terrain
from ecs_dino.runner import Game, Piece, Tuning

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
search = SimpleNamespace(**runpy.run_path(BENCHMARKS / "course_search.py"))


def test_a_course_is_passable_with_slack_and_far_from_empty():
    fair, course = search.is_fair(0, Tuning(acceleration=10), 3600)
    assert fair
    assert min(course.counts[kind] for kind in ("flyer", "walker", "pit", "platform")) >= 1
    assert course.counts["cactus"] > 20


@pytest.mark.parametrize("seed", range(4))
def test_so_is_one_under_a_random_tuning(seed):
    assert search.is_fair(seed, search.random_tuning(random.Random(seed)), 1800)[0]


@pytest.mark.parametrize("speed", [400, 840, 1600])
def test_obstacles_in_a_row_with_no_rest_are_clearable_at_any_speed(speed):
    only_cacti = {"flyers": 0, "walkers": 0, "pits": 0, "platforms": 0}
    tuning = Tuning(start_speed=speed, top_speed=speed, rest=0, **only_cacti)
    fair, course = search.is_fair(1, tuning, 900)
    assert fair
    assert course.counts["cactus"] >= 15


@pytest.mark.parametrize("change", [{"jump_height": 85}, {"slack": 0.25}])
def test_the_search_rejects_a_course_that_was_made_for_a_better_player(change):
    course = search.survey(0, Tuning(), 3000)
    assert search.solve(course, Tuning()) is not None
    assert search.solve(course, SimpleNamespace(**vars(Tuning()) | change)) is None


def test_it_gets_harder():
    course = search.survey(3, Tuning(), 10_800)
    trouble = np.isfinite(course.danger[:, 0]) | np.isinf(course.floor)
    onsets = np.flatnonzero(np.diff(trouble.astype(int)) == 1)
    assert (onsets > 7200).sum() > 1.25 * (onsets < 3600).sum()


def test_hills_roll_and_every_cactus_stands_on_its_surface():
    game = Game(5, dinos=0)
    game.world.get(int(game.views[0]), Terrain).ahead = 60_000
    game.step()
    pieces = game.world.query(Piece, Position, Collider)
    corners = [
        corner
        for _, piece, place, _ in pieces
        if piece.kind == "ground"
        for corner in ((place.x, place.y), (place.x + piece.width, place.y + piece.rise))
    ]
    xs, ys = np.transpose(corners)
    assert np.ptp(ys) > 120
    cacti = [(place, c.shape) for _, piece, place, c in pieces if piece.kind == "cactus"]
    assert len(cacti) > 40
    for place, shape in cacti:
        assert place.y == pytest.approx(np.interp(place.x + shape.w / 2, xs, ys), abs=0.51)
