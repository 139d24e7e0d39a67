"""Islands that have come to rest, and what wakes them.

Nothing tells a sleeping island of a write. It keeps copies of its bodies, its joints and what holds
it up, and wakes when one differs. So it wakes in the same step after a restore.

The contacts and touches within it lie dormant here. Those with anything else are found as ever.
"""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ecs_dino._tolerances import CONTACT_MARGIN, SLEEP_SPEED, SLEEP_TIME
from ecs_dino.ecs.resources import EngineResource
from ecs_dino.ecs.table import places_in, sorted_with_places
from ecs_dino.jit.compiler import inlined, kernel
from ecs_dino.jit.records import NO_ROW, Array, Array1, Record, Rows, with_room
from ecs_dino.physics.bodies.body import (
    CHARACTER,
    COLLIDER,
    DYNAMIC,
    JOINTED,
    SPINS,
    STATIC,
    Body,
    is_asleep,
)
from ecs_dino.physics.bodies.poses import RADIANS
from ecs_dino.physics.collision.broad import entities_of
from ecs_dino.physics.collision.colliders import Colliders
from ecs_dino.physics.collision.contacts import ContactFinder, Contacts, merged
from ecs_dino.physics.collision.events import Touches
from ecs_dino.physics.collision.planes import ContactPlane, can_bear
from ecs_dino.physics.collision.space import Space
from ecs_dino.physics.dynamics.islands import Islands, dynamic_end, is_moving
from ecs_dino.physics.dynamics.row_copies import RowCopies, SleepCopies
from ecs_dino.physics.joints.links import NOTHING, Link, is_live

# px/s. It replaces SLEEP_SPEED for an island that nothing holds, since nothing would stop that one.
_FREE_SLEEP_SPEED = 0.01


class Sleeper(Record):
    """A sleeping island. Its copies show what has changed or gone, and these counts the rest."""

    number: int  # Its lowest entity.
    contacts: int  # That hold it up. While it sleeps, none can start to.
    links: int
    contacts_found: int  # So far, in the check that is under way.
    links_found: int
    is_new: bool  # It has not been counted yet.
    wakes: bool


@inlined
def _island_of(sleepers: Rows[Sleeper], body: Body) -> int:
    low, left = 0, len(sleepers)
    while left > 1:
        half = left >> 1
        low, left = low + half * (sleepers[low + half].number <= -body.rest), left - half
    return low


@inlined
def _disturbs(other: Body) -> bool:
    if other.kind == DYNAMIC:
        return not is_asleep(other)
    return other.kind == CHARACTER or (other.kind != STATIC and is_moving(other))


@inlined
def _is_running(link: Link) -> bool:
    """Whether it is a drag, or a motor that is not a brake."""
    return link.entity_b == NOTHING or abs(link.speed) > 0


@inlined
def _is_support(contact: ContactPlane) -> bool:
    return contact.at_wall and contact.impulse + contact.second_impulse > 0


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
            sleeper.wakes |= _disturbs(other) and not sleeper.is_new
            is_deep = contact.at_wall and contact.gap < -CONTACT_MARGIN
            sleeper.wakes |= is_deep and not (_is_support(contact) or sleeper.is_new)
            sleeper.contacts_found += _is_support(contact)
    for n in range(len(links)):
        link = links[n]
        a, b = bodies[link.a], bodies[link.b]
        if (is_asleep(a) or is_asleep(b)) and is_live(link, bodies):
            body, other = (a, b) if is_asleep(a) else (b, a)
            sleeper = sleepers[_island_of(sleepers, body)]
            joins_two_islands = is_asleep(other) and a.rest != b.rest
            sleeper.wakes |= _disturbs(other) or _is_running(link) or joins_two_islands
            sleeper.links_found += 1
    for n in range(len(sleepers)):
        sleeper = sleepers[n]
        found = sleeper.contacts_found, sleeper.links_found
        sleeper.wakes |= found != (sleeper.contacts, sleeper.links) and not sleeper.is_new
        sleeper.contacts, sleeper.links = found
        sleeper.contacts_found, sleeper.links_found, sleeper.is_new = 0, 0, False
        wakes |= sleeper.wakes
    return wakes


@inlined
def _mark_held(
    bodies: Rows[Body], contacts: Rows[ContactPlane], links: Rows[Link], roots: Array, held: Array
) -> None:
    """By root, whether anything outside an island puts a force on it."""
    for row in range(len(roots)):
        held[row] = False
    for n in range(len(contacts)):
        contact = contacts[n]
        if _is_support(contact) and can_bear(contact, bodies[contact.b]):
            held[roots[contact.a]] = True
    for n in range(len(links)):
        link = links[n]
        if is_live(link, bodies) and bodies[link.a].kind != bodies[link.b].kind:
            held[roots[dynamic_end(link, bodies)]] |= link.force != 0


