"""The options, errors and output that the runner's commands share."""

import contextlib
import functools
import gc
import importlib
import json
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

if TYPE_CHECKING:
    from ecs_dino.runner import Result, Tuning

MAX_STEPS = 24 * 3600 * 60
SEEDS = -(2**63), 2**64 - 1

Option = Callable[[Callable[..., Any]], Callable[..., Any]]
PATH = click.Path(path_type=Path)

config_option = click.option("--config", type=PATH, metavar="TOML", help="Change the tuning.")
record_option = click.option("--record", type=PATH, metavar="FILE", help="Save a replay.")


def ai_option(default: str) -> Option:
    help = "none, reflex, planner, or your own module:function."
    return click.option("--ai", default=default, metavar="AI", help=help)


def json_option(help: str = "Print the result as one JSON object.") -> Option:
    return click.option("--json", "as_json", is_flag=True, help=help)


def screenshot_option(help: str = "Save the last frame.") -> Option:
    return click.option("--screenshot", type=PATH, metavar="PNG", help=help)


def number(
    flag: str, default: int | None, help: str, low: int = 0, high: int = MAX_STEPS
) -> Option:
    """An option that takes a whole number, whose error names the value."""

    def parse(text: str) -> int:
        with contextlib.suppress(ValueError):
            if low <= int(text) <= high:
                return int(text)
        raise click.BadParameter(f"{text!r} is not a whole number from {low} to {high}.")

    return click.option(flag, default=default, type=parse, metavar="N", help=help)


def fail(message: str) -> NoReturn:
    raise click.ClickException(message)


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
        click.echo(json.dumps(result.as_dict()))
        return
    fate = "still running" if result.alive else f"ended by a {result.cause}"
    click.echo(
        f"Course {result.seed}: score {result.score}, {result.jumps} jumps in {result.steps:,} "
        f"steps, {fate}."
    )
