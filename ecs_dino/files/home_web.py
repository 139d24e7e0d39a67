"""Where a page keeps a player's files: in the home folder, which the browser stores."""

from pathlib import Path

__all__ = ["players_folder"]


def players_folder(name: str) -> Path:
    return Path.home() / name
