"""Run scenes beside their peers, and write a table and a chart: python -m benchmarks [SCENE ...]"""

import argparse
import importlib.util
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks import report
from benchmarks.catalogue import SCENES, parse_options


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("build"), help="folder for the results")
    options = parse_options(parser)
    results, text = {}, [report.machine(), ""]
    for name in options.scenes or SCENES:
        # A process each: Arcade and windowless drawing cannot share one pyglet.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            results[name] = process.submit(SCENES[name], options.scale or 1).result()
        text.append(report.section(f"{name}: {SCENES[name].__doc__}", results[name]))
        print(text[-1], flush=True)
    options.out.mkdir(parents=True, exist_ok=True)
    (options.out / "performance.md").write_text("\n".join(text), encoding="utf-8")
    if importlib.util.find_spec("matplotlib"):
        report.chart(results, options.out / "performance.png")
    print(f"Written to {options.out}.")


if __name__ == "__main__":
    main()
