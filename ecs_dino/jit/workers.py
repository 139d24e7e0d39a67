"""Compiles on all cores. numba uses only one, so each worker is a process."""

import contextlib
import gc
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Generator, Iterable, Sequence
from pathlib import Path
from typing import Any

from ecs_dino.jit.compiled_function import CompiledFunction
from ecs_dino.jit.compiler import Kernel
from ecs_dino.jit.helpers import Helper
from ecs_dino.jit.targets import Target

_MOST_WORKERS = 8  # Each takes 250 MB, and the largest kernel sets the pace long before this.
_FIXED_COST = 300  # Of compiling any function, in the unit of `_costs`.
_LOOP_COST = 3_000
_POLL_SECONDS, _CREEP_SECONDS = 0.05, 5


class Batch:
    """Routines being compiled. Any that a worker fails to deliver is compiled in this process.

    Args:
        catalogue: A module that, run as a script, calls `serve` with all the routines it knows.
        shared: Those to leave to workers.
        local: Those that only this process knows. It compiles them meanwhile.

    Attributes:
        code: The object code of each routine for each target, once `run` has ended.
        errors: By symbol, why a game's function has none.
    """

    def __init__(
        self, catalogue: str, shared: Iterable[CompiledFunction], local: Iterable[CompiledFunction],
        targets: Sequence[Target],
    ) -> None:  # fmt: skip
        self._catalogue, self._targets = catalogue, targets
        self._shared, self._local = list(shared), list(local)
        self._arrivals: queue.Queue[tuple[str, list[bytes]] | None] = queue.Queue()
        self.code: dict[CompiledFunction, list[bytes]] = {}
        self.errors: dict[str, TypeError] = {}

    def run(self) -> Generator[float, None, None]:
        """Yields the share that is done, 20 times a second while it waits."""
        shares = _shared_out(self._shared, min(_cores(), _MOST_WORKERS))
        costs = {routine: cost for share in shares for routine, cost in share.items()}
        costs |= dict.fromkeys(self._local, _LOOP_COST)
        by_symbol = {routine.symbol: routine for routine in self._shared}
        began = time.monotonic()

        def done() -> float:
            """It also creeps with time, since the largest kernels take seconds each."""
            left = 1 - sum(map(costs.__getitem__, self.code)) / sum(costs.values())
            return 1 - left * (0.7 + 0.3 / (1 + (time.monotonic() - began) / _CREEP_SECONDS))

        with contextlib.ExitStack() as workers:
            running = sum(self._start(share, workers) for share in shares)
            for routine in self._local:
                yield done()
                try:
                    self._keep(routine, routine.compile(self._targets))
                except TypeError as error:
                    self.errors[routine.symbol] = error
            while running:
                yield done()
                with contextlib.suppress(queue.Empty):
                    if arrival := self._arrivals.get(timeout=_POLL_SECONDS):
                        self._keep(by_symbol[arrival[0]], arrival[1])
                    else:
                        running -= 1
        for routine in self._shared:
            if routine not in self.code:
                yield done()
                self._keep(routine, routine.compile(self._targets))

    def _keep(self, routine: CompiledFunction, code: list[bytes]) -> None:
        self.code[routine] = code
        for target, each in zip(self._targets, code, strict=True):
            routine.keep(target, each)

    def _start(self, routines: Iterable[CompiledFunction], workers: contextlib.ExitStack) -> bool:
        command, home = [sys.executable, "-m", self._catalogue], Path(__file__).parents[2]
        pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
        try:
            worker = subprocess.Popen(command, cwd=home, stdin=pipe, stdout=pipe, stderr=quiet)
        except (OSError, TypeError):  # An embedded Python has no `executable`.
            return False
        job = [routine.symbol for routine in routines], self._targets
        listener = threading.Thread(target=self._listen, args=(worker, job), daemon=True)
        listener.start()
        workers.callback(listener.join)
        workers.callback(worker.kill)
        return True

    def _listen(self, worker: Any, job: object) -> None:
        with contextlib.suppress(Exception), worker:  # However it ends, the rest is done here.
            worker.stdin.write(pickle.dumps(job))
            worker.stdin.close()
            while True:
                self._arrivals.put(pickle.load(worker.stdout))
        self._arrivals.put(None)


def serve(routines: Iterable[CompiledFunction]) -> None:
    """The life of a worker."""
    gc.disable()
    known = {routine.symbol: routine for routine in routines}
    symbols, targets = pickle.load(sys.stdin.buffer)
    for symbol in filter(known.__contains__, symbols):
        pickle.dump((symbol, known[symbol].compile(targets)), sys.stdout.buffer)
        sys.stdout.buffer.flush()
    os._exit(0)  # Freeing numba's objects would take a second.


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _shared_out(routines: list[CompiledFunction], count: int) -> list[dict[CompiledFunction, int]]:
    """Even shares, with what each routine adds. A worker compiles a helper only once."""
    costs = {routine: _costs(routine) for routine in routines}
    shares: list[dict[CompiledFunction, int]] = [{} for _ in range(count)]
    known: list[set[Any]] = [set() for _ in range(count)]

    def added(routine: CompiledFunction, worker: int) -> int:
        """LLVM optimises every helper again, which is a third of the work."""
        return sum(
            cost // 3 if each in known[worker] else cost for each, cost in costs[routine].items()
        )

    for routine in sorted(routines, key=lambda each: -sum(costs[each].values())):
        worker = min(range(count), key=lambda n: sum(shares[n].values()) + 2 * added(routine, n))
        shares[worker][routine] = added(routine, worker)
        known[worker] |= costs[routine].keys()
    return list(filter(None, shares))


def _costs(routine: CompiledFunction) -> dict[object, int]:
    """For it and for each helper below it, the length of its bytecode and a fixed cost."""
    if not isinstance(routine, Kernel):
        return {routine: _LOOP_COST}
    found: dict[object, int] = {}
    waiting = [routine.function().py_func]
    while waiting:
        if (function := waiting.pop()) not in found:
            found[function] = _FIXED_COST + len(function.__code__.co_code)
            used = map(function.__globals__.get, function.__code__.co_names)
            waiting += [each.py_func for each in used if isinstance(each, Helper)]
    return found
