"""Keeps the player's volumes, keys, language and fullscreen from one start to the next."""

import warnings
from typing import Any

from ecs_dino.assets.languages import languages
from ecs_dino.audio import mixer
from ecs_dino.files import BadFile
from ecs_dino.input.bindings import Bindings
from ecs_dino.settings import Settings

_BINDINGS, _LANGUAGE = "app.bindings", "app.language"  # No game would use these names itself.


class Preferences:
    """It stores only what has changed, so a game's new defaults still reach old players."""

    def __init__(self, settings: Settings, app: Any, chosen: Bindings) -> None:
        if not isinstance(settings, Settings):
            raise TypeError(f'settings must be a Settings("My game"), got {settings!r}.')
        self._settings, self._chosen = settings, chosen
        self._owners = dict.fromkeys(("volume", "sound_volume", "music_volume"), mixer)
        self._owners["fullscreen"] = app
        stored = {name: settings.get(name, usual) for name, usual in self._present().items()}
        if settings.get(_BINDINGS) is None:
            stored[_BINDINGS] = _earlier_bindings(settings)
        languages._wanted = stored[_LANGUAGE]  # The game may not have loaded its files yet.
        try:
            for name, owner in self._owners.items():
                setattr(owner, name, stored[name])
            for player, actions in stored[_BINDINGS].items():
                for action, controls in dict(actions).items():
                    if not isinstance(controls, list):
                        raise TypeError(f"{action} must have a list of keys, got {controls!r:.80}.")
                    chosen.bind(action, controls, int(player))
        except (TypeError, ValueError) as error:
            raise BadFile(f"Cannot use the settings {settings._path}: {error}") from None
        self._kept = self._present()

    def _present(self) -> dict[str, Any]:
        present = {name: getattr(owner, name) for name, owner in self._owners.items()}
        present |= {"fullscreen": bool(present["fullscreen"]), _BINDINGS: {}}
        present[_LANGUAGE] = languages._wanted
        for (action, player), controls in self._chosen.items():
            present[_BINDINGS].setdefault(str(player), {})[action] = controls
        return present

    def keep(self, *, retry: bool) -> None:
        """Store what has changed. With `retry`, also what could not be written before."""
        before, self._kept = self._kept, self._present()
        changed = {name: value for name, value in self._kept.items() if value != before[name]}
        try:
            if changed or retry:
                self._settings.update(**changed)
        except (OSError, TypeError, ValueError) as error:  # No reason to end a game.
            warnings.warn(f"The player's settings were not stored: {error}", stacklevel=2)


def _earlier_bindings(settings: Settings) -> dict[str, Any]:
    """Earlier Apps kept them by player under "bindings". Anything else there is the game's own."""
    stored = settings.get("bindings")
    is_ours = isinstance(stored, dict) and all(
        player.isdecimal() and isinstance(actions, dict) for player, actions in stored.items()
    )
    return stored if is_ours else {}
