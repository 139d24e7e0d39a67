"""What the world does to a character before it moves: carry it, shove it, or crush it."""

from ecs_dino._tolerances import (
    CHARACTER_GRAZE,
    CRUSH_DEPTH,
    EXIT_DISTANCE,
    FOOTING,
    RIDING_NORMAL,
    SKIN,
)
from ecs_dino.components.character import Character
from ecs_dino.geometry.convex import MISS, Path, back_off
from ecs_dino.jit.compiler import helper, inlined
from ecs_dino.jit.records import NO_ROW, Array
from ecs_dino.physics.bodies.body import (
    DYNAMIC,
    JOINTED,
    KINEMATIC,
    LADDER,
    SPINS,
    STATIC,
    UNSIMULATED,
    Body,
    is_platform,
)
from ecs_dino.physics.collision.space import (
    Space,
    carried_by,
    gap_between,
    hit_between,
    swing_of,
    turn_of,
)
from ecs_dino.systems.character.walking import (
    SELF,
    Scratch,
    Walk,
    cast,
    deepest_overlap,
    look_around,
    offset_from,
    slide,
)

_FURTHEST_ESCAPE = 4096.0  # px


@helper
def leave_walls(space: Space, body: Body, walk: Walk, near: Array) -> bool:
    """Take a character that was put inside a static to the nearest free place. True if it was."""
    overlap = deepest_overlap(space, body, walk, near, STATIC, STATIC)
    x, y, distance = body.x, body.y, overlap.depth + SKIN
    while overlap.row != NO_ROW and distance < _FURTHEST_ESCAPE:
        for nx, ny in ((overlap.nx, overlap.ny), (0.0, 1.0), (-1.0, 0.0), (1.0, 0.0), (0.0, -1.0)):
            body.x, body.y = x + nx * distance, y + ny * distance
            look_around(space, body, walk, distance, near)
            if deepest_overlap(space, body, walk, near, STATIC, STATIC).row == NO_ROW:
                way_back = Path(body.x, body.y, x - body.x, y - body.y)
                back = cast(space, body, walk, near, way_back).free
                body.x, body.y = body.x + (x - body.x) * back, body.y + (y - body.y) * back
                return True
        distance *= 1.25
    body.x, body.y = x, y
    return overlap.row != NO_ROW


@inlined
def _coasting(body: Body, dt: float) -> tuple[float, float]:
    """A body's motion in this step, less the fall that resolution will take back."""
    mx, my = body.x - body.prev_x, body.y - body.prev_y
    return mx - body.applied_ax * dt * dt, my - body.applied_ay * dt * dt


@inlined
def _turned_with(space: Space, body: Body, other: Body, x: float, y: float) -> tuple[float, float]:
    """How far the turning of `other` would take the feet of a character at (x, y)."""
    shape = space.pieces[body.shape]
    return carried_by(space, other, x + (shape.x0 + shape.x1) / 2, y + shape.y0)


@inlined
def _rocking(space: Space, body: Body, other: Body) -> float:
    """How far `other` may rise or fall under the ends of a character that it carries."""
    shape = space.pieces[body.shape]
    return abs(turn_of(other)) * (shape.x1 - shape.x0) / 2


@inlined
def fastest_neighbour(space: Space, walk: Walk, near: Array) -> float:
    """The longest move of anything nearby that is not static, or -1 if all are."""
    fastest = -1.0
    for n in range(walk.count):
        other = space.bodies[near[n]]
        if other.kind == UNSIMULATED:
            fastest = max(fastest, 0.0)
        elif other.kind != STATIC:
            move = abs(other.x - other.prev_x) + abs(other.y - other.prev_y)
            fastest = max(fastest, move + swing_of(space, other))
    return fastest


