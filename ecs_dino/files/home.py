"""Where a desktop keeps a player's files."""

from pathlib import Path

__all__ = ["players_folder"]


def players_folder(name: str) -> Path:
    import platformdirs  # Most runs read no such file.

    return platformdirs.user_data_path(name, appauthor=False)
