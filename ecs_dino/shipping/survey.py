"""Reads a game's source, to find what one trial run might not reach."""

import ast
import fnmatch
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from ecs_dino.shipping.errors import BuildError
from ecs_dino.shipping.output import is_built

PICTURE_SUFFIXES = ".bmp", ".gif", ".jpeg", ".jpg", ".png", ".tga", ".tif", ".tiff", ".webp"
SOUND_SUFFIXES = ".flac", ".mp3", ".oga", ".ogg", ".opus", ".wav"
FONT_SUFFIXES = ".otf", ".ttc", ".ttf"
ASSET_SUFFIXES = (
    *(*PICTURE_SUFFIXES, *SOUND_SUFFIXES, *FONT_SUFFIXES),
    *(".tj", ".tmj", ".tmx", ".tsj", ".tsx", ".tx", ".csv", ".json", ".toml", ".txt"),
    *(".ase", ".aseprite", ".fnt", ".ldtk", ".ldtkl", ".mo", ".po", ".world"),
)
MOST_FILES = 50_000  # In a game's folder.
_NOT_THE_GAMES = {"__pycache__", "build", "dist", "node_modules", "site-packages", "tests"}
_IMPORTERS = {"__import__", "import_module", "run_module"}
_PATH_IMPORTERS = {"run_path", "spec_from_file_location"}
_TOOLS = re.compile(r"test_.*|.*_test|conftest|setup|__main__")
# The calls of ours that read the files they are given.
_LOADERS = {
    *("Animation", "Backdrop", "Clip", "Fill", "Image", "Mask", "Music", "Particles", "Sound"),
    *("Sprite", "SpriteSheet", "TileLayer", "fit_boxes", "fit_hull", "load_level"),
    "LevelSet",
}
_FILE_ARGUMENTS = "art", "font", "icon", "panel"  # Of any other call of ours.


class Module(NamedTuple):
    name: str
    file: Path
    tree: ast.Module
    is_guessed: bool = False  # No import statement names it.

    def place(self, node: ast.stmt | ast.expr) -> str:
        return f"{self.file}, line {node.lineno}"


def modules_of(script: Path, warn: Callable[[str], object] = str) -> list[Module]:
    """The script, and all that it may import from its folder, even inside functions."""
    home = script.parent
    modules = _with_imports(_parsed("__main__", script), home, [])
    beside = dict(_modules_in(home))
    for module in modules:  # It grows meanwhile.
        for pattern in _computed_imports(module):
            for name in fnmatch.filter(list(beside), pattern):
                if (file := beside.pop(name)) in (each.file for each in modules):
                    continue
                try:
                    more = _with_imports(
                        _parsed(name, file)._replace(is_guessed=True), home, modules
                    )
                    _all_named_files(more, home)
                    modules += more
                except BuildError as error:  # It may be a tool, and no part of the game.
                    warn(f"{name} is left out, though {module.file.name} may import it. {error}")
    return modules


def _with_imports(first: Module, home: Path, known: list[Module]) -> list[Module]:
    """It, and those that its import statements lead to, apart from the `known`."""
    modules, seen = [first], {each.file for each in (first, *known)}
    for module in modules:
        for node, name in imports_of(module):
            if name.partition(".")[0] in ("llvmlite", "numba"):
                raise BuildError(
                    f"{module.place(node)} imports {name}, which a built game does not have. "
                    "Use @system(compiled=True); the functions that it calls are compiled too."
                )
            path = home.joinpath(*name.split("."))
            for file in filter(Path.is_file, (path.with_suffix(".py"), path / "__init__.py")):
                if file not in seen:
                    seen.add(file)
                    modules.append(_parsed(name, file))
    return modules


def _modules_in(home: Path) -> Iterator[tuple[str, Path]]:
    for file in sorted(_files_in(home, is_built)):
        parts = file.relative_to(home).with_suffix("").parts
        if file.suffix == ".py" and "." not in "".join(parts) and not _TOOLS.fullmatch(file.stem):
            yield ".".join(parts).removesuffix(".__init__"), file


def _computed_imports(module: Module) -> Iterator[str]:
    """A pattern for the names that each call such as `import_module(name)` may be given."""
    for node in ast.walk(module.tree):
        if isinstance(node, ast.ImportFrom):
            yield from ("*" for each in node.names if each.asname and each.name in _IMPORTERS)
        elif isinstance(node, ast.Call):
            if (called := ast.unparse(node.func).rpartition(".")[2]) in _PATH_IMPORTERS:
                yield "*"
            elif called in _IMPORTERS:
                pattern = _pattern(node.args[0]) if node.args else "*"
                yield re.sub(r"^\.+", "*", pattern)
                yield from re.findall(r"^([^*]+)\.", pattern)  # Its package.


