"""The machine code for fields, from `_cells.c`. Without it, Python does the same more slowly."""

import importlib
import os
from pathlib import Path
from typing import Any

MODULE, SOURCE = "ecs_dino.ecs._cells", Path(__file__).with_name("_cells.c")


def _load() -> Any:
    if os.environ.get("ECS_DINO_PLAIN_FIELDS", "0") not in ("", "0"):
        return None
    try:
        return importlib.import_module(MODULE)
    except ModuleNotFoundError:  # pip found no C compiler.
        return None


cells = _load()
