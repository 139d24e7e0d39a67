"""Runs under node: plays a game with no window, and compiles the modules that it has imported.

A page would otherwise compile them on each start, which takes longer than all the rest.
"""

import contextlib
import os
import py_compile
import sys
from pathlib import Path

_STANDARD_ZIP = f"/lib/python{sys.version_info.major}{sys.version_info.minor}.zip"
_AS_IT_IS = py_compile.PycInvalidationMode.UNCHECKED_HASH


def _play(script: str) -> None:
    from ecs_dino.app import page, window  # noqa: F401  It is the first thing that a page needs.
    from ecs_dino.graphics.context import DisplayError

    with contextlib.suppress(DisplayError):  # node cannot draw the last frame.
        page.start(script)


def _compile_what_was_imported() -> None:
    files = {getattr(module, "__file__", None) or "" for module in list(sys.modules.values())}
    ours = {str(each) for each in Path("/game/site-packages/ecs_dino/graphics").rglob("*.py")}
    for name in sorted(each for each in files | ours if each.endswith(".py")):
        source = Path(name.replace(_STANDARD_ZIP, "/standard"))
        if name.startswith(("/game/main/", "/game/site-packages/ecs_dino/")):
            py_compile.compile(name, invalidation_mode=_AS_IT_IS)
        elif source.is_file():
            py_compile.compile(str(source), f"{source}c", name, invalidation_mode=_AS_IT_IS)
            source.unlink()


if __name__ == "__main__":
    _play(os.environ["ECS_DINO_SCRIPT"])
    _compile_what_was_imported()
