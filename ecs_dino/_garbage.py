"""Keeps Python's garbage collector from searching where there is nothing to find."""

import contextlib
import gc
from collections.abc import Iterator


@contextlib.contextmanager
def without_collection() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextlib.contextmanager
def short_collections() -> Iterator[None]:
    """Leave out of collections all that exists now: searching it can take ten frames."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
