"""The runner as a Gymnasium environment: `gymnasium.make("ecs_dino.gym:DinoRunner-v0")`."""

try:
    import gymnasium
except ImportError as error:
    raise ImportError("ecs_dino.gym needs Gymnasium: pip install gymnasium.") from error

from ecs_dino.gym.env import DinoRunnerEnv
from ecs_dino.gym.vector import DinoRunnerVectorEnv

__all__ = ["DinoRunnerEnv", "DinoRunnerVectorEnv"]

gymnasium.register(
    "DinoRunner-v0",
    entry_point="ecs_dino.gym:DinoRunnerEnv",
    vector_entry_point="ecs_dino.gym.vector:make_vector_env",
    max_episode_steps=10_800,
)
