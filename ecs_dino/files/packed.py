"""What is round a saved game or a recording: gzipped JSON with a version and a limit."""

import gzip
import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ecs_dino.files.writing import write_atomically

_MAX_HEAD_BYTES = 2 << 20
_compact = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Unfit(Exception):
    """Why a file cannot be used, as the end of a sentence."""


@dataclass
class Packing:
    """Attributes:
    noun: What such a file is, for messages.
    max_bytes: Of the JSON.
    """

    format: str
    version: int
    noun: str
    max_bytes: int

    def write(
        self, path: Path, content: dict[str, Any], advice: str = "", head: object = None
    ) -> None:
        """A `head` goes on a first line of its own, for `read_head`."""
        start = {"format": self.format, "version": self.version}
        if head is None:
            data = _compact(start | content).encode()
        else:
            data = f"{_compact(start | {'head': head})[:-1]}\n,{_compact(content)[1:]}".encode()
        if len(data) > self.max_bytes:
            raise ValueError(
                f"Cannot save {path}: its {len(data):,} bytes are past the limit of "
                f"{self.max_bytes:,}{advice}."
            )
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, gzip.compress(data, compresslevel=1, mtime=0))

    def read(self, path: Path) -> dict[str, Any]:
        return self._parsed(self._unpacked(path, lambda file: file.read(self.max_bytes + 1)))

    def read_head(self, path: Path) -> Any:
        """None if it has none. A file that is laid out in another way is read whole."""
        line = self._unpacked(path, lambda file: file.readline(_MAX_HEAD_BYTES))
        is_head = line.startswith(b'{"format":') and line.endswith(b'"}\n')
        return (self._parsed(line + b"}") if is_head else self.read(path)).get("head")

    def _unpacked(self, path: Path, read: Callable[[gzip.GzipFile], bytes]) -> bytes:
        try:
            with gzip.open(path) as file:
                return read(file)
        except EOFError:
            raise Unfit("it is cut short") from None
        except (gzip.BadGzipFile, zlib.error) as error:
            raise Unfit(f"it is damaged, or is not {self.noun} ({error})") from None

    def _parsed(self, data: bytes) -> dict[str, Any]:
        if len(data) > self.max_bytes:
            raise Unfit(f"it unpacks to more than the limit of {self.max_bytes:,} bytes")
        try:
            content = json.loads(data)
        except (ValueError, RecursionError) as error:
            raise Unfit(f"it is not {self.noun} ({error})" if data else "it is empty") from None
        if not isinstance(content, dict) or content.get("format") != self.format:
            raise Unfit(f"it is not {self.noun}")
        if type(version := content.get("version")) is not int:
            raise Unfit(f"its version is {version!r:.20}, which is not a whole number")
        if version > self.version:
            raise Unfit(
                f"it is version {version}, and this game reads {self.version}; update the game"
            )
        return content
