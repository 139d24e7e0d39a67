"""Explains the wait for the compiler, in the terminal."""

import functools
import sys
from collections.abc import Iterable

Progress = Iterable[float]  # Does the work as it is read, and yields the share that is done.
_NOTICE = "ecs_dino: compiling for this machine; later starts skip this."


@functools.cache
def announce_compiling() -> None:
    if sys.stderr is not None:
        print(_NOTICE, file=sys.stderr, flush=True)


def show_in_terminal(progress: Progress, label: str = "") -> None:
    """A bar on stderr, if that is a terminal. With no label, the notice explains it."""
    if not label:
        announce_compiling()
    import click  # Only a first start gets here.

    hidden = sys.stderr is None or not sys.stderr.isatty()
    with click.progressbar(
        length=100, label=label, show_eta=False, file=sys.stderr, hidden=hidden
    ) as bar:
        for share in progress:
            bar.update(round(100 * share) - bar.pos)
        bar.update(100 - bar.pos)
