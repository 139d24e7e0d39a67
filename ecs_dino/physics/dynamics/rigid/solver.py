"""Moves each island again from the start of the step, in substeps.

As in `crowds`, impulses only stop bodies from closing, and overlaps are removed afterwards by
moving them. A small island is solved almost exactly. A large one gets one sweep a substep, and is
made a little soft instead, so that it does not ring.
"""

import math

import numpy as np

from ecs_dino._tolerances import MAX_VERTICES, SUBSTEPS
from ecs_dino.geometry.pieces import Piece, Vertex
from ecs_dino.jit.compiler import helper, inlined, kernel
from ecs_dino.jit.float4 import WIDTH, Four, Vector, load, store
from ecs_dino.jit.records import Array, aligned_zeros
from ecs_dino.physics.collision.colliders import Colliders
from ecs_dino.physics.collision.planes import is_ridden
from ecs_dino.physics.collision.space import Space
from ecs_dino.physics.dynamics.islands import Island, Islands
from ecs_dino.physics.dynamics.rigid.bodies import (
    Clock,
    Load,
    RigidBodies,
    RigidBody,
    finish_bodies,
)
from ecs_dino.physics.dynamics.rigid.contacts import CONTACT_IMPULSES, WideManifold
from ecs_dino.physics.dynamics.rigid.dealing import COLORS, KINDS, Constraint, Deck
from ecs_dino.physics.dynamics.rigid.finishing import (
    PLACE_ERROR,
    calm_if_jammed,
    find_overlaps,
    note_ends,
    remove_overlaps,
    store_contacts,
    store_links,
)
from ecs_dino.physics.dynamics.rigid.lanes import Scratch
from ecs_dino.physics.dynamics.rigid.links import LINK_IMPULSES, WideLink
from ecs_dino.physics.dynamics.rigid.preparing import Work, prepare
from ecs_dino.physics.dynamics.rigid.substeps import Effort, contact_softness, run_substeps
from ecs_dino.physics.dynamics.rigid.sweeps import Constraints, Counts

_BUDGET, _MOST_SWEEPS = 512, 96  # Fours that an island may solve in a substep, and sweeps.
_MOST_BOOST = 32.0  # It gets up to this many times the fours if its masses differ,
_SWEEP_BOOST = 4.0  # and this many times the sweeps.
# For the first substep of what was built at rest. It would sag and rebound while impulses grew.
_COLD_BUDGET, _MOST_COLD_SWEEPS = 500_000, 2000
_SPEED_ERROR = 0.01  # px/s. With little enough error, sweeps end early.
_ERROR_SHARE, _SLOW = 0.001, 10.0  # More is allowed: this share of the speed above this many px/s.


@inlined
def _effort_for(island: Island, counts: Counts, sums: Load, dt: float) -> Effort:
    boost = min(max(math.sqrt(island.heaviest / island.lightest) / 3, 1.0), _MOST_BOOST)
    fours, error = max(counts.links + counts.contacts, 1), _error_allowed(island, counts, sums, dt)
    most = _MOST_SWEEPS * max(_SWEEP_BOOST * boost / _MOST_BOOST, 1.0)
    sweeps = max(int(min(_BUDGET * boost / fours, most)), 1)
    first = max(min(_COLD_BUDGET // fours, _MOST_COLD_SWEEPS), sweeps) if sums.is_cold else sweeps
    return Effort(sweeps, first, island.lightest * error * error, boost)


@inlined
def _error_allowed(island: Island, counts: Counts, sums: Load, dt: float) -> float:
    """In px/s. A sweep shows only a share of the error of a tall tower, or of a heavy body."""
    speed = max((sums.momentum - sums.weight * dt) / sums.mass - _SLOW, 0.0)
    at_rest = _SPEED_ERROR / counts.bodies**2
    return at_rest + _ERROR_SHARE * speed * island.lightest / island.heaviest


@helper
def _solve_island(space: Space, work: Work, islands: Islands, island: Island, clock: Clock) -> None:
    (counts, sums, is_bouncy), bodies = prepare(space, work, islands, island, clock), work.bodies
    effort = _effort_for(island, counts, sums, clock.dt)
    sweeps = effort.sweeps
    run_substeps(space, work, counts, effort, is_bouncy, clock)
    store_links(work, counts, clock)
    store_contacts(work, counts, clock)
    for m in range(counts.bodies):
        store(bodies.earlier[m].lanes, load(bodies.state[m].lanes))
    if island.is_driven:
        calm_if_jammed(work, counts)
    overlaps = find_overlaps(work, counts, contact_softness(sweeps), clock)
    if overlaps:
        remove_overlaps(work, counts, sweeps, island.lightest * PLACE_ERROR**2, clock)
    note_ends(work, counts, overlaps)
    finish_bodies(space, work.planes, bodies, counts.bodies, clock.dt, work.near)


@kernel
def solve_islands(space: Space, work: Work, islands: Islands, dt: float) -> None:
    """No island affects another, so their order does not matter."""
    footholds, clock = work.footholds, Clock(dt, SUBSTEPS, dt / SUBSTEPS)
    for row in range(len(islands.roots)):
        footholds[row] = 0
    for n in range(len(work.planes)):
        if is_ridden(work.planes[n], space.bodies[work.planes[n].b]):
            footholds[work.planes[n].b] += 1
    for row in range(len(islands.roots)):
        if islands.roots[row] == row and islands.rows[row].is_rigid:
            _solve_island(space, work, islands, islands.rows[row], clock)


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
        size = most_bodies + max(CONTACT_IMPULSES, LINK_IMPULSES) * room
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
