"""Sound files, read by libsndfile."""

import contextlib
import functools
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ecs_dino.audio.samples import BLOCK, Recording, check_length, to_samples
from ecs_dino.jit.records import Array

__all__ = ["open_music", "read_sound"]

_LOWEST_RATE, _HIGHEST_RATE = 1000, 192_000  # Hz.
_SHORTEST_LOOP = 0.1  # Seconds. Each pass opens the file again.
_UNKNOWN_FORMAT = (1, 7)  # libsndfile's codes. The second is for any unreadable .mp3.


@functools.cache
def _file_type() -> Any:
    import soundfile

    class Sequential(soundfile.SoundFile):  # type: ignore[misc]
        def seekable(self) -> bool:
            """Otherwise soundfile seeks after each read, which makes an MP3 click."""
            return False

    return Sequential


@contextlib.contextmanager
def _opened(kind: str, path: Path) -> Iterator[Any]:
    """The file, with whatever goes wrong while it is open as a ValueError that names it."""
    import soundfile

    try:
        with _file_type()(path) as file:
            if not _LOWEST_RATE <= file.samplerate <= _HIGHEST_RATE:
                raise ValueError(
                    f"its rate of {file.samplerate:,} Hz is not from {_LOWEST_RATE:,} to "
                    f"{_HIGHEST_RATE:,}; save it at 44,100."
                )
            yield file
    except soundfile.LibsndfileError as error:
        cause = f"it is damaged or of an unusual kind ({error.error_string.rstrip('.')})"
        if error.code in _UNKNOWN_FORMAT:
            cause = "it is not WAV, Ogg, MP3 or FLAC"
        raise ValueError(f"Cannot read the {kind} {path}: {cause}; export it again.") from None
    except (ValueError, TypeError) as error:
        raise ValueError(f"Cannot read the {kind} {path}: {error}") from None


def _blocks(file: Any, start: int = 0) -> Iterator[Array]:
    count = start and file.seek(start)
    while len(levels := file.read(BLOCK, "float32", always_2d=True)):
        count += len(levels)
        yield to_samples(levels)
    if not count:
        raise ValueError("it holds no sound.")
    # An Ogg decoder skips what it cannot read. An MP3's stated length may be only a guess.
    if count < 0.99 * file.frames and file.format != "MP3":
        raise ValueError("part of it is damaged; export it again.")


def read_sound(path: Path) -> tuple[Array, int]:
    """All of a file's samples, and their rate."""
    with _opened("sound", path) as file:
        check_length(file.frames * file.channels)
        return np.concatenate(list(_blocks(file))), file.samplerate


def open_music(path: Path) -> Recording:
    """Only its two ends are decoded now, since a track is long."""
    with _opened("music", path) as file:
        next(_blocks(file))
        if file.format == "FLAC":  # Its header does not change when it is cut short.
            file.seek(file.frames - 1)
        loop = _loop_points(path, file) if file.format in ("OGG", "FLAC") else (0, None)
        return Recording(int(file.samplerate), functools.partial(_stream, path), *loop)


def _stream(path: Path, start: int) -> Iterator[Array]:
    with _opened("music", path) as file:
        yield from _blocks(file, start)


def _loop_points(path: Path, file: Any) -> tuple[int, int | None]:
    """From the comments LOOPSTART, and LOOPLENGTH or LOOPEND. libsndfile does not read them."""
    from tinytag import TinyTag, TinyTagException

    try:
        comments = TinyTag.get(path, duration=False).other
    except TinyTagException:  # It has been decoded, and so can be played.
        return 0, None
    said = {key.replace("_", ""): each[0] for key, each in comments.items() if each}
    said = {key: said[key] for key in ("loopstart", "looplength", "loopend") if key in said}
    with contextlib.suppress(ValueError):
        start, length = int(said.get("loopstart", 0)), int(said.get("looplength", 0))
        end = min(
            start + length if length else int(said.get("loopend", 0)) or file.frames, file.frames
        )
        if not said or 0 <= start <= end - _SHORTEST_LOOP * file.samplerate:
            return start, end if end < file.frames else None
    warnings.warn(
        f"{path} loops as a whole, since {said!r:.100} is not a stretch of {_SHORTEST_LOOP} s or "
        f"more within its {file.frames:,} samples.",
        stacklevel=4,
    )
    return 0, None
