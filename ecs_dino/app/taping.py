"""An App's steps, going onto the deck and coming off it."""

import contextlib
import sys
from typing import Any

from ecs_dino.files.deck import Deck, deck
from ecs_dino.files.recording import FOCUS_LOST, MAX_ITEMS, RUN_ENDED, STEPPED_BACK, refusal
from ecs_dino.input.frames import decoded
from ecs_dino.state.checksum import SCHEME
from ecs_dino.world.world import World

_UNCHECKED = bytes(2)


def fresh_seed() -> int:
    """A seed that is new in each run, and the same in its replay: `World(seed=fresh_seed())`."""
    return deck().fresh_seed()


class Taping:
    """Args:
    app: The App, which imports this module.
    """

    def __init__(self, app: Any) -> None:
        self._app, self.deck = app, deck()
        self._has_checks = self.deck.target is not None and self.deck.workshop is None
        self._is_cut = False
        self.steps_back = (
            self.deck.replayed is not None and STEPPED_BACK in self.deck.replayed.items
        )

    @property
    def is_replay(self) -> bool:
        """Whether the program is only replaying, and so opens no window."""
        return self.deck.replayed is not None and self.deck.workshop is None

    def note(self, item: bytes) -> None:
        recorded = self.deck.recorded
        if recorded is not None and len(recorded.items) < MAX_ITEMS and not self._is_cut:
            recorded.items.append(item)

    def cut(self) -> None:
        """What follows does not come from this player's input alone."""
        self._is_cut = True

    def cue(self) -> bool:
        """Give the next step its recorded input. False if this run has no more."""
        tape = self.deck
        if tape.replayed is None:
            return True
        if not tape.position:
            self._admit(tape)
        while tape.is_replaying:
            item, tape.position = tape.replayed.items[tape.position], tape.position + 1
            if item == RUN_ENDED:
                return False
            if item == FOCUS_LOST:
                self._app._lose_focus()
            elif item == STEPPED_BACK:
                self._app._step_back()
            else:
                self._app.world.input.inject(item)
                return True
        return not self.is_replay

    def _admit(self, tape: Deck) -> None:
        assert tape.replayed is not None
        if self.is_replay and tape.replayed.game != self._app.title:
            cause = f"it is of {tape.replayed.game!r:.60}, and this game is {self._app.title!r}"
            raise refusal(tape.source, cause)
        try:
            for frame in set(tape.replayed.items) - {FOCUS_LOST, RUN_ENDED, STEPPED_BACK}:
                decoded(frame)
        except ValueError as error:
            raise refusal(tape.source, error) from None

    def stepped(self, world: World) -> None:
        """Also after a step that raised: that is the one that a replay must reach."""
        if (recorded := self.deck.recorded) is not None:
            if not recorded.items:
                recorded.game, recorded.scheme = self._app.title, SCHEME
            self.note(world.input._capture_what_is_read())

    def check(self, world: World) -> None:
        tape = self.deck
        tape.steps += 1
        wanted = b""
        if (
            self.is_replay
            and tape.replayed
            and tape.replayed.scheme == SCHEME
            and not tape.difference
        ):
            wanted = bytes(tape.replayed.checks[2 * tape.steps - 2 : 2 * tape.steps]).strip(b"\0")
        if not (wanted or self._has_checks):
            return
        found = _UNCHECKED
        with contextlib.suppress(Exception):  # It is not all data, or has been closed.
            found = (world.checksum() % 0xFFFF + 1).to_bytes(2)
        if self._has_checks and tape.recorded and not self._is_cut and tape.steps <= MAX_ITEMS:
            tape.recorded.checks += found
        if wanted and wanted != found.strip(b"\0"):
            self._differ(f"at step {tape.steps:,}, which is step {world.steps:,} of its scene")

    def end_run(self) -> None:
        tape = self.deck
        if tape.replayed and tape.replayed.items[tape.position : tape.position + 1] == [RUN_ENDED]:
            tape.position += 1
        is_checked_here = self.is_replay and not tape.difference
        if (self._has_checks or is_checked_here) and not (tape.is_replaying or self._is_cut):
            with contextlib.suppress(Exception):
                last_hash = self._app.world.state_hash()
                if tape.recorded:
                    tape.recorded.last_hash = last_hash
                if (
                    is_checked_here
                    and tape.replayed
                    and tape.replayed.last_hash not in ("", last_hash)
                ):
                    self._differ(f"by its end, at step {tape.steps:,}")
        self.note(RUN_ENDED)
        tape.save()

    def _differ(self, where: str) -> None:
        self.deck.difference = f"The game first differs from {self.deck.source} {where}."
        print(self.deck.difference, file=sys.stderr)

    def obey_workshop(self) -> None:
        """`ecs-dino dev` asks by a file, since Windows has no signal to finish on."""
        if self.deck.workshop is not None and (self.deck.workshop / "stop").exists():
            self.deck.save()
            raise SystemExit
