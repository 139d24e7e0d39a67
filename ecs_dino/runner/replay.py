"""Recording runs, and the file that holds them.

A replay is JSON. Each run has its seed, its inputs and its result, and also the dino's path, so
that it can be watched whatever becomes of the physics.
"""

import base64
import binascii
import dataclasses
import itertools
import json
import os
import zlib
from array import array
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ecs_dino.files import BadFile, write_atomically
from ecs_dino.runner.files import read_text
from ecs_dino.runner.game import Array, Game, Pose, Result, fits_in_64_bits
from ecs_dino.runner.layout import DOWN, JUMP
from ecs_dino.runner.policies import Policy, pilot
from ecs_dino.runner.tuning import Tuning

FORMAT = "ecs-dino replay"
VERSION = 1
SIMULATION = 1  # Goes up with any release that changes what the same inputs do.
MAX_STEPS = 24 * 3600 * 60  # A day, in all.
_MAX_BYTES = 64 * 1024 * 1024
_UNITS = 16  # Of a path, in a pixel.
_GROUNDED, _DUCKING, _JUMP = 1, 2, 4  # The third number of a path's row; jumps are counted.


class Diverged(ValueError):
    """Playing a replay's inputs again did not give its result.

    Attributes:
        step: The first step of the run at which they differ.
    """

    def __init__(self, message: str, step: int) -> None:
        super().__init__(message)
        self.step = step


def _row(pose: Pose) -> tuple[int, int, int]:
    state = pose.grounded * _GROUNDED + pose.ducking * _DUCKING + pose.jumps * _JUMP
    return round(pose.x * _UNITS), round(pose.y * _UNITS), state


