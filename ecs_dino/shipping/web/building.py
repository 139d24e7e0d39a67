"""The steps of a build for browsers."""

import gzip
import hashlib
import html
import json
import os
import re
import shutil
import string
import zipfile
from collections.abc import Callable
from pathlib import Path

from ecs_dino.shipping import output
from ecs_dino.shipping.errors import require
from ecs_dino.shipping.notices import NOTICES, write_page_notices
from ecs_dino.shipping.processes import for_a_trial, run_step, try_game
from ecs_dino.shipping.survey import FONT_SUFFIXES, assets_of, modules_of
from ecs_dino.shipping.web import packages
from ecs_dino.shipping.web.obstacles import libraries_of, without_obstacles
from ecs_dino.shipping.web.site import Site

_HERE = Path(__file__).parent
_SCRIPTS = "input.js", "page.js", "python.js", "sound.js"
# What the libraries' wheels hold for developers.
_UNUSED = re.compile(
    r"/site-packages/(numpy|uniseg)/(.*/)?(tests|docs|f2py|include|_examples|_pyinstaller)/"
    r"|_tests\.cpython|\.(pyi|pxd|pyx|a)$|\.dist-info/(?!METADATA)"
)
_PYODIDE_NOTICE = f"""\
This game runs on Pyodide {packages.PYODIDE.version}, which is under the Mozilla Public License 2.0.
That licence, Pyodide's source and the notices of what it is built from are at
https://github.com/pyodide/pyodide

"""


def build_page(
    game: Path, name: str, folder: Path, archive: Path | None, icon: Path | None, work: Path,
    report: Callable[[str], object],
) -> Path:  # fmt: skip
    def warn(warning: str) -> None:
        report(f"Warning: {warning}")

    modules = without_obstacles(modules_of(game, warn), warn)
    if name in ("game", "main"):
        warn(f"on one host, all games called {name} share their saves; give a --name.")
    assets, imported = assets_of(modules, output.is_built), libraries_of(modules)
    require("pip", "ziglang", extra="web")
    report("[1/4] Fetching Python and its libraries for the web")
    site = Site(work)
    has_fonts = any(each.suffix.lower() in FONT_SUFFIXES for each in assets)
    spare = set() if has_fonts else {"uharfbuzz"} - imported.keys()
    site.add_python(packages.LIBRARIES.keys() - spare)
    for package, (requirement, place) in imported.items():
        if package not in packages.LIBRARIES:
            failure = f"{place} imports {package}, and no wheel of it for the web was found"
            packages.unpack_requirement(requirement, site.lib, failure)
    report(f"[2/4] Trying {game.name}: {len(modules)} module(s), {len(assets)} asset(s)")
    try_game(game, "web", site.prebuilt, work, report)
    for file in (*(each.file for each in modules), *assets):
        site.add_file(file, file.relative_to(game.parent))
    report("[3/4] Prebuilding the kernels")
    site.add_engine()
    report("[4/4] Starting it once, under node")
    script = site.path_of(site.main / game.name)
    _start_once(site, script)
    with output.staging_for(folder) as staging:
        (built := staging / "page").mkdir()
        _write_page(built, name, _downloads(site, name, script), site.runtime, icon)
        if missing := write_page_notices(built / NOTICES, site.lib, _PYODIDE_NOTICE):
            warn(f"no licence text was found for {', '.join(missing)}; add it yourself.")
        output.deliver(built, folder, archive, zip_from=folder)
    return folder / "index.html"


def _start_once(site: Site, script: str) -> None:
    """It leaves python.zip in the working folder: the standard library, partly compiled."""
    standard = site.work / "standard"
    shutil.unpack_archive(site.runtime / "python_stdlib.zip", standard)
    code = (_HERE / "first_start.py").read_text(encoding="utf-8")
    env = for_a_trial(Path("/tmp"), {"ECS_DINO_SCRIPT": script, "PYTHONDONTWRITEBYTECODE": "1"})
    command = site.node_command(code, env, {"/standard": standard})
    run_step("The game fails in WebAssembly", command, os.environ, site.work)
    with zipfile.ZipFile(site.work / "python.zip", "w") as packed:  # The download is compressed.
        for file in sorted(filter(Path.is_file, standard.rglob("*"))):
            packed.writestr(
                zipfile.ZipInfo(file.relative_to(standard).as_posix()), file.read_bytes()
            )


def _downloads(site: Site, name: str, script: str) -> dict[str, bytes]:
    python = {"wasm": site.runtime / "pyodide.asm.wasm", "stdlib": site.work / "python.zip"}
    game = {
        site.path_of(file): file
        for file in sorted(filter(Path.is_file, site.root.rglob("*")))
        if file.is_relative_to(site.main) or not _UNUSED.search(site.path_of(file))
    }
    return {
        "python.data": _packed(python, name=name),
        "game.data": _packed(game, script=script, sounds=site.sounds),
    }


def _packed(files: dict[str, Path], **facts: object) -> bytes:
    """As page.js reads it."""
    sizes = [(path, file.stat().st_size) for path, file in files.items()]
    head = json.dumps({"files": sizes, **facts}).encode()
    content = b"".join([head, b"\n", *map(Path.read_bytes, files.values())])
    return gzip.compress(content, compresslevel=7, mtime=0)


def _write_page(
    built: Path, name: str, downloads: dict[str, bytes], runtime: Path, icon: Path | None
) -> None:
    for file, content in downloads.items():
        (built / file).write_bytes(content)
    for script in _SCRIPTS:
        shutil.copyfile(_HERE / script, built / script)
    for stem in ("pyodide", "pyodide.asm"):  # Some hosts do not know that .mjs is JavaScript.
        shutil.copyfile(runtime / f"{stem}.mjs", built / f"{stem}.js")
    if icon is not None:
        shutil.copyfile(icon, built / "icon.png")
    page = string.Template(
        (_HERE / "index.html").read_text(encoding="utf-8")
    ).substitute(
        name=html.escape(name),
        icon="data:," if icon is None else "icon.png",  # Or browsers would ask the host's root.
        version=hashlib.sha256(b"".join(downloads.values())).hexdigest()[:12],  # Against caches.
        size=sum(map(len, downloads.values())),
    )
    (built / "index.html").write_text(page, encoding="utf-8")
