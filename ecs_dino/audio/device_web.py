"""The one stream to a browser's sound, which starts at the player's first press."""

from collections.abc import Callable

import ecs_dino_page as page
from pyodide.ffi import create_proxy

from ecs_dino.jit.records import Array

__all__ = ["Stream"]


class Stream:
    """The page asks for a little more sound between frames, since it has no other thread."""

    def __init__(
        self, name: str, rate: int, mix: Callable[[int], Array], prepare: Callable[[], None]
    ) -> None:
        def more(frames: int) -> bytes:
            prepare()
            return mix(frames).T.tobytes()

        self._more = create_proxy(more)
        page.startSound(rate, self._more)

    def close(self) -> None:
        page.stopSound()
        self._more.destroy()
