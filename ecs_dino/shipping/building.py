"""Begins any build, and has the steps of one for this platform."""

import json
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import PIL.Image

from ecs_dino.assets.decoding import UnreadableImage, read_pixels
from ecs_dino.assets.files import BUILT_ICON, FilePath
from ecs_dino.jit.targets import this_platform
from ecs_dino.shipping import output
from ecs_dino.shipping.errors import BuildError, require
from ecs_dino.shipping.notices import NOTICES, write_notices
from ecs_dino.shipping.processes import for_a_trial, run_step, try_game
from ecs_dino.shipping.survey import Module, assets_of, modules_of

_HERE = Path(__file__).parent


def build(
    script: FilePath, out: FilePath, *, name: str | None = None, icon: FilePath | None = None,
    zipped: bool = False, web: bool = False, report: Callable[[str], object] = print,
) -> Path:  # fmt: skip
    """Build a game as `ecs-dino build` does, and return its program or its page.

    Args:
        script: The file that starts the game.
        out: Gets a folder with the game's name. With `web`, it is the game's folder itself.
        name: Of that folder and of the program, or of the page. By default, that of the script.
        icon: A picture, for the window and on Windows for the program.
        zipped: Also write a zip file beside the folder.
        web: Build for browsers, and not for this platform.
        report: Is given a line for each step, and for each warning.

    Raises:
        BuildError: Then any earlier build is as it was.
    """
    game = Path(os.path.abspath(script))
    if not game.is_file():
        raise BuildError(f"There is no script {os.fspath(script)}.")
    name = game.stem if name is None else name
    output.check_name(name)
    folder = Path(os.path.abspath(out), "" if web else name)
    archive = folder.parent / f"{folder.name}.zip" if zipped else None
    try:
        output.check_free(folder, archive)
        with tempfile.TemporaryDirectory() as temporary:
            work = Path(temporary)
            icon_file = None if icon is None else _icon_as_png(icon, work)
            if web:
                from ecs_dino.shipping.web.building import build_page

                return build_page(game, name, folder, archive, icon_file, work, report)
            return _build_program(game, folder, archive, icon_file, work, report)
    except OSError as error:
        raise BuildError(f"{error.strerror or error}: {error.filename or folder}.") from error


def _build_program(
    game: Path, folder: Path, archive: Path | None, icon: Path | None, work: Path,
    report: Callable[[str], object],
) -> Path:  # fmt: skip
    from ecs_dino.shipping.libraries import write_engine_library

    modules = modules_of(game, lambda warning: report(f"Warning: {warning}"))
    assets, libraries = assets_of(modules, output.is_built), work / "libraries"
    require("PyInstaller", "ziglang")
    report(f"[1/4] Trying {game.name}: {len(modules)} module(s), {len(assets)} asset(s)")
    cannot_draw = try_game(game, this_platform(), libraries, work, report)
    report("[2/4] Prebuilding the kernels")
    write_engine_library(libraries)
    report("[3/4] Packing with PyInstaller")
    with output.staging_for(folder) as staging:
        built = _freeze(modules, assets, icon, work, staging)
        _add_notices(built, work, report)
        program = built / (folder.name + ".exe" * (os.name == "nt"))
        next(each for each in built.iterdir() if each.is_file()).rename(program)
        report("[4/4] Starting it once")
        kept = {key: value for key, value in os.environ.items() if not key.startswith("PYTHON")}
        excuse = cannot_draw.partition("(")[0]  # What follows is the driver's own text.
        run_step("The built game fails", [program], for_a_trial(work / "start", kept), work, excuse)
        output.deliver(built, folder, archive, zip_from=folder.parent)
    return folder / program.name


def _icon_as_png(icon: FilePath, work: Path) -> Path:
    try:
        PIL.Image.fromarray(read_pixels(Path(icon))).save(file := work / BUILT_ICON)
    except UnreadableImage as error:
        raise BuildError(f"The icon {os.fspath(icon)} cannot be used: {error.cause}.") from None
    return file


def _add_notices(built: Path, work: Path, report: Callable[[str], object]) -> None:
    packed, binaries = json.loads((work / "sources.json").read_bytes())
    file = built / output.CONTENTS / NOTICES
    # What was compiled here is ecs_dino's or the game's own.
    theirs = [each for each in map(Path, binaries) if not _is_within(each, work, _HERE.parent)]
    if missing := write_notices(file, map(Path, packed), theirs):
        report(f"Warning: no licence text was found for {', '.join(missing)}; add it yourself.")


def _is_within(file: Path, *folders: Path) -> bool:
    return any(file.resolve().is_relative_to(each.resolve()) for each in folders)


def _freeze(
    modules: list[Module], assets: list[Path], icon: Path | None, work: Path, staging: Path
) -> Path:
    """No name goes into the spec file, which is code. It reads them from JSON."""
    game, guessed = modules[0].file, [each for each in modules if each.is_guessed]
    # As files too, since a game may list its levels' folder to learn their names.
    sources = [*assets, *(each.file for each in guessed)]
    files = [(each, each.parent.relative_to(game.parent)) for each in sources]
    settings = {
        "script": game,
        "files": [*files, *[(icon, ".")] * bool(icon)],
        "modules": [each.name for each in guessed],
        "icon": icon,
        "libraries": work / "libraries",
    }
    (work / "settings.json").write_text(json.dumps(settings, default=str), encoding="ascii")
    (work / "game.spec").write_bytes((_HERE / "game.spec").read_bytes())
    options = "--distpath", staging, "--workpath", work / "packing", "--log-level", "WARN"
    command = [sys.executable, "-m", "PyInstaller", *options, work / "game.spec"]
    run_step("PyInstaller failed", command, os.environ, work)
    return staging / "game"
