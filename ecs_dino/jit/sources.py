"""What a module's compiled code depends on: its source, and that of all it imports."""

import ast
import functools
import hashlib
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import resolve_name
from pathlib import Path
from typing import NamedTuple, cast

_DEFINITIONS = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef
_STARTED = time.time()
_TYPE_CHECKING = "TYPE_CHECKING", "typing.TYPE_CHECKING"


@functools.cache
def source_file(module: str) -> Path | None:
    """Found by path, so that the result does not depend on what has been imported so far."""
    package, *parts = module.split(".")
    if not (top := getattr(sys.modules.get(package), "__file__", None)):
        return None
    home = Path(top).absolute().parent
    # In a checkout without symlinks, components/ and systems/ are only beside the package.
    for folder in (home, home.parent) if parts[:1] in (["components"], ["systems"]) else (home,):
        path = folder.joinpath(*parts)
        for file in (path / "__init__.py", path.with_suffix(".py")):
            # Windows and macOS would take the class `Grid` for the module grid.py.
            if file.is_file() and (not parts or parts[-1] in _names_in(path.parent)):
                return file
    return None


@functools.cache
def _names_in(folder: Path) -> set[str]:
    return {entry.stem for entry in folder.iterdir()}


@functools.cache
def _source(module: str) -> bytes:
    file = source_file(module)
    return file.read_bytes() if file else b""


class Stamp(NamedTuple):
    """Some modules, and a hash of their sources. Checking it takes no parsing."""

    modules: Sequence[str]
    digest: str

    def is_current(self) -> bool:
        return _digest(self.modules) == self.digest


def stamp_of(modules: Iterable[str]) -> Stamp | None:
    """Of these modules and all that they import from their packages, however indirectly.

    None if a source is missing, or may have been edited since this process imported it.
    """
    found, waiting = set(modules), list(modules)
    while waiting:
        file = source_file(module := waiting.pop())
        if file is None or _STARTED < file.stat().st_mtime < time.time():
            return None
        unseen = _imports(module) - found
        found |= unseen
        waiting += unseen
    return Stamp(sorted(found), _digest(sorted(found)))


def _digest(modules: Iterable[str]) -> str:
    return hashlib.sha256(b"".join(map(_checksum, modules))).hexdigest()


@functools.cache
def _checksum(module: str) -> bytes:
    return hashlib.sha256(_source(module)).digest()


@functools.cache
def _imports(module: str) -> set[str]:
    top, file = module.partition(".")[0], cast(Path, source_file(module))
    package = module if file.name == "__init__.py" else module.rpartition(".")[0]
    names = imported_names(_source(module), package)
    return {name for name in names if name.partition(".")[0] == top and source_file(name)}


def imported_names(source: bytes, package: str) -> Iterator[str]:
    """The full names, of modules or not, that a module of `package` imports as it loads."""
    for node in _run_on_import(ast.parse(source).body):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            yield origin
            yield from (f"{origin}.{alias.name}" for alias in node.names)


def _run_on_import(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield node
        elif isinstance(node, ast.If) and ast.unparse(node.test) in _TYPE_CHECKING:
            yield from _run_on_import(node.orelse)
        elif not isinstance(node, (*_DEFINITIONS, ast.expr)):
            yield from _run_on_import(ast.iter_child_nodes(node))
