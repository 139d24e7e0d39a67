"""The part of a World that says what touches, and what is at a place or along a path."""

import functools
import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ecs_dino.checks import (
    ALL_LAYERS,
    Point,
    integer,
    point,
    point_array,
    unknown,
)
from ecs_dino.ecs.table import places_in
from ecs_dino.geometry.shapes import Shape, checked_shape
from ecs_dino.jit.compiler import calls
from ecs_dino.jit.records import Array
from ecs_dino.physics.character_events import CharacterEvent
from ecs_dino.physics.collision.broad import sorted_pairs
from ecs_dino.physics.collision.events import CONTACT_KINDS, ContactEvent, contact_arrays
from ecs_dino.physics.queries.casts import cast_many, find_in_box, find_near, measure_pairs
from ecs_dino.physics.queries.queries import Hit, RayHits, Touching, checked_filter
from ecs_dino.world.bodies import BodyWorld
from ecs_dino.world.compiled_queries import COMPILED_METHODS, QueryServer

Filter = type | int | None
_NOBODY = np.zeros(0, np.int64)
_FEW = 64  # Entities that are quicker to look up one by one.


class QueryWorld(BodyWorld):
    _touching_facts: object = None  # While they hold, so do these answers:
    _touching_found: dict[tuple[Filter, Filter], tuple[Array, Array]]

    _compiled_methods = COMPILED_METHODS

    def _query_server(self, runs: Array) -> QueryServer:
        return QueryServer(self, runs)

    @property
    def events(self) -> list[ContactEvent]:
        """`events_of(ContactEvent)`: step by step, exits before enters.

        A system gets this step's if it runs after resolution, and else the last step's.
        """
        return self._log.read(ContactEvent)

    @property
    def character_events(self) -> list[CharacterEvent]:
        """`events_of(CharacterEvent)`: jumps, landings, crushes and damage."""
        return self._log.read(CharacterEvent)

    def events_between(
        self, first: Filter, second: Filter, kind: str = "enter"
    ) -> tuple[Array, Array, Array]:
        """The fast twin of `events`, as arrays: `bullets, enemies, normals = ...`.

        Args:
            first: A component type that the entity has now, an entity, or None for anything.
            second: Likewise, for the other entity. Each normal points from it to the first.
            kind: "enter" or "exit".
        """
        if kind not in CONTACT_KINDS:
            raise unknown("contact event", kind, CONTACT_KINDS)
        entries = self._log.between(*self._log.window)
        return contact_arrays(entries, kind, self._filter(first), self._filter(second))

    def touching_between(self, first: Filter, second: Filter) -> tuple[Array, Array]:
        """The fast twin of `touching`, as arrays: `spikes, victims = ...(Damage, Health)`.

        The filters are those of `events_between`. A pair that passes them both ways round is listed
        both ways. The order depends only on the entities and on how they move.
        """
        for each in (first, second):
            if isinstance(each, type) and not self._database.members(each):
                return _NOBODY, _NOBODY
        if self._tables.changed:
            self._tables.sync_from_esper()
        # Most steps end with the same pairs touching as the last one did.
        facts = self._database.version, self._touches.rows["key"].tobytes()
        if facts != self._touching_facts:
            self._touching_facts, self._touching_found = facts, {}
        are_types = isinstance(first, type) and isinstance(second, type)
        if (found := self._touching_found.get((first, second)) if are_types else None) is None:
            is_first, is_second = self._filter(first), self._filter(second)
            a, b = self._touches.both_ways()
            a, b = a[kept := is_first(a)], b[kept]
            found = a[kept := is_second(b)], b[kept]
            if are_types:
                self._touching_found[first, second] = found
        return found[0].copy(), found[1].copy()

    def _filter(self, wanted: Filter) -> Callable[[Array], Array]:
        if wanted is None:
            return lambda entities: np.ones(len(entities), bool)
        if not isinstance(wanted, type):
            return functools.partial(np.equal, integer("An entity", wanted))
        members = self._database.members(wanted)

        def are_members(entities: Array) -> Array:
            if len(entities) > _FEW + len(members):
                return places_in(self._database.sorted_members(wanted), entities)[1]
            return np.fromiter(map(members.__contains__, entities.tolist()), bool, len(entities))

        return are_members

    def report_contacts(self) -> None:
        """Update `touching` and emit the contact events now, and not at the end of the step.

        A system that resolves contacts calls this last, so that later systems see its results.
        """
        if not self._is_stepping:
            raise RuntimeError("Call world.report_contacts() from a system.")
        if self._tables.changed:
            self._tables.sync_from_esper()
        self._touches.report()

    def touching(self, entity: int) -> list[int]:
        """The entities that this one has entered and not yet exited, in id order."""
        return self._touches.of(entity)

    @calls(measure_pairs)
    def contacts(self) -> list[Touching]:
        """Every pair that has entered and not yet exited, measured where it is now."""
        return self._queries.measure(sorted_pairs(self._touches.rows["key"]))

    @calls(find_near)
    def query_point(
        self, xy: Point, *, layers: int = ALL_LAYERS,
        sensors: bool = True, ignore: int | None = None, dynamic: bool = True,
    ) -> list[int]:  # fmt: skip
        """The entities whose collider holds or touches a point, in id order."""
        return self._queries.at_point(
            point("xy", xy), checked_filter(layers, sensors, ignore, dynamic)
        )

    @calls(find_near, find_in_box)
    def query_region(
        self, corner: Point, opposite: Point, *, layers: int = ALL_LAYERS,
        sensors: bool = True, ignore: int | None = None, dynamic: bool = True, exact: bool = True,
    ) -> list[int]:  # fmt: skip
        """The entities whose collider overlaps the box between two corners, in id order.

        With `exact=False`, it is enough that their `bounds` overlap or touch it.
        """
        corners = point("corner", corner), point("opposite", opposite)
        return self._queries.in_region(
            *corners, checked_filter(layers, sensors, ignore, dynamic), exact
        )

    @calls(find_near)
    def query_shape(
        self, shape: Shape, xy: Point, *, layers: int = ALL_LAYERS,
        sensors: bool = True, ignore: int | None = None, dynamic: bool = True,
    ) -> list[int]:  # fmt: skip
        """The entities whose collider overlaps `shape` placed at `xy`, in id order."""
        baked, xy = checked_shape("shape", shape)._baked, point("xy", xy)
        return self._queries.overlapping(
            baked, xy, checked_filter(layers, sensors, ignore, dynamic)
        )

    @calls(find_near)
    def nearest(
        self, xy: Point, max_distance: float = math.inf, *, layers: int = ALL_LAYERS,
        sensors: bool = True, ignore: int | None = None, dynamic: bool = True,
    ) -> Hit | None:  # fmt: skip
        """The collider whose surface is closest to a point, if one is within `max_distance`."""
        xy, wanted = point("xy", xy), checked_filter(layers, sensors, ignore, dynamic)
        return self._queries.nearest(xy, max_distance, wanted)

    @calls(find_near)
    def nearest_all(
        self, xy: Point, max_distance: float, *, layers: int = ALL_LAYERS,
        sensors: bool = True, ignore: int | None = None, dynamic: bool = True,
    ) -> list[Hit]:  # fmt: skip
        """The closest part of every collider within `max_distance` of a point, nearest first."""
        xy, wanted = point("xy", xy), checked_filter(layers, sensors, ignore, dynamic)
        return self._queries.nearest_all(xy, max_distance, wanted)

    @calls(cast_many)
    def raycast(
        self, start: Point, end: Point, *, layers: int = ALL_LAYERS,
        sensors: bool = False, ignore: int | None = None, dynamic: bool = True,
    ) -> Hit | None:  # fmt: skip
        """The first collider on the segment from `start` to `end`."""
        hits = self._queries.cast(start, end, checked_filter(layers, sensors, ignore, dynamic))
        return hits[0] if hits else None

    @calls(cast_many)
    def raycast_all(
        self, start: Point, end: Point, *, layers: int = ALL_LAYERS,
        sensors: bool = False, ignore: int | None = None, dynamic: bool = True,
    ) -> list[Hit]:  # fmt: skip
        """Every collider on the segment, nearest first."""
        return self._queries.cast(
            start, end, checked_filter(layers, sensors, ignore, dynamic), every=True
        )

    @calls(cast_many)
    def raycast_many(
        self, starts: ArrayLike, ends: ArrayLike, *, layers: int = ALL_LAYERS,
        sensors: bool = False, ignore: int | None = None, dynamic: bool = True,
    ) -> RayHits:  # fmt: skip
        """`raycast` for (n, 2) arrays of starts and ends."""
        paths = point_array("starts", starts), point_array("ends", ends)
        return self._queries.cast_rays(*paths, checked_filter(layers, sensors, ignore, dynamic))

    @calls(cast_many)
    def shape_cast(
        self, shape: Shape, start: Point, end: Point, *, layers: int = ALL_LAYERS,
        sensors: bool = False, ignore: int | None = None, dynamic: bool = True,
    ) -> Hit | None:  # fmt: skip
        """The first collider that `shape` meets as it moves from `start` to `end`."""
        baked = checked_shape("shape", shape)._baked
        hits = self._queries.cast(
            start, end, checked_filter(layers, sensors, ignore, dynamic), baked
        )
        return hits[0] if hits else None
