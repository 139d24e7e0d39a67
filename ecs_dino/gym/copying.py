"""Copies and pickles of an environment that holds a `Game`."""

import copy
from typing import Any, Self

from ecs_dino.runner import Game


class CopiesGame:
    """A World cannot be copied, so `game` travels as a snapshot and is restored into a new one."""

    game: Game

    def __getstate__(self) -> dict[str, Any]:
        game = self.game
        return vars(self) | {"game": (len(game.views), game.tuning, game.world.snapshot())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        courses, tuning, snapshot = state["game"]
        vars(self).update(state, game=Game(range(courses), tuning))
        self.game.world.restore(snapshot)

    def __copy__(self) -> Self:
        """Always deep: two games cannot share one set of generators and counters."""
        return copy.deepcopy(self)
