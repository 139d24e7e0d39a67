"""Moves each island again from the start of the step, in substeps.

As in `crowds`, impulses only stop bodies from closing, and overlaps are removed afterwards by
moving them. A small island is solved almost exactly. A large one gets one sweep a substep, and is
made a little soft instead, so that it does not ring.
"""

import math

import numpy as np

from ecs_dino._tolerances import MAX_VERTICES, SUBSTEPS, WALL_PUSH_OUT_SPEED
from ecs_dino.geometry.pieces import Piece, Vertex
from ecs_dino.jit.compiler import helper, inlined, kernel
from ecs_dino.jit.float4 import (
    WIDTH,
    Four,
    Vector,
    greatest,
    load,
    maximum,
    minimum,
    repeated,
    store,
)
from ecs_dino.jit.records import NO_ROW, Array, aligned_zeros
from ecs_dino.physics.collision.colliders import Colliders
from ecs_dino.physics.collision.planes import is_ridden
from ecs_dino.physics.collision.space import Space
from ecs_dino.physics.dynamics.islands import Island, Islands
from ecs_dino.physics.dynamics.rigid.bodies import (
    NO_BODY,
    TURN,
    Clock,
    RigidBodies,
    RigidBody,
    X,
    Y,
    advance,
    finish_bodies,
)
from ecs_dino.physics.dynamics.rigid.contacts import (
    CONTACT_IMPULSES,
    FIRST,
    FRICTION,
    SECOND,
    Softness,
    WideManifold,
    add_to_totals,
    aim_apart,
    aim_bounces,
    aim_contacts,
    apply_contacts,
    drop_bounces,
    gaps_now,
    solve_contacts,
    weigh_contacts,
)
from ecs_dino.physics.dynamics.rigid.dealing import COLORS, KINDS, Constraint, Deck
from ecs_dino.physics.dynamics.rigid.lanes import (
    Scratch,
    measure_again,
    store_impulses,
    surface_speed,
)
from ecs_dino.physics.dynamics.rigid.links import (
    DRIVE,
    LIMIT,
    WideLink,
    add_to_force,
    aim_links,
    hold_links,
    solve_links,
)
from ecs_dino.physics.dynamics.rigid.preparing import Work, prepare, source_of
from ecs_dino.physics.dynamics.rigid.sweeps import (
    Constraints,
    Counts,
    contact_at,
    converge,
    link_at,
)
from ecs_dino.physics.joints.links import ROD

# Fours that an island may solve in a substep; up to 8 times that if its masses differ.
_BUDGET = 512
_MOST_SWEEPS = 96
_SPEED_ERROR = 0.002  # px/s, and px. With no more error than these, sweeps end early.
_PLACE_ERROR = 0.001
_CONTACT_SOFTNESS = Softness(creep=0.3, recovery=0.16)  # With one sweep.
_LINK_SOFTNESS = Softness(creep=0.4, recovery=0.2)
_FIRMEST_LINK = 50.0  # Times as firm as that. Any firmer, and a straight bridge would hum.
_SWING_ERROR = 0.05  # px by which a corner's arc may leave its tangent before it is measured again.
_SLIDE_ERROR = 0.25  # px that two bodies may slide past each other before that,
_EXACT_SWEEPS = 16  # in an island that is small enough to get this many sweeps.
_MOST_UNTWIST = 0.2  # Radians, that removing overlaps may turn a body in a step.


@inlined
def _sweeps_for(island: Island, counts: Counts) -> int:
    boost = min(max(math.sqrt(island.heaviest / island.lightest) / 3, 1.0), 8.0)
    return min(max(int(_BUDGET * boost / max(counts.links + counts.contacts, 1)), 1), _MOST_SWEEPS)


@inlined
def _firmed(soft: Softness, sweeps: int, firmest: float) -> Softness:
    return Softness(soft.creep / min(max(sweeps * sweeps / 4, 1.0), firmest), soft.recovery)


@inlined
def _find_swinging(bodies: RigidBodies, count: int, h: float, error: float) -> bool:
    found = False
    for m in range(NO_BODY + 1, count):
        rigid = bodies.rows[m]
        angle = abs(bodies.moves[m].lanes[TURN]) + abs(bodies.earlier[m].lanes[TURN]) * h
        rigid.is_swinging |= rigid.reach * angle * angle > 2 * error
        found |= rigid.is_swinging
    return found


@inlined
def _has_slid(bodies: RigidBodies, a: int, b: int) -> bool:
    """Whether two dynamic bodies have moved so far past each other that their levers are off."""
    first, second, one, other = bodies.rows[a], bodies.rows[b], bodies.moves[a], bodies.moves[b]
    slide = abs(one.lanes[X] - other.lanes[X]) + abs(one.lanes[Y] - other.lanes[Y])
    turns = first.inverse_inertia + second.inverse_inertia > 0
    return bool(turns and second.inverse_mass > 0 and slide > _SLIDE_ERROR)


