"""What the narrow phase hands to resolution."""

import math
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ecs_dino._tolerances import MAX_CONTACTS
from ecs_dino.ecs.resources import EngineResource, StageData
from ecs_dino.jit.compiler import calls
from ecs_dino.jit.records import Array, with_room
from ecs_dino.physics.bodies.body import COLLIDER, DYNAMIC
from ecs_dino.physics.collision import contact_rows
from ecs_dino.physics.collision.broad import entities_of
from ecs_dino.physics.collision.colliders import Colliders
from ecs_dino.physics.collision.contact_rows import (
    Overlap,
    describe_contacts,
    number_and_warm_start,
    pack_contacts,
)
from ecs_dino.physics.collision.levers import add_levers
from ecs_dino.physics.collision.narrow import find_contacts
from ecs_dino.physics.collision.pairs import Pairs, checked_entities, read_only
from ecs_dino.physics.collision.planes import DISCARDED, EVENT_ONLY, ContactPlane
from ecs_dino.spatial.index import refuse_too_many_pairs

_NO_PLANES = ContactPlane.zeros(0)


class _Arrays(NamedTuple):
    entities: Array
    normals: Array
    depths: Array
    points: Array


@calls(contact_rows)
class Contacts(StageData):
    """How colliders meet, where their Positions are as the narrow phase runs.

    Moving the first entity by its depth along its normal parts the two. A pair may have several
    contacts. Resolution pushes none that has a sensor or has no dynamic body; all give events.
    The arrays are read-only: to change the contacts, store new ones in `world.resources[Contacts]`.

    Args:
        entities: (m, 2) entity ids. Those that are gone are left out by the next stage.
        normals: (m, 2) directions, which are scaled to unit length.
        depths: (m,) overlaps in px. A negative one is a gap, which the pair may close. A row that
            is NaN here and in `normals`, as `contact_many` gives for a miss, is dropped.
        points: (m, 2) places where they meet, which decide how a body spins. By default they are
            NaN, and such a body is pushed where the shapes are nearest.
    """

    _arrays: _Arrays | None = None
    _finder: "ContactFinder | None" = None  # The built-in stages pass only planes.
    _planes: Array
    _followed: Array  # The planes, with the rows that their bodies had at `_stamp`.
    _stamp = -1
    _may_be_hard = True

    def __init__(
        self, entities: ArrayLike, normals: ArrayLike, depths: ArrayLike,
        points: ArrayLike | None = None,
    ) -> None:  # fmt: skip
        pairs = checked_entities("Contacts", entities)
        count = len(pairs)
        refuse_too_many_pairs(count, MAX_CONTACTS)
        ways, sizes = _numbers("normals", normals, count, 2), _numbers("depths", depths, count)
        places = np.full((count, 2), np.nan) if points is None else points
        kept = ~(np.isnan(sizes) & np.isnan(ways).all(axis=1))
        lengths = np.fromiter(map(math.hypot, *ways.T.tolist()), float, count)
        if (bad := kept & ~(np.isfinite(sizes) & np.isfinite(lengths) & (lengths > 0))).any():
            n = int(bad.argmax())
            raise ValueError(
                f"Contacts: entities {pairs[n].tolist()} have normal {ways[n].tolist()} and depth "
                f"{sizes[n]}; give a direction and a finite depth."
            )
        columns = pairs, ways / lengths[:, None], sizes, _numbers("points", places, count, 2)
        self._arrays = _Arrays(*(read_only(column[kept]) for column in columns))

    @property
    def entities(self) -> Array:
        """An (m, 2) array."""
        return self._read().entities

    @property
    def normals(self) -> Array:
        """An (m, 2) array of unit vectors, from the second entity towards the first."""
        return self._read().normals

    @property
    def depths(self) -> Array:
        """An (m,) array, in px."""
        return self._read().depths

    @property
    def points(self) -> Array:
        """An (m, 2) array."""
        return self._read().points

    def __len__(self) -> int:
        return len(self.depths)

    def __repr__(self) -> str:
        shown = (np.array2string(each, separator=", ", threshold=20) for each in self._read()[:3])
        return f"Contacts({', '.join(shown)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Contacts, tuple(self._read())

    def _read(self) -> _Arrays:
        if self._arrays is None:
            assert self._finder is not None
            self._arrays = self._finder.describe(self._planes)
        return self._arrays


def _numbers(name: str, value: ArrayLike, *shape: int) -> Array:
    wanted = f"Contacts.{name} must be numbers of shape {shape}, to match the entities"
    try:
        array = np.asarray(value, np.float64)
    except (TypeError, ValueError):
        raise ValueError(f"{wanted}, got {value!r:.80}.") from None
    if array.shape != shape and (array.size or shape[0]):
        raise ValueError(f"{wanted}, got {array.shape}.")
    return array.reshape(shape)


def merged(rows: Array, others: Array) -> Array:
    """Two arrays that are sorted by key, as one."""
    both = np.concatenate([rows, others], dtype=rows.dtype)
    return both.take(both["key"].argsort(kind="stable"))


