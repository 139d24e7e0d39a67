"""`world.load`. It loads into a spare world first, so that a bad file changes nothing."""

import itertools
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ecs_dino._garbage import without_collection
from ecs_dino.checks import whole
from ecs_dino.ecs.core import Core
from ecs_dino.ecs.decoration import FIRST_DECORATION, Decoration
from ecs_dino.ecs.resources import Resource
from ecs_dino.files import BadFile
from ecs_dino.files.packed import Unfit
from ecs_dino.state.attributes import blank, write_state
from ecs_dino.state.census import world_singletons
from ecs_dino.state.forms import is_presentation
from ecs_dino.state.population import is_frozen, put_back_entities
from ecs_dino.state.saves.classes import Classes, is_left_out, outlives_a_load
from ecs_dino.state.saves.crowds import Crowd, entries_of
from ecs_dino.state.saves.file import SAVE
from ecs_dino.state.saves.reader import Reader
from ecs_dino.state.saves.saving import left_out
from ecs_dino.state.scope import RESOURCES, Objects, is_simulated, named_systems, objects_of


def load(
    world: Core,
    path: str | os.PathLike[str],
    dropped: Iterable[str],
    renamed: Mapping[str, str | type],
    spare: Core,
) -> None:
    """`spare` is a new world with no systems."""
    world._database.require_open()
    names = {dropped} if isinstance(dropped, str) else set(dropped)
    classes = Classes(
        world, {old: getattr(new, "__name__", str(new)) for old, new in renamed.items()}
    )
    empty = {kind: resource.save() for kind, resource in spare.resources._engine.items()}
    try:
        with without_collection():
            saved = _rehearsed(SAVE.read(Path(path)), world, classes, names, spare)
    except Unfit as error:
        raise BadFile(f"Cannot load {os.fspath(path)}: {error}.") from error.__cause__

    def finish() -> None:
        with without_collection():
            saved.put_into(world, empty)

    world._between_steps(finish)


def _rehearsed(
    content: dict[str, Any], world: Core, classes: Classes, dropped: set[str], spare: Core
) -> "_SavedGame":
    try:
        saved = _SavedGame(content, world, classes, dropped)
        saved.put_into(spare, {})
    except Unfit:
        raise
    except FileNotFoundError as error:
        raise Unfit(f"it names art that the game lacks. {str(error).rstrip('.')}") from error
    except Exception as error:  # A whole file can still be wrong in any way at all.
        raise Unfit(f"it has bad data ({type(error).__name__}: {error})") from error
    try:
        for resource in spare.resources.values():
            if isinstance(resource, Resource):
                resource.check_before_load(world)
    except ValueError as error:
        raise Unfit(str(error).rstrip(".")) from error
    return saved


