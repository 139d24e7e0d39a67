"""The game's translations, from gettext's .po and .mo files."""

import gettext
import io
import re
import struct
import unicodedata
import warnings
from pathlib import Path
from typing import Any, Self

from ecs_dino.assets.files import FilePath, decoded_text, find_asset
from ecs_dino.checks import unknown

MAX_BYTES, _HEADER_BYTES = 16 << 20, 4096
PLACEHOLDER = r"\{\{|\}\}|\{(?P<name>\w+)(?::(?P<spec>[^{}]*))?\}"


class Languages:
    """The languages that `tr` can speak. There is one: `languages`.

    An App that has `settings` keeps the player's choice from one start to the next.
    """

    presentation = True

    def __init__(self) -> None:
        self._catalogs: dict[str, gettext.NullTranslations] = {"en": gettext.NullTranslations()}
        self._wanted = ""  # Perhaps from the settings, before its file has been loaded.

    def load(self, folder: FilePath, source: str = "en") -> None:
        """Read a folder of translations, in place of any that were read before.

        Args:
            folder: Looked for as an image is. It has files such as `de.po`, or folders such as
                `de/LC_MESSAGES/` with .po or .mo files. Of two with one name, the .po counts.
            source: The language that the game's own strings are written in.

        Raises:
            ValueError: A file cannot be used. The languages are then as they were.
        """
        home = find_asset("folder of translations", folder, is_folder=True)
        catalogs: dict[str, gettext.NullTranslations] = {}
        for pattern in ("*.[mp]o", "*/*.[mp]o", "*/LC_MESSAGES/*.[mp]o"):
            files = {file.with_suffix(""): file for file in sorted(home.glob(pattern))}
            for file in (each for each in files.values() if not each.name.startswith(".")):
                code, catalog = file.relative_to(home).with_suffix("").parts[0], _catalog(file)
                if catalogs.setdefault(code, catalog) is not catalog:
                    catalogs[code].add_fallback(catalog)
        for code, catalog in catalogs.items():  # What pt_BR lacks may be in pt.
            if (general := re.split("[_@-]", code)[0]) != code and general in catalogs:
                catalog.add_fallback(catalogs[general])
        self._catalogs = {source: gettext.NullTranslations()} | dict(sorted(catalogs.items()))

    @property
    def available(self) -> list[str]:
        """Their codes, such as "de", with the game's own first."""
        return list(self._catalogs)

    @property
    def current(self) -> str:
        """The code of the one in use. Set it at any time, and all that `tr` made follows."""
        return self._wanted if self._wanted in self._catalogs else next(iter(self._catalogs))

    @current.setter
    def current(self, code: str) -> None:
        if code not in self._catalogs:
            raise unknown("language", code, self._catalogs)
        self._wanted = code

    def choose_next(self) -> None:
        """Go on to another: `Button(tr("English"), languages.choose_next)`."""
        codes = self.available
        self.current = codes[(codes.index(self.current) + 1) % len(codes)]

    @property
    def _catalog(self) -> gettext.NullTranslations:
        return self._catalogs[self.current]

    def __deepcopy__(self, memo: Any) -> Self:
        return self


languages = Languages()


def _catalog(file: Path) -> gettext.NullTranslations:
    import polib

    try:
        if (size := file.stat().st_size) > MAX_BYTES:
            raise ValueError(f"{size:,} bytes is past the limit of {MAX_BYTES:,}")
        data = file.read_bytes()
        if file.suffix == ".mo":  # polib does not notice if it is cut short.
            gettext.GNUTranslations(io.BytesIO(data))
            entries: Any = polib.mofile(data)  # type: ignore[call-overload]
        else:
            text = unicodedata.normalize("NFC", decoded_text(data, _HEADER_BYTES))
            entries = polib.pofile(f"\n{text}\n")  # With no newline, it may name a file.
        if not (entries or entries.metadata):
            raise ValueError("it is empty")
        entries[:] = [each for each in entries if _fits(each, file)]
        entries.encoding, entries.metadata["Content-Type"] = "utf-8", "text/plain; charset=UTF-8"
        if "INTEGER" in entries.metadata.get("Plural-Forms", ""):  # As a template has it.
            del entries.metadata["Plural-Forms"]
        return gettext.GNUTranslations(io.BytesIO(entries.to_binary()))
    except (OSError, ValueError, LookupError, struct.error) as error:
        raise ValueError(f"Cannot read the translations {file}: {error}.") from None


def _fits(entry: Any, file: Path) -> bool:
    """A translator's slip must not end the game, so such a string stays as it was."""
    allowed = _placeholders(
        f"{entry.msgid} {entry.msgid_plural} {'{n}' * bool(entry.msgid_plural)}"
    )
    allowed |= {(name, "") for name, _ in allowed}
    strangers = _placeholders(" ".join([entry.msgstr, *entry.msgstr_plural.values()])) - allowed
    if strangers:
        warnings.warn(
            f"{file}: the translation of {entry.msgid!r:.60} is left out, since it has "
            f"{{{':'.join(filter(None, min(strangers)))}}} and the original does not.",
            stacklevel=1,
        )
    return not strangers


def _placeholders(text: str) -> set[tuple[str, str]]:
    return {pair for pair in re.findall(PLACEHOLDER, text) if pair[0]}
