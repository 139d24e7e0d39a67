"""The dino runner, built on the public API alone."""

from ecs_dino.runner.course import Course, Piece
from ecs_dino.runner.game import Game, Pose, Result
from ecs_dino.runner.layout import DOWN, JUMP
from ecs_dino.runner.policies import pilot
from ecs_dino.runner.replay import Diverged, Replay
from ecs_dino.runner.rules import Dino, RulesSystem, dino
from ecs_dino.runner.session import play
from ecs_dino.runner.stage import Stage
from ecs_dino.runner.sweeps import sweep
from ecs_dino.runner.tuning import Tuning

__all__ = [
    "DOWN",
    "JUMP",
    "Course",
    "Dino",
    "Diverged",
    "Game",
    "Piece",
    "Pose",
    "Replay",
    "Result",
    "RulesSystem",
    "Stage",
    "Tuning",
    "dino",
    "pilot",
    "play",
    "sweep",
]
