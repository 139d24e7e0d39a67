"""What the broad phase hands to the narrow phase."""

import sys
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ecs_dino._tolerances import CONTACT_MARGIN, MAX_CONTACTS
from ecs_dino.ecs.resources import StageData
from ecs_dino.jit.compiler import calls, inlined, kernel
from ecs_dino.jit.records import Array, Array2, Rows
from ecs_dino.physics.bodies.body import COLLIDER, STATIC, UNSIMULATED, Body, is_finite
from ecs_dino.physics.bodies.table import BodyTable
from ecs_dino.physics.collision.broad import STATIC_REACH, Pair, comes_first, entities_of, key_of
from ecs_dino.physics.collision.colliders import Colliders
from ecs_dino.physics.collision.space import (
    STATICS,
    Space,
    layers_agree,
    start_of,
    swept_box,
    swing_of,
)
from ecs_dino.spatial.box_tree import grown, meets
from ecs_dino.spatial.index import refuse_too_many_pairs


@calls(sys.modules[__name__])
class Pairs(StageData):
    """The pairs of entities whose colliders may meet in this step: `world.resources[Pairs]`.

    The narrow phase drops repeats, two statics, layers that disagree and entities that are gone.

    Args:
        entities: An (m, 2) array or list of entity ids, in any order.
    """

    # The built-in stages pass only rows of `Pair`, which hold while the table's stamp does.
    _entities: Array | None = None
    _table: BodyTable | None = None
    _rows: Array
    _stamp: int

    def __init__(self, entities: ArrayLike) -> None:
        self._entities = checked_entities("Pairs", entities)

    @property
    def entities(self) -> Array:
        """An (m, 2) array, read-only. To change the pairs, store a new `Pairs`."""
        if self._entities is None:
            self._entities = read_only(np.stack(entities_of(self._rows["key"]), axis=1))
        return self._entities

    def __len__(self) -> int:
        return len(self._rows if self._entities is None else self._entities)

    def __repr__(self) -> str:
        return f"Pairs({np.array2string(self.entities, separator=', ', threshold=20)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Pairs, (self.entities,)

    def _leave_buffer(self) -> None:
        """The game has kept these pairs, and their rows are about to be overwritten."""
        self._entities, self._table = self.entities, None

    def _packed(self, colliders: Colliders) -> Array:
        """Rows of `Pair`, sorted, just as the built-in broad phase would list them."""
        table = colliders.bodies
        if self._table is table and self._stamp == table.stamp:
            return self._rows
        pairs = Pair.zeros(len(self))
        if not len(pairs):
            return pairs
        space = colliders.settled_space(STATICS)
        colliders.foresee()
        count, broken = pack_pairs(space, table.rows_of(self.entities), pairs)
        if broken:
            table.check_finite(int(pairs["a"][count]))
        pairs = pairs[np.unique(pairs["key"][:count], return_index=True)[1]]
        refuse_too_many_pairs(len(pairs), MAX_CONTACTS)
        return pairs


def read_only(array: Array) -> Array:
    """Over bytes, which nobody can make writable again."""
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


def checked_entities(class_name: str, entities: ArrayLike) -> Array:
    wanted = f"{class_name}.entities must be (m, 2) entity ids, as in [(ball, floor)]"
    try:
        array = np.asarray(entities)
    except ValueError:
        raise ValueError(f"{wanted}, got rows of several lengths.") from None
    if array.shape in ((0,), (0, 2)):
        return read_only(np.empty((0, 2), np.int64))
    if array.ndim != 2 or array.shape[1] != 2 or array.dtype.kind not in "iu":
        raise ValueError(f"{wanted}, got {entities!r:.80}.")
    refuse_too_many_pairs(len(array))
    return read_only(array.astype(np.int64))


@inlined
def can_pair(a: Body, b: Body) -> bool:
    """Row NO_ROW has no collider."""
    are_colliders = a.has & b.has & COLLIDER != 0
    return are_colliders and a.entity != b.entity and max(a.kind, b.kind) != STATIC


@inlined
def _paths_meet(space: Space, a: Body, b: Body) -> bool:
    """The broad phase's own test, so that spare pairs change no result."""
    (ax, ay), (bx, by), margin = start_of(a), start_of(b), CONTACT_MARGIN / 2
    box = swept_box(space.pieces[a.shape], ax, ay, a.x, a.y, margin + swing_of(space, a))
    margin += swing_of(space, b)
    if b.kind == STATIC:
        box, margin = grown(box, STATIC_REACH), 0.0
    other = swept_box(space.pieces[b.shape], bx, by, b.x, b.y, margin)
    return meets(other, box)


@kernel
def pack_pairs(space: Space, rows: Array2[np.int64], pairs: Rows[Pair]) -> tuple[int, bool]:
    """Returns how many pairs count, and whether the next one's `a` is a body that is not finite."""
    bodies, count = space.bodies, 0
    for n in range(len(rows)):
        first, second, pair = rows[n, 0], rows[n, 1], pairs[count]
        a, b = bodies[first], bodies[second]
        if not (can_pair(a, b) and layers_agree(a, b)):
            continue
        for row in (first, second):
            body = bodies[row]
            if body.kind == UNSIMULATED:
                body.prev_x, body.prev_y = body.x, body.y
            if not is_finite(body):
                pair.a = row
                return count, True
        if comes_first(b, a):
            first, second = second, first
        pair.key, pair.a, pair.b = key_of(bodies[first], bodies[second]), first, second
        count += _paths_meet(space, bodies[first], bodies[second])
    return count, False
