"""One world's collision state, and the stages that advance it. Systems are thin calls to these."""

from collections.abc import Callable

import numpy as np

from ecs_dino._records import Array, with_room
from ecs_dino._tolerances import MAX_CONTACTS
from ecs_dino.physics.broad import Pair, list_pairs, sweep_boxes
from ecs_dino.physics.confine import move_bodies
from ecs_dino.physics.integrate import ALL_FINITE, begin_step
from ecs_dino.physics.narrow import Contact, find_contacts
from ecs_dino.physics.solver import GROUNDS, Constraint, Mover, resolve
from ecs_dino.physics.space import PLATFORMS, STATICS, Neighbourhood, Space, refile
from ecs_dino.physics.touches import Touch, compare_touches
from ecs_dino.spatial import BSPTree, Grid, Quadtree
from ecs_dino.spatial.box_tree import TREES, rows_needed
from ecs_dino.spatial.index import BuiltInIndex, Index, refuse_too_many_pairs
from ecs_dino.storage.body_table import BodyTable

IndexFactory = Callable[[Array], Index]
_REUSABLE = (Grid, Quadtree, BSPTree)
_NO_ROWS = np.empty(0, np.int64)


class Pipeline:
    def __init__(self, bodies: BodyTable) -> None:
        self.bodies = bodies
        self.index: Index | None = None
        self.pairs, self.contacts, self.touches = Pair.zeros(0), Contact.zeros(0), Touch.zeros(0)
        self.touches_are_due = False
        self._make_index: IndexFactory | None = None
        # The table's version when each list was made: a spawn since then has moved the rows.
        self._pairs_version = self._contacts_version = self._order_version = -1
        self._has_platforms = False
        self._stack, self._neighbourhoods = np.empty(0, np.uint32), Neighbourhood.zeros(1)
        self._rows = self.near = _NO_ROWS
        self._boxes = np.empty((0, 2, 2))
        self._by_entity, self._per_mover, self._waves = np.empty((3, 1), np.uint32)
        self._row_of, self._entity_of = np.empty((2, 0), np.uint32)
        self._found, self._pairs = Pair.zeros(64), Pair.zeros(64)
        self._contacts, self._spare_contacts = Contact.zeros(64), Contact.zeros(64)
        self._movers, self._constraints = Mover.zeros(1), Constraint.zeros(1)
        self._touches, self._spare_touches = Touch.zeros(0), Touch.zeros(0)
        self._entered, self._exited = Touch.zeros(0), Touch.zeros(0)

    def begin_step(self) -> None:
        self.check(begin_step(self.bodies.movers))
        if self.bodies.exposed:
            self.space(STATICS)
        self._pairs_version = self._contacts_version = -1

    def check(self, row: int) -> None:
        """Raise if a kernel has reported a body."""
        if row != ALL_FINITE:
            body = self.bodies.data[row]
            raise ValueError(
                f"Entity {body['entity']} is not finite: Position ({body['x']}, {body['y']}), "
                f"PrevPosition ({body['prev_x']}, {body['prev_y']}), Acceleration ({body['ax']}, "
                f"{body['ay']}), gravity scale {body['gravity_scale']}. Mend or despawn it."
            )

    def space(self, trees: int = 0) -> Space:
        """The colliders, with the given trees up to date."""
        table = self.bodies
        count = len(table.slots)
        if count >= len(self._rows):
            self._rows = np.arange(count + count // 2 + 1)
            self.near = np.empty(len(self._rows), np.int64)
            self._stack = np.empty(len(self._rows) + TREES, np.uint32)
            table.nodes = with_room(table.nodes, rows_needed(len(self._rows)))
        if table.moving > len(self._neighbourhoods):
            self._neighbourhoods = Neighbourhood.zeros(1 << table.moving.bit_length())
        shapes = table.shapes.pieces, table.shapes.vertices
        space = Space(table.data, table.nodes, *shapes, self._stack, self._neighbourhoods)
        if table.exposed and trees & STATICS:
            self._refile(space, self._rows[table.moving : count], STATICS)
        elif table.changed_statics or table.dead_leaves:
            self._refile(space, np.array([s.row for s in table.changed_statics], np.int64), STATICS)
        if stale := trees & ~STATICS & (-1 if table.exposed else table.stale_trees):
            self._refile(space, self._rows[: table.moving], stale)
            table.stale_trees &= ~stale
        return space

    def _refile(self, space: Space, rows: Array, trees: int) -> None:
        table = self.bodies
        dead = np.array(table.dead_leaves, np.int64) if table.dead_leaves else _NO_ROWS
        table.dead_leaves.clear()
        statics_changed, broken = refile(space, dead, rows, trees)
        if statics_changed:
            self._neighbourhoods["x1"] = -np.inf
        self.check(broken)
        if trees == STATICS:
            table.changed_statics.clear()

    def find_pairs(self, make_index: IndexFactory) -> None:
        table, space = self.bodies, self.space(STATICS)
        movers = table.movers
        if len(movers) > len(self._boxes):
            self._boxes = with_room(self._boxes, len(movers))
            columns = np.empty((3, len(self._boxes) + 1), np.uint32)
            self._row_of, self._entity_of, self._per_mover = columns
        if self._order_version != table.version:
            # Sorting plain numbers is several times as fast as argsort. The low half is the row.
            keys = np.sort(movers["entity"] << 32 | self._rows[: len(movers)])
            self._by_entity, self._order_version = keys.astype(np.uint32), table.version
        owners = self._row_of, self._entity_of
        count, platforms, broken = sweep_boxes(movers, space.pieces, self._boxes, *owners)
        self.check(broken)
        self._has_platforms = platforms > 0
        boxes = self._boxes[:count]
        inputs = space, boxes, *owners, self._box_pairs(make_index, boxes), self._by_entity
        while True:
            count = list_pairs(*inputs, self.near, self._found, self._per_mover, self._pairs)
            refuse_too_many_pairs(count, MAX_CONTACTS)
            if count < len(self._found):
                break
            self._found, self._pairs = (with_room(Pair.zeros(0), count + 1) for _ in range(2))
        self.pairs, self._pairs_version = self._pairs[:count], table.version

    def _box_pairs(self, make_index: IndexFactory, boxes: Array) -> Array:
        index = self.index
        if (
            make_index in _REUSABLE
            and isinstance(index, BuiltInIndex)
            and make_index is self._make_index
        ):
            index._build(boxes)
            return index._unsorted_pairs()
        self.index, self._make_index = make_index(boxes.copy()), make_index
        return _checked_pairs(self.index, len(boxes))

    def find_contacts(self) -> None:
        if self._pairs_version != self.bodies.version and self._make_index is not None:
            self.find_pairs(self._make_index)
        space, spare = self.space(), self._spare_contacts
        while (count := find_contacts(space, self.pairs, self.contacts, spare)) >= len(spare):
            refuse_too_many_pairs(count, MAX_CONTACTS)
            spare = with_room(Contact.zeros(0), count + 1)
        refuse_too_many_pairs(count, MAX_CONTACTS)
        self._contacts, self._spare_contacts = spare, self._contacts
        self.contacts, self._contacts_version = spare[:count], self.bodies.version
        self.touches_are_due = True

    def resolve(self, dt: float) -> None:
        if self._contacts_version != self.bodies.version:
            self.find_contacts()
        if len(self.contacts):
            table = self.bodies
            self._movers = with_room(self._movers, GROUNDS + table.moving + 1)
            self._constraints = with_room(self._constraints, len(self.contacts))
            self._waves = with_room(self._waves, 2 * len(self.contacts) + 1)
            mover_of = self._per_mover[: table.moving + 1]
            scratch = (
                mover_of,
                self._movers,
                self._constraints,
                self._waves,
                self._waves[len(self.contacts) :],
            )
            count = resolve(table.data, self.contacts, dt, *scratch)
            space = self.space(PLATFORMS if self._has_platforms else 0)
            move_bodies(space, self._movers[GROUNDS:count], dt, self.near)
            table.stale_trees = -1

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


def _checked_pairs(index: Index, box_count: int) -> Array:
    """A user's index may repeat pairs, but must not send a kernel out of bounds."""
    pairs = np.asarray(index.pairs())
    if pairs.size == 0:
        return np.empty((0, 2), np.uint32)
    is_table = pairs.ndim == 2 and pairs.shape[1] == 2 and pairs.dtype.kind in "iu"
    if not is_table or pairs.min() < 0 or pairs.max() >= box_count:
        raise ValueError(
            f"{type(index).__name__}.pairs() must return (m, 2) indices below {box_count}, "
            f"got {pairs!r}."
        )
    refuse_too_many_pairs(len(pairs))
    low, high = pairs.min(axis=1).astype(np.int64), pairs.max(axis=1).astype(np.int64)
    keys = np.unique((low * box_count + high)[low != high])
    return np.stack(np.divmod(keys, box_count), axis=1).astype(np.uint32)