class ContactFinder(EngineResource):
    """One world's narrow phase.

    Attributes:
        solved: The last step's planes, with the impulses that the next start from.
    """

    def __init__(self, colliders: Colliders) -> None:
        self._colliders, self._table = colliders, colliders.bodies
        self._found = self.solved = _NO_PLANES
        self._buffer, self._other_buffer = ContactPlane.zeros(64), ContactPlane.zeros(64)
        self._places = np.empty((0, 2))  # By row, where the bodies in the planes were found.
        self._issued: Callable[[], Contacts | None] = lambda: None
        self._supplied: tuple[Contacts, Array, int] | None = None

    def find(self, pairs: Pairs) -> Contacts:
        if (earlier := self._issued()) is not None:  # The game has kept it.
            earlier._arrays, earlier._finder = earlier._read(), None
        colliders, table = self._colliders, self._table
        rows, space = pairs._packed(colliders), colliders.settled_space()
        colliders.foresee()
        if len(self._places) != table.moving + 1:
            self._places = np.empty((table.moving + 1, 2))
        while True:
            count, may_be_hard = find_contacts(space, rows, self.solved, self._buffer, self._places)
            if count > MAX_CONTACTS:
                refuse_too_many_pairs(count, MAX_CONTACTS)
            if count < len(self._buffer):
                break
            self._buffer = with_room(_NO_PLANES, count + 1)
        contacts = Contacts.__new__(Contacts)
        contacts._finder, contacts._stamp, contacts._may_be_hard = self, table.stamp, may_be_hard
        contacts._planes = contacts._followed = self._found = self._buffer[:count]
        if colliders.poses.has_colliders:
            add_levers(space, self._found)
        self._issued = weakref.ref(contacts)
        return contacts

    def planes(self, contacts: Contacts) -> Array:
        """Rows of `ContactPlane`, sorted by key, for the bodies as they now are."""
        stamp = self._table.stamp
        if contacts._finder is self:
            if contacts._stamp != stamp:
                contacts._followed, contacts._stamp = self._follow(contacts._followed)[0], stamp
            return contacts._followed
        if self._supplied is None or self._supplied[0] is not contacts:
            self._supplied = contacts, self._pack(contacts), stamp
        elif self._supplied[2] != stamp:
            self._supplied = contacts, self._follow(self._supplied[1])[0], stamp
        return self._supplied[1]

    def rejoin(self, contacts: Contacts, dormant: Array) -> Array:
        """`planes`, from now on with those of some bodies that have just woken."""
        planes = merged(self.planes(contacts), self._follow(dormant)[0])
        if contacts._finder is self:
            contacts._followed = planes
        else:
            self._supplied = contacts, planes, self._table.stamp
        return planes

    def keep_impulses(self, planes: Array) -> None:
        if planes is self._found and planes is not self.solved:
            self._buffer, self._other_buffer = self._other_buffer, self._buffer
        self.solved = planes

    def describe(self, found: Array) -> _Arrays:
        (planes, kept), positions = self._follow(found), self._places.view(np.complex128)[:-1, 0]
        rows, then = (np.stack([each["a"], each["b"]], axis=1) for each in (planes, found[kept]))
        places = self._table.positions[rows]
        places[then < len(positions)] = positions[then[then < len(positions)]]
        overlaps = Overlap.zeros(2 * len(planes))
        if len(planes):
            corners = places.view(np.float64).reshape(-1, 2, 2)
            describe_contacts(self._colliders.space(), planes, corners, overlaps)
        real = ~np.isnan(overlaps["depth"])
        entities = np.stack(entities_of(planes["key"].repeat(2)[real]), axis=1)
        overlaps = overlaps[real]
        normals = np.stack([overlaps["nx"], overlaps["ny"]], axis=1) + 0.0  # No negative zeros.
        points = np.stack([overlaps["x"], overlaps["y"]], axis=1)
        return _Arrays(*map(read_only, (entities, normals, overlaps["depth"], points)))

    def begin_step(self, world: object) -> None:
        self._supplied = None

    def save(self) -> Array:
        return self.solved

    def restore(self, saved: Array) -> None:
        self.solved, self._supplied = saved, None

    def _pack(self, contacts: Contacts) -> Array:
        entities, normals, depths, points = contacts._read()
        if not len(entities):
            return _NO_PLANES
        planes, rows = ContactPlane.zeros(len(entities)), self._table.rows_of(entities)
        pack_contacts(self._colliders.settled_space(), rows, normals, depths, points, planes)
        planes = planes.compress(planes["role"] != DISCARDED)
        planes = planes.take(planes["key"].argsort(kind="stable"))
        number_and_warm_start(planes, self.solved)
        return planes

    def _follow(self, planes: Array) -> tuple[Array, Array]:
        """A copy of the planes whose colliders are still there, with their present rows."""
        bodies = self._table.data
        rows = self._table.rows_of(np.stack(entities_of(planes["key"]), axis=1))
        kept = (bodies["has"][rows] & COLLIDER).all(axis=1)
        planes, (a, b) = planes[kept], rows[kept].T
        planes["a"], planes["b"], planes["at_wall"] = a, b, bodies["kind"][b] != DYNAMIC
        planes["role"][bodies["kind"][a] != DYNAMIC] = EVENT_ONLY
        return planes, kept
