"""`ecs-dino replay`."""

from pathlib import Path

import click

from ecs_dino.cli.common import PATH, check_outputs, explained, fail, json_option, number, report

_LONGEST_GIF = 3600  # Steps. Every frame is held in memory.


@click.command(short_help="Watch a recorded game, export it as a GIF, or check it.")
@click.argument("file", type=PATH)
@json_option("Run its inputs again with no display; print the result.")
@click.option("--gif", type=PATH, metavar="FILE", help="Export it; open no window.")
@number("--start", 0, "Show or export from this step on.")
@number("--steps", None, "Show or export so many; a GIF holds up to 3,600.")
@number("--scale", 2, "A GIF is 320 x 180 times this.", 1, 4)
def replay(
    file: Path, as_json: bool, gif: Path | None, start: int, steps: int | None, scale: int
) -> None:
    """Watch what --record saved in FILE, export it as a GIF, or check that it plays the same."""
    check_outputs({"--gif": gif}, file)
    with explained(as_json=as_json):
        from ecs_dino.app import has_display
        from ecs_dino.runner import Replay, export_gif, watch

        recorded = Replay.load(file)
        left = recorded.result.steps - start
        if left < 0:
            fail(f"--start {start} is past the end of {file}, at step {recorded.result.steps:,}.")
        if gif:
            if min(left, left if steps is None else steps) > _LONGEST_GIF:
                fail(f"A GIF holds up to {_LONGEST_GIF:,} steps; choose with --start and --steps.")
            export_gif(recorded, gif, start=start, steps=steps, scale=scale)
        elif not as_json:
            if not has_display():
                fail("There is no display to open a window on; --json and --gif need none.")
            watch(recorded, start=start, steps=steps)
        result = recorded.rerun() if as_json else recorded.result
    report(result, as_json=as_json)
