"""Enemies that run at a target."""

import math

from ecs_dino import Hit, System, World, system
from ecs_dino.checks import Point
from ecs_dino.components import Acceleration, Character, Collider, Intent, Position
from ecs_dino.geometry import cos_sin
from ecs_dino.lookahead import ledge_ahead, stopping_distance

from ..components.chase import Chase

_ARC_SEGMENTS = 24


class ChaseSystem(System):
    """Writes the `Intent` of each Character whose `Chase` has a target in sight.

    It goes after gravity, from which it judges its jumps, and before Verlet.
    """

    runs = (Chase,)

    def process(self, dt: float) -> None:
        self._chase(dt)

    @system(compiled=True)
    def _chase(
        self, chase: Chase, walker: Character, intent: Intent, entity: int, world: World
    ) -> None:
        if not world.has(entity, Position, Collider):
            return
        dx, drop = _look(world, entity, chase)
        if chase._airborne and walker.grounded:
            chase._leap = 0.0
        chase._airborne = chase._leap != 0 and not walker.grounded
        was_active = chase.active
        chase.active = chase._unseen <= chase.memory or chase._leap != 0
        is_far = abs(dx) > stopping_distance(walker, 1.0, world.dt) / 2
        move = math.copysign(1.0, dx) if is_far else 0.0
        if chase.active and walker.grounded and move != 0 and chase._leap == 0:
            move = _plan(world, entity, chase, move, drop)
        if chase.active or was_active:
            leap = chase._leap
            is_due = (_front(world, entity, leap) - chase._takeoff) * leap >= 0
            jumps = leap != 0 and (is_due or not walker.grounded or walker.blocked == leap)
            intent.move = (leap if leap != 0 else move) * chase.active
            # A jump needs a fresh press, so let go for a step between two.
            intent.jump = jumps and not (walker.grounded and intent.jump)


def _cast(world: World, entity: int, start: Point, end: Point) -> Hit | None:
    """At the statics and platforms that it collides with."""
    layers = world.get(entity, Collider).collides_with
    return world.raycast(start, end, layers=layers, dynamic=False)


def _front(world: World, entity: int, direction: float) -> float:
    left, _, right, _ = world.bounds(entity)
    return right if direction > 0 else left


def _look(world: World, entity: int, chase: Chase) -> tuple[float, float]:
    """Note whether it sees its target. Returns how far to the right and how far down that is."""
    if not world.has(chase.target, Position):
        chase._unseen = math.inf
        return 0.0, 0.0
    left, feet, right, top = world.bounds(entity)
    its_left, its_feet, its_right, its_top = world.bounds(chase.target)
    x, y = (left + right) / 2, (feet + top) / 2
    to_x, to_y = (its_left + its_right) / 2, (its_feet + its_top) / 2
    sees = math.sqrt((to_x - x) * (to_x - x) + (to_y - y) * (to_y - y)) <= chase.range
    if sees and chase.line_of_sight:
        hit = _cast(world, entity, (x, y), (to_x, to_y))
        sees = hit is None or hit.entity == chase.target
    chase._unseen = 0.0 if sees else chase._unseen + world.dt
    return to_x - x, feet - its_feet


def _plan(world: World, entity: int, chase: Chase, move: float, drop: float) -> float:
    """Commit to a jump that will work. Returns `move`, or 0 at a ledge that it cannot clear."""
    walker = world.get(entity, Character)
    look, at_wall = stopping_distance(walker, 1.0, world.dt), walker.blocked == move
    if not (at_wall or ledge_ahead(world, entity, move, look)):
        return move
    front, feet = _front(world, entity, move), world.bounds(entity)[1]
    gravity = -world.get(entity, Acceleration).y if world.has(entity, Acceleration) else 0.0
    is_able, edge = chase.jumps and gravity > 0 and walker.jump_height > 0, front + move * look
    chase._leap, chase._takeoff = 0.0 * move, front
    if at_wall:
        y = feet + walker.jump_height - 1
        if is_able and _cast(world, entity, (front - move, y), (front + 2 * move, y)) is None:
            chase._leap = move
        return move
    is_below = drop > walker.step_height
    if is_below and _cast(world, entity, (edge, feet), (edge, feet - drop - 1)) is not None:
        return move
    if is_able and _can_land(world, entity, edge, move, gravity, max(drop, 0.0)):
        chase._leap, chase._takeoff = move, edge
        return move
    return 0.0


def _can_land(world: World, entity: int, x: float, way: float, gravity: float, drop: float) -> bool:
    """Whether a full jump with its front at `x` finds footing at most a jump below the target."""
    walker, y = world.get(entity, Character), world.bounds(entity)[1] + 0.1
    launch, depth = math.sqrt(2 * gravity * walker.jump_height), drop + walker.jump_height
    flight = (launch + math.sqrt(2 * gravity * (walker.jump_height + depth))) / gravity
    # Allow for the run-up that it may lack.
    lag = walker.acceleration_time / max(2 * walker.air_control, 0.1) + world.dt
    start = x, y
    for n in range(1, _ARC_SEGMENTS + 1):
        t = flight * (n * (1 / _ARC_SEGMENTS))
        end = x + way * walker.run_speed * max(t - lag, 0.0), y + launch * t - gravity * t * t / 2
        hit, start = _cast(world, entity, start, end), end
        if hit is not None:
            return hit.normal[1] >= cos_sin(walker.max_slope)[0]
    return False
