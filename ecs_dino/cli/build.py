"""`ecs-dino build`: a folder to hand to players."""

from pathlib import Path
from typing import Annotated

import typer

from ecs_dino.cli.common import fail

_USUAL_OUT = Path("dist")


def build(
    script: Annotated[Path, typer.Argument(metavar="GAME.py", help="The file that starts it.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets the game's folder.")] = _USUAL_OUT,
    name: Annotated[
        str | None, typer.Option(help="Of the folder and the program. Without it, the script's.")
    ] = None,
    icon: Annotated[Path | None, typer.Option(metavar="PNG", help="The game's icon.")] = None,
    zipped: Annotated[bool, typer.Option("--zip", help="Also write a zip file.")] = False,
) -> None:
    """Make a folder that runs your game with no Python installed, and no wait for a compiler."""
    from ecs_dino.shipping import BuildError
    from ecs_dino.shipping import build as build_game

    try:
        program = build_game(script, out, name=name, icon=icon, zipped=zipped, report=_say)
    except BuildError as error:
        fail(str(error))
    typer.echo(f"Built {program} ({_megabytes(*program.parent.rglob('*'))} MB).")
    if zipped:
        archive = program.parent.with_name(f"{program.parent.name}.zip")
        typer.echo(f"Zipped it as {archive} ({_megabytes(archive)} MB).")


def _say(line: str) -> None:
    typer.echo(line, err=True)


def _megabytes(*files: Path) -> int:
    return round(sum(file.lstat().st_size for file in files) / 1e6)
