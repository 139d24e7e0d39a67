"""Pyodide and the libraries for a page, from their makers' packages, checked and cached."""

import hashlib
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import platformdirs

from ecs_dino.jit.targets import WEB
from ecs_dino.shipping.errors import BuildError

PYTHON = "3.14"  # That of this Pyodide.
_PATIENCE = 600  # Seconds.


class Pin(NamedTuple):
    version: str
    sha256: str


PYODIDE = Pin("314.0.8", "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb")
# By the name that each is imported under. pip takes that too.
LIBRARIES = {
    "charset_normalizer": Pin(
        "3.5.3", "2e7fbd98443f28a5ed8004f0b058edcc4720a3d344adf007c0b7f1adbff2f59f"
    ),
    "esper": Pin("3.9", "5477d7bf27fe622baa2b9c2a0bf536c70336b2e8590105ef85200f1dbc67eea9"),
    "numpy": Pin("2.6.0", "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc"),
    "polib": Pin("1.2.0", "1c77ee1b81feb31df9bca258cbc58db1bbb32d10214b173882452c73af06d62d"),
    "uharfbuzz": Pin("0.57.0", "430b78efc0cff3365461ff79e0d0a944cda17253171d5a4f8cf4615ebde08541"),
    "uniseg": Pin("0.10.1", "74fe3f7b4ee46bbd703a70ea1e5cd28e04f63eee5af9a10388d93316c554e358"),
}
_PIP_DOWNLOAD = (
    *(sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"),
    *("--only-binary=:all:", "--python-version", PYTHON, "--platform", WEB.wheel_tag),
)


def program(name: str) -> str:
    if (found := shutil.which(name)) is None:
        raise BuildError(
            f"Building for the web needs {name}; install Node.js 20 or later, with npm."
        )
    return found


def unpack_pyodide(folder: Path) -> None:
    command = program("npm"), "pack", "--loglevel=error", f"pyodide@{PYODIDE.version}"
    with tarfile.open(_cached("pyodide", PYODIDE, command)) as archive:
        folder.mkdir(parents=True)
        for member in archive:
            if file := archive.extractfile(member):
                (folder / Path(member.name).name).write_bytes(file.read())


def unpack_library(name: str, folder: Path) -> None:
    command = *_PIP_DOWNLOAD, "--no-deps", f"{name}=={LIBRARIES[name].version}"
    _unpack_wheel(_cached(name, LIBRARIES[name], command), folder)


def unpack_requirement(requirement: str, folder: Path, failure: str) -> None:
    """A library that a game has chosen, with all that it needs. Ours stay as they are pinned."""
    with tempfile.TemporaryDirectory() as name:
        pins = Path(name, "pins.txt")
        pins.write_text("\n".join(f"{each}=={pin.version}" for each, pin in LIBRARIES.items()))
        _fetch([*_PIP_DOWNLOAD, "--constraint", pins.name, requirement], name, failure)
        for wheel in Path(name).glob("*.whl"):
            if (library := wheel.name.partition("-")[0]) in LIBRARIES:
                unpack_library(library, folder)
            else:
                _unpack_wheel(wheel, folder)


def _unpack_wheel(wheel: Path, folder: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)


def _cached(name: str, pin: Pin, command: Sequence[str]) -> Path:
    file = platformdirs.user_cache_path("ecs_dino") / "web" / f"{name}-{pin.version}"
    if not (file.is_file() and _sha256(file) == pin.sha256):
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=file.parent) as folder:
            _fetch(command, folder, f"Cannot fetch {name} {pin.version}")
            [fetched] = Path(folder).iterdir()
            if _sha256(fetched) != pin.sha256:
                raise BuildError(
                    f"{fetched.name} has the wrong checksum, and was not used; check which "
                    "registry npm and pip are set to, clear their caches, and try again."
                )
            fetched.replace(file)
    return file


def _sha256(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def _fetch(command: Sequence[str], folder: str, failure: str) -> None:
    try:
        done = subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True,
            errors="replace", timeout=_PATIENCE,
        )  # fmt: skip
    except subprocess.TimeoutExpired:
        raise BuildError(f"{failure}: there was no answer in {_PATIENCE} s.") from None
    if done.returncode:
        said = [line for line in done.stderr.splitlines() if "error" in line.lower()]
        raise BuildError(f"{failure}: {next(iter(said), done.stderr.strip())}")
