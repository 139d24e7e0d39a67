"""What stops a build."""

import importlib.util


class BuildError(Exception):
    """A game cannot be built. The message names the cause."""


def require(*packages: str) -> None:
    if missing := [name for name in packages if importlib.util.find_spec(name) is None]:
        raise BuildError(
            f"Building needs {' and '.join(missing)}: install ecs_dino with its `build` extra, "
            'as in pip install ".[build]" in its checkout.'
        )
