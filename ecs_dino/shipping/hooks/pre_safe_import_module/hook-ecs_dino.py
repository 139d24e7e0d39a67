"""In a checkout without symlinks, components/ and systems/ are only beside the package."""

from pathlib import Path
from typing import Any

import ecs_dino


def pre_safe_import_module(api: Any) -> None:
    package = Path(ecs_dino.__file__).parent
    if not (package / "systems").is_dir():
        api.append_package_path(str(package.parent))
