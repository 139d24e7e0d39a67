"""Reads a game's source for what a page cannot do, and for the libraries that it needs."""

import ast
import importlib.metadata
import sys
from collections.abc import Callable, Iterator

from ecs_dino.shipping.errors import BuildError
from ecs_dino.shipping.survey import Module, imports_of

_NO_PROCESSES = "a page cannot start processes"
_NO_SOCKETS = "a page has no UDP or other sockets"
_NO_THREADS = "a page has one thread"
_NO_PILLOW = "a page has no Pillow; an Image can be made from a file or an array"
_WRITERS = "save_gif", "save_png"
_ABSENT = {
    "pyglet": "a page has no pyglet; draw with sprites, or on the Canvas",
    "tkinter": "a page has no Tk",
    "PIL": _NO_PILLOW,
    **{f"ecs_dino.graphics.{name}": "a page has no Pillow to write it" for name in _WRITERS},
    **dict.fromkeys(("socket", "http.client", "urllib.request", "ecs_dino.net.Udp"), _NO_SOCKETS),
    **dict.fromkeys(("multiprocessing", "subprocess"), _NO_PROCESSES),
    **dict.fromkeys(("concurrent", "threading.Thread", "threading.Timer"), _NO_THREADS),
}
_ATTRIBUTES = {"to_pil": _NO_PILLOW, "Udp": _NO_SOCKETS, **dict.fromkeys(_WRITERS, _NO_PILLOW)}


def without_obstacles(modules: list[Module], warn: Callable[[str], object]) -> list[Module]:
    """Raises BuildError, but for a module that no import statement names: it may be a tool."""
    kept, refused = list[Module](), list[str]()
    for module in modules:
        found = sorted(_obstacles(module), key=lambda each: each[0].lineno)
        lines = dict.fromkeys(f"{module.place(node)}: {cause}." for node, cause in found)
        if lines and module.is_guessed:
            warn(f"{module.name} is left out. {next(iter(lines))}")
        else:
            kept.append(module)
            refused += lines
    if refused:
        raise BuildError("\n".join([f"{modules[0].file.name} cannot run in a page.", *refused]))
    return kept


def _obstacles(module: Module) -> Iterator[tuple[ast.stmt | ast.expr, str]]:
    yield from ((node, _ABSENT[name]) for node, name in _needed(module) if name in _ABSENT)
    for node in ast.walk(module.tree):
        if isinstance(node, ast.Attribute) and node.attr in _ATTRIBUTES:
            yield node, _ATTRIBUTES[node.attr]
        elif isinstance(node, ast.Attribute) and ast.unparse(node) in _ABSENT:
            yield node, _ABSENT[ast.unparse(node)]
        elif isinstance(node, ast.For | ast.While):
            for call in ast.walk(node):
                if isinstance(call, ast.Call) and _shows_an_app(call, module):
                    yield call, "a page cannot wait in a loop around App.show; use App.run"


def _shows_an_app(call: ast.Call, module: Module) -> bool:
    """A game's own things may have a `show` too."""
    owner, _, method = ast.unparse(call).rpartition(".")
    return method == "show()" and (
        owner.lower().endswith("app") or f"{owner} = App(" in ast.unparse(module.tree)
    )


def _needed(module: Module) -> Iterator[tuple[ast.stmt, str]]:
    """Its imports, but for those that it can do without, and those that are only for types."""
    optional = set()
    for node in ast.walk(module.tree):
        match node:
            case ast.Try(handlers=handlers, body=body):
                caught = " ".join(ast.unparse(each.type) for each in handlers if each.type)
                if "ImportError" in caught or "ModuleNotFoundError" in caught:
                    optional |= set(body)
            case ast.If(test=test, body=body) if ast.unparse(test).endswith("TYPE_CHECKING"):
                optional |= set(body)
    return ((node, name) for node, name in imports_of(module) if node not in optional)


def libraries_of(modules: list[Module]) -> dict[str, tuple[str, str]]:
    """For each outside package that is imported: a requirement for pip, and the first place."""
    own = {"ecs_dino", *sys.stdlib_module_names, *(each.name.split(".")[0] for each in modules)}
    installed, found = importlib.metadata.packages_distributions(), dict[str, tuple[str, str]]()
    for module in modules:
        for node, name in _needed(module):
            if name not in own and name in installed:
                version = importlib.metadata.version(library := installed[name][0])
                found.setdefault(name, (f"{library}=={version}", module.place(node)))
    return found