@helper
def _follow_bodies(space: Space, work: Work, counts: Counts, is_exact: bool) -> None:
    """Measure again the contacts of bodies that have gone far, and swing their impulses round."""
    rows, state = work.bodies.rows, work.bodies.state
    for n in range(counts.contacts):
        c, at, stale = work.constraints.contacts[n], contact_at(counts, n), 0
        for lane in range(WIDTH):
            a, b = c.a[lane], c.b[lane]
            has_slid = is_exact and _has_slid(work.bodies, a, b)
            stale |= (rows[a].is_swinging | rows[b].is_swinging | has_slid) << lane
        if not stale:
            continue
        apply_contacts(c, state, at, repeated(-1.0))
        for lane in range(WIDTH):
            if stale >> lane & 1:
                contact = work.planes[source_of(work, counts.links + n, lane)]
                so_far = c.total[lane] + c.second_total[lane]
                has_hit = (
                    so_far + state[at + FIRST].lanes[lane] + state[at + SECOND].lanes[lane] > 0
                )
                if measure_again(space, c, lane, contact, work.bodies, work.scratch, has_hit):
                    for impulse in (FIRST, SECOND, FRICTION):
                        state[at + impulse].lanes[lane] = 0.0
        weigh_contacts(c)
        apply_contacts(c, state, at, repeated(1.0))


@inlined
def _run_substeps(
    space: Space,
    work: Work,
    counts: Counts,
    sweeps: int,
    enough: float,
    is_bouncy: bool,
    clock: Clock,
) -> None:
    """One more solve than there are substeps stops what has arrived in the last."""
    bodies, constraints, state, last = (
        work.bodies,
        work.constraints,
        work.bodies.state,
        clock.substeps,
    )
    link_softness, softness = (
        _firmed(_LINK_SOFTNESS, sweeps, _FIRMEST_LINK),
        _firmed(_CONTACT_SOFTNESS, sweeps, math.inf),
    )
    is_exact, is_hasty = sweeps >= _EXACT_SWEEPS, sweeps == 1
    for substep in range(last + (counts.contacts > 0 and not is_hasty)):
        for n in range(counts.contacts if is_bouncy and substep else 0):
            add_to_totals(constraints.contacts[n], state, contact_at(counts, n))
            drop_bounces(constraints.contacts[n], state, contact_at(counts, n), substep < last)
        if (
            counts.contacts
            and _find_swinging(
                bodies, counts.bodies, clock.h, 3 * _SWING_ERROR if is_hasty else _SWING_ERROR
            )
            | is_exact
        ):
            _follow_bodies(space, work, counts, is_exact)
        # With one sweep, each is solved while it is in the cache, once all have been started.
        is_fused = is_hasty and (substep > 0 or counts.links == 0)
        for n in range(counts.links if substep < last else 0):
            link, at = constraints.links[n], link_at(counts, n)
            aim_links(link, bodies, at, substep == 0, clock.h, link_softness)
            if is_fused:
                solve_links(link, state, at)
        for n in range(counts.contacts):
            c, at = constraints.contacts[n], contact_at(counts, n)
            if 0 < substep < last and not is_bouncy:
                add_to_totals(c, state, at)
            aim_contacts(c, state, at, bodies.moves, 1 / clock.h, softness)
            if is_bouncy:
                aim_bounces(c, bodies.earlier, bodies.moves, clock.h)
            if is_fused:
                solve_contacts(c, state, at)
        if not is_fused:
            converge(state, constraints, counts, sweeps, enough)
        if substep < last:
            advance(bodies, counts.bodies, clock.h, substep < last - 1, counts.links > 0)


@inlined
def _store_links(work: Work, counts: Counts, clock: Clock) -> None:
    state = work.bodies.state
    for n in range(counts.links):
        c, at = work.constraints.links[n], link_at(counts, n)
        add_to_force(c, state, at)
        for lane in range(WIDTH):
            source = source_of(work, n, lane)
            if source != NO_ROW:
                link = work.links[source]
                link.impulse = state[at + LIMIT].lanes[lane] * clock.substeps
                link.second_impulse = state[at + DRIVE].lanes[lane] * clock.substeps
                link.force = math.sqrt(c.total_x[lane] ** 2 + c.total_y[lane] ** 2) / clock.dt
                if link.force or link.kind != ROD:  # A slack rope leaves the Verlet step as it is.
                    work.bodies.rows[c.a[lane]].pushed = work.bodies.rows[c.b[lane]].pushed = True


