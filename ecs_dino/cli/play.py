"""`ecs-dino play` and `ecs-dino run`."""

from typing import Annotated

import typer

from ecs_dino.cli.common import (
    AI,
    SEEDS,
    AsJson,
    Config,
    Record,
    Screenshot,
    check_outputs,
    explained,
    fail,
    load_tuning,
    number,
    report,
)


def play(
    seed: Annotated[int | None, number("The course. Without it, a new one.", *SEEDS)] = None,
    steps: Annotated[
        int | None,
        number("Skip the title, and quit after so many steps."),
    ] = None,
    ai: AI = "none",
    config: Config = None,
    record: Record = None,
    screenshot: Screenshot = None,
    as_json: AsJson = False,
) -> None:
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


def run(
    seed: Annotated[int, number("The course.", *SEEDS)] = 0,
    steps: Annotated[int, number("Stop after so many; 60 make a second.")] = 10_800,
    ai: AI = "none",
    config: Config = None,
    record: Record = None,
    screenshot: Screenshot = None,
    as_json: AsJson = False,
) -> None:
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


def welcome() -> None:
    """What `ecs-dino` does alone: play, or with no display, let the AI play in the terminal."""
    from ecs_dino.app import has_display

    if has_display():
        play()
        return
    typer.echo("There is no display, so the AI plays here in the terminal.", err=True)
    from ecs_dino.runner import play_in_terminal

    report(play_in_terminal(), as_json=False)
