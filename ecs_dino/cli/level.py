"""`ecs-dino level`: open a map from Tiled or LDtk."""

import json
import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ecs_dino.cli.common import PATH, check_outputs, fail, json_option, screenshot_option

if TYPE_CHECKING:
    from ecs_dino import World
    from ecs_dino.levels import Level


@click.command(short_help="Open a map from Tiled or LDtk, and walk around in it.")
@click.argument("file", type=PATH)
@click.option("--level", "name", help="Which map of a project or a world. By default, the first.")
@json_option("Print its counts of tiles and objects; open no window.")
@screenshot_option("Save a picture of all of it; open no window.")
def level(file: Path, name: str | None, as_json: bool, screenshot: Path | None) -> None:
    """Open FILE, a Tiled map or .world or an LDtk project, and walk around in it."""
    from ecs_dino import precompile
    from ecs_dino.app import App
    from ecs_dino.cli.visit import add_overview, add_visitor
    from ecs_dino.graphics import DisplayError, save_png

    check_outputs({"--screenshot": screenshot}, file)
    world, loaded, names = _load(file, name)
    try:
        if screenshot:
            add_overview(world, loaded)
            save_png(world, screenshot)
        elif not as_json:
            if names:
                click.echo(_printable(f"This is {loaded.name}, of: {', '.join(names)}"), err=True)
            for layer in loaded.layers:
                if layer.collision:
                    click.echo(f"Layer {layer.name!r}: {layer.collision}", err=True)
            precompile(window=(title := f"ecs-dino: {file.name}"))
            add_visitor(world, loaded)
            App(world, title=title).run()
    except DisplayError as error:
        fail(f"{error} Meanwhile, --json still works.")
    except OSError as error:
        fail(f"Cannot write {screenshot}: {error.strerror or error}.")
    if as_json:
        tiles = [[layer.name, layer.tiles] for layer in loaded.layers if layer.kind == "tiles"]
        counts = {"tiles": tiles, "objects": len(loaded.objects)}
        places = {"level": loaded.name, "neighbours": [*loaded.neighbours], "levels": names}
        click.echo(json.dumps(counts | places if names else counts))


def _load(file: Path, name: str | None) -> "tuple[World, Level, list[str]]":
    """The names are those of all the maps of a project or a world."""
    from ecs_dino import World
    from ecs_dino.levels import LevelError, LevelSet, LevelWarning, load_level

    world = World()
    with warnings.catch_warnings(record=True, action="always", category=LevelWarning) as caught:
        try:
            # A typed path means the working directory, and none of a game's other folders.
            file = file if os.path.lexists(file) else file.absolute()
            loaded = load_level(world, file, level=name)
            names = LevelSet(file).names if loaded.name else []
        except LevelError as error:
            fail(_printable(error))
    for warning in caught or []:
        click.echo(f"Warning: {_printable(warning.message)}", err=True)
    return world, loaded, names


def _printable(message: object) -> str:
    """A path in a map may hold line breaks and terminal codes."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(message))
