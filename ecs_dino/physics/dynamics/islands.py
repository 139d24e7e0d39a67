"""Groups the dynamic bodies that contacts and joints connect, and picks each group's solver."""

import math
from typing import NamedTuple

import numpy as np

from ecs_dino._tolerances import HEAVY_LOAD, SUBSTEPS, USUAL_PULL
from ecs_dino.jit.compiler import inlined, kernel
from ecs_dino.jit.float4 import AHEAD
from ecs_dino.jit.records import NO_ROW, Array, Array1, Int32, Record, Rows, UInt32, with_room
from ecs_dino.physics.bodies.body import DYNAMIC, SPINS, Body, is_asleep
from ecs_dino.physics.collision.planes import (
    SOLID,
    ContactPlane,
    can_bear,
    is_wedge,
    prefetch_contact,
    would_pass_on_a_blow,
)
from ecs_dino.physics.collision.space import motion_of, turn_of
from ecs_dino.physics.dynamics.wide_contacts import pull_on
from ecs_dino.physics.joints.links import Link, is_live

_LARGEST_HARD = 600  # Contacts. A larger crowd could not afford the sweeps that a heavy load needs.
_PRESSED = 1.5  # px that the crowd solver would let a contact sag. A press this hard is no crowd.
_LEAST_BLOW = 1.0  # px/s


class Island(Record):
    """There is one for each body that can move, but only that of a root counts."""

    lightest: float
    heaviest: float
    weight: float  # Of the body that presses the hardest.
    strain: float  # The most that one contact changes a body's speed in a step.
    first_contact: Int32  # Or NO_ROW. `Islands` has the rest of the list.
    first_link: Int32
    size: UInt32  # Its contacts and its links.
    has_parts: bool  # That spin or are jointed.
    is_loaded: bool  # Heavily, or by a wedge, which multiplies any force.
    has_idle_pair: bool  # Which would pass on a blow,
    has_blow: bool  # and one that is coming.
    is_driven: bool  # By a platform that moves.
    is_rigid: bool  # Which solver it goes to.


class Islands(NamedTuple):
    roots: Array1[np.uint32]  # The row that stands for each body's island.
    rows: Rows[Island]
    next_contact: Array1[np.int32]
    next_link: Array1[np.int32]
    taken: Array1[np.bool_]  # The contacts that the crowd solver must leave alone.


class Census(NamedTuple):
    largest: int  # The size of the largest island for the rigid solver.
    left: int  # Contacts, for the crowd solver.
    is_strained: bool  # Whether the rigid solver has been given any island for its load alone.


@inlined
def _root(roots: Array, row: int) -> int:
    at = np.uint32(row)
    while roots[at] != at:
        roots[at] = roots[roots[at]]
        at = roots[at]
    return int(at)


@inlined
def _unite(roots: Array, a: int, b: int) -> None:
    first, second = _root(roots, a), _root(roots, b)
    roots[max(first, second)] = min(first, second)


@inlined
def dynamic_end(link: Link, bodies: Rows[Body]) -> int:
    return link.a if bodies[link.a].kind == DYNAMIC else link.b


@inlined
def is_moving(body: Body) -> bool:
    return motion_of(body) != (0.0, 0.0) or turn_of(body) != 0


@inlined
def _connect(
    bodies: Rows[Body], contacts: Rows[ContactPlane], links: Rows[Link], islands: Islands
) -> None:
    roots = islands.roots
    for row in range(len(roots)):
        roots[row] = row
    for n in range(len(contacts)):
        prefetch_contact(contacts, n + AHEAD)
        contact = contacts[n]
        if contact.role >= SOLID and not contact.at_wall:
            _unite(roots, contact.a, contact.b)
    for n in range(len(links)):
        link = links[n]
        if is_live(link, bodies) and bodies[link.a].kind == bodies[link.b].kind:
            _unite(roots, link.a, link.b)
    for row in range(len(roots)):
        roots[row] = roots[roots[row]]  # A lower row, which is done already.
        island, body = islands.rows[roots[row]], bodies[row]
        if roots[row] == row:
            island.lightest, island.heaviest, island.strain = math.inf, 0.0, 0.0
            island.first_contact, island.first_link, island.size = NO_ROW, NO_ROW, 0
            island.has_parts = island.is_loaded = island.is_driven = island.is_rigid = False
            island.weight, island.has_idle_pair, island.has_blow = 0.0, False, False
        island.lightest = min(island.lightest, body.mass)
        island.heaviest = max(island.heaviest, body.mass)
        island.weight = max(island.weight, body.mass * pull_on(body))
        island.has_parts |= body.has & SPINS != 0


