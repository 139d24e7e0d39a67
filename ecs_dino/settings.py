"""A game's settings: a small JSON file in the user's data folder."""

import copy
import json
import math
import re
import threading
from pathlib import Path
from typing import Any, Self

from ecs_dino.checks import unknown
from ecs_dino.files import BadFile, data_folder, write_atomically

FORMAT, VERSION = "ecs-dino settings", 1
MAX_BYTES = 1 << 20
_KINDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list",
    dict: "a dict",
}
# A change reads the file and then writes it. One lock serves all, since two may have one file.
_LOCK = threading.RLock()


class Settings:
    """Values that outlast the game: `settings = Settings("Dino Hills", volume=0.8)`.

    Read and assign the declared names as attributes. Each change is written at once, atomically.
    A list or a dict is read as a copy, so assign it again after changing it.
    Any thread may use it. A change that cannot be written raises, but holds, and is written with
    the next one.

    Args:
        name: The game's name, which names its folder.
        defaults: JSON data. A setting must have the type of its default, unless that is None.

    Raises:
        BadFile: The file is damaged or newer, or has a value of the wrong type. It is left alone.
    """

    presentation, saved = True, False
    _path: Path
    _defaults: dict[str, Any]
    _values: dict[str, Any]
    _unwritten: dict[str, Any]

    def __init__(self, name: str, /, **defaults: Any) -> None:
        if not isinstance(name, str) or not re.fullmatch(r'[^\0-\37<>:"/\\|?*]*[\w)\]!\']', name):
            raise ValueError(f"Settings needs a name that a folder can have, got {name!r}.")
        for key in defaults:
            if key.startswith("_") or hasattr(type(self), key):
                raise ValueError(f"A setting cannot be called {key}; choose another name.")
        defaults = {key: _as_data(key, value) for key, value in defaults.items()}
        vars(self).update(_path=data_folder(name) / "settings.json", _defaults=defaults)
        with _LOCK:
            vars(self).update(_values=self._read()["values"], _unwritten={})

    @property
    def folder(self) -> Path:
        """The game's own folder, for its saves too. It is made when first written to."""
        return self._path.parent

    def get(self, name: str, default: Any = None) -> Any:
        """Any setting, declared or not: what is stored, else as declared, else `default`."""
        value = self._values.get(name, self._defaults.get(name, default))
        if fault := _type_fault(name, value, default):
            raise BadFile(f"Cannot use the settings {self._path}: {fault}")
        return copy.deepcopy(value)

    def update(self, /, **values: Any) -> None:
        """Store any settings, declared or not, in one write."""
        values = {name: _as_data(name, value) for name, value in values.items()}
        for name, value in values.items():
            if fault := _type_fault(name, value, self._defaults.get(name)):
                raise TypeError(f"The setting {fault}")
        with _LOCK:
            if not (self._unwritten or values):
                return
            values = self._unwritten | values
            try:
                vars(self).update(_values=self._write(values), _unwritten={})
            except (OSError, BadFile):
                vars(self).update(_values=self._values | values, _unwritten=values)
                raise

    def _write(self, values: dict[str, Any]) -> dict[str, Any]:
        """Returns all the values that the file then has."""
        content = self._read()  # Another window, or the player, may have changed it.
        before = repr(content["values"])  # As text, since 1 == True.
        content["values"] |= values
        if repr(content["values"]) == before:
            return dict(content["values"])
        text = json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
        data = text.encode(errors="backslashreplace")  # Half an emoji becomes JSON's own escape.
        if len(data) > MAX_BYTES:
            raise ValueError(f"The settings would be over the limit of {MAX_BYTES:,} bytes.")
        self.folder.mkdir(parents=True, exist_ok=True)
        write_atomically(self._path, data)
        return dict(content["values"])

    def _read(self) -> dict[str, Any]:
        try:
            with open(self._path, "rb") as file:
                return self._parsed(file.read(MAX_BYTES + 1))
        except FileNotFoundError:
            return {"format": FORMAT, "version": VERSION, "values": {}}
        except (ValueError, RecursionError) as error:
            raise BadFile(
                f"Cannot use the settings {self._path}: {str(error).rstrip('.')}. "
                "Mend the file, or delete it to go back to the defaults."
            ) from None

    def _parsed(self, data: bytes) -> dict[str, Any]:
        if len(data) > MAX_BYTES:
            raise ValueError(f"it is over the limit of {MAX_BYTES:,} bytes")
        content = json.loads(data, parse_float=_finite, parse_constant=_finite)
        if not isinstance(content, dict) or content.get("format") != FORMAT:
            raise ValueError(f'it does not say "format": "{FORMAT}"')
        if type(version := content.get("version")) is not int:
            raise ValueError(f"its version is {version!r:.20}, which is not a whole number")
        if version > VERSION:
            raise ValueError(f"it is version {version}, from a newer game than this one")
        if not isinstance(values := content.get("values"), dict):
            raise ValueError('it has no "values": {...}')
        for name, value in values.items():
            if fault := _type_fault(name, value, self._defaults.get(name)):
                raise ValueError(fault)
        return content

    def __getattr__(self, name: str) -> Any:
        self._require(name)
        return self.get(name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._require(name)
        self.update(**{name: value})

    def _require(self, name: str) -> None:
        if name not in (declared := vars(self).get("_defaults", {})):
            raise AttributeError(str(unknown("setting", name, declared)))

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<Settings {self._defaults | self._values} in {self._path}>"


def _as_data(name: str, value: Any) -> Any:
    """The value as it will be read back: a tuple becomes a list."""
    try:
        return json.loads(json.dumps(value, allow_nan=False))
    except (TypeError, ValueError, RecursionError) as error:
        raise TypeError(f"The setting {name} must be JSON data, got {value!r}: {error}.") from None


def _type_fault(name: str, value: Any, default: Any) -> str | None:
    kind = type(default)
    if kind not in _KINDS or type(value) is kind or (kind, type(value)) == (float, int):
        return None
    return f"{name} must be {_KINDS[kind]}, like {default!r:.40}, got {value!r:.80}."


def _finite(word: str) -> float:
    if not math.isfinite(number := float(word)):
        raise ValueError(f"{word:.40} is not a number that a setting can have")
    return number
