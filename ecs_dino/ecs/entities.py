"""The part of a World that makes, changes and finds entities."""

import copy
import itertools
import operator
from collections.abc import Iterable, Sequence
from typing import Any, Self, TypeVar, overload

from ecs_dino.ecs.decoration import FIRST_DECORATION, Decoration
from ecs_dino.ecs.derived import DerivedComponent
from ecs_dino.ecs.esper_bridge import Components, Database
from ecs_dino.ecs.lifecycle import Lifecycle
from ecs_dino.ecs.matching import Matcher, Types
from ecs_dino.ecs.requirements import admit, for_an_entity, refuse_non_component
from ecs_dino.ecs.selection import Selection
from ecs_dino.ecs.spawn_plan import SpawnPlan
from ecs_dino.ecs.stored import Stored
from ecs_dino.ecs.tables import Tables
from ecs_dino.jit.records import Array

_A = TypeVar("_A")
_B = TypeVar("_B")
_C = TypeVar("_C")
_MOST_PLANS = 1024
Without = type | Iterable[type]


class Entities:
    def __init__(self, dt: float) -> None:
        self._dt, self._database = dt, Database()
        self._tables = Tables(self._database)
        self._matcher = Matcher(self._database, self._tables, dt)
        self._lifecycle = Lifecycle(self, self._database, self._tables)
        self._decoration_ids = itertools.count(FIRST_DECORATION)
        self._plans: dict[Types, SpawnPlan] = {}

    def __enter__(self) -> Self:
        """Make plain `esper.*` calls address this world. Other threads' worlds wait meanwhile."""
        self._database.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._database.__exit__()

    def close(self) -> None:
        """Free the world now, not when it is garbage. Components keep their values."""
        self._database.close()

    def spawn(self, *components: Any) -> int:
        database, tables = self._database, self._tables
        if database.is_closed or tables.changed:
            database.require_open()
            tables.sync_from_esper()
        kinds = tuple(map(type, components))
        plan = self._plans.get(kinds)
        if plan is None or plan.needs_admitting:
            plan, held = self._admit(components)
            components = tuple(held.values())
        else:
            held = dict(zip(kinds, components))  # noqa: B905  A keyword would add to the cost.
        stored = [*itertools.compress(components, plan.is_stored)]
        for component in stored:
            if component._slot is not None:
                self._admit(components)  # Raises, naming its entity.
        entity = next(self._decoration_ids if plan.is_decoration else database.ids)
        database.create(entity, held)
        if plan.bind is not None:
            tables.held[entity] = plan.bind(entity, stored)
        elif stored:
            tables.attach(entity, stored)
        if plan.has_hooks:
            self._lifecycle.spawned([entity])
        return entity

    def _admit(self, components: Sequence[Any]) -> tuple[SpawnPlan, Components]:
        """Check a new entity's components, and add those that they need."""
        held = _by_type([*map(for_an_entity, components)])
        admit(held, components, self._database, Decoration in held)
        if (kinds := tuple(held)) not in self._plans:
            if len(self._plans) == _MOST_PLANS:
                self._plans.clear()
            self._plans[kinds] = SpawnPlan(kinds, self._tables)
        return self._plans[kinds], held

    def _replicate(self, original: int, count: int) -> list[int]:
        """Spawn copies of an entity that was spawned just now, and call no hooks."""
        database = self._database
        pattern = database.entities[original]
        plain = {kind: part for kind, part in pattern.items() if not isinstance(part, Stored)}
        extras = [_copied(plain) for _ in range(count if plain else 0)]
        ids = self._decoration_ids if original >= FIRST_DECORATION else database.ids
        entities = [next(ids) for _ in range(count)]
        copies = self._tables.replicate(original, entities)
        kinds = [type(component) for component in self._tables.held[original].values()]
        components = [dict(zip(kinds, held.values())) for held in copies]  # noqa: B905
        for held, extra in zip(components, extras, strict=False):
            held |= extra
        database.create_alike(entities, components)
        return entities

    def despawn(self, *entities: int) -> None:
        """Remove entities at once, and then those that go with them, such as their children.

        One that is already gone is passed over.
        """
        if self._tables.changed:
            self._tables.sync_from_esper()
        for entity in entities:
            if type(entity) is not int and isinstance(entity, Iterable):
                raise TypeError(f"Expected entity ids, got {entity!r}; unpack a list with *.")
        if self._tables.watched:
            self._lifecycle.despawn(entities)
        else:
            self._lifecycle.discard(entities)

    def exists(self, entity: int) -> bool:
        return self._database.exists(entity)

    def has(self, entity: int, *component_types: type) -> bool:
        """Whether the entity exists and has all these components."""
        _check_types(component_types)
        if not self._database.exists(entity):
            return False
        held = self._database.entities[entity]
        for kind in component_types:
            if kind not in held and self._derived(kind, held) is None:
                return False
        return True

    def get(self, entity: int, component_type: type[_A]) -> _A:
        """An entity's component. Raises KeyError if it has none."""
        try:
            component: _A = self._database.entities[entity][component_type]
        except (KeyError, TypeError):
            pass
        else:
            return component
        _check_types([component_type])
        derived: _A | None = self._derived(
            component_type, self._database.entities[self._require(entity)]
        )
        if derived is not None:
            return derived
        raise KeyError(f"Entity {entity} has no {component_type.__name__}.")

    def components(self, entity: int) -> tuple[Any, ...]:
        """All that an entity has. A view such as `Velocity` is not among them."""
        self._tables.sync_from_esper()
        return tuple(self._database.entities[self._require(entity)].values())

    @overload
    def single(self, a: type[_A], /, *, without: Without = ()) -> tuple[int, _A]: ...
    @overload
    def single(
        self, a: type[_A], b: type[_B], /, *, without: Without = ()
    ) -> tuple[int, _A, _B]: ...
    @overload
    def single(
        self, a: type[_A], b: type[_B], c: type[_C], /, *, without: Without = ()
    ) -> tuple[int, _A, _B, _C]: ...
    @overload
    def single(self, *component_types: type, without: Without = ()) -> tuple[Any, ...]: ...
    def single(self, *component_types: Any, without: Without = ()) -> Any:
        """The one row that `query` would give: `hero, health = world.single(Health)`.

        Raises:
            LookupError: There is none, or there are several.
        """
        if not component_types:
            raise TypeError("single needs at least one component type, as in single(Camera).")
        rows = self.query(*component_types, without=without)
        if len(rows) == 1:
            return rows[0]
        wanted = " and ".join(kind.__name__ for kind in component_types)
        wanted += "".join(f", and no {kind.__name__}" for kind in as_types(without))
        some = ", ".join(str(row[0]) for row in rows[:5]) + ", ..." * (len(rows) > 5)
        found = f"{len(rows):,} do: {some}" if rows else "none does"
        raise LookupError(f"world.single expected one entity to have {wanted}, but {found}.")

    @overload
    def query(self, a: type[_A], /, *, without: Without = ()) -> list[tuple[int, _A]]: ...
    @overload
    def query(
        self, a: type[_A], b: type[_B], /, *, without: Without = ()
    ) -> list[tuple[int, _A, _B]]: ...
    @overload
    def query(
        self, a: type[_A], b: type[_B], c: type[_C], /, *, without: Without = ()
    ) -> list[tuple[int, _A, _B, _C]]: ...
    @overload
    def query(self, *component_types: type, without: Without = ()) -> list[tuple[Any, ...]]: ...
    def query(self, *component_types: Any, without: Without = ()) -> Any:
        """The entities with all these components, by id: `for entity, a, b in query(A, B)`.

        `without` is a type, or several, that they must not have.
        """
        try:
            return self._database.cache[component_types, without].copy()
        except (KeyError, TypeError):
            key = as_types(component_types), as_types(without)
        found = self._database.cache.get(key)
        return (self._run_query(*key) if found is None else found).copy()

    def _run_query(self, kinds: Types, without: Types) -> list[tuple[Any, ...]]:
        database = self._database
        database.require_open()
        bases = [
            kind._depends_on[0] if issubclass(kind, DerivedComponent) else kind for kind in kinds
        ]
        rarest, *others = sorted(map(database.members, bases), key=len) or [set()]
        entities = sorted(rarest.intersection(*others).difference(*map(database.members, without)))
        held = list(map(database.entities.__getitem__, entities))
        columns: list[Any] = [
            [kind._of(each, self._dt) for each in held]
            if issubclass(kind, DerivedComponent)
            else map(operator.itemgetter(kind), held)
            for kind in kinds
        ]
        found = list(zip(entities, *columns, strict=True))
        relied_on = [*kinds, *without]
        for derived in (kind for kind in (*kinds, *without) if issubclass(kind, DerivedComponent)):
            relied_on += derived._depends_on
            if derived in kinds:
                found = [row for row in found if row[1 + kinds.index(derived)] is not None]
            if derived in without:
                found = [
                    row for row in found if not derived._of(database.entities[row[0]], self._dt)
                ]
        database.cache.keep((kinds, without), found, relied_on)
        return found

    def select(self, *component_types: type, without: Without = ()) -> Selection:
        """The fast twin of `query`: `with world.select(A, B) as (entities, a, b): a.x += b.y`.

        Each field is a numpy array with a row for each entity, in id order. It is a copy, made when
        first read. When the block ends, the values that changed are checked and written back, each
        to its own entity, so the block may spawn and despawn. After an error nothing is written.
        """
        if not component_types:
            raise TypeError("select needs at least one component type, as in select(Position).")
        return Selection(self._matcher, as_types(component_types), as_types(without))

    def columns(self, component_type: type) -> Array:
        """A writable structured array of every `Character`, `Intent` or other `@component`.

        It has a field for each number of the component, and `entity`, which writing does not
        change. As with `bodies`, read it again after adding or removing entities.
        """
        _check_types([component_type])
        if not issubclass(component_type, Stored) or component_type._layout.is_shared:
            raise TypeError(f"{component_type.__name__} has no table of its own; see world.bodies.")
        self._tables.sync_from_esper()
        return self._tables.table(component_type).lend()

    def add(self, entity: int, *components: Any) -> None:
        """Give an entity more components, replacing any of the same types."""
        self._tables.sync_from_esper()
        entity = self._require(entity)
        before = self._database.entities[entity]
        given = _by_type([*map(for_an_entity, components)])
        new = [part for kind, part in given.items() if before.get(kind) is not part]
        if any(isinstance(part, Decoration) for part in new) and entity < FIRST_DECORATION:
            raise ValueError("Decoration must be given to spawn, not added later.")
        held = before | _by_type(new)
        admit(held, new, self._database, entity >= FIRST_DECORATION, before)
        self._lifecycle.add(entity, {k: v for k, v in held.items() if before.get(k) is not v})

    def remove(self, entity: int, component_type: type[_A]) -> _A:
        """Take a component off an entity, which lives on, and return it."""
        self._tables.sync_from_esper()
        component = self.get(entity, component_type)
        if isinstance(component, DerivedComponent):
            raise TypeError(f"{component_type.__name__} is only a view of other components.")
        self._lifecycle.remove(int(entity), component_type)
        return component

    def _derived(self, kind: type, held: Components) -> Any:
        return kind._of(held, self._dt) if issubclass(kind, DerivedComponent) else None

    def _require(self, entity: int) -> int:
        self._database.require_open()
        if not self._database.exists(entity):
            raise KeyError(f"Entity {entity!r} does not exist.")
        return int(entity)

    def _delete_pending(self) -> None:
        if self._database.pending_delete:
            self._database.delete_pending()
        self._tables.sync_from_esper()


def _copied(components: Components) -> Components:
    return {kind: copy.deepcopy(component) for kind, component in components.items()}


def as_types(types: Without) -> Types:
    if type(types) is not tuple:
        types = (
            (*types,) if isinstance(types, Iterable) and not isinstance(types, type) else (types,)
        )
    _check_types(types)
    return types


def _check_types(component_types: Sequence[Any]) -> None:
    for component_type in component_types:
        if not isinstance(component_type, type):
            raise TypeError(
                f"Expected a component class, such as Position, got {component_type!r}."
            )


def _by_type(components: Sequence[Any]) -> Components:
    held = {type(component): component for component in components}
    if len(held) != len(components):
        kinds = [type(component) for component in components]
        repeated = next(part for part in components if kinds.count(type(part)) > 1)
        refuse_non_component(repeated)  # Two classes, or two shapes, are a slip of another kind.
        raise ValueError(f"An entity can have only one {type(repeated).__name__}.")
    return held
