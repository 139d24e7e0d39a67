"""Check that courses are passable, with slack, by a search that shares nothing with the generator.

    python benchmarks/course_search.py

It reads the colliders of a course as they scroll by and solves it backwards with its own
arithmetic: whole bounding boxes, one kind of jump, no double jump. A press counts only if every
step within 100 ms of it also leads on to the end. The real game then plays the answer with each
press as early as allowed, as late, and at random.
"""

import collections
import math
import random
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_dino.components import Collider, Position, View
from ecs_dino.geometry import Polygon
from ecs_dino.runner import DOWN, JUMP, Game, Piece, Tuning

Array = NDArray[Any]
DT = 1 / 60
LEFT, WIDTH, TALL, LOW = 150, 54, 60, 33  # The dino's box, and its place on the screen.


@dataclass
class Survey:
    """For each step: what the dino's box would rest on, and the span of what would hit it."""

    floor: Array
    is_ledge: Array  # The floor can be jumped through from below.
    danger: Array  # Bottom and top; NaN if there is none.
    counts: collections.Counter[str]
    distance: float


def survey(seed: int, tuning: Tuning, steps: int) -> Survey:
    game = Game(seed, tuning, dinos=0)
    world, view = game.world, game.world.get(int(game.views[0]), View)
    xs, first_seen = np.empty(steps + 1), {}
    for step in range(steps + 1):
        xs[step] = view.x + LEFT
        for entity, piece, place, collider in world.query(Piece, Position, Collider):
            if entity not in first_seen:
                speed = world.velocity(entity)[0]
                x = place.x - speed * step * DT
                first_seen[entity] = piece.kind, collider, x, place.y - view.y, speed
        game.step()
    floor, is_ledge = np.full(steps + 1, -np.inf), np.zeros(steps + 1, bool)
    danger, counts = np.full((steps + 1, 2), np.nan), collections.Counter[str]()
    for kind, collider, x, y, speed in first_seen.values():
        left, bottom, right, top = collider.shape.bounds
        offset = xs - x - speed * DT * np.arange(steps + 1)
        over = np.flatnonzero((offset + WIDTH > left) & (offset < right))
        counts[kind] += len(over) > 0 and collider.layer != 16  # Not the drop under a platform.
        if collider.sensor and kind != "pit":
            danger[over, 0] = np.fmin(danger[over, 0], y + bottom)
            danger[over, 1] = np.fmax(danger[over, 1], y + top)
        elif not collider.sensor:
            ends = [top, top]
            if isinstance(collider.shape, Polygon):
                points = collider.shape.points
                ends = [max(py for px, py in points if px == edge) for edge in (left, right)]
            corners = [np.interp(offset[over] + dx, (left, right), ends) for dx in (0, WIDTH)]
            floor[over] = np.maximum(floor[over], y + np.maximum(*corners))
            is_ledge[over] = collider.one_way
    return Survey(floor, is_ledge, danger, counts, float(xs[-1] - LEFT))


def _hits(danger: Array, feet: Array, height: float) -> Array:
    return np.asarray((feet < danger[..., 1]) & (feet + height > danger[..., 0]))


def _landings(course: Survey, tuning: Tuning) -> Array:
    """For a held jump from each step, the step at which it lands, or -1 if it fails."""
    last, launch = len(course.floor) - 1, math.sqrt(2 * tuning.gravity * tuning.jump_height)
    landing, flying = np.full(last + 1, -1), np.flatnonzero(np.isfinite(course.floor))
    rise = 0.0
    for k in range(1, 10_000):
        before, rise = rise, launch * k * DT - tuning.gravity * (k * DT) ** 2 / 2
        landing[flying[flying + k > last]] = last
        flying = flying[flying + k <= last]
        now, start = flying + k, course.floor[flying]
        floor, feet = course.floor[now], start + rise
        # It must have been above this very floor, or above the slope that leads to it.
        came_down = start + before >= np.where(np.isfinite(course.floor[now - 1]), -np.inf, floor)
        came_down &= ~course.is_ledge[now] | (start + before >= floor)
        under = feet <= floor
        hit = _hits(course.danger[now], np.maximum(feet, np.where(came_down, floor, feet)), TALL)
        lands = under & came_down & ~hit & (rise < before)
        landing[flying[lands]] = now[lands]
        passes = course.is_ledge[now] & (rise > before)
        flying = flying[~hit & (~under | passes) & (feet > -50)]
        if not len(flying):
            break
    return landing


