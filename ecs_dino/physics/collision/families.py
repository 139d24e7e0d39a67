"""Bodies that are attached to each other, however distantly, and so do not collide."""

from typing import Any

import numpy as np

from ecs_dino.ecs.table import NO_ROW, places_in
from ecs_dino.ecs.tables import Tables
from ecs_dino.jit.records import Array
from ecs_dino.physics.bodies.body import COLLIDER, IN_FAMILY
from ecs_dino.physics.bodies.table import BodyTable

_NOBODY = np.zeros(0, np.int64)


class Families:
    """Worked out from the components that have `attached_to`, so it is no part of the state.

    Attributes:
        keys: Sorted. Each is a member's entity, above the number of its family.
        watched: While this is empty, there is no need to `refresh`.
    """

    def __init__(self, tables: Tables, bodies: BodyTable) -> None:
        self._tables, self._bodies, self.keys = tables, bodies, _NOBODY
        self.watched = tables.watched
        self._made_for: object = None

    def refresh(self) -> bool:
        """Returns whether it has made `keys` anew."""
        links = []
        for layout in self.watched:
            if (name := layout.options.attached_to) and self._tables.count(layout.owner):
                links.append(self._links(layout.owner, name))
        if not (links or len(self.keys)):
            return False
        made_for = self._bodies.version, [column.tobytes() for each in links for column in each[:2]]
        if made_for == self._made_for:
            return False
        self._made_for, has = made_for, self._bodies.columns["has"]
        if len(self.keys):
            has &= np.uint16(0xFFFF ^ IN_FAMILY)
        self.keys = _NOBODY
        if links:
            children, parents, rows = map(np.concatenate, zip(*links, strict=True))
            if (collides := has[rows] & COLLIDER != 0).any():
                self._list(children[collides], rows[collides], _roots(children, parents)[collides])
        return True

    def _links(self, kind: Any, name: str) -> tuple[Array, Array, Array]:
        """Each child, its parent and its row of the bodies."""
        rows = self._tables.rows(kind)
        return rows["entity"], rows[kind._fields[name].column], rows["body"]

    def _list(self, children: Array, rows: Array, roots: Array) -> None:
        heads, families = np.unique(roots, return_inverse=True)
        head_rows = self._bodies.rows_of(heads)
        has = self._bodies.columns["has"]
        [kept] = np.nonzero((head_rows != NO_ROW) & (has[head_rows] & COLLIDER != 0))
        has[np.concatenate([rows, head_rows[kept]])] |= IN_FAMILY
        self.keys = np.sort(np.concatenate([children << 32 | families, heads[kept] << 32 | kept]))


def _roots(children: Array, parents: Array) -> Array:
    """The furthest ancestor of each. Every round doubles the reach."""
    order = children.argsort()
    for _ in range(len(children).bit_length()):
        places, is_child = places_in(children[order], parents)
        if not is_child.any():
            break
        parents = np.where(is_child, parents[order[places]], parents)
    return parents
