"""Runs the Python in the manual, and checks its links."""

import inspect
import re
import runpy

import pytest
from scripts import ROOT, program, run_page

PAGES = sorted([ROOT / "README.md", *(ROOT / "docs").glob("*.md")])


@pytest.mark.parametrize("page", list(filter(program, PAGES)), ids=lambda page: page.name)
def test_the_code_in_a_page_runs(page, gl, tmp_path):
    run_page(page, tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_pictures_exist(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!\w+:|#)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def headings(page):
    prose = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    titles = re.findall(r"^#+ (.*)", prose, flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_to_sections_find_their_headings(page):
    links = re.findall(r"\]\(([\w./-]*)#([^)\s]+)\)", page.read_text(encoding="utf-8"))
    known = {file: headings(page.parent / (file or page.name)) for file in dict(links)}
    assert [f"{file}#{section}" for file, section in links if section not in known[file]] == []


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
