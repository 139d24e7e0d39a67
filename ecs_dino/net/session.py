"""Rollback: play on with a guess at the others' input, and go back when the guess was wrong.

There is one snapshot, of the last step that is sure. Each step is run for a last time once all its
input is known, and only then gets its checksum.
"""

import hashlib
import warnings
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple, Self

from ecs_dino.checks import between, positive, whole
from ecs_dino.input.bindings import Source
from ecs_dino.input.frames import Frame
from ecs_dino.net.exchange import CHECK_BYTES, Exchange
from ecs_dino.net.links import Link
from ecs_dino.net.packets import MAX_PLAYERS
from ecs_dino.state.checksum import SCHEME
from ecs_dino.state.snapshot import Snapshot
from ecs_dino.world.world import World

MAX_ACTIONS = 32
_HELD, _FULL = 128, 127  # In an action's byte: a bit, and the most of its level.
_WAITS_APART = 10  # Steps. One who is ahead waits this seldom, so that it does not show.
_STEPS = between(0, 120)


@dataclass(frozen=True)
class PlayerLeft:
    """The event for a player who has quit or gone silent. It comes at the same step for everyone.

    Attributes:
        player: From now on, that one presses nothing.
    """

    player: int


class Desync(NamedTuple):
    """Two worlds have parted.

    Attributes:
        step: The first after which they differed, counted from the session's start. With 0, they
            were never the same.
        player: Whose world differs from this one.
    """

    step: int
    player: int


_Inputs = list[bytearray]  # Each player's, for one step.
_Guess = tuple[_Inputs, list[int]]  # With those who leave at that step.