@dataclass(frozen=True, eq=False)
class Run:
    """One life: its result, the buttons of each step, and a path with one more row than those."""

    result: Result
    buttons: Array
    path: Array

    def pose(self, step: int) -> Pose:
        """The dino after so many steps. Past the end it stays as it was."""
        x, y, state = self.path[min(step, len(self.buttons))].tolist()
        cause = self.result.cause if step >= len(self.buttons) else None
        flags = bool(state & _GROUNDED), bool(state & _DUCKING)
        return Pose(x / _UNITS, y / _UNITS, *flags, state // _JUMP, cause)


class Recorder:
    """Steps a game of one dino, and notes what happens."""

    def __init__(self, game: Game) -> None:
        self.game, self.pose = game, game.pose()
        self._buttons, self._path = array("B"), array("q", _row(self.pose))

    def step(self, buttons: Any) -> None:
        self.game.step(buttons)
        self.pose = self.game.pose()
        self._buttons.append(self.game.buttons[0])
        self._path.extend(_row(self.pose))

    def run(self) -> Run:
        path = np.array(self._path).reshape(-1, 3)
        return Run(self.game.result(), np.array(self._buttons), path)


@dataclass(frozen=True, eq=False)
class Replay:
    """The runs of one session.

    Attributes:
        tuning: Of them all.
        runs: At least one.
        simulation: The version of the rules and physics that made them.
    """

    tuning: Tuning
    runs: list[Run]
    simulation: int = SIMULATION

    @classmethod
    def record(cls, seed: int, ai: str | Policy, steps: int, tuning: Tuning | None = None) -> Self:
        """Let an AI play until it dies, or for so many steps."""
        recorder = Recorder(Game(seed, tuning))
        buttons = pilot(recorder.game, ai)
        while recorder.game.world.steps < steps and not recorder.pose.cause:
            recorder.step(buttons())
        return cls(recorder.game.tuning, [recorder.run()])

    @property
    def result(self) -> Result:
        """That of the last run, with the steps and jumps of them all."""
        steps = sum(run.result.steps for run in self.runs)
        jumps = sum(run.result.jumps for run in self.runs)
        return dataclasses.replace(self.runs[-1].result, steps=steps, jumps=jumps)

    def rerun(self) -> Result:
        """Play the inputs again and return the result. Raises `Diverged` if it is not the same."""
        for number, run in enumerate(self.runs, 1):
            game = Game(run.result.seed, self.tuning)
            for step, buttons in enumerate(run.buttons.tolist(), 1):
                game.step(buttons)
                pose, then = game.pose(), run.pose(step)
                if _row(pose) != _row(then) or pose.cause != then.cause:
                    detail = f"the dino is {_describe(pose)}, and was {_describe(then)}"
                    raise self._diverged(number, step, detail)
            now, recorded = game.result().as_dict(), run.result.as_dict()
            for name in now:
                if now[name] != recorded[name]:
                    detail = f"its {name} is {now[name]!r}, and was {recorded[name]!r}"
                    raise self._diverged(number, len(run.buttons), detail)
        return self.result

    def _diverged(self, number: int, step: int, detail: str) -> Diverged:
        which = f" of run {number}" if len(self.runs) > 1 else ""
        why = ""
        if self.simulation != SIMULATION:
            why = f" It was made with simulation {self.simulation}, and this is {SIMULATION}."
        return Diverged(
            f"The replay diverges at step {step}{which}: {detail}.{why} It can still be watched.",
            step,
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file, atomically."""
        runs = [
            {
                "result": run.result.as_dict(),
                "inputs": [
                    [b, len(list(same))] for b, same in itertools.groupby(run.buttons.tolist())
                ],
                "path": _pack(run.path),
            }
            for run in self.runs
        ]
        head = {"format": FORMAT, "version": VERSION, "simulation": self.simulation}
        content = head | {"tuning": dataclasses.asdict(self.tuning), "runs": runs}
        write_atomically(path, json.dumps(content, separators=(",", ":")) + "\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a file. Any fault is a ValueError that names the file and the cause."""
        name, content = os.fspath(path), _content(path)
        try:
            tuning = Tuning.from_dict(_field(content, "tuning", dict))
            runs, budget = [], MAX_STEPS
            for entry in _field(content, "runs", list):
                runs.append(_run(entry, budget))
                budget -= runs[-1].result.steps
            if not runs:
                raise ValueError("it holds no runs.")
            return cls(tuning, runs, _field(content, "simulation", int))
        except ValueError as error:
            raise BadFile(f"The replay {name} is damaged: {error}") from None


class NewerFile(BadFile):
    """A sound file, perhaps, but from a later release."""


def _content(path: str | os.PathLike[str]) -> dict[str, Any]:
    name, text = os.fspath(path), read_text(path, "replay", _MAX_BYTES).strip()
    try:
        content = json.loads(text, parse_float=_whole_if_it_is)
    except (ValueError, RecursionError) as error:
        if not text:
            raise BadFile(f"The replay {name} is empty.") from None
        if FORMAT in text or f'{{"format":"{FORMAT}"'.startswith(text):
            raise BadFile(f"The replay {name} is truncated or damaged: {error}.") from None
        content = None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise BadFile(f"{name} is not an ecs-dino replay; make one with --record.")
    version = content.get("version")
    if type(version) is int and version > VERSION:
        raise NewerFile(
            f"The replay {name} is newer (version {version}) than this release reads (version "
            f"{VERSION}); upgrade ecs-dino."
        )
    if version != VERSION:
        raise BadFile(f"The replay {name} is damaged: its version is {version!r}.")
    return content


def _whole_if_it_is(text: str) -> float:
    """Some JSON tools rewrite 300 as 300.0."""
    whole, _, decimals = text.partition(".")
    return int(whole) if decimals and not decimals.strip("0") else float(text)


def _field(holder: Any, name: str, kind: Any) -> Any:
    if not isinstance(holder, dict) or name not in holder:
        raise ValueError(f"it has no {name!r}.")
    if not isinstance(holder[name], kind):
        raise ValueError(f"its {name!r} is {holder[name]!r:.40}.")
    return holder[name]


def _run(entry: Any, budget: int) -> Run:
    recorded = _field(entry, "result", dict)
    result = Result(*(_field(recorded, f.name, f.type) for f in dataclasses.fields(Result)))
    if not 0 <= result.steps <= budget:
        raise ValueError(f"{result.steps:,} steps is outside the limit of {MAX_STEPS:,} in all.")
    if not fits_in_64_bits(result.seed):
        raise ValueError(f"the seed {result.seed} does not fit in 64 bits.")
    inputs = _field(entry, "inputs", list)
    for pair in inputs:
        is_pair = isinstance(pair, list) and [type(number) for number in pair] == [int, int]
        if not (is_pair and 0 <= pair[0] <= JUMP | DOWN and pair[1] >= 0):
            raise ValueError(f"the input {pair!r:.40} is not a pair of buttons and steps.")
    if (total := sum(count for _, count in inputs)) != result.steps:
        raise ValueError(f"its inputs cover {total:,} steps, not {result.steps:,}.")
    held, counts = np.array(inputs, np.int64).reshape(-1, 2).T
    path = _unpack(_field(entry, "path", str), result.steps + 1)
    return Run(result, held.astype(np.uint8).repeat(counts), path)


def _pack(path: Array) -> str:
    """Second differences, column by column: mostly zeros, which compress well."""
    bends = np.diff(path, 2, axis=0, prepend=np.zeros((2, 3), np.int64)).T.astype("<i4")
    return base64.b64encode(zlib.compress(bends.tobytes(), 9)).decode()


def _unpack(text: str, rows: int) -> Array:
    size, reader = rows * 3 * 4, zlib.decompressobj()
    try:
        data = reader.decompress(base64.b64decode(text), size + 1)
    except (binascii.Error, zlib.error) as error:
        raise ValueError(f"its path cannot be unpacked ({error}).") from None
    if len(data) != size or not reader.eof:
        raise ValueError(f"its path does not have {rows:,} points.")
    bends = np.frombuffer(data, "<i4").reshape(3, rows).T.astype(np.int64)
    return bends.cumsum(axis=0).cumsum(axis=0)


def _describe(pose: Pose) -> str:
    state = f"dead ({pose.cause})" if pose.cause else "ducking" if pose.ducking else "alive"
    return f"{state} at ({pose.x:.1f}, {pose.y:.1f}) after {pose.jumps} jumps"
