"""Playing many seeds, on all cores or on a Ray cluster."""

import concurrent.futures
import dataclasses
import math
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ecs_dino.runner.game import Game, Result
from ecs_dino.runner.policies import BUILT_IN, Policy, find_policy, pilot
from ecs_dino.runner.tuning import Tuning

_LARGEST_BATCH = 125  # Courses in one world: enough to share a step's fixed cost.


def play_seeds(
    seeds: Sequence[int], ai: str | Policy, steps: int, tuning: Tuning | None
) -> list[Result]:
    game = Game(seeds, tuning)
    buttons = pilot(game, ai)
    for _ in range(steps):
        if not game.alive.any():
            break
        game.step(buttons())
    return [dataclasses.replace(game.result(n), state_hash="") for n in range(len(seeds))]


def sweep(
    seeds: Sequence[int], ai: str | Policy = "reflex", steps: int = 10_800,
    tuning: Tuning | None = None, *, jobs: int | None = None, ray: bool = False,
    progress: Callable[[int], object] | None = None,
) -> list[Result]:  # fmt: skip
    """Let an AI play each seed until it dies or the steps are up. Results have no `state_hash`.

    Args:
        seeds: The results are in their order.
        ai: As for `pilot`. With several jobs, a function must be importable.
        steps: The most for each seed.
        tuning: None is the default.
        jobs: How many processes; None is one for each core.
        ray: Use the Ray cluster that `ray.init` has connected to, in place of processes.
        progress: Called with the number of seeds in each batch as it finishes.
    """
    if jobs is None:
        has_affinity = hasattr(os, "sched_getaffinity")
        jobs = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    if jobs < 1:
        raise ValueError(f"jobs must be 1 or more, got {jobs}.")
    size = max(min(math.ceil(len(seeds) / jobs / 2), _LARGEST_BATCH), 1)
    tasks = [(seeds[at : at + size], ai, steps, tuning) for at in range(0, len(seeds), size)]
    if isinstance(ai, str) and ai not in BUILT_IN:
        find_policy(ai)
    if ray:
        finished = _on_ray(tasks)
    elif jobs == 1 or len(tasks) <= 1:
        finished = ((n, play_seeds(*task)) for n, task in enumerate(tasks))
    else:
        play_seeds([0], "none", 600, None)  # Compile once, not in each process.
        play_seeds([0], ai, 1, tuning)
        finished = _in_processes(tasks, jobs)
    batches = {}
    for number, results in finished:
        batches[number] = results
        if progress:
            progress(len(results))
    return [result for number in sorted(batches) for result in batches[number]]


def _start_worker() -> None:
    # Ctrl+C reaches the workers too, and should end them without a traceback each.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.stdout = sys.stderr  # What a policy prints must not spoil the JSON.


def _in_processes(tasks: list[Any], jobs: int) -> Iterator[tuple[int, list[Result]]]:
    context = multiprocessing.get_context("spawn")
    pool = concurrent.futures.ProcessPoolExecutor(min(jobs, len(tasks)), context, _start_worker)
    try:
        numbers = {pool.submit(play_seeds, *task): n for n, task in enumerate(tasks)}
        for future in concurrent.futures.as_completed(numbers):
            yield numbers[future], future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _on_ray(tasks: list[Any]) -> Iterator[tuple[int, list[Result]]]:
    import ray

    if not ray.is_initialized():
        raise ValueError("Call ray.init() before sweep(ray=True).")
    remote = ray.remote(play_seeds)
    numbers = {remote.remote(*task): n for n, task in enumerate(tasks)}
    waiting = list(numbers)
    while waiting:
        (done,), waiting = ray.wait(waiting)
        try:
            yield numbers[done], ray.get(done)
        except ray.exceptions.RayTaskError as error:
            raise error.cause from None
