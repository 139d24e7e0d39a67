"""The dino runner, built on the public API alone."""

from ecs_dino.files import BadFile
from ecs_dino.runner.course import Course, Piece
from ecs_dino.runner.game import Game, Pose, Result
from ecs_dino.runner.layout import DOWN, JUMP
from ecs_dino.runner.playback import export_gif, save_last_frame, watch
from ecs_dino.runner.policies import PolicyError, pilot
from ecs_dino.runner.replay import Diverged, Replay
from ecs_dino.runner.rules import Dino, RulesSystem, dino
from ecs_dino.runner.session import play
from ecs_dino.runner.stage import Stage
from ecs_dino.runner.sweeps import sweep
from ecs_dino.runner.terminal import play_in_terminal
from ecs_dino.runner.tuning import Tuning

__all__ = [
    "DOWN",
    "JUMP",
    "BadFile",
    "Course",
    "Dino",
    "Diverged",
    "Game",
    "Piece",
    "PolicyError",
    "Pose",
    "Replay",
    "Result",
    "RulesSystem",
    "Stage",
    "Tuning",
    "dino",
    "export_gif",
    "pilot",
    "play",
    "play_in_terminal",
    "save_last_frame",
    "sweep",
    "watch",
]
