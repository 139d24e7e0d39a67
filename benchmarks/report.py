"""The results as a Markdown table and a chart."""

import os
import platform
from importlib import metadata
from pathlib import Path

from benchmarks.timing import Comparison, Result

_LIBRARIES = ("numba", "numpy", "esper", "pyglet", "pymunk", "box2d-python", "arcade", "pygame-ce")


def machine() -> str:
    installed = {
        package.name.lower().replace("_", "-"): package.version
        for package in metadata.distributions()
    }
    versions = [f"{name} {installed[name]}" for name in _LIBRARIES if name in installed]
    system = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    return f"{system}; Python {platform.python_version()}, {', '.join(versions)}."


def _verdict(comparison: Comparison) -> str:
    text = f"{comparison.label}: **{comparison.ratio:.3g}x**"
    if comparison.target is None:
        return text
    bound = f"{'at most ' if comparison.at_most else ''}{comparison.target:g}x"
    return f"{text} (target {bound}{'' if comparison.is_met else ', **missed**'})"


def _milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.{4 if seconds < 1e-4 else 3 if seconds < 1e-3 else 2}f}"


def section(title: str, result: Result) -> str:
    rows = [
        f"| {name} | {_milliseconds(seconds)} | {result.quality.get(name, '')} |"
        for name, seconds in result.seconds.items()
    ]
    verdicts = [f"- {_verdict(comparison)}" for comparison in result.comparisons]
    return "\n".join(
        [f"### {title}", "", "| | ms | Quality |", "|---|--:|---|", *rows, "", *verdicts, ""]
    )


def chart(results: dict[str, Result], path: Path) -> None:
    from matplotlib.figure import Figure

    bars = [
        (f"{name}: {comparison.label}", comparison)
        for name, result in results.items()
        for comparison in result.comparisons
        if not comparison.at_most
    ][::-1]
    figure = Figure(figsize=(9, 1.2 + 0.3 * len(bars)), layout="constrained")
    axes = figure.subplots()
    for row, (_, bar) in enumerate(bars):
        colour = "#8a94a6" if bar.target is None else "#2e9e6b" if bar.is_met else "#d9822b"
        axes.barh(row, bar.ratio - 1, left=1, color=colour)
        axes.text(max(bar.ratio, bar.target or 1) * 1.08, row, f"{bar.ratio:.3g}x", va="center")
        if bar.target is not None:
            axes.plot([bar.target] * 2, [row - 0.45, row + 0.45], color="black")
    axes.set_yticks(range(len(bars)), [label for label, _ in bars])
    axes.set(xscale="log", xlabel="Times as fast. A black mark is the target; orange misses it.")
    axes.margins(x=0.1, y=0.01)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)
