"""A digest of the simulation that is the same in every process."""

import enum
import hashlib
import types
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ecs_dino.ecs import esper_bridge
from ecs_dino.ecs.stored import Stored
from ecs_dino.geometry import Shape
from ecs_dino.state.scope import (
    all_entities,
    is_presentation,
    is_simulated,
    simulated_systems,
    system_state,
    uncopyable,
)

if TYPE_CHECKING:
    from ecs_dino.world import World

_NAMED = (type, types.FunctionType, types.BuiltinFunctionType, types.MethodType)


def digest_parts(world: "World") -> dict[str, str]:
    """Each part of the simulation by name, as text that is equal only for equal state."""
    encoder = _Encoder(world)
    parts = {}
    for name, value in _named_parts(world):
        try:
            parts[name] = encoder.encode(value)
        except TypeError as error:
            raise uncopyable(name, error) from None
    return parts


def state_hash(parts: dict[str, str]) -> str:
    text = "\n".join(f"{name}={value}" for name, value in parts.items())
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def _named_parts(world: "World") -> Iterator[tuple[str, Any]]:
    entities = {e: held for e, held in all_entities(world).items() if is_simulated(e)}
    with world:
        next_id = esper_bridge.next_id()
    yield "the clock", (world.steps, world.dt)
    yield "the list of entities", (list(entities), next_id)
    for entity, components in entities.items():
        for kind in sorted(components, key=lambda kind: (kind.__name__, kind.__qualname__)):
            if not is_presentation(components[kind]):
                yield f"{kind.__qualname__} of entity {entity}", components[kind]
    yield "world.random", np.array(world.random.getstate()[1], "<u8")
    stateful = [(system, system_state(system)) for system in simulated_systems(world)]
    for n, (system, state) in enumerate(entry for entry in stateful if entry[1] is not None):
        yield f"{type(system).__name__} (stateful system {n + 1})", state


class _Encoder:
    def __init__(self, world: "World") -> None:
        self._inside = {id(world), *map(id, world.systems)}

    def encode(self, value: Any) -> str:
        if isinstance(value, enum.Enum):
            return f"{type(value).__name__}.{value.name}"
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, int | float | complex | str | bytes):
            return repr(value)
        if isinstance(value, _NAMED):
            return value.__qualname__
        if id(value) in self._inside or is_presentation(value):
            return f"<{type(value).__name__}>"
        self._inside.add(id(value))
        try:
            return self._encode_container(value)
        finally:
            self._inside.remove(id(value))

    def _encode_container(self, value: Any) -> str:
        if isinstance(value, np.ndarray):
            if value.dtype.kind not in "biufc":
                return self.encode(value.tolist())
            return f"{value.dtype.str}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
        if isinstance(value, list | tuple):
            return f"[{','.join(map(self.encode, value))}]"
        if isinstance(value, set | frozenset):
            return f"{{{','.join(sorted(map(self.encode, value)))}}}"
        if isinstance(value, Mapping):
            return f"{{{','.join(sorted(map(self.encode, value.items())))}}}"
        if isinstance(value, Shape):
            return self.encode(value._key)
        if isinstance(value, Stored):
            return self.encode(value.__getstate__())
        # Whatever pickle would store, which honours __getstate__ and refuses locks and files.
        recipe = value.__reduce_ex__(4)
        if isinstance(recipe, str):
            return recipe
        return self.encode(
            [list(part) if isinstance(part, Iterator) else part for part in recipe[1:]]
        )
