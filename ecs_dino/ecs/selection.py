"""`world.select`: components as aligned numpy arrays."""

import dataclasses
import operator
from typing import Any

import numpy as np

from ecs_dino.checks import unknown
from ecs_dino.ecs.derived import DerivedComponent
from ecs_dino.ecs.fields import Field, dtype_for
from ecs_dino.ecs.matching import Match, MatchedRows, Matcher, Types, is_in_shared_row
from ecs_dino.ecs.stored import Stored
from ecs_dino.ecs.table import places_in
from ecs_dino.ecs.tables import Held
from ecs_dino.jit.records import Array


class Arrays:
    """One type's part of a selection. Each field is an array with a row for each entity."""

    # The gathered arrays are its `__dict__`, so reading one again runs no Python.
    __slots__ = ("__dict__", "_place")

    _place: "tuple[Selection, int]"

    def __getattr__(self, name: str) -> Array:
        if name.startswith("__") or name == "_place":
            raise AttributeError(name)
        selection, part = self._place
        array = self.__dict__[name] = selection.gather(part, name)
        return array

    def __setattr__(self, name: str, value: Any) -> None:
        if value is not (array := getattr(self, name)):  # It is after `+=`.
            selection, part = self._place
            selection.assign(part, name, array, value)


_set_place = vars(Arrays)["_place"].__set__


class Selection:
    """Gathers a field when it is first read, and at the end writes back what has changed."""

    def __init__(self, matcher: Matcher, kinds: Types, without: Types) -> None:
        self._matcher, self._kinds, self._without = matcher, kinds, without
        self._match: Match | None = None

    def __enter__(self) -> tuple[Any, ...]:
        if self._match is not None:
            raise RuntimeError("This selection is already open; call world.select again.")
        self._match = match = self._matcher.match(self._kinds, self._without)
        self._taken: list[tuple[int, Field, Array, Array]] = []  # With each array as it was read.
        self._views: list[Arrays] = []
        self._objects: dict[int, list[Any]] = {}
        for part, matched in enumerate(match.parts):
            self._views.append(view := Arrays())
            _set_place(view, (self, part))
            if matched.is_plain:  # Only stored components are noted as they leave.
                self._objects[part] = matched.components()
        self._departed: dict[int, Held] = {}
        self._matcher.tables.departures[id(self)] = self._departed
        return match.entities, *self._views

    def __iter__(self) -> Any:
        raise TypeError("Write `with world.select(A, B) as (entities, a, b):`, or use world.query.")

    def __exit__(self, error: object, *details: object) -> None:
        try:
            if error is None and self._taken:
                self._write_back()
        finally:
            del self._matcher.tables.departures[id(self)]
            for _, _, array, _ in self._taken:
                array.setflags(write=False)
            for view in self._views:
                view.__dict__.clear()
            self._match, self._views, self._objects, self._departed = None, [], {}, {}

    def gather(self, part: int, name: str) -> Array:
        if self._match is None:
            raise RuntimeError(
                f"{self._kinds[part].__name__}.{name} was used after its `with world.select` "
                "block, where it can no longer be written back."
            )
        field = self._field(part, name)
        matched, is_there = self._now(part)
        if part in self._objects:
            array = field.to_array([getattr(each, name) for each in self._objects[part]])
        elif is_there is None:
            array = _read(field, matched)
        else:
            gone = self._match.entities[~is_there].tolist()
            last = [getattr(self._last_seen(part, entity), name) for entity in gone]
            array = np.concatenate([_read(field, matched), field.to_array(last)])
            array = array[np.argsort(~is_there, kind="stable").argsort()]
        self._taken.append((part, field, array, array.copy()))
        return array

    def assign(self, part: int, name: str, array: Array, value: Any) -> None:
        field = self._field(part, name)
        try:
            field.assign(array, value)
        except TypeError:
            raise TypeError(f"{field.label} holds {array.dtype}, got {value!r:.60}.") from None
        except ValueError as error:
            if field.label in str(error):
                raise
            raise ValueError(
                f"{field.label} takes one value, or an array of shape {array.shape}, "
                f"got {getattr(value, 'shape', value)!r:.60}."
            ) from None

    def _field(self, part: int, name: str) -> Field:
        kind: Any = self._kinds[part]
        fields = (
            _plain_fields(kind, self._objects[part], name)
            if part in self._objects
            else kind._fields
        )
        if name not in fields:
            known = (each for each in fields if not each.startswith("_"))
            raise AttributeError(str(unknown(f"field of {kind.__name__}:", name, known)))
        return fields[name]

    def _now(self, part: int) -> tuple[MatchedRows, Array | None]:
        """Where those components are that are still there, and which those are if not all."""
        matcher, match = self._matcher, self._match
        assert match is not None
        if matcher.tables.changed:
            matcher.tables.sync_from_esper()
        if matcher.holds(match):
            return match.parts[part], None
        [matched] = matcher.match((self._kinds[part],)).parts
        places, is_there = places_in(matched.entities, match.entities)
        layout = getattr(matched.kind, "_layout", None)
        for entity, before in self._departed.items():  # One that was replaced is gone too.
            if (
                layout in before
                and matcher.tables.held.get(entity, before).get(layout) is not before[layout]
            ):
                is_there &= match.entities != entity
        return matched.subset(places[is_there]), None if is_there.all() else is_there

    def _last_seen(self, part: int, entity: int) -> Any:
        kind: Any = self._kinds[part]
        held = self._departed.get(entity) or self._matcher.tables.held[entity]
        if issubclass(kind, Stored):
            return held[kind._layout]
        components = {layout.owner: component for layout, component in held.items()}
        return kind._of(components, self._matcher.dt) or kind()

    def _write_back(self) -> None:
        """Check everything first, so that a bad value leaves the world as it was."""
        writes, derived = [], []
        for part, field, array, before in self._taken:
            changed = _differences(array, before)
            is_derived, count = (
                issubclass(self._kinds[part], DerivedComponent),
                np.count_nonzero(changed),
            )
            if not (count or is_derived):
                continue
            matched, is_there = self._now(part)
            if is_there is not None:
                array, changed = array[is_there], changed[is_there]
            if is_derived:
                derived.append((field, matched, array, changed))
            if count < len(array) or is_there is not None:
                matched, array = _chosen(matched, array, changed)
            if len(array):
                _check(field, matched.entities, array)
                if not is_derived:
                    writes.append((field, matched, array))
        # Moving a Position changes its Velocity, whose array must have the last word.
        moves = bool(derived) and any(is_in_shared_row(matched.kind) for _, matched, _ in writes)
        undisturbed = [field.gather(matched) if moves else None for field, matched, _, _ in derived]
        for write in writes:
            _write(*write)
        for (field, matched, array, changed), then in zip(derived, undisturbed, strict=True):
            if then is not None:
                changed |= _differences(field.gather(matched), then)
            if count := np.count_nonzero(changed):
                _write(
                    field,
                    *(
                        (matched, array)
                        if count == len(array)
                        else _chosen(matched, array, changed)
                    ),
                )


