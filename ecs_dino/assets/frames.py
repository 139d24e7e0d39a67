"""What every kind of sprite sheet is read into: frames, and the clips that its tags make."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from ecs_dino.assets.images import Image

MAX_CLIP_FRAMES = 100_000  # In all of a sheet's clips, counting repeats.
USUAL_MILLISECONDS = 100
DIRECTIONS = ("forward", "reverse", "pingpong", "pingpong_reverse")


class Frame(NamedTuple):
    name: str
    image: Image
    seconds: float


class Run(NamedTuple):
    """A clip that is yet to be made."""

    name: str
    frames: list[Frame]
    loops: bool


class Tag(NamedTuple):
    name: str
    first: int
    last: int
    direction: str = "forward"
    repeats: int = 0  # For ever.

    def run(self, frames: list[Frame]) -> Run:
        name, first, last, direction, repeats = self
        with inside(f"tag {name!r}"):
            if not first <= last < len(frames):
                raise ValueError(
                    f"it runs from frame {first} to {last}, but the sheet has 0 to "
                    f"{len(frames) - 1}; export all the frames, empty ones too."
                )
            once = frames[first : last + 1][:: -1 if direction.endswith("reverse") else 1]
            refuse_past(MAX_CLIP_FRAMES, len(once) * repeats, "frames in clips")
        if not direction.startswith("pingpong") or first == last:
            return Run(name, once * (repeats or 1), not repeats)
        # Each way counts as one repeat, and the frame at a turn shows once.
        there_and_back = once + once[-2:0:-1]
        if not repeats:
            return Run(name, there_and_back, True)
        count = repeats * (len(once) - 1) + 1
        return Run(name, (there_and_back * (repeats // 2 + 1))[:count], False)


@contextlib.contextmanager
def inside(place: str) -> Iterator[None]:
    """Put the name of a file, a frame or a tag in front of any complaint about it."""
    try:
        yield
    except (OSError, ValueError, RecursionError) as error:
        raise ValueError(f"{place}: {error}") from None


def refuse_past(limit: int, count: int, what: str) -> None:
    if count > limit:
        raise ValueError(f"{count:,} {what} is past the limit of {limit:,}; split the sheet.")
