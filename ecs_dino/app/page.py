"""Starts a game's script in a page, where nothing may wait."""

import importlib.util
import os
import sys
from typing import Any

from ecs_dino.files.deck import deck


class PlaysOn(BaseException):
    """Leaves `App.run` and the script, so that the browser can go on to the first frame."""


def start(script: str) -> str | None:
    """None if the game now plays. If the script has ended, what to tell the player of that."""
    spec: Any = importlib.util.spec_from_file_location("__main__", script)
    sys.modules["__main__"] = game = importlib.util.module_from_spec(spec)
    sys.path.insert(0, os.path.dirname(script))
    try:
        spec.loader.exec_module(game)
    except PlaysOn:
        return None
    except SystemExit as ended:
        if ended.code:
            raise
    if (tape := deck()).replayed is None:
        return ""
    if tape.difference or tape.is_replaying:
        return tape.difference or f"The game ended at step {tape.steps:,}, before its recording."
    return f"{tape.steps:,} steps played as they were recorded. {tape.replayed.last_hash}"