class _SavedGame:
    def __init__(
        self, content: dict[str, Any], world: Core, classes: Classes, dropped: set[str]
    ) -> None:
        if content["dt"] != world.dt:
            raise Unfit(f"it has a dt of {content['dt']!r:.30}, and this world has {world.dt}")
        self._content, self._world, self._dropped = content, world, dropped
        self._classes = classes
        self._steps = whole("steps", content["steps"])
        self._next_entity = whole("next_entity", content["next_entity"])
        self._owners = {int(entity): parts for entity, parts in content["entities"].items()}
        self._crowds: list[Crowd] = []
        reader = Reader(content["values"], classes, dropped, [], {})
        for data in content.get("crowds", ()):
            if (crowd := Crowd.read(data, reader, classes)) is None:
                self._owners |= entries_of(data, content["values"])
            else:
                self._crowds.append(crowd)
        entities = [*self._owners, *(e for crowd in self._crowds for e in crowd.entities)]
        if len(set(entities)) != len(entities):
            raise ValueError("an entity is listed twice")
        for entity in entities:
            if type(entity) is not int or not (
                0 < entity < self._next_entity or FIRST_DECORATION <= entity < 1 << 62
            ):
                raise ValueError(f"there can be no entity {entity}")
        self._owners = {RESOURCES: content["resources"], **self._owners}
        self._pending_delete = set(content["doomed"]).intersection(entities)
        self._began_with = {classes.renamed.get(name, name) for name in content["began_with"]}

    def put_into(self, target: Core, empty: dict[type, Any]) -> None:
        """`empty` has the state for any part of the engine that the file cannot supply."""
        content, is_real = self._content, target is self._world
        systems = named_systems(self._world)
        reader = Reader(
            content["values"], self._classes, self._dropped, world_singletons(target), systems
        )
        present = objects_of(self._world)
        if is_real:
            target._starting_resources()
            target._database.pending_delete.clear()
            target._lifecycle.discard([e for e in present if not _stays(e, present[e])])
        objects = self._objects(reader, present, is_real)
        states = dict(self._system_state(reader, name) for name in content["systems"])
        if is_real:
            self._write_systems(systems, states)
            self._keep_unsaved(objects, present)
        resources = objects.pop(RESOURCES)
        for kind in target.resources:
            del target.resources[kind]
        target.resources.update(resources)
        target.resources._empty_stage_data()
        put_back_entities(target, dict(sorted(objects.items())))
        target._database.ids.upcoming, target.steps = self._next_entity, self._steps
        target._database.pending_delete.update(self._pending_delete & objects.keys())
        reader.is_lenient = True  # Old events may be of classes that are gone.
        for kind, resource in target.resources._engine.items():
            part = content["engine"].get(kind.__name__)
            if part is not None and part["version"] == resource.save_version:
                resource.restore(reader.value(part["state"]))
            elif empty.get(kind) is not None:
                resource.restore(empty[kind])
        if is_real:
            target._restored()

    def _objects(self, reader: Reader, present: Objects, may_reuse: bool) -> Objects:
        """Where an entity has the same class already, that object lives on, as in a restore."""
        listed: dict[int, dict[type, Any]] = {entity: {} for entity in self._owners}
        unwritten, taken, crowded = [], set(), Objects()
        leaving = {e: parts for e, parts in present.items() if may_reuse and not _stays(e, parts)}
        for (
            crowd
        ) in self._crowds:  # They have been checked, so one of each will do for a rehearsal.
            crowded.update(crowd.objects(leaving, None if may_reuse else 1))

        def component_of(entity: int, kind: Any) -> Any:
            if kind is not None and entity in listed:
                return reader.value(listed[entity][kind])
            return kind and (crowded[entity][kind] if may_reuse else self._sample(entity, kind))

        reader.component_of = component_of
        for entity, parts in self._owners.items():
            now = present.get(entity, {})
            now = {} if entity != RESOURCES and _stays(entity, now) else now
            for name, data in parts.items():
                what = "resource" if entity == RESOURCES else "component"
                key = None if data is None else reader.kind(name, what)
                if key is None or is_left_out(key):
                    continue
                listed[entity][key] = data
                entry: Any = self._content["values"][data["@"]] if type(data) is dict else [None]
                if entry[0] != "object" or data["@"] in reader.made:
                    continue
                if (kind := reader.data_kind(entry[1])) is None:
                    del listed[entity][key]
                    continue
                live = now.get(key)
                is_reused = may_reuse and type(live) is kind and id(live) not in taken
                is_reused = is_reused and not is_frozen(live)
                made = reader.made[data["@"]] = live if is_reused else blank(kind)
                taken.add(id(made))
                unwritten.append((made, entry[2], live))
        for made, state, live in unwritten:
            write_state(made, reader.state(type(made), state, live))
        return crowded | {
            entity: {key: reader.value(data) for key, data in parts.items()}
            for entity, parts in listed.items()
        }

    def _sample(self, entity: int, kind: type) -> Any:
        [crowd] = (each for each in self._crowds if entity in each.entities)
        return dict(crowd.objects({}, 1))[crowd.entities[0]][kind]

    def _system_state(self, reader: Reader, name: str) -> tuple[int, Any]:
        """By the id of the system."""
        data = self._content["systems"][name]
        if (system := reader.system(name, is_needed=data != {"fields": {}})) is None:
            return 0, None
        state = reader.state(type(system), data, system, is_system=True)
        if not (isinstance(state, dict) or hasattr(system, "__setstate__")):
            raise Unfit(f"its {name} has a state that only a __setstate__ could take")
        return id(system), state

    def _write_systems(self, systems: dict[str, Any], states: dict[int, Any]) -> None:
        for system in systems.values():
            if id(system) in states and not outlives_a_load(system):
                write_state(system, states[id(system)])

    def _keep_unsaved(self, objects: Objects, present: Objects) -> None:
        """Add to what was loaded those of the world's objects that outlive a load."""
        world, resources = self._world, present.pop(RESOURCES)
        added = {k for k in world._starting_resources() if k.__name__ not in self._began_with}
        for kind, resource in resources.items():
            if kind in added or outlives_a_load(resource):
                objects[RESOURCES].setdefault(kind, resource)
        first = max(next(world._decoration_ids), max(objects) + 1)
        ids = world._decoration_ids = itertools.count(first)
        for entity, parts in present.items():
            unsaved = left_out(parts)
            if _stays(entity, parts):
                if entity in objects:
                    objects[next(ids)] = objects.pop(entity)
            elif unsaved and all(kind.__name__ in self._owners.get(entity, ()) for kind in unsaved):
                objects[entity] |= unsaved
            elif unsaved and all(k in unsaved or is_presentation(parts[k]) for k in parts):
                objects[next(ids)] = parts | {Decoration: Decoration()}  # Its id is the save's.


def _stays(entity: int, parts: dict[type, Any]) -> bool:
    return not is_simulated(entity) and bool(left_out(parts))
