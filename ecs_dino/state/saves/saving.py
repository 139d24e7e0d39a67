"""`world.save`: what of a world goes into the file."""

import inspect
import os
from pathlib import Path
from typing import Any

from ecs_dino._garbage import without_collection
from ecs_dino.ecs.core import Core
from ecs_dino.ecs.randomness import Randomness
from ecs_dino.ecs.resources import Resource
from ecs_dino.state.attributes import ENGINE_ATTRIBUTES, state_of
from ecs_dino.state.census import world_singletons
from ecs_dino.state.saves.classes import Classes, is_left_out, outlives_a_load
from ecs_dino.state.saves.crowds import write_crowds
from ecs_dino.state.saves.file import SAVE
from ecs_dino.state.saves.writer import Writer
from ecs_dino.state.scope import (
    RESOURCES,
    is_simulated,
    named_systems,
    objects_of,
    place_of,
    system_state,
)


def save(world: Core, path: str | os.PathLike[str], head: object, *, embed: bool) -> None:
    target = Path(path).absolute()

    def write() -> None:
        with without_collection():  # It makes many objects, and no garbage.
            advice = "; set `saved = False` on what the game can make again"
            SAVE.write(target, _content(world, target, embed), advice, head)

    world._between_steps(write)


def left_out(parts: dict[type, Any]) -> dict[type, Any]:
    return {kind: part for kind, part in parts.items() if is_left_out(type(part))}


def _content(world: Core, path: Path, embed: bool) -> dict[str, Any]:
    classes, systems = Classes(world), named_systems(world)
    writer = Writer(classes, embed=embed)
    makers = [] if embed else [r for r in world.resources.values() if isinstance(r, Resource)]
    rebuilt = {entity for each in makers for entity in each.entities_to_rebuild(world)}
    for number, singleton in enumerate(world_singletons(world)):
        writer.reserve(singleton, ["fixture", number])
    for name, system in systems.items():
        writer.reserve(system, ["system", name])
    owners = {
        entity: parts
        for entity, parts in objects_of(world).items()
        if (is_simulated(entity) or not left_out(parts)) and entity not in rebuilt
    }
    crowds = write_crowds(owners, classes, writer)
    for parts in owners.values():
        for part in parts.values():
            if classes.can_make(type(part)):
                writer.reserve(part)
    saved = {entity: _parts(writer, classes, path, entity, owners[entity]) for entity in owners}
    states = {}
    for name, system in systems.items():
        if not outlives_a_load(system):
            try:
                if (state := _system_state(system)) is not None:
                    states[name] = writer.finished(
                        writer.state(type(system), state, is_system=True)
                    )
            except TypeError as error:
                raise _refusal(writer, path, name, "", error) from None
    writer.is_lenient = True  # An old event that holds a function should not stop a save.
    engine = {
        kind.__name__: {
            "version": resource.save_version,
            "state": writer.finished(writer.value(state)),
        }
        for kind, resource in world.resources._engine.items()
        if not rebuilt or kind is Randomness  # The others refer to what is left out.
        if (state := resource.save()) is not None
    }
    first = world._first_resources
    return {
        "dt": world.dt,
        "steps": world.steps,
        "next_entity": world._database.ids.upcoming,
        "doomed": sorted(map(int, world._database.pending_delete)),
        "began_with": [kind.__name__ for kind in (world.resources if first is None else first)],
        "resources": saved.pop(RESOURCES),
        "entities": saved,
        "crowds": crowds,
        "systems": states,
        "engine": engine,
        "values": writer.entries,
    }


def _system_state(system: Any) -> Any:
    """One that has no attributes yet is saved too, since it may gain some."""
    state = system_state(system)
    if inspect.isfunction(type(system).__getstate__):  # It has its own.
        return state
    if type(state) is tuple:  # It has slots.
        return {
            name: value for name, value in state_of(system).items() if name not in ENGINE_ATTRIBUTES
        }
    return state or {}


def _parts(
    writer: Writer, classes: Classes, path: Path, entity: int, parts: dict[type, Any]
) -> dict[str, Any]:
    """What is left out is still listed, as null, so that a load knows where it belongs."""
    saved: dict[str, Any] = {}
    for kind, part in parts.items():
        if is_left_out(type(part)):
            saved[kind.__name__] = None
            continue
        try:
            saved[classes.name(kind)] = writer.reserved(part)
        except TypeError as error:
            raise _refusal(writer, path, kind.__name__, f" {place_of(entity)}", error) from None
    return saved


def _refusal(writer: Writer, path: Path, name: str, where: str, error: Exception) -> TypeError:
    return TypeError(
        f"Cannot save {'.'.join([name, *writer.path[:6]])}{where} to {path}: {error}. "
        "To leave a class out of saves, set `saved = False` on it."
    )