@inlined
def _store_contacts(work: Work, counts: Counts, clock: Clock) -> None:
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
def _calm_if_jammed(work: Work, counts: Counts) -> None:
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
def _aim_apart(work: Work, counts: Counts, softness: Softness, clock: Clock) -> bool:
    """Returns whether there is any overlap to remove."""
    deepest, bodies = repeated(0.0), work.bodies
    for n in range(counts.contacts):
        c, at, times = work.constraints.contacts[n], contact_at(counts, n), (clock.dt, clock.h)
        deepest = maximum(deepest, aim_apart(c, bodies.state, at, bodies.moves, times, softness))
    return greatest(deepest) > _PLACE_ERROR


@inlined
def _remove_overlaps(work: Work, counts: Counts, sweeps: int, enough: float, clock: Clock) -> None:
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
        store(
            moves[m].lanes, load(moves[m].lanes) + minimum(maximum(load(move), -furthest), furthest)
        )


@inlined
def _note_ends(work: Work, counts: Counts, were_parted: bool) -> None:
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
                contact.end_gap, contact.pushed = (
                    c.gap[lane],
                    contact.pushed | (were_parted & (parting > 0)),
                )
                rows[c.a[lane]].pushed |= contact.pushed
                rows[c.b[lane]].pushed |= contact.pushed


@helper
def _solve_island(space: Space, work: Work, islands: Islands, island: Island, clock: Clock) -> None:
    (counts, is_bouncy), bodies = prepare(space, work, islands, island, clock), work.bodies
    sweeps, enough = _sweeps_for(island, counts), island.lightest * _SPEED_ERROR**2
    _run_substeps(space, work, counts, sweeps, enough, is_bouncy, clock)
    _store_links(work, counts, clock)
    _store_contacts(work, counts, clock)
    for m in range(counts.bodies):
        store(bodies.earlier[m].lanes, load(bodies.state[m].lanes))
    if island.is_driven:
        _calm_if_jammed(work, counts)
    overlaps = _aim_apart(work, counts, _firmed(_CONTACT_SOFTNESS, sweeps, math.inf), clock)
    if overlaps:
        _remove_overlaps(work, counts, sweeps, island.lightest * _PLACE_ERROR**2, clock)
    _note_ends(work, counts, overlaps)
    finish_bodies(space, work.planes, bodies, counts.bodies, clock.dt, work.near)


@kernel
def solve_islands(space: Space, work: Work, islands: Islands, dt: float) -> None:
    """No island affects another, so their order does not matter."""
    footholds = work.footholds
    for row in range(len(islands.roots)):
        footholds[row] = 0
    for n in range(len(work.planes)):
        if is_ridden(work.planes[n], space.bodies[work.planes[n].b]):
            footholds[work.planes[n].b] += 1
    for row in range(len(islands.roots)):
        if islands.roots[row] == row and islands.rows[row].is_rigid:
            _solve_island(
                space, work, islands, islands.rows[row], Clock(dt, SUBSTEPS, dt / SUBSTEPS)
            )


class RigidSolver:
    """The buffers that it reuses from step to step."""

    def __init__(self, colliders: Colliders) -> None:
        self._colliders, self._room, self._movers = colliders, 0, 0

    def solve(
        self, space: Space, planes: Array, links: Array, islands: Islands, largest: int, dt: float
    ) -> None:
        if largest > self._room or len(islands.roots) > self._movers:
            self._reserve(max(largest + largest // 2, self._room), 2 * len(islands.roots))
        solve_islands(space, Work(planes, links, *self._buffers, self._colliders.near), islands, dt)

    def _reserve(self, room: int, movers: int) -> None:
        """Enough for each constraint to have a four to itself. Unused pages cost nothing."""
        self._room, self._movers, most_bodies = room, movers, 1 + 2 * room
        size = most_bodies + CONTACT_IMPULSES * room
        state, before, heading = (aligned_zeros(size, Four.dtype) for _ in range(3))
        earlier, moves = (aligned_zeros(most_bodies, Four.dtype) for _ in range(2))
        of_row, footholds = np.zeros((2, movers), np.uint32)
        rows, turns = aligned_zeros(most_bodies, RigidBody.dtype), Vector.zeros(most_bodies)
        links, contacts = (aligned_zeros(room, each.dtype) for each in (WideLink, WideManifold))
        starts, order = np.empty(COLORS * KINDS, np.int64), np.empty(WIDTH * room, np.int32)
        scratch = Scratch(pieces := Piece.zeros(2), Vertex.zeros(2 * MAX_VERTICES))
        pieces["first"] = 0, MAX_VERTICES
        self._buffers = (
            RigidBodies(of_row, rows, state, earlier, moves, turns),
            Deck(Constraint.zeros(room), starts, order),
            Constraints(links, contacts, before, heading),
            scratch,
            footholds,
        )