def solve(course: Survey, tuning: Tuning) -> tuple[Array, Array, Array] | None:
    """Which steps open a window for a jump, which need a duck, and where jumps land."""
    slack, last = math.ceil(tuning.slack / DT - 1e-9), len(course.floor) - 1
    can_stand = np.isfinite(course.floor) & ~_hits(course.danger, course.floor, LOW)
    must_duck = can_stand & _hits(course.danger, course.floor, TALL)
    # A duck may begin and end anywhere within its slack, so nothing else may happen then.
    busy = np.convolve(must_duck, np.ones(2 * slack + 3), "same") > 0
    landing = _landings(course, tuning)
    wins, opens, good_run = np.zeros(last + 1, bool), np.zeros(last + 1, bool), 0
    wins[last] = True
    for step in range(last - 1, -1, -1):
        end = landing[step]
        is_good = can_stand[step] and not busy[step] and end > 0 and wins[end]
        is_good = is_good and (end == last or not busy[end])
        good_run = good_run + 1 if is_good else 0
        opens[step] = good_run > min(slack, last - 1 - step)
        wins[step] = can_stand[step] and (opens[step] or wins[step + 1])
    return (opens & ~np.append(wins[1:], True), must_duck, landing) if wins[0] else None


def _presses(answer: tuple[Array, Array, Array], slack: int, lateness: Any) -> Array:
    opens, must_duck, landing = answer
    buttons, step = np.zeros(len(opens) + 2 * slack + 2, np.uint8), 0
    for start, end in np.flatnonzero(np.diff(must_duck, prepend=0, append=0)).reshape(-1, 2):
        buttons[start - 1 - slack + lateness() : end + lateness()] = DOWN
    while step < len(opens) - 1:
        if opens[step]:
            press = min(step + lateness(), len(opens) - 2)
            step = landing[press]
            buttons[press : step - 1] = JUMP
        else:
            step += 1
    return buttons


def is_fair(seed: int, tuning: Tuning, steps: int) -> tuple[bool, Survey]:
    """Whether the search finds a way through, and the real game survives it however it is timed."""
    course = survey(seed, tuning, steps + 240)
    answer = solve(course, tuning)
    if answer is None:
        return False, course
    slack, draw = math.ceil(tuning.slack / DT - 1e-9), random.Random(seed)
    timings = [lambda: 0, lambda: slack, lambda: draw.choice((0, slack))]
    buttons = np.stack([_presses(answer, slack, timing) for timing in timings], axis=1)
    game = Game(seed, Tuning(**vars(tuning) | {"air_jumps": 0}), dinos=len(timings))
    for step in range(steps):
        game.step(buttons[step])
    return bool(game.alive.all()), course


def random_tuning(draw: random.Random) -> Tuning:
    """Any that the game accepts, over wide ranges."""
    while True:
        start = draw.uniform(200, 900)
        try:
            return Tuning(
                gravity=math.exp(draw.uniform(math.log(500), math.log(8000))),
                jump_height=draw.uniform(50, 240), start_speed=start,
                top_speed=start * draw.uniform(1, 2.5), acceleration=draw.choice((0, 3, 20, 100)),
                slack=draw.choice((0.1, 0.1, 0.2)), rest=draw.choice((0, 0.3, 1)),
                hills=draw.uniform(0, 150),
            )  # fmt: skip
        except ValueError:
            continue


def measure(seeds: int = 20, tunings: int = 100, steps: int = 10_800) -> dict[str, Any]:
    """Search so many default courses, and so many random tunings for a third of the steps."""
    results = [is_fair(seed, Tuning(), steps) for seed in range(seeds)]
    counts = sum((course.counts for _, course in results), collections.Counter[str]())
    distance = sum(course.distance for _, course in results)
    others = [random_tuning(random.Random(seed)) for seed in range(tunings)]
    return {
        "unfair seeds": [seed for seed, (fair, _) in enumerate(results) if not fair],
        "unfair tunings": [
            n for n, other in enumerate(others) if not is_fair(n, other, steps // 3)[0]
        ],
        "per 10,000 px": {
            kind: round(count * 10_000 / distance, 2)
            for kind, count in counts.items()
            if kind != "ground"
        },
    }


if __name__ == "__main__":
    for name, value in measure().items():
        print(f"{name}: {value}")