class Session:
    """Steps a world in time with its twins on other machines. Give it to an App as a scene.

    Each machine's player uses player 0's controls, and the world sees those actions as that
    player's own: `world.input.held("jump", player)`.

    Args:
        world: Made in the same way on each machine. From now on only the session steps it.
        link: A `Udp`, or any other `Link`. The session closes it.
        game: A name and version. Packets that have another are dropped.
        delay: Steps by which a press is held back. Each one makes rollbacks a step shorter.
        max_rollback: The most steps that it guesses. Past that, the game waits.
        timeout: Seconds of silence after which a player has left.

    Attributes:
        player: This machine's.
        steps: How many it has run, guesses included.
        confirmed: How many of those can no longer change.
        rolled_back: How many the last `step` ran again.
        desync: None, or the first `Desync`, which is also a warning. Play goes on.
        dropped: How many packets were of no use, by cause, such as "another game".
    """

    presentation = True

    def __init__(
        self, world: World, link: Link, *, game: str = "", delay: int = 2, max_rollback: int = 8,
        timeout: float = 5.0,
    ) -> None:  # fmt: skip
        if not isinstance(world, World):
            raise TypeError(f"A Session needs a World, got {world!r}.")
        if not (2 <= link.players <= MAX_PLAYERS and 0 <= link.player < link.players):
            raise ValueError(
                f"A Session is for 2 to {MAX_PLAYERS} players, numbered from 0; "
                f"got player {link.player} of {link.players}."
            )
        self.world, self.player, self._link, self._game = world, link.player, link, str(game)
        self._delay = int(_STEPS("delay", whole("delay", delay)))
        self._max_rollback = int(_STEPS("max_rollback", whole("max_rollback", max_rollback)))
        self._patience = round(positive("timeout", timeout) / world.dt)
        self.steps = self.confirmed = self.rolled_back = self._compared = self._waited_at = 0
        self.desync: Desync | None = None
        self.dropped = Counter[str]()
        self._exchange: Exchange | None = None
        self._actions: list[str] = []
        self._last: tuple[_Inputs, set[Source]] = [], set()  # What the last step saw, and consumed.
        self._saved: tuple[Snapshot, tuple[_Inputs, set[Source]]] | None = None
        self._framed: tuple[object, Frame] | None = None
        self._guesses: list[_Guess] = []
        self._is_closed = False

    @property
    def waiting_for(self) -> list[int]:
        """The players who have yet to answer. The first step waits for them all."""
        if self._exchange is None:
            return [each for each in range(self._link.players) if each != self.player]
        return [player for player, peer in self._exchange.peers.items() if peer.latest is None]

    def step(self) -> bool:
        """Exchange input, correct the past, and run one step. False if it had to wait instead."""
        exchange = self._poll()
        if may_go_on := exchange.has_started and not self._gives_way(exchange):
            own = exchange.inputs[self.player]
            if len(own) <= (self.steps + self._delay) * len(self._actions):
                own += self._sample()
        known = self._known(exchange)
        may_go_on = may_go_on and self.steps - known < self._max_rollback
        is_full = self.steps - self.confirmed >= self._max_rollback
        self._correct(exchange, known, must_confirm=is_full)
        if may_go_on:
            self._run(exchange, known)
        self._report(exchange)
        return may_go_on

    def sync(self) -> bool:
        """As `step`, but go no further, as at the end of a match. True once all is confirmed."""
        exchange = self._poll()
        self._correct(exchange, self._known(exchange), must_confirm=True)
        self._report(exchange)
        return self.confirmed == self.steps

    def close(self) -> None:
        """Tell the others that this player has left, and close the link."""
        if not self._is_closed:
            self._is_closed = True
            if self._exchange is not None:
                self._exchange.leave(self.steps)
            self._link.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _poll(self) -> Exchange:
        if self._is_closed:
            raise RuntimeError("This session is closed.")
        exchange = self._exchange = self._exchange or self._begin()
        exchange.poll(self.steps)
        return exchange

    def _begin(self) -> Exchange:
        """Not before the first step, since an App brings actions of its own."""
        world, self._actions = self.world, list(self.world.input.bindings())
        if (width := len(self._actions)) > MAX_ACTIONS:
            raise ValueError(f"The game has {width} actions; online the limit is {MAX_ACTIONS}.")
        rules = self._game, self._link.players, self._actions, world.dt, SCHEME
        game = int.from_bytes(hashlib.sha256(ascii(rules).encode()).digest()[:8])
        exchange = Exchange(self._link, game, width, self._patience, self.dropped)
        exchange.inputs[self.player] += bytes(width * self._delay)
        exchange.checks += self._check()
        self._last = [bytearray(width)] * self._link.players, set()
        return exchange

    def _check(self) -> bytes:
        return self.world.checksum().to_bytes(8)[:CHECK_BYTES]

    def _sample(self) -> bytes:
        (actions := self.world.input)._begin_step()
        if not actions._presses.levels:
            return bytes(len(self._actions))
        return bytes(
            round(actions.value(n) * _FULL) | actions.held(n) * _HELD for n in self._actions
        )

    def _gives_way(self, exchange: Exchange) -> bool:
        """One whose clock is fast would do all the guessing."""
        peers = exchange.peers.values()
        if self.steps < self._waited_at + _WAITS_APART or not any(p.ahead > 1 for p in peers):
            return False
        self._waited_at = self.steps
        for peer in peers:
            peer.ahead -= 1
        return True

    def _known(self, exchange: Exchange) -> int:
        """For how many steps everyone's input is."""
        playing = (each for n, each in enumerate(exchange.inputs) if n not in exchange.ended)
        return min(map(len, playing)) // len(self._actions)

    def _guess(self, exchange: Exchange, step: int) -> _Guess:
        """A player goes on as last heard."""
        width = len(self._actions)
        at, idle = step * width, bytearray(width)
        inputs = [
            known[at : at + width] or (n not in exchange.ended and known[-width:]) or idle
            for n, known in enumerate(exchange.inputs)
        ]
        ended = sorted(exchange.ended) if exchange.ended else ()
        return inputs, [n for n in ended if len(exchange.inputs[n]) == at]

    def _correct(self, exchange: Exchange, known: int, *, must_confirm: bool) -> None:
        self.rolled_back = 0
        if self._saved is None:
            return
        guesses = enumerate(self._guesses, self.confirmed)
        is_due = must_confirm and known > self.confirmed
        if is_due or any(guess != self._guess(exchange, step) for step, guess in guesses):
            self.rolled_back, self.steps, self._guesses = len(self._guesses), self.confirmed, []
            with self.world.resimulating():
                snapshot, self._last = self._saved
                self.world.restore(snapshot)
                for _ in range(self.rolled_back):
                    self._run(exchange, known)

    def _run(self, exchange: Exchange, known: int) -> None:
        world, guess = self.world, self._guess(exchange, self.steps)
        is_sure = self.steps == self.confirmed < known
        if not is_sure and self._saved is None:
            self._saved = world.snapshot(), self._last
        inputs, leavers = guess
        for player in leavers:
            world.emit(PlayerLeft(player))
        if self._framed is None or self._framed[0] != (inputs, self._last):
            self._framed = (inputs, self._last), self._frame(inputs, *self._last)
        world.input._injected = self._framed[1]
        world.step()
        self.steps, self._last = self.steps + 1, (inputs, world.input._presses.consumed)
        if is_sure:
            self.confirmed, self._saved = self.steps, None
            exchange.checks += self._check()
        else:
            self._guesses.append(guess)

    def _frame(self, inputs: _Inputs, before: _Inputs, hidden: set[Source]) -> Frame:
        """A press that the game has consumed stays hidden until it is let go."""
        levels, held, held_before, consumed = {}, set(), set(), set()
        for player, pair in enumerate(zip(inputs, before, strict=True)):
            for action, now, then in zip(self._actions, *pair, strict=True):
                if not (now or then):
                    continue
                if (source := (action, player)) in hidden:
                    consumed.update([source] * (now >= _HELD))
                    continue
                if now & _FULL:
                    levels[source] = (now & _FULL) / _FULL
                if now >= _HELD:
                    held.add(source)
                if then >= _HELD:
                    held_before.add(source)
        return Frame(levels, held, held_before, consumed)

    def _report(self, exchange: Exchange) -> None:
        exchange.send(self.steps)
        ours, start = exchange.checks, self._compared
        ends = {n: min(len(ours), len(peer.checks)) for n, peer in exchange.peers.items()}
        for player, end in ends.items() if self.desync is None else ():
            if (theirs := exchange.peers[player].checks)[start:end] != ours[start:end]:
                step = next(n for n in range(start, end) if theirs[n] != ours[n]) // CHECK_BYTES
                self.desync = Desync(step, player)
                warnings.warn(
                    f"Player {player}'s world parted from this one at step {step:,}.", stacklevel=3
                )
                break
        self._compared = min(ends.values(), default=start)
