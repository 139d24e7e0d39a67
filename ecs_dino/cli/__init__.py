"""The `ecs-dino` command. Commands import the engine only when they run, so `--help` is quick."""

import sys

import typer

from ecs_dino.cli.build import build
from ecs_dino.cli.level import level
from ecs_dino.cli.new import new
from ecs_dino.cli.play import play, run, welcome
from ecs_dino.cli.replay import replay
from ecs_dino.cli.sweep import sweep

__all__ = ["main"]

app = typer.Typer(
    help="The dino runner, and tools for games built on ecs_dino. With no command, it plays.",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (play, run, replay, sweep, new, level, build):
    app.command()(command)


@app.callback(invoke_without_command=True)
def _alone(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        welcome()


def main() -> None:
    """Run the command line."""
    arguments = sys.argv[1:]
    if arguments == ["--version"]:
        from importlib.metadata import version

        print(f"ecs-dino {version('ecs-dino')}")
        return
    if arguments and arguments[0].startswith("-") and arguments[0] not in ("-h", "--help"):
        arguments.insert(0, "play")
    app(arguments, prog_name="ecs-dino")
