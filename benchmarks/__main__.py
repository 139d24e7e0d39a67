"""Run scenes beside their peers, and write a table and a chart: python -m benchmarks [SCENE ...]"""

import argparse
import importlib.util
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks import report
from benchmarks.catalogue import SCENES


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("scenes", nargs="*", metavar="SCENE", help=", ".join(SCENES))
    parser.add_argument("--scale", type=float, default=1, help="shrink every scene, down to 0.01")
    parser.add_argument("--out", type=Path, default=Path("build"), help="folder for the results")
    options = parser.parse_args()
    if unknown := set(options.scenes) - set(SCENES):
        parser.error(f"no scene {', '.join(sorted(unknown))}; choose from {', '.join(SCENES)}")
    if not 0.01 <= options.scale <= 10:
        parser.error(f"--scale must be from 0.01 to 10, got {options.scale}")
    results, text = {}, [report.machine(), ""]
    for name in options.scenes or SCENES:
        # A process each: Arcade and windowless drawing cannot share one pyglet.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            results[name] = process.submit(SCENES[name], options.scale).result()
        text.append(report.section(f"{name}: {SCENES[name].__doc__}", results[name]))
        print(text[-1], flush=True)
    options.out.mkdir(parents=True, exist_ok=True)
    (options.out / "performance.md").write_text("\n".join(text), encoding="utf-8")
    if importlib.util.find_spec("matplotlib"):
        report.chart(results, options.out / "performance.png")
    print(f"Written to {options.out}.")


if __name__ == "__main__":
    main()
