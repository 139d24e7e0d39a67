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


def show_in_terminal(progress: Progress, label: str = _NOTICE) -> None:
    """A bar on stderr, or one line if that is no terminal."""
    if sys.stderr is None or not sys.stderr.isatty():
        for _ in progress:
            if label == _NOTICE:
                announce_compiling()
        return
    from rich import console
    from rich import progress as bars

    columns = bars.TextColumn(label, markup=False), bars.BarColumn(16), bars.TaskProgressColumn()
    with bars.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=1)
        for share in progress:
            bar.update(task, completed=share)
