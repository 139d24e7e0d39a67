"""Gathers the licence texts of all that goes into a build."""

import importlib.metadata
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

NOTICES = "THIRD-PARTY-NOTICES.txt"
_LICENCE = re.compile(r"(?i)(licen[cs]e|copying|notice)(?!.*\.(py[ci]?|so|pyd)$)")
_COMMON = re.compile(r"/usr/share/common-licenses/[\w.+-]*\w")  # Debian's files refer to these.
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))


def write_notices(file: Path, packed: Iterable[Path], binaries: Iterable[Path]) -> list[str]:
    """`packed` has where each file came from. Returns the names of what has no licence text."""
    texts = {f"Python {sys.version.split()[0]}": _python_licence()}
    sources, unowned = set(map(os.path.realpath, packed)), set(map(os.path.realpath, binaries))
    for library in importlib.metadata.distributions():
        home, files = os.path.realpath(str(library.locate_file(""))), library.files or []
        if own := sources.intersection(os.path.join(home, *each.parts) for each in files):
            licences = [each for each in files if _is_licence(each)]
            texts[f"{library.name} {library.version}"] = [Path(home, each) for each in licences]
            unowned -= own
    for binary in sorted(map(Path, unowned)):
        if not _is_pythons(binary):
            texts[binary.name] = list(_system_licences(binary))
    return _write(file, texts)


def write_page_notices(file: Path, site: Path, preface: str) -> list[str]:
    """For a page, whose libraries have been unpacked in `site`."""
    texts = {"Python": _python_licence()}
    ours = importlib.metadata.distribution("ecs-dino")
    for library in (ours, *importlib.metadata.distributions(path=[str(site)])):
        licences = filter(_is_licence, library.files or [])
        texts[f"{library.name} {library.version}"] = [Path(each.locate()) for each in licences]
    return _write(file, texts, preface)


def _write(file: Path, texts: dict[str, list[Path]], preface: str = "") -> list[str]:
    with file.open("w", encoding="utf-8") as notices:
        notices.write(preface)
        for name in sorted(texts, key=str.lower):
            for path in filter(Path.is_file, texts[name]):
                text = path.read_text(encoding="utf-8", errors="replace")
                print("=" * 79, f"{name}: {path.name}", "=" * 79, text, sep="\n", file=notices)
    return sorted(name for name, paths in texts.items() if not any(map(Path.is_file, paths)))


def _is_licence(file: importlib.metadata.PackagePath) -> bool:
    return file.parts[1:2] == ("licenses",) or bool(_LICENCE.search(file.name))


def _python_licence() -> list[Path]:
    """Where Unix, conda for Windows and python.org for Windows keep it."""
    places = [_STANDARD_LIBRARY / "LICENSE.txt"]
    places += [Path(sys.base_prefix, name) for name in ("LICENSE_PYTHON.txt", "LICENSE.txt")]
    return [each for each in places if each.is_file()][:1]


def _is_pythons(binary: Path) -> bool:
    homes = _STANDARD_LIBRARY / "lib-dynload", Path(sys.base_prefix, "DLLs")
    is_module = any(binary.parent == home.resolve() for home in homes)
    return is_module or binary.name.lower().startswith(("python", "libpython"))


def _system_licences(binary: Path) -> Iterator[Path]:
    """Those of the Debian or Ubuntu package that installed it."""
    if not shutil.which("dpkg-query"):
        return
    # /lib and /usr/lib are one folder, and a package may name either.
    command = "dpkg-query", "--search", f"*{str(binary).removeprefix('/usr')}"
    found = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    if found and (file := Path("/usr/share/doc", found.split(":")[0], "copyright")).is_file():
        yield file
        yield from map(Path, dict.fromkeys(_COMMON.findall(file.read_text("utf-8", "replace"))))
