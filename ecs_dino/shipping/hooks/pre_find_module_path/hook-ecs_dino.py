"""PyInstaller cannot see through an editable installation."""

from pathlib import Path
from typing import Any

import ecs_dino


def pre_find_module_path(api: Any) -> None:
    api.search_dirs = [str(Path(ecs_dino.__file__).parents[1])]
