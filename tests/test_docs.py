"""Runs the Python in the manual: the blocks of a page in order, in one namespace.

A function named `test_...` in a page is then run by pytest, with the usual fixtures.
"""

import inspect
import re
import runpy
import textwrap

import pytest
from scripts import ROOT, python, without_display

PAGES = sorted([ROOT / "README.md", *(ROOT / "docs").glob("*.md")])
BLOCK = re.compile(r"^( *)```(?:python|py)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)


def program(page):
    """Each line keeps its number, so a traceback points into the page."""
    text, code = page.read_text(encoding="utf-8"), ""
    for block in BLOCK.finditer(text):
        code += "\n" * (text.count("\n", 0, block.start(2)) - code.count("\n"))
        code += textwrap.dedent(block[2])
    return code


@pytest.mark.parametrize("page", list(filter(program, PAGES)), ids=lambda page: page.name)
def test_the_code_in_a_page_runs(page, gl, tmp_path):
    path, code = tmp_path / "test_page.py", program(page)
    path.write_text(code, encoding="utf-8")
    has_tests = re.search(r"^def test_", code, re.MULTILINE)
    command = ["-m", "pytest", "-q", path] if has_tests else [path]
    python(*command, cwd=tmp_path, env=without_display(ECS_DINO_HEADLESS_STEPS="10"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_pictures_exist(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!\w+:|#)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_api_reference_explains_every_public_class_and_function():
    builder = runpy.run_path(str(ROOT / "docs" / "build_api.py"))
    page = builder["build"]()
    assert "`World(systems=(), dt=1/60, seed=0" in page
    assert "| `title` | The window's caption. |" in page
    for package in builder["PACKAGES"]:
        for name, value in builder["names"](package).items():
            assert f"### {name}\n" in page
            if inspect.isclass(value) or inspect.isfunction(value):
                assert value.__doc__, f"{package}.{name} has no docstring."
