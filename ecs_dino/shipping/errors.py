"""What stops a build."""

import importlib.util


class BuildError(Exception):
    """A game cannot be built. The message names the cause."""


def require(*packages: str, extra: str = "build") -> None:
    if missing := [name for name in packages if importlib.util.find_spec(name) is None]:
        raise BuildError(
            f"Building needs {' and '.join(missing)}: install ecs_dino with its `{extra}` extra, "
            f'as in pip install ".[{extra}]" in its checkout.'
        )
