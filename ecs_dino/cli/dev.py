"""`ecs-dino dev`: start a game again whenever its files change, and replay what was pressed."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

from ecs_dino.cli.common import PATH, fail

_POLL, _PATIENCE = 0.25, 5.0  # Seconds.
_MAX_FILES = 20_000
_PASSED_OVER = {"__pycache__", "build", "dist", "node_modules"}
_WATCHED = {
    *(".py", ".json", ".toml", ".yaml", ".yml", ".csv", ".txt", ".xml"),
    *(".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".ttf", ".otf"),
    *(".wav", ".ogg", ".mp3", ".flac", ".tmx", ".tmj", ".tsx", ".tsj", ".tx", ".tj"),
    *(".tga", ".tif", ".tiff", ".ttc", ".oga", ".opus"),
    *(".ase", ".aseprite", ".fnt", ".ldtk", ".ldtkl", ".mo", ".po", ".world"),
}


@click.command(
    short_help="Play your game, and start it again where you were after each edit.",
    context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False},
)
@click.argument("script", type=PATH, metavar="GAME.py")
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def dev(script: Path, arguments: tuple[str, ...]) -> None:
    """Play your game. When code or assets in its folder change, start it again, and replay your
    input so that you are back where you were.

    GAME.py is the file that starts it, and gets the ARGUMENTS. Quit the game to stop.
    """
    if not script.is_file():
        fail(f"There is no file {script}.")
    folder = script.absolute().parent
    with tempfile.TemporaryDirectory(prefix="ecs-dino-dev-") as workshop:
        # Python would take a file that is edited twice in a second for the one that it has cached.
        environment = os.environ | {"ECS_DINO_WORKSHOP": workshop, "PYTHONDONTWRITEBYTECODE": "1"}
        while True:
            seen = _stamps(folder)
            game = subprocess.Popen([sys.executable, script, *arguments], env=environment)
            try:
                changed = _watch(game, folder, seen)
            finally:
                _stop(game, Path(workshop, "stop"))
            if changed is None:
                return
            click.echo(f"{changed} has changed. Starting again.", err=True)


def _watch(game: "subprocess.Popen[bytes]", folder: Path, seen: dict[str, object]) -> str | None:
    """The name of a file that has changed, or None once the player has quit."""
    has_failed = False
    while (now := _stamps(folder)) == seen:
        if game.poll() == 0:
            return None
        if game.returncode and not has_failed:
            has_failed = True
            click.echo("The game has stopped. Waiting for an edit; Ctrl+C quits.", err=True)
        time.sleep(_POLL)
    name = min(path for path in now.keys() | seen.keys() if now.get(path) != seen.get(path))
    while now != seen:  # An editor may write several files, or one in several goes.
        time.sleep(_POLL / 2)
        seen, now = now, _stamps(folder)
    return os.path.relpath(name, folder)


def _stop(game: "subprocess.Popen[bytes]", request: Path) -> None:
    request.touch()
    try:
        game.wait(_PATIENCE)
    except subprocess.TimeoutExpired:
        game.kill()
        game.wait()
    request.unlink()


def _stamps(folder: Path) -> dict[str, object]:
    stamps: dict[str, object] = {}
    for parent, folders, files in os.walk(folder):
        folders[:] = (
            []
            if "pyvenv.cfg" in files
            else [f for f in folders if f[0] != "." and f not in _PASSED_OVER]
        )
        for path in (os.path.join(parent, name) for name in files if name[0] != "."):
            if os.path.splitext(path)[1].lower() in _WATCHED:
                with contextlib.suppress(OSError):  # It is being replaced.
                    stamps[path] = (found := os.stat(path)).st_mtime_ns, found.st_size
        if len(stamps) > _MAX_FILES:
            fail(f"{folder} has over {_MAX_FILES:,} files; give the game a folder of its own.")
    return stamps
