"""What this process is recording or replaying. The environment says, before there is an App."""

import atexit
import contextlib
import copy
import os
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ecs_dino.files.home import players_folder
from ecs_dino.files.recording import Recording, refusal


class Deck:
    """Attributes:
    source: The file that is replayed, if any.
    target: The file that is recorded to. A built game records with none, in case it crashes.
    workshop: The folder through which `ecs-dino dev` talks to the game.
    position: Of the next item to replay.
    steps: How many have been recorded or replayed.
    difference: The first that the replay has found.
    """

    def __init__(self, source: Path | None, target: Path | None, workshop: Path | None = None):
        self.source, self.target, self.workshop = source, target, workshop
        self.replayed = Recording.read(source) if source else None
        self.recorded: Recording | None = None
        if target or (getattr(sys, "frozen", False) and not source):
            self.recorded = copy.copy(self.replayed) or Recording()
            self.recorded.items, self.recorded.checks = [], bytearray()
        self.position = self.steps = 0
        self.difference = ""
        self._seeds = random.Random((self.replayed or self.recorded or Recording()).seed)
        self._stand_ins: dict[str, Any] = {}

    @property
    def is_replaying(self) -> bool:
        return self.replayed is not None and self.position < len(self.replayed.items)

    def fresh_seed(self) -> int:
        return self._seeds.getrandbits(31)

    def folder(self, name: str, real: Path) -> Path:
        """A replay gets the files that the recording began with, and leaves the player's alone."""
        if self.replayed is None:
            if self.recorded is not None and name not in self.recorded.folders:
                with contextlib.suppress(OSError):  # No reason not to play.
                    self.recorded.copy_folder(name, real)
            return real
        if name not in self._stand_ins:
            import tempfile  # It is slow to import.

            self._stand_ins[name] = stand_in = tempfile.TemporaryDirectory(prefix="ecs-dino-")
            for file, data in self.replayed.folders.get(name, {}).items():
                try:
                    (path := Path(stand_in.name, file)).parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(data)
                except (OSError, ValueError) as error:
                    raise refusal(
                        self.source, f"its file {file!r} cannot be made ({error})"
                    ) from None
        return Path(self._stand_ins[name].name)

    def save(self) -> None:
        """An edit that fails half way through its replay must not cost the rest."""
        if self.target and self.recorded and self.recorded.items and not self.is_replaying:
            self.recorded.write(self.target)

    def close(self) -> None:
        for stand_in in self._stand_ins.values():
            stand_in.cleanup()
        self.save()


_decks: list[Deck] = []


def deck() -> Deck:
    if not _decks:
        source, target, workshop = (
            Path(value).absolute() if (value := os.environ.get(f"ECS_DINO_{name}")) else None
            for name in ("REPLAY", "RECORD", "WORKSHOP")
        )
        if workshop:
            target = workshop / "recording"
            source = target if target.exists() else None
        if target and (target.is_dir() or not os.access(target.parent, os.W_OK)):
            raise OSError(
                f"ECS_DINO_RECORD: {target} is not a file in a folder that can be written."
            )
        _decks.append(made := Deck(source, target, workshop))
        atexit.register(made.close)
    return _decks[-1]


@contextlib.contextmanager
def playing(other: Deck) -> Iterator[Deck]:
    _decks.append(other)
    try:
        yield other
    finally:
        _decks.remove(other)
        other.close()


def data_folder(name: str) -> Path:
    """Where this user's files for the program `name` belong. It may not exist yet."""
    return deck().folder(name, players_folder(name))
