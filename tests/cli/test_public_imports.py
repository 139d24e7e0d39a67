"""The command line, the runner and the Gymnasium environments use only what any game can.

import-linter holds which modules they import. It sees neither names nor attributes.
"""

import ast
import importlib

import pytest
from scripts import ROOT

PACKAGES = ["cli", "gym", "runner"]


def private_attributes(nodes):
    """Those that the package does not define itself."""
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    own |= {node.attr for node in attributes if ast.unparse(node.value) == "self"}
    own |= {"_asdict", "_fields", "_replace"}  # Public, on a named tuple.
    for node in attributes:
        if node.attr.startswith("_") and not node.attr.endswith("__") and node.attr not in own:
            yield ast.unparse(node)


def unlisted_names(nodes, package):
    """Those that come from another package and are not in its `__all__`."""
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and not node.level:
            top, *rest = node.module.split(".")
            if top == "ecs_dino" and rest[:1] != [package]:
                listed = getattr(importlib.import_module(node.module), "__all__", ())
                public = [*listed, *([] if rest else PACKAGES)]
                yield from (alias.name for alias in node.names if alias.name not in public)


def trespasses(package, sources):
    nodes = [node for source in sources for node in ast.walk(ast.parse(source))]
    return [*private_attributes(nodes), *unlisted_names(nodes, package)]


@pytest.mark.parametrize("package", PACKAGES)
def test_only_public_names_are_used(package):
    sources = [path.read_bytes() for path in (ROOT / "ecs_dino" / package).rglob("*.py")]
    assert sources
    assert trespasses(package, sources) == []


@pytest.mark.parametrize(
    ("source", "found"),
    [("from ecs_dino.audio import Sound, np", "np"), ("self.found._layer", "self.found._layer")],
)
def test_each_kind_of_trespass_is_seen(source, found):
    assert trespasses("cli", [source]) == [found]
