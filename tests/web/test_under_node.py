"""The engine in WebAssembly, with no browser."""

import importlib.metadata
import re
import subprocess
from pathlib import Path

import pytest
from scripts import python

from ecs_dino.shipping import BuildError, build
from ecs_dino.shipping.web import packages
from ecs_dino.shipping.web.site import Site

pytestmark = pytest.mark.web
ROOT = Path(__file__).parents[2]
PYTEST = """
import os, sys, pytest
os.chdir("/checkout")
sys.path[:0] = "/checkout", "/checkout/tests", "/checkout/tests/web"
options = "-q -p in_wasm -p ecs_dino.pytest_plugin -p no:cacheprovider -p no:faulthandler"
assert not pytest.main([*options.split(), "--capture=sys", "--import-mode=importlib", *{}])
"""


@pytest.fixture(scope="module")
def in_wasm(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("site"))
    site.add_python(packages.LIBRARIES)
    site.add_engine()
    for name in ("pytest", "hypothesis"):
        packages.unpack_requirement(f"{name}<={importlib.metadata.version(name)}", site.lib, name)

    def run(code):
        mounts = {f"/checkout/{name}": ROOT / name for name in ("benchmarks", "tests")}
        command = site.node_command(code, {"PYTHONDONTWRITEBYTECODE": "1"}, mounts)
        done = subprocess.run(command, capture_output=True, text=True, timeout=1200)
        assert not done.returncode, done.stdout[-6000:] + done.stderr
        return done.stdout

    return run


def test_all_of_the_engine_is_prebuilt_and_gives_the_desktops_hash_and_checksum(in_wasm):
    code = """
import runpy
from ecs_dino.warm_up.catalogue import engine_routines
assert not (missing := [each.name for each in engine_routines() if not each.load()]), missing
runpy.run_path("/checkout/tests/pinned_scene.py", run_name="__main__")
"""
    assert in_wasm(code) == python(ROOT / "tests" / "pinned_scene.py", cwd=ROOT).stdout


@pytest.mark.slow
def test_the_tests_of_physics_and_of_the_features_pass(in_wasm):
    folders = [f"tests/{name}" for name in ("physics", "features", "routes", "lookahead")]
    said = in_wasm(PYTEST.format(folders))
    passed, skipped = map(int, re.search(r"(\d+) passed, (\d+) skipped", said).groups())
    assert skipped < passed / 10


def test_a_library_with_no_wheel_for_the_web_is_named(tmp_path):
    (tmp_path / "game.py").write_text("\nimport miniaudio")
    with pytest.raises(BuildError, match=r"game\.py, line 2 imports miniaudio, and no wheel"):
        build(tmp_path / "game.py", tmp_path / "out", web=True, report=str)


def test_a_game_that_fails_only_in_wasm_is_not_built(tmp_path):
    (tmp_path / "game.py").write_text("import sys\nassert sys.maxsize > 2**32, 'too narrow'")
    with pytest.raises(BuildError, match=r"(?s)fails in WebAssembly.*AssertionError: too narrow"):
        build(tmp_path / "game.py", tmp_path / "out", web=True, report=str)
    assert not (tmp_path / "out").exists()
