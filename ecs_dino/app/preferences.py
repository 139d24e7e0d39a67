"""Keeps the player's volumes, keys and choice of fullscreen from one start to the next."""

import warnings
from typing import Any

from ecs_dino.audio import mixer
from ecs_dino.files import BadFile
from ecs_dino.input.bindings import Bindings
from ecs_dino.settings import Settings


class Preferences:
    """It stores only what has changed, so a game's new defaults still reach old players."""

    def __init__(self, settings: Settings, app: Any, chosen: Bindings) -> None:
        if not isinstance(settings, Settings):
            raise TypeError(f'settings must be a Settings("My game"), got {settings!r}.')
        self._settings, self._chosen = settings, chosen
        self._owners = dict.fromkeys(("volume", "sound_volume", "music_volume"), mixer)
        self._owners["fullscreen"] = app
        stored = {name: settings.get(name, usual) for name, usual in self._present().items()}
        try:
            for name, owner in self._owners.items():
                setattr(owner, name, stored[name])
            for player, actions in stored["bindings"].items():
                for action, controls in dict(actions).items():
                    chosen.bind(action, controls, int(player))
        except (TypeError, ValueError) as error:
            raise BadFile(f"Cannot use the settings {settings._path}: {error}") from None
        self._kept = self._present()

    def _present(self) -> dict[str, Any]:
        present = {name: getattr(owner, name) for name, owner in self._owners.items()}
        present |= {"fullscreen": bool(present["fullscreen"]), "bindings": {}}
        for (action, player), controls in self._chosen.items():
            present["bindings"].setdefault(str(player), {})[action] = controls
        return present

    def keep(self) -> None:
        before, self._kept = self._kept, self._present()
        try:
            self._settings.update(**{k: v for k, v in self._kept.items() if v != before[k]})
        except (OSError, BadFile) as error:  # No reason to end a game.
            warnings.warn(f"The player's settings were not stored: {error}", stacklevel=2)
