"""A pytest plugin that copies each feature into a package of its own, and has the tests use that.

The copies go in the folder that COPIES names. Nothing in them is changed.
"""

import importlib
import itertools
import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# Those whose components others import come first.
FEATURES = (
    *("scroll", "top_down", "tween", "route", "parent", "facing", "chase", "combat", "control"),
    *("drag", "jump_ai", "lifetime", "menu", "path", "patrol", "script", "terrain", "timer"),
    *("maps", "speaker"),
)
_PUBLIC = "ecs_dino.components", "ecs_dino.systems", "ecs_dino.systems.presets", "ecs_dino.ui"
_ran = set()


def sources_of(feature):
    homes = [ROOT / folder / feature for folder in ("components", "systems")]
    files = [home.with_suffix(".py") for home in homes]
    return [*filter(Path.exists, files), *(file for home in homes for file in home.rglob("*.py"))]


def _copy(feature, package):
    for source in sources_of(feature):
        target = package / source.relative_to(ROOT)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(source.read_bytes())
    importlib.invalidate_caches()
    return {source.relative_to(ROOT).parts[0] for source in sources_of(feature)}


def _note_runs(kind):
    process = kind.process
    kind.process = lambda self, dt: _ran.add(kind.__module__) or process(self, dt)


def pytest_configure():
    sys.path.insert(0, os.environ["COPIES"])
    public = list(map(importlib.import_module, _PUBLIC))
    copied = {name: _copy(name, Path(os.environ["COPIES"], f"my_{name}")) for name in FEATURES}
    for half, feature in itertools.product(("components", "systems"), FEATURES):
        if half in copied[feature]:
            module = importlib.import_module(f"my_{feature}.{half}.{feature}")
            for name, copy in vars(module).items():
                if getattr(copy, "__module__", "").startswith(module.__name__):
                    _replace(name, copy, public)


def _replace(name, copy, public):
    if name.endswith("System"):
        _note_runs(copy)
        _note_runs(getattr(sys.modules["ecs_dino.systems"], name))
    for home in public:
        if hasattr(home, name):
            setattr(home, name, copy)


def pytest_terminal_summary(terminalreporter):
    packages = {module.partition(".")[0] for module in _ran}
    originals = "some original" if "ecs_dino" in packages else "no original"
    terminalreporter.write_line(f"{len(packages - {'ecs_dino'})} copies ran, and {originals}")
