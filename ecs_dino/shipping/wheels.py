"""Makes the wheels, in a checkout: python -m ecs_dino.shipping.wheels DIR [PLATFORM ...]

There is one with prebuilt kernels and fields for each platform, and a plain one for all the others.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ecs_dino.jit.compiled_function import CompiledFunction
from ecs_dino.jit.loading import LIBRARIES
from ecs_dino.jit.targets import PLATFORMS
from ecs_dino.runner import Game
from ecs_dino.runner.observation import Observer
from ecs_dino.runner.rules import RulesSystem
from ecs_dino.shipping.errors import BuildError, require
from ecs_dino.shipping.libraries import write_fields_module, write_libraries
from ecs_dino.warm_up.catalogue import engine_routines
from ecs_dino.world.function_system import programs_of

_CHECKOUT = Path(__file__).parents[2]


def make_wheels(out: Path, platforms: Sequence[str]) -> list[Path]:
    require("build", "wheel")
    if not (_CHECKOUT / "pyproject.toml").is_file():
        raise BuildError(
            "Wheels are made from a checkout of ecs_dino, and this is an installation."
        )
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        stems = {each: work / each / "engine" for each in platforms}
        write_libraries([*engine_routines(), *_runner_loops()], stems)
        _tool(work, "build", "--outdir", "plain", _CHECKOUT)  # From the sdist: nothing stale.
        [plain] = work.glob("plain/*.whl")
        (work / "done").mkdir()
        for platform in platforms:
            _tool(work, "wheel", "unpack", "--dest", f"{platform}.unpacked", plain)
            [unpacked] = work.glob(f"{platform}.unpacked/*")
            shutil.copytree(work / platform, unpacked / LIBRARIES.relative_to(_CHECKOUT))
            write_fields_module(platform, unpacked / "ecs_dino" / "ecs")
            _tool(work, "wheel", "pack", "--dest-dir", "done", unpacked)
            tags = "--python-tag=cp311", "--abi-tag=abi3"
            tag = f"--platform-tag={PLATFORMS[platform].wheel_tag}"
            _tool(work, "wheel", "tags", "--remove", *tags, tag, f"done/{plain.name}")
        out.mkdir(parents=True, exist_ok=True)
        return [Path(shutil.copy(each, out)) for each in (*sorted(work.glob("done/*")), plain)]


def _runner_loops() -> list[CompiledFunction]:
    """The runner's own compiled systems."""
    game = Game()
    game.world.systems[:] = [RulesSystem(), Observer(game.world, game.dinos)]
    return [program.loop for program in programs_of(game.world)]


def _tool(folder: Path, *arguments: object) -> None:
    command = [sys.executable, "-m", *map(str, arguments)]
    environment = os.environ | {"ECS_DINO_PURE_WHEEL": "1"}  # For setup.py.
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        raise BuildError(f"{arguments[0]} failed:\n{done.stdout}{done.stderr}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m ecs_dino.shipping.wheels", description=__doc__)
    parser.add_argument("out", type=Path, metavar="DIR")
    parser.add_argument("platforms", nargs="*", metavar="PLATFORM", help=", ".join(PLATFORMS))
    chosen = parser.parse_args()
    try:
        platforms = list(dict.fromkeys(chosen.platforms or PLATFORMS))
        print(*make_wheels(chosen.out, platforms), sep="\n")
    except BuildError as error:
        sys.exit(str(error))
