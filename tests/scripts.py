"""Runs Python programs as their users do, in a process of their own."""

import os
import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
_BLOCK = re.compile(r"^( *)```(?:python|py)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)


def without_display(**extra):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY")
    return {name: value for name, value in os.environ.items() if name not in hidden} | extra


def python(*arguments, cwd, env=None, code=0):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env=env or without_display(),
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done


def program(page):
    """The Python in a page. Each line keeps its number, so a traceback points into the page."""
    text, code = page.read_text(encoding="utf-8"), ""
    for block in _BLOCK.finditer(text):
        code += "\n" * (text.count("\n", 0, block.start(2)) - code.count("\n"))
        code += textwrap.dedent(block[2])
    return code


def run_page(page, folder):
    """Run a page's blocks in one namespace, and then any function in it named `test_...`."""
    path, code = folder / "test_page.py", program(page)
    path.write_text(code, encoding="utf-8")
    has_tests = re.search(r"^def test_", code, re.MULTILINE)
    command = ["-m", "pytest", "-q", path] if has_tests else [path]
    python(*command, cwd=folder, env=without_display(ECS_DINO_HEADLESS_STEPS="10"))


def run_example(path, folder, **environment):
    """A line `# Quick run: ARGUMENTS` in an example shortens its run."""
    quick = re.search(r"^# Quick run: (.*)$", path.read_text(encoding="utf-8"), re.MULTILINE)
    env = without_display(ECS_DINO_HEADLESS_STEPS="30", **environment)
    return python(path, *shlex.split(quick[1] if quick else ""), cwd=folder, env=env)
