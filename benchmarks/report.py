"""The results as a Markdown table and a chart."""

import math
import os
import platform
from importlib import metadata
from pathlib import Path

from benchmarks.timing import Result

_LIBRARIES = (
    "numba",
    "numpy",
    "esper",
    "pyglet",
    "pymunk",
    "box2d-python",
    "arcade",
    "pygame-ce",
    "xecs",
    "gymnasium",
)


def machine() -> str:
    installed = {
        package.name.lower().replace("_", "-"): package.version
        for package in metadata.distributions()
    }
    versions = [f"{name} {installed[name]}" for name in _LIBRARIES if name in installed]
    system = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    return f"{system}; Python {platform.python_version()}, {', '.join(versions)}."


def milliseconds(seconds: float) -> str:
    """To three figures, and at least two decimals."""
    return f"{seconds * 1000:,.{max(2, -1 - math.floor(math.log10(seconds or 1)))}f}"


def section(title: str, result: Result) -> str:
    rows = [
        f"| {name} | {milliseconds(seconds)} | {result.quality.get(name, '')} |"
        for name, seconds in result.seconds.items()
    ]
    ratios = [f"- {each.label}: **{each.ratio:.3g}x**" for each in result.comparisons]
    return "\n".join(
        [f"### {title}", "", "| | ms | Quality |", "|---|--:|---|", *rows, "", *ratios, ""]
    )


def chart(results: dict[str, Result], path: Path) -> None:
    from matplotlib.figure import Figure

    bars = [
        (f"{name}: {comparison.label}", comparison)
        for name, result in results.items()
        for comparison in result.comparisons
        if not comparison.is_growth
    ][::-1]
    figure = Figure(figsize=(9, 1.2 + 0.3 * len(bars)), layout="constrained")
    axes = figure.subplots()
    for row, (_, bar) in enumerate(bars):
        axes.barh(row, bar.ratio - 1, left=1, color="#4a7fb5")
        axes.text(max(bar.ratio, 1) * 1.08, row, f"{bar.ratio:.3g}x", va="center")
    axes.set_yticks(range(len(bars)), [label for label, _ in bars])
    axes.set(xscale="log", xlabel="Times as fast as the peer. A bar to the left of 1 is slower.")
    axes.margins(x=0.1, y=0.01)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)
