"""The arguments that every environment takes."""

from typing import Any

import numpy as np

RENDER_MODES = ["human", "rgb_array"]


def checked_render_mode(render_mode: str | None) -> str | None:
    if render_mode not in (None, *RENDER_MODES):
        raise ValueError(f"Unknown render_mode {render_mode!r}. Choose human or rgb_array.")
    return render_mode


def checked_count(name: str, value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise TypeError(f"{name} must be a whole number, got {value!r}.")
    if value < 1:
        raise ValueError(f"{name} must be 1 or more, got {value}.")
    return int(value)


def metadata_for(steps_a_second: float, frame_skip: int) -> dict[str, Any]:
    """A recorder takes one picture for each action, and `render_fps` plays those in real time."""
    fps = round(steps_a_second / frame_skip, 6)
    return {"render_modes": RENDER_MODES, "render_fps": int(fps) if fps % 1 == 0 else fps}


def plain_seed(seed: Any) -> Any:
    """One seed or several, with numpy's integers as Python's: Gymnasium takes only those."""
    if isinstance(seed, np.integer | np.ndarray):
        return seed.tolist()
    return [plain_seed(each) for each in seed] if isinstance(seed, list | tuple) else seed


def episode_seed(given: int | None, generator: np.random.Generator) -> int:
    """`reset(seed=n)` plays seed n, as `--seed n` does. Later seeds are drawn from it."""
    return int(generator.integers(2**31)) if given is None else given
