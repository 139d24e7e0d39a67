"""What a module's compiled code depends on: its source, and that of all it imports."""

import ast
import functools
import hashlib
import sys
from collections.abc import Iterable, Iterator
from importlib.util import resolve_name
from pathlib import Path
from typing import cast

_DEFINITIONS = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef
_DEFINITION_STARTS = b"\ndef ", b"\nclass ", b"\n@"
_TYPE_CHECKING = "TYPE_CHECKING", "typing.TYPE_CHECKING"


@functools.cache
def source_file(module: str) -> Path | None:
    """Found by path, so that the result does not depend on what has been imported so far."""
    package, *parts = module.split(".")
    home = Path(cast(str, sys.modules[package].__file__)).parent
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


def fingerprint(module: str) -> str:
    """Hash a module and all that it imports from its package, however indirectly."""
    found, waiting = {module}, [module]
    while waiting:
        unseen = _imports(waiting.pop()) - found
        found |= unseen
        waiting += unseen
    return hashlib.sha256(b"".join(map(_source, sorted(found)))).hexdigest()


@functools.cache
def _imports(module: str) -> set[str]:
    top, file = module.partition(".")[0], cast(Path, source_file(module))
    package = module if file.name == "__init__.py" else module.rpartition(".")[0]
    names = imported_names(_source(module), package)
    return {name for name in names if name.partition(".")[0] == top and source_file(name)}


def imported_names(source: bytes, package: str) -> Iterator[str]:
    """The full names, of modules or not, that a module of `package` imports as it loads."""
    for node in _run_on_import(_parse_imports(source).body):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            yield origin
            yield from (f"{origin}.{alias.name}" for alias in node.names)


def _parse_imports(source: bytes) -> ast.Module:
    """Every start pays for this, so stop at the first definition after the last word "import"."""
    last = max(source.rfind(b"import"), 0)
    ends = [end for start in _DEFINITION_STARTS if (end := source.find(start, last)) >= 0]
    try:
        return ast.parse(source[: min(ends, default=None)])
    except SyntaxError:  # The cut fell in a string, or after a decorator.
        return ast.parse(source)


def _run_on_import(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield node
        elif isinstance(node, ast.If) and ast.unparse(node.test) in _TYPE_CHECKING:
            yield from _run_on_import(node.orelse)
        elif not isinstance(node, (*_DEFINITIONS, ast.expr)):
            yield from _run_on_import(ast.iter_child_nodes(node))