def _pattern(node: ast.expr) -> str:
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.JoinedStr(values=parts):
            return "".join(map(_pattern, parts))
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            return _pattern(left) + _pattern(right)
    return "*"


def _parsed(name: str, file: Path) -> Module:
    try:
        return Module(name, file, ast.parse(file.read_bytes(), file))
    except (SyntaxError, ValueError) as error:
        line = getattr(error, "lineno", None)
        raise BuildError(f"{file}, line {line or 1}: {error.args[0]}.") from None


def imports_of(module: Module) -> Iterator[tuple[ast.stmt, str]]:
    """Each name, and each package above it."""
    package = module.name.split(".")[: None if module.file.name == "__init__.py" else -1]
    for node in ast.walk(module.tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            origin = []
            if isinstance(node, ast.ImportFrom):
                above = package[: len(package) + 1 - node.level] if node.level else []
                origin = [*above, *filter(None, (node.module or "").split("."))]
            for alias in node.names:
                parts = [*origin, *alias.name.split(".")]
                yield from ((node, ".".join(parts[: n + 1])) for n in range(len(parts)))


def compiled_systems(module: Module) -> Iterator[ast.FunctionDef]:
    for node in ast.walk(module.tree):
        if isinstance(node, ast.FunctionDef) and any(
            "compiled=True" in ast.unparse(each) for each in node.decorator_list
        ):
            yield node


def assets_of(modules: list[Module], is_output: Callable[[Path], bool]) -> list[Path]:
    """What has an asset's suffix, is in a folder `assets`, or is named in the source."""
    home = modules[0].file.parent
    found = _all_named_files(modules, home) | {
        file
        for file in _files_in(home, is_output)
        if "assets" in file.parent.relative_to(home).parts
        or file.name.lower().endswith(ASSET_SUFFIXES)
    }
    return sorted(filter(Path.is_file, found))


def _all_named_files(modules: list[Module], home: Path) -> set[Path]:
    return {file for module in modules for file in _named_files(module, home)}


def _files_in(home: Path, is_output: Callable[[Path], bool]) -> Iterator[Path]:
    seen = 0
    for folder, folders, names in os.walk(home, followlinks=True):
        if (seen := seen + len(folders) + len(names)) > MOST_FILES:
            raise BuildError(f"{home} has over {MOST_FILES:,} files; give the game its own folder.")
        folders[:] = [name for name in folders if _may_hold_assets(Path(folder, name), is_output)]
        yield from (Path(folder, name) for name in names if name[0] != ".")


def _may_hold_assets(folder: Path, is_output: Callable[[Path], bool]) -> bool:
    is_loop = folder.parent.resolve().is_relative_to(folder.resolve())
    is_other = folder.name[0] == "." or folder.name in _NOT_THE_GAMES
    return not (is_loop or is_other or is_output(folder) or (folder / "pyvenv.cfg").exists())


def _named_files(module: Module, home: Path) -> Iterator[Path]:
    """Those that a string names. One that is given to a loader must be in the game's folder."""
    loaded = set(_loaded_strings(module.tree))
    for node in ast.walk(module.tree):
        if isinstance(node, ast.Constant) and isinstance(name := node.value, str):
            # As `find_asset` looks.
            places = [each / sub for each in (module.file.parent, home) for sub in ("", "assets")]
            files = [Path(os.path.normpath(place / name)) for place in places]
            file = next(filter(os.path.isfile, files), None)
            if file and file.is_relative_to(home) and not os.path.isabs(name):
                yield from [file] * (file.suffix != ".py" and file.name[0] != ".")
            elif node in loaded and name.lower().endswith(ASSET_SUFFIXES):
                fault = "is not named from inside" if file else "is not in"
                raise BuildError(
                    f"{module.place(node)}: {name!r} {fault} the game's folder, {home}, or its "
                    "`assets` folder, so players would not have it."
                )


def _loaded_strings(tree: ast.Module) -> Iterator[ast.expr]:
    ours = {
        alias.asname or alias.name: alias.name
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("ecs_dino")
        for alias in node.names
    }
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            first, *rest = ast.unparse(node.func).split(".")
            names = {ours.get(first), *rest} if first in ours or first == "ecs_dino" else set()
            given = [each.value for each in node.keywords if each.arg in _FILE_ARGUMENTS]
            if names & _LOADERS:
                given += *node.args, *(each.value for each in node.keywords)
            for each in given if names else ():
                yield from _items(each)


def _items(node: ast.expr) -> Iterator[ast.expr]:
    if isinstance(node, ast.Dict | ast.List | ast.Tuple):
        for each in node.values if isinstance(node, ast.Dict) else node.elts:
            yield from _items(each)
    else:
        yield node