def _chosen(matched: MatchedRows, array: Array, changed: Array) -> tuple[MatchedRows, Array]:
    places = np.flatnonzero(changed)
    return matched.subset(places), array[places]


def _write(field: Field, matched: MatchedRows, array: Array) -> None:
    if field.is_in_table and matched.table is not None:
        field.scatter(matched, array)
    else:
        for each, value in zip(matched.components(), field.to_values(array), strict=True):
            setattr(each, field.name, value)


def _plain_fields(kind: type, objects: list[Any], wanted: str) -> dict[str, Field]:
    """Those of a class that has no columns. If it is no dataclass, only its objects can tell."""
    if dataclasses.is_dataclass(kind):
        hints = {each.name: each.type for each in dataclasses.fields(kind)}
    else:
        hints = dict.fromkeys(dir(objects[0]) if objects else [wanted], "")
    fields = {name: Field(kind.__name__, name) for name in hints}
    if wanted in fields:
        kinds = {type(getattr(each, wanted)) for each in objects}
        fields[wanted].dtype = dtype_for(hints[wanted] or (float if kinds == {float} else None))
    return fields


def _read(field: Field, matched: MatchedRows) -> Array:
    if field.is_in_table and matched.table is not None:
        return field.gather(matched)
    return field.to_array([getattr(each, field.name) for each in matched.components()])


def _differences(array: Array, before: Array) -> Array:
    kind = array.dtype.char
    if kind == "O":
        return np.fromiter(map(operator.is_not, array, before), bool, len(array))
    if kind == "d":  # By their bits, or a NaN that was only read would differ.
        array, before = array.view(np.int64), before.view(np.int64)
    changed: Array = array != before
    return np.asarray(changed.any(axis=1)) if changed.ndim > 1 else changed


def _check(field: Field, entities: Array, array: Array) -> None:
    if not field.is_acceptable(array):
        for entity, value in zip(entities.tolist(), field.to_values(array), strict=True):
            field.check_value(f"{field.label} of entity {entity}", value)
