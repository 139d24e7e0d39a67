"""`ecs-dino play` and `ecs-dino run`."""

from pathlib import Path

import click

from ecs_dino.cli.common import (
    SEEDS,
    ai_option,
    check_outputs,
    config_option,
    explained,
    fail,
    json_option,
    load_tuning,
    number,
    record_option,
    report,
    screenshot_option,
)


@click.command(short_help="Play the dino runner in a window.")
@number("--seed", None, "The course. Without it, a new one.", *SEEDS)
@number("--steps", None, "Skip the title, and quit after so many steps.")
@ai_option("none")
@config_option
@record_option
@screenshot_option()
@json_option()
def play(
    seed: int | None, steps: int | None, ai: str, config: Path | None, record: Path | None,
    screenshot: Path | None, as_json: bool,
) -> None:  # fmt: skip
    """Play in a window. Space, Up or a click jumps, Down ducks, P pauses and Escape quits."""
    check_outputs({"--record": record, "--screenshot": screenshot}, config)
    with explained(as_json=as_json):
        from ecs_dino import runner
        from ecs_dino.app import has_display

        tuning = load_tuning(config)
        if not has_display():
            fail("There is no display to open a window on; `ecs-dino run` needs none.")
        picture = None if screenshot is None else str(screenshot)
        played = runner.play(seed, tuning, ai, steps=steps, screenshot=picture)
        if record:
            played.save(record)
    report(played.result, as_json=as_json)


@click.command(short_help="Run the game with no display.")
@number("--seed", 0, "The course.", *SEEDS)
@number("--steps", 10_800, "Stop after so many; 60 make a second.")
@ai_option("none")
@config_option
@record_option
@screenshot_option()
@json_option()
def run(
    seed: int, steps: int, ai: str, config: Path | None, record: Path | None,
    screenshot: Path | None, as_json: bool,
) -> None:  # fmt: skip
    """Run the game with no display, until the dino dies or the steps are up."""
    check_outputs({"--record": record, "--screenshot": screenshot}, config)
    with explained(as_json=as_json):
        from ecs_dino.runner import Replay, save_last_frame

        played = Replay.record(seed, ai, steps, load_tuning(config))
        if record:
            played.save(record)
        if screenshot:
            save_last_frame(played, screenshot)
    report(played.result, as_json=as_json)


def welcome(context: click.Context) -> None:
    """What `ecs-dino` does alone: play, or with no display, let the AI play in the terminal."""
    from ecs_dino.app import has_display

    if has_display():
        context.invoke(play)
        return
    click.echo("There is no display, so the AI plays here in the terminal.", err=True)
    from ecs_dino.runner import play_in_terminal

    report(play_in_terminal(), as_json=False)
