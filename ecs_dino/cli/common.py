"""The options, errors and output that the runner's commands share."""

import contextlib
import functools
import gc
import importlib
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

if TYPE_CHECKING:
    from ecs_dino.runner import Result, Tuning

MAX_STEPS = 24 * 3600 * 60
SEEDS = -(2**63), 2**64 - 1

AI = Annotated[
    str,
    typer.Option("--ai", metavar="AI", help="none, reflex, planner, or your own module:function."),
]
Config = Annotated[Path | None, typer.Option(metavar="TOML", help="Change the tuning.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
Record = Annotated[Path | None, typer.Option(metavar="FILE", help="Save a replay.")]
Screenshot = Annotated[Path | None, typer.Option(metavar="PNG", help="Save the last frame.")]


def fail(message: str) -> NoReturn:
    typer.echo(f"Error: {message}", err=True)
    raise typer.Exit(1)


def number(help: str, low: int = 0, high: int = MAX_STEPS) -> Any:
    """An option that takes a whole number, whose error names the value."""

    def parse(text: str) -> int:
        with contextlib.suppress(ValueError):
            if low <= int(text) <= high:
                return int(text)
        raise typer.BadParameter(f"{text!r} is not a whole number from {low} to {high}.")

    return typer.Option(parser=parse, metavar="N", help=help)


def check_outputs(outputs: dict[str, Path | None], *inputs: Path | None) -> None:
    """Refuse now what would otherwise fail, or destroy a file, after the game."""
    taken = {os.path.realpath(path) for path in inputs if path}
    for flag, path in outputs.items():
        if path is None:
            continue
        if os.path.isdir(path):
            fail(f"{flag} {path} is a folder; give a file name.")
        if not os.path.isdir(path.parent):
            fail(f"{flag} {path}: there is no folder {path.parent}.")
        if not os.access(path if os.path.exists(path) else path.parent, os.W_OK):
            fail(f"{flag} {path}: permission denied.")
        if os.path.realpath(path) in taken:
            fail(f"{flag} {path} would overwrite another file of this command; choose a new name.")
        taken.add(os.path.realpath(path))


@functools.cache
def _load_engine() -> None:
    """Importing makes no garbage, but so many objects that looking for it slows start and exit."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        importlib.import_module("ecs_dino.runner")
        gc.freeze()
    finally:
        if was_enabled:
            gc.enable()


@contextlib.contextmanager
def explained(*, as_json: bool = False) -> Iterator[None]:
    """Turn a user's mistake into one line. With `as_json`, keep stdout clear for the result."""
    _load_engine()
    from ecs_dino.graphics import DisplayError
    from ecs_dino.runner import BadFile, Diverged, PolicyError

    try:
        with contextlib.redirect_stdout(sys.stderr if as_json else sys.stdout):
            yield
    except (BadFile, DisplayError, Diverged, PolicyError) as error:
        fail(str(error))
    except BrokenPipeError:
        raise
    except OSError as error:
        fail(f"{error.strerror}: {error.filename}." if error.filename else f"{error}.")


def load_tuning(config: Path | None) -> "Tuning":
    from ecs_dino.runner import Tuning

    return Tuning() if config is None else Tuning.load(config)


def report(result: "Result", *, as_json: bool) -> None:
    if as_json:
        typer.echo(json.dumps(result.as_dict()))
        return
    fate = "still running" if result.alive else f"ended by a {result.cause}"
    typer.echo(
        f"Course {result.seed}: score {result.score}, {result.jumps} jumps in {result.steps:,} "
        f"steps, {fate}."
    )
