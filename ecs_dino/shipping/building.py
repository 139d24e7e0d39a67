"""The steps of a build."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import PIL.Image

from ecs_dino.assets.decoding import UnreadableImage, read_pixels
from ecs_dino.assets.files import BUILT_ICON, FilePath
from ecs_dino.shipping import output
from ecs_dino.shipping.errors import BuildError, require
from ecs_dino.shipping.notices import NOTICES, write_notices
from ecs_dino.shipping.survey import Module, assets_of, modules_of

_TRIAL_STEPS = "60"
_PATIENCE = 600  # Seconds, for any one step. The first trial may have to compile everything.
_LINES_SHOWN = 25
_HERE = Path(__file__).parent


def build(
    script: FilePath, out: FilePath, *, name: str | None = None, icon: FilePath | None = None,
    zipped: bool = False, report: Callable[[str], object] = print,
) -> Path:  # fmt: skip
    """Build a game for this platform, as `ecs-dino build` does, and return its program.

    Args:
        script: The file that starts the game.
        out: Gets a folder with the game's name.
        name: Of that folder and of the program. By default, that of the script.
        icon: A picture, for the window and on Windows for the program.
        zipped: Also write a zip file beside the folder.
        report: Is given a line for each step, and for each warning.

    Raises:
        BuildError: Then any earlier build is as it was.
    """
    game = Path(os.path.abspath(script))
    if not game.is_file():
        raise BuildError(f"There is no script {os.fspath(script)}.")
    name = game.stem if name is None else name
    output.check_name(name)
    folder = Path(os.path.abspath(out), name)
    archive = folder.with_name(f"{name}.zip") if zipped else None
    try:
        output.check_free(folder, archive)
        return _build(game, folder, archive, icon, report)
    except OSError as error:
        raise BuildError(f"{error.strerror or error}: {error.filename or folder}.") from error


def _build(
    game: Path, folder: Path, archive: Path | None, icon: FilePath | None,
    report: Callable[[str], object],
) -> Path:  # fmt: skip
    from ecs_dino.shipping.libraries import write_engine_library

    modules = modules_of(game, lambda warning: report(f"Warning: {warning}"))
    assets = assets_of(modules, output.is_built)
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        libraries = work / "libraries"
        icon_file = None if icon is None else _icon_as_png(icon, work)
        require("PyInstaller", "ziglang")
        report(f"[1/4] Trying {game.name}: {len(modules)} module(s), {len(assets)} asset(s)")
        trial = "from ecs_dino.shipping.trial import main; main()"
        command = [sys.executable, "-c", trial, game, libraries, work / "found.json"]
        environment = _for_a_trial(work / "trial", os.environ)
        _run(f"{game.name} cannot be built", command, environment, work)
        warnings, cannot_draw = json.loads((work / "found.json").read_bytes())
        for warning in warnings:
            report(f"Warning: {warning}")
        if cannot_draw:
            report(f"Warning: no picture was checked, as this machine cannot draw. {cannot_draw}")
        report("[2/4] Prebuilding the kernels")
        write_engine_library(libraries)
        report("[3/4] Packing with PyInstaller")
        folder.parent.mkdir(parents=True, exist_ok=True)
        # On the same disk as `folder`, so that it can be moved there at a stroke.
        with tempfile.TemporaryDirectory(prefix=".building", dir=folder.parent) as staging:
            built = _freeze(modules, assets, icon_file, work, Path(staging))
            _add_notices(built, work, report)
            program = built / (folder.name + ".exe" * (os.name == "nt"))
            next(each for each in built.iterdir() if each.is_file()).rename(program)
            report("[4/4] Starting it once")
            kept = {key: value for key, value in os.environ.items() if not key.startswith("PYTHON")}
            environment = _for_a_trial(work / "start", kept)
            excuse = cannot_draw.partition("(")[0]  # What follows is the driver's own text.
            _run("The built game fails", [program], environment, work, excuse)
            output.mark(built)
            output.move_into(built, folder, Path(staging, "earlier"))
            if archive is not None:
                output.write_zip(folder, Path(staging, "zip"))
                Path(staging, "zip").replace(archive)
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
    _run("PyInstaller failed", command, os.environ, work)
    return staging / "game"


def _for_a_trial(data: Path, environment: Mapping[str, str]) -> dict[str, str]:
    """No window, and where the platform allows, none of the player's own files."""
    trial = {"ECS_DINO_HEADLESS_STEPS": _TRIAL_STEPS, "XDG_DATA_HOME": str(data)}
    return {**environment, **trial, "ECS_DINO_SCREENSHOT": ""}


def _run(
    failure: str, command: Sequence[object], env: Mapping[str, str], work: Path, excuse: str = ""
) -> None:
    """In an empty folder, since a player's working directory may be any.

    It may end with an error that says `excuse`.
    """
    try:
        done = subprocess.run(
            list(map(str, command)), cwd=tempfile.mkdtemp(dir=work), env=env, timeout=_PATIENCE,
            stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace",
        )  # fmt: skip
    except subprocess.TimeoutExpired:
        raise BuildError(f"{failure}: it has not ended after {_PATIENCE} s.") from None
    if done.returncode and not (excuse and excuse in done.stderr):
        said = done.stderr.splitlines()[-_LINES_SHOWN:] or [f"It ended with {done.returncode}."]
        raise BuildError("\n".join([f"{failure}:", *said]))
