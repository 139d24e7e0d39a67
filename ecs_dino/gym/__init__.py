"""Gymnasium environments: the runner, as "ecs_dino.gym:DinoRunner-v0", and a game of your own."""

try:
    import gymnasium  # noqa: F401
except ImportError as error:
    raise ImportError("ecs_dino.gym needs Gymnasium: pip install gymnasium.") from error

from ecs_dino.gym.env import DinoRunnerEnv
from ecs_dino.gym.game_env import GameEnv
from ecs_dino.gym.registration import register
from ecs_dino.gym.vector import DinoRunnerVectorEnv

__all__ = ["DinoRunnerEnv", "DinoRunnerVectorEnv", "GameEnv"]

register()
