"""`ecs-dino build`: a folder to hand to players."""

from pathlib import Path

import click

from ecs_dino.cli.common import PATH, fail


@click.command(short_help="Make a folder that runs your game with no Python installed.")
@click.argument("script", type=PATH, metavar="GAME.py")
@click.option("--out", type=PATH, default="dist", metavar="DIR", help="Gets the game's folder.")
@click.option("--name", help="Of the folder and the program. Without it, the script's.")
@click.option("--icon", type=PATH, metavar="PNG", help="The game's icon.")
@click.option("--zip", "zipped", is_flag=True, help="Also write a zip file.")
def build(script: Path, out: Path, name: str | None, icon: Path | None, zipped: bool) -> None:
    """Make a folder that runs your game with no Python installed, and no wait for a compiler.

    GAME.py is the file that starts it.
    """
    from ecs_dino.shipping import BuildError
    from ecs_dino.shipping import build as build_game

    try:
        program = build_game(script, out, name=name, icon=icon, zipped=zipped, report=_say)
    except BuildError as error:
        fail(str(error))
    click.echo(f"Built {program} ({_megabytes(*program.parent.rglob('*'))} MB).")
    if zipped:
        archive = program.parent.with_name(f"{program.parent.name}.zip")
        click.echo(f"Zipped it as {archive} ({_megabytes(archive)} MB).")


def _say(line: str) -> None:
    click.echo(line, err=True)


def _megabytes(*files: Path) -> int:
    return round(sum(file.lstat().st_size for file in files) / 1e6)
