"""The features, the commands, the runner and the environments use only what any game can.

import-linter holds which modules they import. It sees neither names nor attributes.
"""

import ast
import importlib
import tomllib

import pytest
from copied_features import FEATURES, sources_of
from scripts import ROOT, python, without_display

PACKAGES = ["cli", "gym", "runner"]


def private_attributes(nodes):
    """Those that the package does not define itself."""
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    own |= {node.attr for node in attributes if ast.unparse(node.value) == "self"}
    own |= {ast.unparse(node.target) for node in nodes if isinstance(node, ast.AnnAssign)}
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


@pytest.mark.parametrize("feature", FEATURES)
def test_a_feature_uses_only_public_names(feature):
    sources = [path.read_bytes() for path in sources_of(feature)]
    assert sources
    assert trespasses(feature + "/", sources) == []


@pytest.mark.slow
def test_each_feature_passes_its_tests_in_a_package_of_another_name(tmp_path, gl):
    tests = [ROOT / "tests" / "features" / f"test_{feature}.py" for feature in FEATURES]
    env = without_display(COPIES=str(tmp_path), PYTHONPATH=str(ROOT / "tests"))
    options = "-q", "-p", "copied_features", "-p", "no:cacheprovider"
    done = python("-m", "pytest", *options, *tests, cwd=ROOT, env=env)
    assert f"{len(FEATURES)} copies ran, and no original" in done.stdout


def test_every_system_is_a_stage_of_the_engine_or_a_feature():
    stages = "gravity", "verlet", "broad_phase", "narrow_phase", "resolution", "character", "render"
    found = {path.stem for path in (ROOT / "systems").iterdir() if path.name[0] != "_"}
    assert found == {*stages, *FEATURES, "presets"}
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]
    [public] = (each for each in contracts["contracts"] if "features use" in each["name"])
    assert {f"ecs_dino.systems.{name}" for name in FEATURES} <= set(public["source_modules"])


@pytest.mark.parametrize(
    ("source", "found"),
    [("from ecs_dino.audio import Sound, np", "np"), ("self.found._layer", "self.found._layer")],
)
def test_each_kind_of_trespass_is_seen(source, found):
    assert trespasses("cli", [source]) == [found]