@inlined
def _find_carrier(
    space: Space, body: Body, walk: Walk, near: Array, c: Character, wall: int
) -> None:
    """Ride one body only: of those underfoot, the one that rises the fastest.

    One that slides down a `wall` rides that.
    """
    found, standing, dt = False, c.grounded or walk.vy <= 0, walk.dt
    for n in range(walk.count):
        other = space.bodies[near[n]]
        if other.kind < KINEMATIC or (other.sensor and not other.has & LADDER):
            continue
        turn_x, turn_y = _turned_with(space, body, other, body.x, body.y)
        x, y = body.x - other.prev_x + turn_x, body.y - other.prev_y + turn_y
        within = EXIT_DISTANCE + _rocking(space, body, other)
        is_loose = other.kind == DYNAMIC and other.has & (SPINS | JOINTED) != 0
        if is_loose and walk.was_grounded:  # It may have sunk or sprung up since it was seen.
            within += walk.step_height
        nearest = gap_between(space, body, other, x, y, within)
        gap, (mx, my) = nearest.gap, _coasting(other, dt)
        mx, my = mx + turn_x, my + turn_y
        # A dynamic body may have risen into its rider, which follows it a step late.
        sunk = within + (max(my, 0.0) if other.kind == DYNAMIC else 0.0)
        underfoot = standing and -sunk <= gap <= within and nearest.ny >= walk.flat_enough
        better = not found or (my, abs(mx)) > (walk.carried_y, abs(walk.carried_x))
        holds_on = (c.climbing and other.has & LADDER != 0 and gap < 0) or (
            other.entity == wall and other.kind == KINEMATIC
        )
        if better and (underfoot or holds_on):
            found, walk.carried_x, walk.carried_y = True, mx, my
            walk.footing = FOOTING + walk.step_height * (is_loose & walk.was_grounded)
            walk.turned_x, walk.turned_y = turn_x * is_loose, turn_y * is_loose


@inlined
def _shove_from(
    space: Space, body: Body, other: Body, walk: Walk, start_x: float, start_y: float, crushed: bool
) -> tuple[float, float]:
    """How far `other` displaces the character."""
    if other.sensor or other.kind == STATIC or (other.one_way and walk.drops):
        return 0.0, 0.0
    x, y = offset_from(other, walk, body.x, body.y)
    if other.kind == KINEMATIC:
        turn_x, turn_y = _turned_with(space, body, other, start_x, start_y)
        x0, y0 = start_x - other.prev_x + turn_x, start_y - other.prev_y + turn_y
        mx, my = x - x0, y - y0
        hit = hit_between(space, body, other, Path(x0, y0, mx, my), CHARACTER_GRAZE, other.one_way)
        if hit.time != MISS:
            free = back_off(hit.time, CHARACTER_GRAZE + SKIN, mx, my, hit.nx, hit.ny)
            depth = -(mx * hit.nx + my * hit.ny) * (1 - free)
            return hit.nx * depth, hit.ny * depth
    # A crushed character stays where it is: the nearest way out may be through a wall.
    if not (other.one_way or crushed):
        nearest = gap_between(space, body, other, x, y, -2 * CHARACTER_GRAZE)
        if nearest.gap < 0 and (is_platform(other) or nearest.ny > RIDING_NORMAL):
            return nearest.nx * (SKIN - nearest.gap), nearest.ny * (SKIN - nearest.gap)
    return 0.0, 0.0


@helper
def ride(space: Space, body: Body, c: Character, wall: int, scratch: Scratch) -> int:
    """Go with whatever moves the character. Returns the row of what crushes it, or NO_ROW."""
    walk, near, x, y = scratch.walks[SELF], scratch.lists[SELF], body.x, body.y
    _find_carrier(space, body, walk, near, c, wall)
    vx, vy, walk.skips_moving, passed = walk.vx, walk.vy, True, NO_ROW
    for n in range(-1, walk.count):
        mx, my = walk.carried_x, walk.carried_y
        if n >= 0:
            mx, my = _shove_from(space, body, space.bodies[near[n]], walk, x, y, c.crushed)
            vy = min(vy, 0.0) if my < -abs(mx) else vy
        slide(space, body, scratch, mx, my)
        if n >= 0 and (mx or my) and not space.bodies[near[n]].one_way:
            # A fast one may be right through by the end of the step.
            left_x, left_y = _shove_from(space, body, space.bodies[near[n]], walk, x, y, True)
            passed = near[n] if left_x**2 + left_y**2 > CRUSH_DEPTH**2 else passed
    walk.vx, walk.vy, walk.skips_moving, walk.blocked = vx, vy, False, 0.0
    overlap = deepest_overlap(space, body, walk, near, UNSIMULATED, KINEMATIC)
    return overlap.row if overlap.depth > CRUSH_DEPTH else passed
