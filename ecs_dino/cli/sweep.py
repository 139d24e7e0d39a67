"""`ecs-dino sweep`."""

import contextlib
import json
from typing import Annotated, Any

import typer

from ecs_dino.cli.common import (
    AI,
    AsJson,
    Config,
    check_seed,
    check_steps,
    explained,
    fail,
    load_tuning,
)


def sweep(
    seeds: Annotated[int, typer.Option(min=1, max=10**6, help="How many courses.")] = 100,
    seed: Annotated[int, typer.Option(callback=check_seed, help="The first of them.")] = 0,
    steps: Annotated[int, typer.Option(callback=check_steps, help="The most for each.")] = 10_800,
    ai: AI = "reflex",
    config: Config = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Processes. Without it, one for each core.")
    ] = None,
    ray: Annotated[
        bool, typer.Option("--ray", help="Use Ray: the cluster at RAY_ADDRESS, or a local one.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Let an AI play many courses, and report survival, scores and causes of death."""
    check_seed(seed + seeds - 1)
    with explained(as_json=as_json), contextlib.ExitStack() as stack:
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        from ecs_dino import runner
        from ecs_dino.runner.cluster import connected
        from ecs_dino.runner.sweeps import summarise

        tuning = load_tuning(config)
        if ray:
            try:
                stack.enter_context(connected(jobs))
            except ImportError:
                fail("--ray needs Ray: pip install 'ecs-dino[ray]'.")
        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task("Playing", total=seeds)
            results = runner.sweep(
                range(seed, seed + seeds), ai, steps, tuning, jobs=jobs, ray=ray,
                progress=lambda count: bar.advance(task, count),
            )  # fmt: skip
    summary = {"ai": ai, "steps": steps} | summarise(results)
    typer.echo(json.dumps(summary) if as_json else _in_words(summary))


def _in_words(summary: dict[str, Any]) -> str:
    scores = ", ".join(f"{mark} {score:,}" for mark, score in summary["score"].items())
    causes = ", ".join(f"{cause} {count:,}" for cause, count in summary["causes"].items())
    return (
        f"{summary['ai']} survived {summary['survived']:,} of {summary['seeds']:,} courses for "
        f"{summary['steps']:,} steps.\n"
        f"Score:  {scores}\nDeaths: {causes or 'none'}\nWorst:  --seed {summary['worst_seed']}"
    )
