"""Islands that have come to rest, and what wakes them.

Nothing tells a sleeping island of a write. It keeps a checksum of its bodies, and another of what
holds it up, and wakes when either changes. So it wakes in the same step after a restore.

The contacts and touches within it lie dormant here. Those with anything else are found as ever.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ecs_dino._tolerances import CONTACT_MARGIN, SLEEP_SPEED, SLEEP_TIME
from ecs_dino.ecs.resources import EngineResource
from ecs_dino.ecs.table import places_in, sorted_with_places
from ecs_dino.jit.compiler import inlined, kernel
from ecs_dino.jit.float4 import AHEAD
from ecs_dino.jit.records import NO_ROW, Array, Array1, Record, Rows, with_room
from ecs_dino.physics.bodies.body import (
    CHARACTER,
    COLLIDER,
    DRIVEN,
    DYNAMIC,
    IN_FAMILY,
    JOINTED,
    SPINS,
    STATIC,
    Body,
    is_asleep,
    prefetch_body,
)
from ecs_dino.physics.bodies.poses import RADIANS
from ecs_dino.physics.collision.broad import entities_of
from ecs_dino.physics.collision.colliders import Colliders
from ecs_dino.physics.collision.contacts import ContactFinder, Contacts, merged
from ecs_dino.physics.collision.events import Touches
from ecs_dino.physics.collision.planes import ContactPlane, can_bear
from ecs_dino.physics.collision.space import Space
from ecs_dino.physics.dynamics.islands import Islands, dynamic_end, is_moving
from ecs_dino.physics.joints.links import NOTHING, Link, is_live

_UNKNOWN = 0  # A checksum that is yet to be taken.


class Sleeper(Record):
    """A sleeping island."""

    number: int  # Its lowest entity.
    bodies: int  # The two checksums.
    supports: int
    sum: int  # Of the one that is being checked.
    wakes: bool


@inlined
def _mixed(checksum: int, value: float) -> int:
    return int(checksum * 0x1_0000_01B3 + (checksum >> 29) + np.float64(value).view(np.int64))


@inlined
def _checksum(space: Space, body: Body) -> int:
    """Of all about a body that its contacts depend on."""
    shape = space.pieces[body.shape]
    size = shape.x0 + 3 * shape.y0 + 5 * shape.x1 + 7 * shape.y1 if body.has & COLLIDER else 0.0
    checksum = body.entity + (body.has & ~(JOINTED | IN_FAMILY | DRIVEN)) * 31
    checksum += body.layer * 1021 + body.collides_with * 65_521
    checksum = _mixed(_mixed(checksum + body.sensor + 2 * body.one_way, body.x), body.y)
    return _mixed(checksum, size + 11 * body.rotation + 13 * body.friction + 17 * body.mass)


@inlined
def _island_of(sleepers: Rows[Sleeper], body: Body) -> int:
    low, left = 0, len(sleepers)
    while left > 1:
        half = left >> 1
        low, left = low + half * (sleepers[low + half].number <= -body.rest), left - half
    return low


@inlined
def _compare(sleeper: Sleeper, known: int) -> int:
    found, sleeper.sum = sleeper.sum | 1, 0
    sleeper.wakes |= known != _UNKNOWN and known != found
    return found


@kernel
def check_bodies(space: Space, moving: int, sleepers: Rows[Sleeper], has_moved: bool) -> bool:
    """Returns whether any island must wake. `has_moved` is whether Verlet has run in this step."""
    wakes = False
    for row in range(moving):
        prefetch_body(space.bodies, row + AHEAD, 2)
        body = space.bodies[row]
        if is_asleep(body):
            sleeper = sleepers[_island_of(sleepers, body)]
            ax, ay = (body.applied_ax, body.applied_ay) if has_moved else (body.ax, body.ay)
            sleeper.sum += _mixed(_checksum(space, body), ax + 3 * ay + 0.0)
            sleeper.wakes |= (body.x != body.prev_x) | (body.y != body.prev_y)
            if body.has & SPINS:
                spin = space.spins[body.spin]
                sleeper.wakes |= (spin.speed != 0) | (spin.torque != 0)
    for n in range(len(sleepers)):
        sleepers[n].bodies = _compare(sleepers[n], sleepers[n].bodies)
        wakes |= sleepers[n].wakes
    return wakes


@inlined
def _disturbs(other: Body) -> bool:
    if other.kind == DYNAMIC:
        return not is_asleep(other)
    return other.kind == CHARACTER or (other.kind != STATIC and is_moving(other))


@inlined
def _is_running(link: Link) -> bool:
    """Whether it is a drag, or a motor that is not a brake."""
    return link.entity_b == NOTHING or abs(link.speed) > 0


@kernel
def check_supports(
    space: Space, contacts: Rows[ContactPlane], links: Rows[Link], sleepers: Rows[Sleeper]
) -> bool:
    """Returns whether any island must wake."""
    bodies, wakes = space.bodies, False
    for n in range(len(contacts)):
        contact = contacts[n]
        a, b = bodies[contact.a], bodies[contact.b]
        if (is_asleep(a) or is_asleep(b)) and can_bear(contact, b):
            body, other = (a, b) if is_asleep(a) else (b, a)
            sleeper = sleepers[_island_of(sleepers, body)]
            is_new = sleeper.supports == _UNKNOWN
            sleeper.wakes |= _disturbs(other) and not is_new
            is_support = contact.impulse + contact.second_impulse > 0
            is_deep = contact.gap < -CONTACT_MARGIN
            sleeper.wakes |= contact.at_wall and is_deep and not (is_support or is_new)
            if contact.at_wall and is_support:
                sleeper.sum += _checksum(space, other) * (2 * body.entity + 1)
    for n in range(len(links)):
        link = links[n]
        a, b = bodies[link.a], bodies[link.b]
        if (is_asleep(a) or is_asleep(b)) and is_live(link, bodies):
            body, other = (a, b) if is_asleep(a) else (b, a)
            sleeper = sleepers[_island_of(sleepers, body)]
            joins_two_islands = is_asleep(other) and a.rest != b.rest
            sleeper.wakes |= _disturbs(other) or _is_running(link) or joins_two_islands
            checksum = _mixed(_mixed(link.joint, link.low), link.high)
            checksum = _mixed(_mixed(checksum, link.rest + 3 * link.frequency), link.strength)
            sleeper.sum += checksum + math.isnan(link.speed)
            sleeper.sum += 0 if other.kind == DYNAMIC else _checksum(space, other)
    for n in range(len(sleepers)):
        sleepers[n].supports = _compare(sleepers[n], sleepers[n].supports)
        wakes |= sleepers[n].wakes
    return wakes


@inlined
def _is_still(space: Space, body: Body, dt: float) -> bool:
    speed = max(abs(body.x - body.prev_x), abs(body.y - body.prev_y)) / dt
    speed = max(speed, max(abs(body.x - body.last_x), abs(body.y - body.last_y)) / dt)
    if body.has & SPINS:
        radius = math.sqrt(2 * space.poses[body.spin].gyration)
        speed = max(speed, abs(space.spins[body.spin].speed) * RADIANS * radius)
    return speed < SLEEP_SPEED and not body.is_character and body.has & (COLLIDER | JOINTED) != 0


@kernel
def put_to_sleep(
    space: Space, contacts: Rows[ContactPlane], links: Rows[Link], roots: Array1[np.uint32],
    numbers: Array1[np.int64], dt: float,
) -> bool:  # fmt: skip
    """Count each body's rest, and stop the islands that have had enough. True if any has."""
    bodies, needed, any_slept = space.bodies, math.ceil(SLEEP_TIME / dt), False
    for row in range(len(roots)):
        body, root = bodies[row], roots[row]
        if root == row:
            numbers[row] = body.entity
        if not is_asleep(body):
            is_resting = body.kind == DYNAMIC and _is_still(space, body, dt)
            body.rest = min(body.rest + 1, needed) if is_resting else 0
        numbers[root] = min(numbers[root], body.entity if body.rest == needed else NO_ROW)
    for n in range(len(contacts)):
        contact, b = contacts[n], bodies[contacts[n].b]
        if can_bear(contact, b) and b.kind != DYNAMIC and _disturbs(b):
            numbers[roots[contact.a]] = NO_ROW
    for n in range(len(links)):
        link = links[n]
        if is_live(link, bodies):
            row = dynamic_end(link, bodies)
            other = bodies[link.a + link.b - row]
            if _is_running(link) or (other.kind != DYNAMIC and _disturbs(other)):
                numbers[roots[row]] = NO_ROW
    for row in range(len(roots)):
        if numbers[roots[row]] != NO_ROW:
            body, any_slept = bodies[row], True
            body.rest, body.prev_x, body.prev_y = -numbers[roots[row]], body.x, body.y
            if body.has & SPINS:
                space.spins[body.spin].speed = 0.0
    return any_slept


