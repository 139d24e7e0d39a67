"""The `ecs-dino` command. Commands import the engine only when they run, so `--help` is quick."""

import sys
from typing import Any

import click

from ecs_dino.cli.build import build
from ecs_dino.cli.dev import dev
from ecs_dino.cli.level import level
from ecs_dino.cli.new import new
from ecs_dino.cli.play import play, run, welcome
from ecs_dino.cli.replay import replay
from ecs_dino.cli.sweep import sweep

__all__ = ["main"]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # In order of use, not of the alphabet.

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(130)  # As shells expect. click's own code, 1, is that of an error.


@click.group(
    cls=_Commands,
    commands=[play, run, replay, sweep, new, dev, level, build],
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.pass_context
def app(context: click.Context) -> None:
    """The dino runner, and tools for games built on ecs_dino. With no command, it plays."""
    if context.invoked_subcommand is None:
        welcome(context)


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
