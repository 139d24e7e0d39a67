"""One world's collision state, and the stages that advance it. Systems are thin calls to these."""

import numpy as np

from ecs_dino._tolerances import MAX_CONTACTS
from ecs_dino.jit.records import Array, aligned_zeros, with_room
from ecs_dino.physics.bodies.table import BodyTable
from ecs_dino.physics.collision.broad import Pair
from ecs_dino.physics.collision.narrow import ContactPlane, find_contacts
from ecs_dino.physics.collision.pairing import IndexFactory, Pairing
from ecs_dino.physics.collision.space import PLATFORMS, STATICS, Space, StaticCache, update_proxies
from ecs_dino.physics.collision.touches import Touch, compare_touches
from ecs_dino.physics.dynamics.integrate import begin_step
from ecs_dino.physics.dynamics.solver import Solver
from ecs_dino.physics.dynamics.walls import move_bodies
from ecs_dino.spatial.box_tree import TREES, rows_needed
from ecs_dino.spatial.index import refuse_too_many_pairs

_NO_ROWS = np.empty(0, np.int64)


class Pipeline:
    def __init__(self, bodies: BodyTable) -> None:
        self.bodies = bodies
        self.pairing = Pairing(bodies)
        self.pairs, self.contacts, self.touches = (
            Pair.zeros(0),
            ContactPlane.zeros(0),
            Touch.zeros(0),
        )
        self.touches_are_due = False
        # The table's version when each list was made: a spawn since then has moved the rows.
        self._pairs_version = self._contacts_version = -1
        self._stack, self._static_caches = np.empty(0, np.uint32), StaticCache.zeros(1)
        self._rows = self.near = _NO_ROWS
        self._contacts, self._spare_contacts = ContactPlane.zeros(64), ContactPlane.zeros(64)
        self._solver = Solver()
        self._touches, self._spare_touches = Touch.zeros(0), Touch.zeros(0)
        self._entered, self._exited = Touch.zeros(0), Touch.zeros(0)

    def begin_step(self) -> None:
        self.bodies.check_finite(begin_step(self.bodies.movers))
        if self.bodies.exposed:
            self.space(STATICS)
        self._pairs_version = self._contacts_version = -1

    def space(self, trees: int = 0) -> Space:
        """The colliders, with the given trees up to date."""
        table = self.bodies
        count = len(table.slots)
        if count >= len(self._rows):
            self._rows = np.arange(count + count // 2 + 1)
            self.near = np.empty(len(self._rows), np.int64)
            self._stack = np.empty(len(self._rows) + TREES, np.uint32)
            table.nodes = with_room(table.nodes, rows_needed(len(self._rows)))
        if table.moving > len(self._static_caches):
            self._static_caches = aligned_zeros(1 << table.moving.bit_length(), StaticCache.dtype)
        shapes = table.shapes.pieces, table.shapes.vertices
        space = Space(table.data, table.nodes, *shapes, self._stack, self._static_caches)
        if table.exposed and trees & STATICS:
            self._update_proxies(space, self._rows[table.moving : count], STATICS)
        elif table.changed_statics or table.dead_leaves:
            self._update_proxies(
                space, np.array([s.row for s in table.changed_statics], np.int64), STATICS
            )
        if stale := trees & ~STATICS & (-1 if table.exposed else table.stale_trees):
            self._update_proxies(space, self._rows[: table.moving], stale)
            table.stale_trees &= ~stale
        return space

    def _update_proxies(self, space: Space, rows: Array, trees: int) -> None:
        table = self.bodies
        dead = np.array(table.dead_leaves, np.int64) if table.dead_leaves else _NO_ROWS
        table.dead_leaves.clear()
        statics_changed, broken = update_proxies(space, dead, rows, trees)
        if statics_changed:
            self._static_caches["x1"] = -np.inf
            self.pairing.forget()
        self.bodies.check_finite(broken)
        if trees == STATICS:
            table.changed_statics.clear()

    def find_pairs(self, make_index: IndexFactory) -> None:
        space = self.space(STATICS)
        self.pairs = self.pairing.find(space, make_index, self.near)
        self._pairs_version = self.bodies.version

    def find_contacts(self) -> None:
        if self._pairs_version != self.bodies.version and self.pairing.make_index is not None:
            self.find_pairs(self.pairing.make_index)
        space, spare = self.space(), self._spare_contacts
        while (count := find_contacts(space, self.pairs, self.contacts, spare)) >= len(spare):
            refuse_too_many_pairs(count, MAX_CONTACTS)
            spare = with_room(ContactPlane.zeros(0), count + 1)
        refuse_too_many_pairs(count, MAX_CONTACTS)
        self._contacts, self._spare_contacts = spare, self._contacts
        self.contacts, self._contacts_version = spare[:count], self.bodies.version
        self.touches_are_due = True

    def resolve(self, dt: float) -> None:
        if self._contacts_version != self.bodies.version:
            self.find_contacts()
        if len(self.contacts):
            result = self._solver.run(self.bodies, self.contacts, dt)
            space = self.space(PLATFORMS if self.pairing.has_platforms else 0)
            move_bodies(space, *result, dt, self.near)
            self.bodies.stale_trees = -1

    def compare_touches(self) -> tuple[Array, Array]:
        """The pairs that have exited and entered since the last call. Valid until the next."""
        if self.touches_are_due and self._contacts_version != self.bodies.version:
            self.find_contacts()
        contacts = self.contacts if self.touches_are_due else self.contacts[:0]
        self.touches_are_due = False
        now = with_room(self._spare_touches, len(contacts))
        self._entered = with_room(self._entered, len(contacts))
        self._exited = with_room(self._exited, len(self.touches))
        touching, enters, exits = compare_touches(
            self.space(), contacts, self.touches, now, self._entered, self._exited
        )
        self._touches, self._spare_touches, self.touches = now, self._touches, now[:touching]
        return self._exited[:exits], self._entered[:enters]
