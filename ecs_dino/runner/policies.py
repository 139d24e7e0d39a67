"""Who holds the buttons: nobody, a built-in AI, or a user's function."""

import importlib
import operator
import os
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from ecs_dino.components import JumpAI
from ecs_dino.runner.game import Array, Game
from ecs_dino.runner.layout import DOWN, HAZARD, JUMP
from ecs_dino.runner.planner import Planner
from ecs_dino.systems import JumpAISystem

Policy = Callable[[Array], Any]
Pilot = Callable[[], Any]
BUILT_IN = ("none", "reflex", "planner")


class PolicyError(ValueError):
    """A user's policy cannot be found, or has failed."""


def pilot(game: Game, ai: str | Policy) -> Pilot:
    """A function that gives the argument for each `game.step`.

    Args:
        game: Whose dinos it plays.
        ai: "none", "reflex", "planner", "module:function" or a function. The function is given
            one row of `Game.observe` and returns 0 to run, 1 to jump or 2 to duck.
    """
    if ai == "none":
        return lambda: 0
    if ai == "planner":
        return Planner(game)
    if ai == "reflex":
        game.world.systems.insert(0, JumpAISystem())
        for entity in game.dinos.tolist():
            game.world.add(entity, JumpAI(0.22, HAZARD))
        return lambda: None
    policy = ai if callable(ai) else find_policy(ai)

    def buttons() -> Array:
        held, observations = np.zeros(len(game.dinos), np.uint8), game.observe()
        for index in np.flatnonzero(game.alive):
            held[index] = _ask(policy, observations[index])
        return held

    return buttons


def find_policy(name: str) -> Policy:
    """The function that "module:function" names. The module may be in the current folder."""
    module_name, _, function_name = name.rpartition(":")
    if not module_name or not function_name:
        raise PolicyError(f"Unknown AI {name!r}. Choose {', '.join(BUILT_IN)} or module:function.")
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())
    try:
        module = importlib.import_module(module_name.removesuffix(".py").replace("/", "."))
    except Exception as error:
        raise PolicyError(f"Cannot import the AI {name!r}: {_describe(error)}") from error
    policy: Policy | None = getattr(module, function_name, None)
    if not callable(policy):
        raise PolicyError(f"The module {module_name!r} has no function {function_name!r}.")
    return policy


def _ask(policy: Policy, observation: Array) -> int:
    try:
        answer = policy(observation)
    except Exception as error:
        raise PolicyError(f"The AI {_name(policy)} failed: {_describe(error)}") from error
    try:
        action = int(answer) if isinstance(answer, np.bool_) else operator.index(answer)
    except TypeError:
        action = None
    if action not in (0, JUMP, DOWN):
        raise PolicyError(
            f"The AI {_name(policy)} returned {answer!r}; return 0 to run, 1 to jump or 2 to duck."
        )
    return int(action)


def _name(policy: Policy) -> str:
    return repr(getattr(policy, "__name__", policy))


def _describe(error: Exception) -> str:
    """The error, and the user's line that raised it."""
    trace, place = error.__traceback__, ""
    while trace is not None:
        file = trace.tb_frame.f_code.co_filename
        if file != __file__ and "importlib" not in file and "site-packages" not in file:
            place = f" ({file}, line {trace.tb_lineno})"
        trace = trace.tb_next
    return f"{type(error).__name__}: {error}{place}"
