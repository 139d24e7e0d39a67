"""What can be wrong with a map, and the limits past which one is refused."""

import contextlib
from collections.abc import Iterator

MAX_FILE_BYTES = 128 << 20
# Over all tile layers. A cell is 4 bytes, so this also caps the decompressed size at 128 MiB.
MAX_CELLS = 1 << 25
MAX_OBJECTS = 100_000
MAX_MAPS = 10_000  # In a project or a world.
MAX_COLLIDERS = 1_000_000
MAX_GROUP_DEPTH = 32
# XML elements and property values. Groups at their limit, and all that they hold, fit in it.
MAX_DEPTH = 100
# px. Far past any real map, and far short of where arithmetic would overflow.
MAX_NUMBER = 1e9
MAX_CROSSINGS = 1000


class LevelError(ValueError):
    """A level cannot be loaded. The message names the file and the cause."""


class LevelWarning(UserWarning):
    """A level loaded, but not all of it: an image is missing, for example."""


@contextlib.contextmanager
def inside(place: object) -> Iterator[None]:
    """Put the name of a file, a layer or an object in front of any complaint about its content."""
    try:
        yield
    except ValueError as error:
        raise LevelError(f"{place}: {error}") from None


def refuse_past(limit: int, count: int, what: str) -> None:
    if count > limit:
        raise LevelError(f"{count:,} {what} is past the limit of {limit:,}; split the level.")
