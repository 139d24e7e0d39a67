"""`ecs-dino sweep`."""

import collections
import contextlib
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ecs_dino.cli.cluster import connected
from ecs_dino.cli.common import (
    SEEDS,
    ai_option,
    config_option,
    explained,
    fail,
    json_option,
    load_tuning,
    number,
)

if TYPE_CHECKING:
    from ecs_dino.runner import Result


@click.command(short_help="Let an AI play many courses, and report how it did.")
@number("--seeds", 100, "How many courses.", 1, 10**6)
@number("--seed", 0, "The first of them.", *SEEDS)
@number("--steps", 10_800, "The most for each.")
@ai_option("reflex")
@config_option
@number("--jobs", None, "Processes. Without it, one for each core.", 1, 4096)
@click.option("--ray", is_flag=True, help="Use Ray: the cluster at RAY_ADDRESS, or a local one.")
@json_option()
def sweep(
    seeds: int, seed: int, steps: int, ai: str, config: Path | None, jobs: int | None, ray: bool,
    as_json: bool,
) -> None:  # fmt: skip
    """Let an AI play many courses, and report survival, scores and causes of death."""
    if seed + seeds - 1 > SEEDS[1]:
        fail(f"The last seed, {seed + seeds - 1}, does not fit in 64 bits.")
    with explained(as_json=as_json), contextlib.ExitStack() as stack:
        from ecs_dino import runner

        tuning = load_tuning(config)
        if ray:
            try:
                stack.enter_context(connected(jobs))
            except ImportError:
                fail("--ray needs Ray: pip install ray.")
        with click.progressbar(
            length=seeds, label="Playing", show_pos=True, file=sys.stderr,
            hidden=not sys.stderr.isatty(),
        ) as bar:  # fmt: skip
            courses = range(seed, seed + seeds)
            results = runner.sweep(
                courses, ai, steps, tuning, jobs=jobs, ray=ray, progress=bar.update
            )
    summary = {"ai": ai, "steps": steps} | summarise(results)
    click.echo(json.dumps(summary) if as_json else _in_words(summary))


def summarise(results: Sequence["Result"]) -> dict[str, Any]:
    """Survival, the spread of scores and the causes of death, as `sweep --json` prints them."""
    import numpy as np

    marks = np.percentile([result.score for result in results], [0, 10, 50, 90, 100]).tolist()
    causes = collections.Counter(result.cause for result in results if result.cause)
    return {
        "seeds": len(results),
        "survived": sum(result.alive for result in results),
        "score": dict(zip(("min", "p10", "median", "p90", "max"), map(round, marks), strict=True)),
        "median_steps": round(float(np.median([result.steps for result in results]))),
        "causes": dict(causes.most_common()),
        "worst_seed": min(results, key=lambda result: result.score).seed,
    }


def _in_words(summary: dict[str, Any]) -> str:
    scores = ", ".join(f"{mark} {score:,}" for mark, score in summary["score"].items())
    causes = ", ".join(f"{cause} {count:,}" for cause, count in summary["causes"].items())
    return (
        f"{summary['ai']} survived {summary['survived']:,} of {summary['seeds']:,} courses for "
        f"{summary['steps']:,} steps.\n"
        f"Score:  {scores}\nDeaths: {causes or 'none'}\nWorst:  --seed {summary['worst_seed']}"
    )
