"""A digest of the simulation that is the same in every process."""

import hashlib
from collections.abc import Iterator
from typing import Any

from ecs_dino.ecs.core import Core
from ecs_dino.state.encoding import Encoder
from ecs_dino.state.forms import is_presentation, not_data
from ecs_dino.state.scope import (
    all_entities,
    is_simulated,
    simulated_systems,
    system_state,
)


def digest_parts(world: Core) -> dict[str, str]:
    """Each part of the simulation by name, as text that is equal only for equal state."""
    encoder = Encoder([world, *world.systems])
    for name, value in _named_parts(world):
        try:
            encoder.add(name, value)
        except TypeError as error:
            raise not_data(name, error) from None
    return encoder.texts()


def state_hash(parts: dict[str, str]) -> str:
    text = "\n".join(f"{name}={value}" for name, value in parts.items())
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def _named_parts(world: Core) -> Iterator[tuple[str, Any]]:
    present = all_entities(world).items()
    entities = {e: held for e, held in present if is_simulated(e) and world.exists(e)}
    yield "the clock", (world.steps, world.dt)
    yield "the list of entities", (list(entities), world._database.ids.upcoming)
    for entity, components in entities.items():
        yield from _by_name(components, f"of entity {entity}")
    for resource in world.resources._engine.values():
        yield from resource.digest()
    yield from _by_name(dict(world.resources), "in world.resources")
    stateful = [(system, system_state(system)) for system in simulated_systems(world)]
    for n, (system, state) in enumerate(entry for entry in stateful if entry[1] is not None):
        yield f"{type(system).__name__} (stateful system {n + 1})", state


def _by_name(parts: dict[type, Any], where: str) -> Iterator[tuple[str, Any]]:
    for kind in sorted(parts, key=lambda kind: (kind.__name__, kind.__qualname__)):
        if not is_presentation(parts[kind]):
            yield f"{kind.__qualname__} {where}", parts[kind]
