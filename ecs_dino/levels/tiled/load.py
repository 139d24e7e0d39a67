"""Loading a Tiled map."""

import os
from collections.abc import Mapping
from pathlib import Path

from ecs_dino.assets.files import find_asset
from ecs_dino.checks import unknown
from ecs_dino.levels.level import Level, Plan, Spawners, check_arguments
from ecs_dino.levels.marks import check_kinds
from ecs_dino.levels.model import Layer
from ecs_dino.levels.problems import LevelError, inside
from ecs_dino.levels.tiled.guess import guess_collision
from ecs_dino.levels.tiled.reader import read_map
from ecs_dino.world.world import World


def load_level(
    world: World,
    path: str | os.PathLike[str],
    *,
    spawn: Spawners | None = None,
    collision: Mapping[str, str] | None = None,
) -> Level:
    """Put an orthogonal Tiled map, saved as TMX or JSON, into a world. It needs no display.

    Args:
        world: It gains the map's colliders and art.
        path: The map's file, looked for as an `Image` is.
        spawn: Functions of a world and a `LevelObject`, by an object's class, its name or its
            layer's name. A tile's class or layer counts too. Each is called for whatever it
            matches, which the loader then leaves to it. They run in the dict's order.
        collision: "solid", "one_way", "ladder", "sensor" or "none", by the name of a layer or a
            group. It replaces what the map says of that layer. If this is left out and nothing
            in the map is marked solid, the layers' names decide.

    Raises:
        LevelError: The map cannot be loaded. After any error, the world has no new entities.
    """
    spawners = check_arguments(world, spawn)
    if not isinstance(collision, Mapping | None):
        raise TypeError(f"collision must be a dict from layer names to kinds, got {collision!r}.")
    check_kinds((collision or {}).values())
    file, notes = _find_map(Path(path)), list[str]()
    with inside(file):
        model = read_map(file, notes)
        if collision is None:
            guess_collision(model.layers)
        else:
            _assign(collision, model.layers, notes)
        plan = Plan(model, spawners, notes)
    return plan.carry_out(world, file, file.name)


def _find_map(path: Path) -> Path:
    """A path that is right as it stands is kept, so that messages show it as it was written."""
    try:
        found = find_asset("such map file", path)
    except FileNotFoundError as error:
        if path.is_absolute() or os.path.lexists(path):
            return path  # The reader says what is wrong with it.
        raise LevelError(str(error)) from None
    except (OSError, RuntimeError, ValueError):  # A folder or a home that cannot be searched.
        return path
    return path if found == path.absolute() else found


def _assign(collision: Mapping[str, str], layers: list[Layer], notes: list[str]) -> None:
    known: dict[str, None] = {}
    for layer in layers:
        names = (layer.name, *layer.groups)
        known |= dict.fromkeys(names)
        if kind := next((collision[name] for name in names if name in collision), None):
            layer.marks = layer.marks._replace(collision=kind)
    for name in collision:
        if name not in known:
            notes.append(f"an entry of collision is ignored. {unknown('layer', name, known)}")
