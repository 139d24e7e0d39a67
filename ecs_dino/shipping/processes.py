"""The steps of a build that run in a process of their own."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from ecs_dino.shipping.errors import BuildError

_TRIAL_STEPS = "60"
_PATIENCE = 600  # Seconds, for any one step. The first trial may have to compile everything.
_LINES_SHOWN = 25


def try_game(
    game: Path, platform: str, libraries: Path, work: Path, report: Callable[[str], object]
) -> str:
    """Prebuild its compiled systems. Returns why this machine cannot draw, if it cannot."""
    trial = "from ecs_dino.shipping.trial import main; main()"
    command = [sys.executable, "-c", trial, game, platform, libraries, work / "found.json"]
    run_step(f"{game.name} cannot be built", command, for_a_trial(work / "trial", os.environ), work)
    warnings, cannot_draw = json.loads((work / "found.json").read_bytes())
    for warning in warnings:
        report(f"Warning: {warning}")
    if cannot_draw:
        report(f"Warning: no picture was checked, as this machine cannot draw. {cannot_draw}")
    return str(cannot_draw)


def for_a_trial(data: Path, environment: Mapping[str, str]) -> dict[str, str]:
    """No window, and where the platform allows, none of the player's own files."""
    trial = {"ECS_DINO_HEADLESS_STEPS": _TRIAL_STEPS, "XDG_DATA_HOME": str(data)}
    return {**environment, **trial, "ECS_DINO_SCREENSHOT": ""}


def run_step(
    failure: str, command: Sequence[object], env: Mapping[str, str], work: Path, excuse: str = ""
) -> None:
    """In an empty folder, since a player's working directory may be any.

    It may end with an error that says `excuse`.
    """
    try:
        done = subprocess.run(
            list(map(str, command)), cwd=tempfile.mkdtemp(dir=work), env=env, timeout=_PATIENCE,
            stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace",
        )  # fmt: skip
    except subprocess.TimeoutExpired:
        raise BuildError(f"{failure}: it has not ended after {_PATIENCE} s.") from None
    if done.returncode and not (excuse and excuse in done.stderr):
        said = done.stderr.splitlines()[-_LINES_SHOWN:] or [f"It ended with {done.returncode}."]
        raise BuildError("\n".join([f"{failure}:", *said]))