@inlined
def _is_still(space: Space, body: Body, is_held: bool, dt: float) -> bool:
    speed = max(abs(body.x - body.prev_x), abs(body.y - body.prev_y)) / dt
    speed = max(speed, max(abs(body.x - body.last_x), abs(body.y - body.last_y)) / dt)
    if body.has & SPINS:
        radius = math.sqrt(2 * space.poses[body.spin].gyration)
        speed = max(speed, abs(space.spins[body.spin].speed) * RADIANS * radius)
    is_pulled = body.applied_ax != 0 or body.applied_ay != 0
    limit = SLEEP_SPEED if is_held else 0.0 if is_pulled else _FREE_SLEEP_SPEED
    return speed < limit and not body.is_character and body.has & (COLLIDER | JOINTED) != 0


@kernel
def put_to_sleep(
    space: Space, contacts: Rows[ContactPlane], links: Rows[Link], roots: Array1[np.uint32],
    numbers: Array1[np.int64], held: Array1[np.bool_], dt: float,
) -> bool:  # fmt: skip
    """Count each body's rest, and stop the islands that have had enough. True if any has."""
    bodies, needed, any_slept = space.bodies, math.ceil(SLEEP_TIME / dt), False
    _mark_held(bodies, contacts, links, roots, held)
    for row in range(len(roots)):
        body, root = bodies[row], roots[row]
        if root == row:
            numbers[row] = body.entity
        if not is_asleep(body):
            is_resting = body.kind == DYNAMIC and _is_still(space, body, held[root], dt)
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

    def __init__(
        self, colliders: Colliders, finder: ContactFinder, touches: Touches, copies: SleepCopies
    ) -> None:
        self._colliders, self._finder, self._touches = colliders, finder, touches
        self._table, self._copies = colliders.bodies, copies
        self.islands: Array | None = None
        self._planes, self._numbers = ContactPlane.zeros(0), np.empty(0, np.int64)
        self._held = np.empty(0, bool)
        self._is_checked, self._have_slept = False, False

    def begin_step(self, world: object) -> None:
        self._is_checked = False

    def holds_all(self) -> bool:
        count = self._table.moving
        return bool(np.count_nonzero(self._table.columns["rest"][:count] < 0) == count)

    def wake_written(self) -> None:
        """Before Verlet: wake the islands whose bodies the game has changed."""
        self._is_checked = True
        if self._mark_changed((self._copies.sleepers, self._copies.spins)):
            self._finder.solved = merged(self._finder.solved, self._wake(0.0))

    def wake_touched(
        self, contacts: Contacts, planes: Array, dt: float, *, everything: bool
    ) -> Array:
        """Before the solvers: wake those that are hit or unsupported. Returns all the planes."""
        self._colliders.joints.refresh()
        self._mark_changed((self._copies.supports, *self._copies.joints.values()))
        while (islands := self.islands) is not None:
            islands["wakes"] |= everything or not self._is_checked
            links = self._colliders.joints.links
            if not check_supports(self._colliders.space(), planes, links, islands):
                break
            planes = self._finder.rejoin(contacts, self._wake(dt))
        return planes

    def _mark_changed(self, copies: Iterable[RowCopies]) -> bool:
        """Returns whether any island must wake."""
        assert self.islands is not None
        wakes = self.islands["wakes"]
        for each in copies:
            if len(changed := each.changed_islands()):
                wakes |= np.isin(self.islands["number"], changed)
        return bool(np.count_nonzero(wakes))

    def _wake(self, dt: float) -> Array:
        """Returns the planes that lay dormant. With a `dt`, the bodies make up the Verlet step."""
        assert self.islands is not None
        wakes, movers = self.islands["wakes"], self._table.rows
        self._copies.drop(numbers := self.islands["number"][wakes])
        rows = np.flatnonzero(np.isin(-movers["rest"], numbers))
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
        self._held, links = with_room(self._held, len(islands.roots)), self._colliders.joints.links
        if not put_to_sleep(space, planes, links, islands.roots, self._numbers, self._held, dt):
            return
        rests, known = self._table.movers["rest"], self.islands
        numbers = np.unique(-rests[rests < 0])
        self.islands, self._have_slept = Sleeper.zeros(len(numbers)), True
        self.islands["number"], self.islands["is_new"] = numbers, True
        if known is not None:
            self.islands[numbers.searchsorted(known["number"])] = known
        dormant, self._finder.solved = self._split(planes)
        self._copies.add(numbers[self.islands["is_new"]], self._finder.solved, links)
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
            self._copies.drop(self._copies.sleepers.islands)
        else:  # Or no copies, and then any of them may have been written.
            self.islands["wakes"] |= ~np.isin(self.islands["number"], self._copies.sleepers.islands)

    def digest(self) -> Iterator[tuple[str, Any]]:
        if self.islands is not None:
            bodies = self._table.rows
            yield "the bodies that sleep", np.sort(bodies["entity"][bodies["rest"] < 0])
