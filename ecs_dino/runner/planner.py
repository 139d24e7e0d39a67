"""The AI that looks ahead.

It tries presses on a copy of the dino with the game's own physics, as far as the edge of the
screen. It is told nothing by the generator, and never uses the double jump.
"""

import math

import numpy as np

from ecs_dino.components import Character
from ecs_dino.lookahead import Button, End, Outcomes, try_plans
from ecs_dino.runner.game import Array, Game
from ecs_dino.runner.layout import DEADLY, DOWN, DT, JUMP, SIGHT

_STRIDE = 2  # Steps between the take-offs that it tries.
_LATE = 10  # A pit kills up to this many steps after its edge.
_LAST_CHANCES = 7  # With so few take-offs left, it jumps without seeing where it will land.
_DUCK_EARLY = 8  # Steps before a flyer.
_DUCKS = (10, 16, 28, 60, 150)  # Lengths to try, in steps after a flyer is reached.


class Planner:
    """Chooses the buttons of every dino in a game. Call it before each step."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._airtime = math.ceil(2 * game.tuning._rise_time / DT)
        count = len(game.dinos)
        # Each dino's plan, in world steps: hold a button from `_press` to `_release`.
        self._button, self._press, self._release, self._rethink = np.zeros((4, count), np.int64)
        self._planned_at = -1
        self._try(game.dinos[:1], np.zeros((min(count, 1), 1), np.uint8))  # Compiles.

    def __call__(self) -> Array:
        game, now = self._game, self._game.world.steps
        if now != self._planned_at + 1:  # The world was restored.
            self._release[:] = self._rethink[:] = 0
        self._planned_at = now
        if len(due := np.flatnonzero(self._rethink <= now)):
            table, rows = game._table(Character)
            ready = due[table["grounded"][rows[due]] & game.alive[due]]
            if len(ready):
                self._think(ready, table["run_speed"][rows[ready]], now)
        return np.asarray(self._button * ((self._press <= now) & (now < self._release)))

    def _try(self, entities: Array, plans: Array, *, until_landed: bool = False) -> Outcomes:
        return try_plans(
            self._game.world, entities, plans | np.uint8(Button.RIGHT),
            avoid=DEADLY, sight=SIGHT, until_landed=until_landed, air_jumps=False,
        )  # fmt: skip

    def _think(self, dinos: Array, speeds: Array, now: int) -> None:
        """See how long each could simply run, and plan for those that are near trouble."""
        horizon = math.ceil(SIGHT / (max(speeds.min(), 60) * DT)) + 2
        idle = self._try(self._game.dinos[dinos], np.zeros((len(dinos), horizon), np.uint8))
        doomed = (idle.end == End.HIT) | (idle.end == End.BLOCKED)
        spare = idle.steps - (self._airtime * 3 // 4 + _LATE)
        self._rethink[dinos] = now + np.maximum(spare, _STRIDE)
        if (urgent := doomed & (spare < _STRIDE)).any():
            dinos, left = dinos[urgent], idle.steps[urgent]
            standing = ~self._duck(dinos, left, now)
            if standing.any():
                self._jump(dinos[standing], left[standing], now)

    def _duck(self, dinos: Array, left: Array, now: int) -> Array:
        """Plan the shortest duck that gets by. Returns for which dinos there is one."""
        found, waiting = np.zeros(len(dinos), bool), np.arange(len(dinos))
        presses = np.maximum(left - _DUCK_EARLY, 0)
        for length in _DUCKS:
            releases = left[waiting] + length
            steps = np.arange(releases.max() + 2)
            held = (presses[waiting, None] <= steps) & (steps < releases[:, None])
            tried = self._try(self._game.dinos[dinos[waiting]], held * np.uint8(DOWN))
            works = tried.steps > releases + 1
            self._commit(dinos[waiting[works]], DOWN, now, presses[waiting[works]], releases[works])
            found[waiting[works]] = True
            # A longer duck can help only if it was standing up that failed.
            waiting = waiting[~works & (tried.steps > releases)]
            if not len(waiting):
                break
        return found

    def _jump(self, dinos: Array, left: Array, now: int) -> None:
        """Try take-offs from now until the trouble, and take one well inside those that work."""
        waits = np.arange(1, max(left.max(), 2), _STRIDE)
        owner, option = np.nonzero((waits < left[:, None]) | (waits == 1))
        steps = np.arange(waits[-1] + 3 * self._airtime)
        plans = (steps >= waits[option, None]) * np.uint8(JUMP)
        tried = self._try(self._game.dinos[dinos[owner]], plans, until_landed=True)
        past = tried.steps > left[owner]
        landed, unknown = np.zeros((2, len(dinos), len(waits)), bool)
        landed[owner, option] = past & (tried.end == End.LANDED)
        unknown[owner, option] = past & (tried.end == End.OUT_OF_SIGHT)
        # With no landing in sight, wait for one, unless the take-offs are running out.
        gamble = ~landed.any(axis=1) & unknown[:, 0] & ~unknown[:, _LAST_CHANCES:].any(axis=1)
        works = np.where(gamble[:, None], unknown, landed)
        choice = works.argmax(axis=1) + np.minimum(works.sum(axis=1) // 2, 2)
        choice = np.where(works[np.arange(len(dinos)), choice], choice, works.argmax(axis=1))
        go = works.any(axis=1)
        presses = waits[choice[go]]
        self._commit(dinos[go], JUMP, now, presses, presses + self._airtime // 2 + 1)
        first_unknown = waits[unknown[~go].argmax(axis=1)]
        self._rethink[dinos[~go]] = now + np.maximum(_STRIDE, first_unknown // 2)

    def _commit(self, dinos: Array, button: int, now: int, press: Array, release: Array) -> None:
        self._button[dinos], self._press[dinos] = button, now + press
        self._release[dinos] = self._rethink[dinos] = now + release
