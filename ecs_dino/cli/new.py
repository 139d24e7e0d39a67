"""`ecs-dino new`: a small game to start from."""

import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

import click

from ecs_dino.cli.common import PATH

_FILES = ("game.py", "test_game.py", "README.md")


@click.command(short_help="Write a small playable game to start your own from.")
@click.argument("directory", type=PATH, metavar="DIR")
def new(directory: Path) -> None:
    """Write a small playable game into DIR, with tests, to start your own from."""
    if os.path.lexists(directory) and not os.path.isdir(directory):
        _refuse(f"{directory} is a file; choose another name.")
    if taken := [name for name in _FILES if os.path.lexists(directory / name)]:
        _refuse(f"{directory} already has {', '.join(taken)}; choose another folder.")
    template = Path(__file__).with_name("template")
    try:
        directory.mkdir(parents=True, exist_ok=True)
        for name in _FILES:
            with (directory / name).open("xb") as file:
                file.write((template / name).read_bytes())
    except OSError as error:
        _refuse(f"Cannot write to {directory}: {error.strerror}.")
    python = _python()
    commands = [f"cd {_quoted(str(directory))}", f"{python} game.py", f"{python} -m pytest"]
    if importlib.util.find_spec("pytest") is None:
        commands.insert(2, f"{python} -m pip install pytest")
    click.echo(f"Wrote {', '.join(_FILES)} to {directory}. To play it and test it, type:\n")
    click.echo("\n".join(f"    {command}" for command in commands))


def _python() -> str:
    """The interpreter that has ecs_dino, by its short name if that finds the same one."""
    found = shutil.which("python")
    is_ours = found is not None and Path(found).parent == Path(sys.executable).parent
    return "python" if is_ours else _quoted(sys.executable)


def _quoted(word: str) -> str:
    return subprocess.list2cmdline([word]) if os.name == "nt" else shlex.quote(word)


def _refuse(message: str) -> NoReturn:
    click.echo(f"ecs-dino: {message}", err=True)
    sys.exit(1)
