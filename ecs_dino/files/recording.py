"""A game's recording, and its file. docs/recording.md describes the format."""

import base64
import itertools
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ecs_dino.files.packed import Packing, Unfit
from ecs_dino.files.writing import BadFile

RECORDING = Packing("ecs-dino recording", 1, "a recording", max_bytes=32 << 20)
MAX_ITEMS = 6 * 3600 * 60
MAX_FILES, MAX_FILE_BYTES = 256, 2 << 20  # The second is for all of them together.
# Any other item is a step's frame.
FOCUS_LOST, RUN_ENDED, STEPPED_BACK = b"!focus lost", b"!run ended", b"!stepped back"
_FILE_NAME = re.compile(
    r'(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$))[^\0-\37<>:"/\\|?*]{0,199}[^\0-\40<>:"/\\|?*.]', re.I
)


@dataclass
class Recording:
    """Attributes:
    game: The App's title.
    seed: What `fresh_seed` draws from.
    folders: For each `data_folder` that the game asked for, the files that were in it.
    items: In order, each step's input and whatever happened between steps.
    checks: Two bytes of each step's checksum, or none at all. Zeros mean that it has none.
    scheme: The version of the checksum.
    last_hash: The `state_hash` after the last step, for releases with another checksum.
    """

    game: str = ""
    seed: int = field(default_factory=lambda: int.from_bytes(os.urandom(6)))
    folders: dict[str, dict[str, bytes]] = field(default_factory=dict)
    items: list[bytes] = field(default_factory=list)
    checks: bytearray = field(default_factory=bytearray)
    scheme: int = 0
    last_hash: str = ""

    def copy_folder(self, name: str, folder: Path) -> None:
        """All but what a crash leaves. The smallest files go first, while they fit."""
        kept = [data for files in self.folders.values() for data in files.values()]
        count, room, files = MAX_FILES - len(kept), MAX_FILE_BYTES - sum(map(len, kept)), {}
        found = filter(Path.is_file, itertools.islice(folder.rglob("*"), 10 * MAX_FILES))
        for size, path in sorted((each.stat().st_size, each) for each in found)[:count]:
            own = path.relative_to(folder).as_posix()
            if size <= room and _is_plain(own) and own not in ("crash.log", "crash.rec"):
                files[own], room = path.read_bytes(), room - size
        self.folders[name] = files

    def write(self, path: Path) -> None:
        content = vars(self) | {
            "folders": {
                folder: {name: _as_text(data) for name, data in files.items()}
                for folder, files in self.folders.items()
            },
            "items": [
                [sum(1 for _ in run), each.decode()] for each, run in itertools.groupby(self.items)
            ],
            "checks": _as_text(self.checks),
        }
        RECORDING.write(path, content)

    @classmethod
    def read(cls, path: Path) -> "Recording":
        try:
            return cls._from(RECORDING.read(path))
        except Unfit as error:
            raise refusal(path, error) from None
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise refusal(
                path, f"it has bad data ({type(error).__name__}: {error!s:.200})"
            ) from None

    @classmethod
    def _from(cls, content: dict[str, Any]) -> "Recording":
        for name, kind in {"game": str, "seed": int, "scheme": int, "last_hash": str}.items():
            if type(content[name]) is not kind:
                raise Unfit(f"its {name} is {content[name]!r:.40}")
        made = cls(content["game"], content["seed"])
        made.scheme, made.last_hash = content["scheme"], content["last_hash"]
        made.checks += base64.b64decode(content["checks"], validate=True)
        for count, text in content["items"]:
            if not 0 < count <= MAX_ITEMS - len(made.items):
                raise Unfit(
                    f"it does not have from 1 to {MAX_ITEMS:,} steps in each stretch and in all"
                )
            made.items += [text.encode()] * count
        if sum(map(len, content["folders"].values())) > MAX_FILES:
            raise Unfit(f"it has more than the limit of {MAX_FILES} files")
        for folder, files in content["folders"].items():
            if strange := [name for name in files if not _is_plain(name)]:
                raise Unfit(f"it has a file called {strange[0]!r:.60}, which is not a plain name")
            made.folders[folder] = {
                n: base64.b64decode(each, validate=True) for n, each in files.items()
            }
        return made


def refusal(path: object, cause: object) -> BadFile:
    return BadFile(f"Cannot replay {path}: {cause}.")


def _is_plain(name: str) -> bool:
    """Whether it names a file within a folder, on any system."""
    return len(name) < 200 and all(map(_FILE_NAME.fullmatch, name.split("/")))


def _as_text(data: bytes | bytearray) -> str:
    return base64.b64encode(data).decode()
