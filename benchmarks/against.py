"""Time this checkout beside a git revision: python -m benchmarks.against REV [SCENE ...]

Each runs its own copy of a scene, with no peers, in a process of its own. The two take short
turns and never run at once, so a machine whose speed swings treats them alike.
"""

import argparse
import contextlib
import io
import json
import statistics
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks import report
from benchmarks.catalogue import SCENES, parse_options

ROOT = Path(__file__).resolve().parents[1]
Seconds = dict[str, float]


def _git(*arguments: str) -> bytes:
    done = subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True)
    if done.returncode:
        sys.exit(f"git {' '.join(arguments)}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def unpacked(revision: str) -> Path:
    """A revision's files. They stay in build/, and so do the kernels compiled from them."""
    commit = _git("rev-parse", "--verify", f"{revision}^{{commit}}").decode().strip()
    folder = ROOT / "build" / "revisions" / commit
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with (
            tempfile.TemporaryDirectory(dir=folder.parent) as scratch,
            tarfile.open(fileobj=io.BytesIO(_git("archive", commit))) as archive,
        ):
            archive.extractall(Path(scratch, commit), filter="data")
            if Path(scratch, commit, "setup.py").exists():
                command = [sys.executable, "setup.py", "--quiet", "build_ext", "--inplace"]
                subprocess.run(command, cwd=Path(scratch, commit), check=True)
            Path(scratch, commit).rename(folder)
    return folder


def in_turns(trees: Sequence[Path], scene: str, scale: float) -> list[Seconds]:
    """Run a scene once in each tree. A worker runs only from a line sent until its answer."""
    command = [
        sys.executable,
        str(Path(__file__).with_name("against_worker.py")),
        scene,
        str(scale),
    ]
    results: dict[int, Seconds] = {}
    with contextlib.ExitStack() as stack:
        pipe = subprocess.PIPE
        workers = [
            stack.enter_context(subprocess.Popen(command, cwd=tree, stdin=pipe, stdout=pipe))
            for tree in trees
        ]
        while len(results) < len(trees):
            for n, worker in enumerate(workers):
                if n in results:
                    continue
                assert worker.stdin
                assert worker.stdout
                worker.stdin.write(b"\n")
                worker.stdin.flush()
                if not (answer := worker.stdout.readline()):
                    sys.exit(f"The scene {scene} failed in {trees[n]}.")
                if answer.strip():
                    results[n] = json.loads(answer)
                    worker.wait()  # Freeing a large world would disturb the other's last turn.
    return [results[n] for n in range(len(trees))]


def rows(scene: str, rounds: Sequence[Sequence[Seconds]]) -> Iterator[str]:
    """Median times, then and now, and the median and the range of each round's own ratio."""
    for name in rounds[0][1]:
        now = report.milliseconds(statistics.median(new[name] for _, new in rounds))
        if name not in rounds[0][0]:
            yield f"| {scene} | {name} | | {now} | | |"
            continue
        then = report.milliseconds(statistics.median(old[name] for old, _ in rounds))
        ratios = [new[name] / old[name] for old, new in rounds]
        ratio, spread = statistics.median(ratios), f"{min(ratios):.2f} to {max(ratios):.2f}"
        yield f"| {scene} | {name} | {then} | {now} | {ratio:.2f} | {spread} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.against", description=__doc__)
    parser.add_argument("revision", metavar="REV", help="a commit, a tag or a branch")
    parser.add_argument("--rounds", type=int, help="how often each scene is run (default: 3)")
    parser.add_argument("--quick", action="store_true", help="a tenth of the size, and one round")
    options = parse_options(parser)
    if options.rounds is not None and options.rounds < 1:
        parser.error(f"--rounds must be 1 or more, got {options.rounds}")
    scale = options.scale or (0.1 if options.quick else 1)
    # Each goes first in turn.
    orders = [(-1) ** n for n in range(options.rounds or (1 if options.quick else 3))]
    trees = unpacked(options.revision), ROOT
    print(f"{report.machine()}\n\nA ratio over 1 means that this checkout is slower.\n")
    print(f"| Scene | | {options.revision}, ms | Checkout, ms | Ratio | Range |")
    print("|---|---|--:|--:|--:|---|", flush=True)
    for scene in options.scenes or SCENES:
        rounds = [in_turns(trees[::order], scene, scale)[::order] for order in orders]
        print(*rows(scene, rounds), sep="\n", flush=True)


if __name__ == "__main__":
    main()
