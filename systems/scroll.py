"""Scrolling."""

import math

import numpy as np

from ecs_dino.components import AutoRun, Character, Intent, Scrolling, View
from ecs_dino.ecs.system import System
from ecs_dino.ecs.tables import Tables
from ecs_dino.jit.compiler import inlined, kernel
from ecs_dino.jit.float4 import ahead, prefetch
from ecs_dino.jit.records import NO_ROW, Array, Array1, Array2, Rows
from ecs_dino.physics.bodies.body import Body
from ecs_dino.physics.bodies.table import BodyTable

CATCH_UP = 1.25  # A runner that was held up regains its place at this multiple of the view's speed.


class ScrollSystem(System):
    """Advances each `View`, paces its `AutoRun` characters and despawns what falls behind it.

    Nothing static moves: the view and its runners travel through the world. List this before
    the physics.
    """

    runs = (Scrolling,)

    def process(self, dt: float) -> None:
        resources = self.world.resources
        tables, bodies = resources[Tables], resources[BodyTable].data
        views, by_entity = tables.rows(View), tables.join(View)
        if (row := advance_views(views, float(dt))) != NO_ROW:
            raise ValueError(f"The View of entity {views[row]['entity']} is not finite; mend it.")
        runners = tables.rows(AutoRun), tables.rows(Character), tables.rows(Intent)
        joined = tables.join(AutoRun, Character, Intent)
        keep_pace(views, by_entity, bodies, joined, runners, float(dt))
        items = tables.rows(Scrolling)
        gone = np.empty(len(items), np.int64)
        if count := list_left_behind(views, by_entity, bodies, items, gone):
            self.world.despawn(*sorted(gone[:count].tolist()))


@inlined
def _advance(view: View, dt: float) -> None:
    """Exact for constant acceleration, so that a view's place depends on the time alone."""
    gain = min(view.acceleration * dt, max(view.top_speed - view.speed, 0.0))
    gaining = gain / view.acceleration if gain > 0 else 0.0
    view.x += view.speed * dt + gain * (dt - gaining / 2)
    view.speed += gain


@inlined
def _find(views: Rows[View], by_entity: Array, entity: int) -> int:
    """A binary search with arithmetic in place of branches, which could not be predicted."""
    low, left = 0, len(views)
    guess = entity - views[0].entity if left else NO_ROW  # Right, if they were spawned together.
    if guess >= 0 and guess < left and views[guess].entity == entity:
        return guess
    while left > 1:
        half = left >> 1
        low += half * (views[by_entity[low + half, 0]].entity <= entity)
        left -= half
    found = left and views[by_entity[low, 0]].entity == entity
    return int(by_entity[low, 0]) if found else NO_ROW


@kernel
def advance_views(views: Rows[View], dt: float) -> int:
    """Returns the row of a view that is not finite, or NO_ROW."""
    for row in range(len(views)):
        _advance(views[row], dt)
        if not math.isfinite(views[row].x):
            return row
    return NO_ROW


@kernel
def keep_pace(
    views: Rows[View], by_entity: Array2[np.int64], bodies: Rows[Body], joined: Array2[np.int64],
    runners: tuple[Rows[AutoRun], Rows[Character], Rows[Intent]], dt: float,
) -> None:  # fmt: skip
    runs, characters, intents = runners
    for n in range(len(joined)):
        run = runs[joined[n, 0]]
        row = _find(views, by_entity, run.course)
        if row != NO_ROW:
            wanted = (views[row].x + run.lead - bodies[run.body].x) / dt
            characters[joined[n, 1]].run_speed = min(max(wanted, 0.0), views[row].speed * CATCH_UP)
            intents[joined[n, 2]].move = 1.0


@kernel
def list_left_behind(
    views: Rows[View], by_entity: Array2[np.int64], bodies: Rows[Body], items: Rows[Scrolling],
    gone: Array1[np.int64],
) -> int:  # fmt: skip
    count = 0
    for n in range(len(items)):
        prefetch(bodies, items[ahead(n, len(items))].body, 0)
        item = items[n]
        row = _find(views, by_entity, item.course)
        if row == NO_ROW or bodies[item.body].x + item.reach < views[row].x - views[row].behind:
            gone[count] = item.entity
            count += 1
    return count
