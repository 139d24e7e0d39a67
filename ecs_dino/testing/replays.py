"""A recording as a regression test."""

import contextlib
import os
import runpy
import sys
from collections.abc import Callable
from pathlib import Path

from ecs_dino.files.deck import Deck, playing
from ecs_dino.files.recording import refusal


def assert_replays(
    game: str | os.PathLike[str] | Callable[[], object], recording: str | os.PathLike[str]
) -> None:
    """Play a recording with no window; fail at the first step that does not end as it did.

    Args:
        game: The script that starts the game, or a function that makes its App and runs it.
        recording: The file that `ECS_DINO_RECORD` wrote. One from a crash has no checksums, and
            passes once the game gets to its end.

    Raises:
        BadFile: It is damaged, newer, or of another game.
    """
    __tracebackhide__ = True
    with playing(Deck(Path(recording), None)) as deck:
        try:
            game() if callable(game) else _run(Path(game).absolute())
        except SystemExit as end:
            if end.code:
                raise
        except Exception as error:
            error.add_note(deck.difference or f"After {deck.steps:,} steps of {recording}.")
            raise
    if deck.difference:
        raise AssertionError(deck.difference)
    if not deck.position:
        raise refusal(Path(recording), "the game ran no App, or one that was made earlier")
    if deck.is_replaying:
        raise AssertionError(f"The game ended at step {deck.steps:,}, before {recording} does.")


def _run(script: Path) -> None:
    """As Python would. The game's modules are imported afresh, since they may hold its App."""

    def games_modules() -> list[str]:
        files = {
            name: getattr(each, "__dict__", {}).get("__file__")
            for name, each in sys.modules.items()
        }
        tops = {each.stem for each in script.parent.iterdir()} - {"ecs_dino", "conftest"}
        return [
            name
            for name, file in files.items()
            if name.partition(".")[0] in tops and file and Path(file).is_relative_to(script.parent)
        ]

    with contextlib.ExitStack() as stack:
        stack.callback(
            sys.modules.update, {name: sys.modules.pop(name) for name in games_modules()}
        )
        stack.callback(lambda: [sys.modules.pop(name) for name in games_modules()])
        stack.callback(setattr, sys, "argv", sys.argv)
        stack.callback(sys.path.remove, str(script.parent))
        sys.path.insert(0, str(script.parent))
        sys.argv = [str(script)]
        runpy.run_path(str(script), run_name="__main__")
