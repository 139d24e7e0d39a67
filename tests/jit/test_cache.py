import os
import shutil

import pytest
from scripts import python, without_display

KERNEL = """
from ecs_dino.jit.compiler import kernel
{}

@kernel
def answer() -> int:
    return {}
"""
HELPER = """
from ecs_dino.jit.compiler import helper
from toy.size import SIZE

@helper
def part():
    return SIZE
"""
RUN = "import sys; from toy.main import answer; print(answer(), 'numba' in sys.modules)"
COMPILED, LOADED = ["1", "True"], ["1", "False"]


def run(folder, before="", **environment):
    env = without_display(**{"NUMBA_CACHE_DIR": str(folder / "cache"), **environment})
    return python("-B", "-c", before + RUN, cwd=folder, env=env).stdout.split()


def write_toy(folder, statement="from toy.parts import part", call="part()"):
    (folder / "toy").mkdir()
    files = {
        "__init__": "",
        "size": "SIZE = 1",
        "parts": HELPER,
        "main": KERNEL.format(statement, call),
    }
    for name, text in files.items():
        (folder / "toy" / f"{name}.py").write_text(text)


@pytest.mark.parametrize(
    "style",
    [
        ("from toy.parts import part", "part()"),
        ("from toy import parts", "parts.part()"),
        ("from .parts import part", "part()"),
    ],
)
def test_an_edit_two_files_away_is_never_hidden_by_the_cache(tmp_path, style):
    write_toy(tmp_path, *style)
    assert [run(tmp_path), run(tmp_path)] == [COMPILED, LOADED]
    (tmp_path / "toy" / "size.py").write_text("SIZE = 2")
    assert run(tmp_path) == ["2", "True"]


def test_code_from_before_an_edit_is_not_kept_as_that_of_after_it(tmp_path):
    write_toy(tmp_path)
    edit = "import toy.main, pathlib; pathlib.Path('toy/size.py').write_text('SIZE = 2'); "
    assert [run(tmp_path, edit), run(tmp_path)] == [COMPILED, ["2", "True"]]


def test_a_damaged_file_is_compiled_again_and_mended(tmp_path):
    write_toy(tmp_path)
    run(tmp_path)
    [file] = (tmp_path / "cache").rglob("*.o")
    whole = file.read_bytes()
    for damaged in (b"", whole[:-40], whole[:-900] + bytes(300) + whole[-600:]):
        file.write_bytes(damaged)
        assert run(tmp_path) == COMPILED
    assert run(tmp_path) == LOADED


@pytest.mark.parametrize("error", ["ENOSPC", "EROFS"])
def test_on_a_full_or_read_only_disk_it_runs_uncached(tmp_path, error):
    write_toy(tmp_path)
    failing = f"""
import errno, pathlib
def cut_short(path, data):
    path.open("wb").write(data[:100])
    raise OSError(errno.{error}, "no room")
pathlib.Path.write_bytes = cut_short
"""
    assert [run(tmp_path, failing), run(tmp_path, failing)] == [COMPILED] * 2


@pytest.fixture
def installed(tmp_path):
    """A copy of `jit` whose site-packages is 120 characters deep, and the toy beside it."""
    from ecs_dino import jit

    home = tmp_path / ("d" * max(119 - len(str(tmp_path)), 1))
    ignored = shutil.ignore_patterns("__pycache__", "prebuilt")
    shutil.copytree(jit.__path__[0], home / "ecs_dino" / "jit", ignore=ignored)
    (home / "ecs_dino" / "__init__.py").touch()
    write_toy(home)
    return home


def test_a_read_only_installation_uses_the_cache_that_it_holds(installed):
    assert run(installed, NUMBA_CACHE_DIR="") == COMPILED
    read_only = """
import pathlib
def refuse(*_, **__): raise PermissionError
pathlib.Path.write_bytes = pathlib.Path.mkdir = pathlib.Path.touch = refuse
"""
    assert run(installed, read_only, NUMBA_CACHE_DIR="") == LOADED
    [file] = installed.rglob("*.o")
    assert len(os.fspath(file)) - len(os.fspath(installed)) + 120 < 260  # Windows's limit.


def test_importing_and_compiling_leave_a_games_own_numba_alone(tmp_path):
    write_toy(tmp_path)
    own = """
import numba
from numba.experimental import jitclass
from toy.main import answer
answer()

@jitclass([("n", numba.int64)])
class Counter:
    def __init__(self): self.n = 41
    def next(self): return self.n + 1

exec("def made(x): return [x] * 2")
print(Counter().next(), sum(numba.njit(made)(4)))
"""
    assert run(tmp_path, own) == ["42", "8", *COMPILED]