class Sleep(EngineResource):
    """One world's sleeping islands.

    Attributes:
        islands: Rows of `Sleeper`, sorted by number, or None if all are awake.
    """

    def __init__(self, colliders: Colliders, finder: ContactFinder, touches: Touches) -> None:
        self._colliders, self._finder, self._touches = colliders, finder, touches
        self._table = colliders.bodies
        self.islands: Array | None = None
        self._planes, self._numbers = ContactPlane.zeros(0), np.empty(0, np.int64)
        self._is_checked, self._have_slept = False, False

    def begin_step(self, world: object) -> None:
        self._is_checked = False

    def holds_all(self) -> bool:
        if self.islands is None:
            return False
        count = self._table.moving
        return bool(np.count_nonzero(self._table.columns["rest"][:count] < 0) == count)

    def wake_written(self) -> None:
        """Before Verlet: wake the islands whose bodies the game has changed."""
        self._is_checked, space, islands = True, self._colliders.space(), self.islands
        if islands is not None and check_bodies(space, self._table.moving, islands, False):
            self._finder.solved = merged(self._finder.solved, self._wake(0.0))

    def wake_touched(
        self, contacts: Contacts, planes: Array, dt: float, *, everything: bool
    ) -> Array:
        """Before the solvers: wake those that are hit or unsupported. Returns all the planes."""
        self._colliders.joints.refresh()
        while (islands := self.islands) is not None:
            islands["wakes"] |= everything or not self._is_checked
            links = self._colliders.joints.links
            if not check_supports(self._colliders.space(), planes, links, islands):
                break
            planes = self._finder.rejoin(contacts, self._wake(dt))
        return planes

    def _wake(self, dt: float) -> Array:
        """Returns the planes that lay dormant. With a `dt`, the bodies make up the Verlet step."""
        assert self.islands is not None
        wakes, movers = self.islands["wakes"], self._table.rows
        rows = np.flatnonzero(np.isin(-movers["rest"], self.islands["number"][wakes]))
        self.islands, movers["rest"][rows] = None if wakes.all() else self.islands[~wakes], 0
        if dt and self._is_checked:
            for axis in "xy":
                movers[axis][rows] += movers[f"applied_a{axis}"][rows] * dt * dt
        self._table.note_moves()
        touches = self._touches
        self._planes, planes = self._split(self._planes)
        touches.dormant, woken = self._split(touches.dormant)
        touches.active = merged(touches.active, woken)
        planes["pushed"], planes["end_gap"] = False, math.nan
        return planes

    def _split(self, rows: Array) -> tuple[Array, Array]:
        """The planes or the touches that lie within one sleeping island, and the others."""
        bodies = self._table.movers
        asleep = bodies[bodies["rest"] < 0][["entity", "rest"]]
        entities, order = sorted_with_places(asleep["entity"])
        islands = np.append(asleep["rest"][order], 0)
        (a, has_a), (b, has_b) = (places_in(entities, each) for each in entities_of(rows["key"]))
        is_within = has_a & has_b & (islands[a] == islands[b])
        return rows[is_within], rows[~is_within]

    def settle(self, space: Space, planes: Array, islands: Islands, dt: float) -> None:
        """After the solvers. Those that fall asleep are put away once their touches are known."""
        self._numbers = with_room(self._numbers, len(islands.roots))
        links = self._colliders.joints.links
        if not put_to_sleep(space, planes, links, islands.roots, self._numbers, dt):
            return
        rests, known = self._table.movers["rest"], self.islands
        numbers = np.unique(-rests[rests < 0])
        self.islands, self._have_slept = Sleeper.zeros(len(numbers)), True
        self.islands["number"] = numbers
        if known is not None:
            self.islands[numbers.searchsorted(known["number"])] = known
        check_bodies(space, self._table.moving, self.islands, True)
        dormant, self._finder.solved = self._split(planes)
        check_supports(space, self._finder.solved, links, self.islands)
        # The next step that solves them will start where this one has ended.
        dormant["gap"] = np.where(np.isnan(dormant["end_gap"]), dormant["gap"], dormant["end_gap"])
        self._planes = merged(self._planes, dormant)

    def end_step(self, world: object) -> None:
        if self._have_slept:
            touches, self._have_slept = self._touches, False
            dormant, touches.active = self._split(touches.active)
            touches.dormant = merged(touches.dormant, dormant)

    def save(self) -> tuple[Array | None, Array]:
        return self.islands, self._planes

    def restore(self, saved: tuple[Array | None, Array]) -> None:
        self.islands, self._planes = saved
        if self.islands is None:  # A save may have sleepers whose islands no longer fit.
            rests = self._table.rows["rest"]
            rests[rests < 0] = 0

    def digest(self) -> Iterator[tuple[str, Any]]:
        if self.islands is not None:
            bodies = self._table.rows
            yield "the bodies that sleep", np.sort(bodies["entity"][bodies["rest"] < 0])