@inlined
def _weigh(island: Island, contact: ContactPlane, a: Body, b: Body, dt: float) -> None:
    strain = contact.impulse / (a.mass if contact.at_wall else min(a.mass, b.mass))
    island.strain = max(island.strain, strain)
    island.is_loaded |= 0 < HEAVY_LOAD * pull_on(a) * dt < strain
    if not contact.at_wall:
        island.has_idle_pair |= would_pass_on_a_blow(a, b)
        island.has_blow |= contact.closing > _LEAST_BLOW * dt


@inlined
def _is_hard(island: Island, dt: float) -> bool:
    if island.size > _LARGEST_HARD:
        strain = max(island.strain * island.is_driven, island.weight / island.lightest * dt)
        return strain * dt > _PRESSED * SUBSTEPS**2
    is_pressed = island.is_driven and island.strain > HEAVY_LOAD * USUAL_PULL * dt
    is_struck = island.has_idle_pair and island.has_blow
    is_uneven = island.heaviest > HEAVY_LOAD * island.lightest
    return is_pressed or is_struck or is_uneven or island.is_loaded


@kernel
def group_bodies(
    bodies: Rows[Body], contacts: Rows[ContactPlane], links: Rows[Link], islands: Islands, dt: float
) -> tuple[int, int, bool]:
    """Returns a Census. Each island's lists keep their order, and a sleeping one has none."""
    _connect(bodies, contacts, links, islands)
    roots, rows, next_contact, next_link, taken = islands
    for n in range(len(contacts) - 1, -1, -1):
        contact = contacts[n]
        a, b = bodies[contact.a], bodies[contact.b]
        taken[n] = contact.role < SOLID or is_asleep(a)
        if can_bear(contact, b) and not is_asleep(a):
            island = rows[roots[contact.a]]
            next_contact[n], island.first_contact = island.first_contact, n
            island.size += 1
            if contact.at_wall:
                island.has_parts |= b.has & SPINS != 0
                island.is_driven |= is_moving(b)
                island.is_loaded |= not island.has_parts and is_wedge(contacts, n)
            if not island.has_parts:
                _weigh(island, contact, a, b, dt)
    for n in range(len(links) - 1, -1, -1):
        link = links[n]
        if is_live(link, bodies) and not is_asleep(bodies[dynamic_end(link, bodies)]):
            island = rows[roots[dynamic_end(link, bodies)]]
            next_link[n], island.first_link = island.first_link, n
            island.size, island.has_parts = island.size + 1, True
    largest, left, is_strained = 0, 0, False
    for row in range(len(roots)):
        island = rows[row]
        if roots[row] == row and island.size and (island.has_parts or _is_hard(island, dt)):
            island.is_rigid, largest = True, max(largest, int(np.int64(island.size)))
            is_strained |= not island.has_parts
    for n in range(len(contacts)):
        taken[n] = taken[n] or rows[roots[contacts[n].a]].is_rigid
        left += not taken[n]
    return largest, left, is_strained


class IslandFinder:
    """The buffers that it reuses from step to step."""

    def __init__(self) -> None:
        self._roots, self._rows = np.empty(0, np.uint32), Island.zeros(0)
        self._next, self._taken = np.empty(0, np.int32), np.empty(0, bool)

    def find(
        self, moving: int, bodies: Array, contacts: Array, links: Array, dt: float
    ) -> tuple[Islands, Census]:
        count = len(contacts) + len(links)
        self._roots, self._rows = with_room(self._roots, moving), with_room(self._rows, moving)
        self._next, self._taken = with_room(self._next, count), with_room(self._taken, count)
        lists = self._next, self._next[len(contacts) :]
        islands = Islands(self._roots[:moving], self._rows, *lists, self._taken)
        return islands, Census(*group_bodies(bodies, contacts, links, islands, dt))
