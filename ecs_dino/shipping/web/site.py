"""Lays out the files that Python finds in a page, and runs them under node.

A seam is a pair of modules with the same `__all__`: `NAME.py` for desktops, and `NAME_web.py`,
which takes its name here. So the engine never asks where it is running.
"""

import json
import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import ecs_dino
from ecs_dino import components, systems
from ecs_dino.audio.decoding import open_music
from ecs_dino.shipping.errors import BuildError
from ecs_dino.shipping.libraries import write_fields_module, write_libraries
from ecs_dino.shipping.survey import PICTURE_SUFFIXES, SOUND_SUFFIXES
from ecs_dino.shipping.web import packages, pictures
from ecs_dino.warm_up.catalogue import engine_routines

ROOT = "/game"  # In a page. Saves tell the game's classes from the libraries' by their folder.
_ONLY_FOR_DESKTOPS = shutil.ignore_patterns(
    *("__pycache__", "backend", "cli", "gym", "prebuilt", "shipping", "components", "systems"),
    *("*.c", "*.pot", "*.pyd", "*.so"),
)


class Site:
    """In a working folder: Pyodide, and all that goes under `ROOT`.

    Attributes:
        sounds: What the page must know of each sound file, by its path there.
    """

    def __init__(self, work: Path) -> None:
        self.work, self.runtime, self.root = work, work / "pyodide", work / "root"
        self.lib, self.main = self.root / "site-packages", self.root / "main"
        self.prebuilt = self.lib / "ecs_dino" / "jit" / "prebuilt"
        self.sounds: dict[str, dict[str, int]] = {}

    def add_python(self, libraries: Iterable[str]) -> None:
        packages.unpack_pyodide(self.runtime)
        for name in libraries:
            packages.unpack_library(name, self.lib)

    def add_engine(self) -> None:
        for package in (ecs_dino, components, systems):
            home = self.lib.joinpath(*package.__name__.split("."))
            shutil.copytree(
                package.__path__[0], home, ignore=_ONLY_FOR_DESKTOPS, dirs_exist_ok=True
            )
        for side in list((self.lib / "ecs_dino").rglob("*_web.py")):
            side.replace(side.with_stem(side.stem.removesuffix("_web")))
        for name, content in pictures.generated_files().items():
            (self.lib / name).write_bytes(content)
        write_libraries(engine_routines(), {"web": self.prebuilt / "engine"})
        write_fields_module("web", self.lib / "ecs_dino" / "ecs")

    def add_file(self, file: Path, name: Path) -> None:
        """A picture or a sound is put in a form that a page can read."""
        (copy := self.main / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
        try:
            if file.suffix.lower() in PICTURE_SUFFIXES:
                copy.write_bytes(pictures.for_page(file))
            elif file.suffix.lower() in SOUND_SUFFIXES:
                self.sounds[self.path_of(copy)] = _prepare_sound(file, copy)
        except ValueError as error:
            raise BuildError(f"{name} cannot go in a page. {error}") from None

    def path_of(self, file: Path) -> str:
        return f"{ROOT}/{file.relative_to(self.root).as_posix()}"

    def node_command(
        self, code: str, env: Mapping[str, str], mounts: Mapping[str, Path]
    ) -> list[str]:
        """It runs Python's `code` here. `mounts` has more folders for that to see."""
        job: dict[str, Any] = {"runtime": self.runtime, "mounts": {ROOT: self.root, **mounts}}
        job |= {"env": env, "sounds": self.sounds, "code": code}
        file = self.work / f"job-{os.urandom(4).hex()}.json"
        file.write_text(json.dumps(job, default=str), encoding="ascii")
        return [packages.program("node"), str(Path(__file__).with_name("headless.js")), str(file)]


def _prepare_sound(file: Path, copy: Path) -> dict[str, int]:
    import soundfile

    recording, found = open_music(file), soundfile.info(file)
    if found.format not in ("FLAC", "MP3", "OGG"):  # Browsers know few of the kinds of WAV.
        soundfile.write(copy, soundfile.read(file)[0].clip(-1, 1), recording.rate, format="FLAC")
    loop = {"loopStart": recording.loop_start, "loopEnd": recording.loop_end or 0}
    return {"rate": recording.rate, "frames": found.frames, "channels": found.channels, **loop}
