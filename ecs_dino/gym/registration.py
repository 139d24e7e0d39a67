"""The runner's entry in Gymnasium's registry."""

from typing import Any, Self

import gymnasium

_OUR_MODES = None, "vector_entry_point", gymnasium.VectorizeMode.VECTOR_ENTRY_POINT


class _SpecArguments(dict[str, Any]):
    """A spec's `kwargs`, which pass `wrappers` and `vector_kwargs` on to its vector entry point.

    `make_vec` refuses both for any environment that has such an entry point, and has no hook for
    them. But it first lets a copy of the spec override each, with `kwargs.pop(name, given)`, and
    then hands the entry point what is left. If it ever stops, its own refusal comes back.
    """

    _is_ours = False  # "sync" and "async" take both arguments themselves.

    def pop(self, name: str, /, *given: Any) -> Any:
        value = super().pop(name, *given)
        if name == "vectorization_mode":
            self._is_ours = value in _OUR_MODES
        elif name in ("wrappers", "vector_kwargs") and value and self._is_ours:
            self.update({name: value} if name == "wrappers" else value)
            return ()
        return value

    def copy(self) -> Self:
        """For `make_vec(envs.spec)`."""
        return type(self)(self)


def register() -> None:
    gymnasium.register(
        "DinoRunner-v0",
        entry_point="ecs_dino.gym:DinoRunnerEnv",
        vector_entry_point="ecs_dino.gym.vector:make_vector_env",
        max_episode_steps=10_800,
        kwargs=_SpecArguments(),
    )
