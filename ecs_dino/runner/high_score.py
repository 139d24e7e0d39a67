"""The high score, kept in the user's data folder as a replay of the run that made it."""

import dataclasses
import hashlib
import itertools
import json
import os
import sys
from pathlib import Path

from ecs_dino.files import BadFile, data_folder
from ecs_dino.runner.replay import NewerFile, Replay, Run
from ecs_dino.runner.tuning import Tuning


class BestRun:
    """The best run under one tuning. Trouble with its file is a warning, and never ends a game."""

    def __init__(self, tuning: Tuning) -> None:
        self._tuning, self._is_writable, self._is_unwritten = tuning, True, False
        changed = dict(dataclasses.asdict(tuning).items() - dataclasses.asdict(Tuning()).items())
        digest = hashlib.sha256(json.dumps(changed, sort_keys=True).encode()).hexdigest()[:12]
        name = f"best-{digest}.json" if changed else "best.json"
        self.path = data_folder("ecs_dino") / name
        self.run = self._read()

    @property
    def score(self) -> int:
        return self.run.result.score if self.run else 0

    def offer(self, run: Run) -> None:
        """Keep a run if it is the best so far. A write that failed is tried again."""
        if run.result.score > self.score:
            self.run, self._is_unwritten = run, True
        if self.run and self._is_unwritten and self._is_writable:
            self._write(self.run)

    def _write(self, run: Run) -> None:
        stored = self._read()  # Another window may have done better.
        if stored and stored.result.score >= run.result.score:
            self.run = stored
        elif self._is_writable:
            try:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                Replay(self._tuning, [run]).save(self.path)
            except OSError as error:
                reason = f"Cannot write {self.path}: {error.strerror}."
                print(f"{reason} The high score is not saved yet.", file=sys.stderr)
                return
        self._is_unwritten = False

    def _read(self) -> Run | None:
        try:
            return Replay.load(self.path).runs[0] if os.path.exists(self.path) else None
        except BadFile as error:
            if isinstance(error, NewerFile) or isinstance(error.__cause__, OSError):
                self._give_up(str(error))
            else:
                self._set_aside(error)
            return None

    def _set_aside(self, error: BadFile) -> None:
        names = (Path(f"{self.path}.damaged-{number}") for number in itertools.count(1))
        aside = next(name for name in names if not os.path.lexists(name))
        try:
            self.path.rename(aside)
        except OSError:
            self._give_up(str(error))
        else:
            print(f"{error} It is now {aside.name}; the high score starts afresh.", file=sys.stderr)

    def _give_up(self, reason: str) -> None:
        self._is_writable = False
        print(f"{reason} The high score will not be saved.", file=sys.stderr)
