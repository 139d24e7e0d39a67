"""What follows an island's substeps: keeping the impulses, and removing overlaps."""

import math

from ecs_dino._tolerances import WALL_PUSH_OUT_SPEED
from ecs_dino.jit.compiler import helper, inlined
from ecs_dino.jit.float4 import WIDTH, greatest, load, maximum, minimum, prefetch, repeated, store
from ecs_dino.jit.records import NO_ROW
from ecs_dino.physics.dynamics.rigid.bodies import NO_BODY, TURN, Clock, X, Y, surface_speed
from ecs_dino.physics.dynamics.rigid.contacts import (
    FIRST,
    SECOND,
    Softness,
    add_to_totals,
    aim_apart,
    gaps_now,
)
from ecs_dino.physics.dynamics.rigid.lanes import store_impulses
from ecs_dino.physics.dynamics.rigid.links import (
    DRIVE,
    LIMIT,
    add_to_force,
    hold_links,
    prefetch_link,
)
from ecs_dino.physics.dynamics.rigid.preparing import Work, source_ahead, source_of
from ecs_dino.physics.dynamics.rigid.sweeps import Counts, contact_at, converge, link_at
from ecs_dino.physics.joints.links import ROD

PLACE_ERROR = 0.001  # px. A lesser overlap is left.
_MOST_UNTWIST = 0.2  # Radians, that removing overlaps may turn a body in a step.


@inlined
def store_links(work: Work, counts: Counts, clock: Clock) -> None:
    state = work.bodies.state
    for n in range(counts.links):
        c, at = work.constraints.links[n], link_at(counts, n)
        prefetch_link(work.constraints.links, n)
        add_to_force(c, state, at)
        for lane in range(WIDTH):
            prefetch(work.links, source_ahead(work, n, lane, counts.links), 0)
            source = source_of(work, n, lane)
            if source != NO_ROW:
                link = work.links[source]
                link.impulse = state[at + LIMIT].lanes[lane] * clock.substeps
                link.second_impulse = state[at + DRIVE].lanes[lane] * clock.substeps
                link.force = math.sqrt(c.total_x[lane] ** 2 + c.total_y[lane] ** 2) / clock.dt
                if link.force or link.kind != ROD:  # A slack rope leaves the Verlet step as it is.
                    work.bodies.rows[c.a[lane]].pushed = work.bodies.rows[c.b[lane]].pushed = True


@inlined
def store_contacts(work: Work, counts: Counts, clock: Clock) -> None:
    state = work.bodies.state
    for n in range(counts.contacts):
        c, at = work.constraints.contacts[n], contact_at(counts, n)
        add_to_totals(c, state, at)
        for lane in range(WIDTH):
            source = source_of(work, counts.links + n, lane)
            if source != NO_ROW:
                contact, scale = work.planes[source], clock.substeps * (1 - c.has_bounced[lane])
                contact.pushed = c.total[lane] + c.second_total[lane] > 0
                store_impulses(state, at, lane, contact, scale)


@helper
def calm_if_jammed(work: Work, counts: Counts) -> None:
    """What a platform crushes would shoot out like a pip. It may go twice as fast as that."""
    rows, fastest = work.bodies.rows, 0.0
    for n in range(counts.contacts):
        c = work.constraints.contacts[n]
        for lane in range(WIDTH):
            if c.a[lane] != NO_BODY and c.total[lane] + c.second_total[lane] >= c.jam[lane]:
                fastest = max(fastest, surface_speed(rows[c.b[lane]]))
    for m in range(NO_BODY + 1, counts.bodies if fastest else 0):
        rigid, velocity = rows[m], work.bodies.earlier[m].lanes
        speed = math.sqrt(velocity[X] ** 2 + velocity[Y] ** 2 + (velocity[TURN] * rigid.reach) ** 2)
        before = math.sqrt(rigid.vx**2 + rigid.vy**2 + (rigid.speed * rigid.reach) ** 2)
        if speed > max(before, 2 * fastest):
            store(velocity, load(velocity) * (max(before, 2 * fastest) / speed))


@inlined
def find_overlaps(work: Work, counts: Counts, softness: Softness, clock: Clock) -> bool:
    """Returns whether there is any overlap to remove."""
    deepest, bodies = repeated(0.0), work.bodies
    for n in range(counts.contacts):
        c, at, times = work.constraints.contacts[n], contact_at(counts, n), (clock.dt, clock.h)
        deepest = maximum(deepest, aim_apart(c, bodies.state, at, bodies.moves, times, softness))
    return greatest(deepest) > PLACE_ERROR


@inlined
def remove_overlaps(work: Work, counts: Counts, sweeps: int, enough: float, clock: Clock) -> None:
    """The same solve, with moves in the place of velocities."""
    state, moves, furthest = work.bodies.state, work.bodies.moves, WALL_PUSH_OUT_SPEED * clock.dt
    for n in range(contact_at(counts, counts.contacts)):
        store(state[n].lanes, repeated(0.0))
    for n in range(counts.links):
        hold_links(work.constraints.links[n], clock.h)
    converge(state, work.constraints, counts, max(sweeps, 2), enough)
    for m in range(NO_BODY + 1, counts.bodies):
        move = state[m].lanes
        move[TURN] = min(max(move[TURN], -_MOST_UNTWIST), _MOST_UNTWIST)
        limited = minimum(maximum(load(move), -furthest), furthest)
        store(moves[m].lanes, load(moves[m].lanes) + limited)


@inlined
def note_ends(work: Work, counts: Counts, were_parted: bool) -> None:
    state, rows = work.bodies.state, work.bodies.rows
    for n in range(counts.contacts):
        c, at = work.constraints.contacts[n], contact_at(counts, n)
        gap, second_gap = gaps_now(c, work.bodies.moves)
        store(c.gap, minimum(gap, second_gap))
        for lane in range(WIDTH):
            source = source_of(work, counts.links + n, lane)
            if source != NO_ROW:
                contact = work.planes[source]
                parting = state[at + FIRST].lanes[lane] + state[at + SECOND].lanes[lane]
                contact.end_gap = c.gap[lane]
                contact.pushed |= were_parted & (parting > 0)
                rows[c.a[lane]].pushed |= contact.pushed
                rows[c.b[lane]].pushed |= contact.pushed
