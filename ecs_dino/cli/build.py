"""`ecs-dino build`: a folder to hand to players."""

from pathlib import Path

import click

from ecs_dino.cli.common import PATH, fail


@click.command(short_help="Make a folder that runs your game with no Python installed.")
@click.argument("script", type=PATH, metavar="GAME.py")
@click.option("--out", type=PATH, metavar="DIR", help="Gets the game's folder.  [default: dist]")
@click.option("--name", help="Of the folder and the program. Without it, the script's.")
@click.option("--icon", type=PATH, metavar="PNG", help="The game's icon.")
@click.option("--zip", "zipped", is_flag=True, help="Also write a zip file.")
@click.option("--web", is_flag=True, help="For browsers: DIR, or dist/web, gets an index.html.")
def build(
    script: Path, out: Path | None, name: str | None, icon: Path | None, zipped: bool, web: bool
) -> None:
    """Make a folder that runs your game with no Python installed, and no wait for a compiler.

    GAME.py is the file that starts it.
    """
    from ecs_dino.shipping import BuildError
    from ecs_dino.shipping import build as build_game

    out = out or Path("dist", "web" if web else "")
    try:
        program = build_game(script, out, name=name, icon=icon, zipped=zipped, web=web, report=_say)
    except BuildError as error:
        fail(str(error))
    click.echo(f"Built {program} ({_megabytes(*program.parent.rglob('*'))} MB).")
    if zipped:
        archive = program.parent.with_name(f"{program.parent.name}.zip")
        click.echo(f"Zipped it as {archive} ({_megabytes(archive)} MB).")
    if web:
        click.echo("To try it, run `python -m http.server` in that folder.")


def _say(line: str) -> None:
    click.echo(line, err=True)


def _megabytes(*files: Path) -> int:
    return round(sum(file.lstat().st_size for file in files) / 1e6)
