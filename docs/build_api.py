"""Writes api.md from the docstrings of every public name.

python docs/build_api.py            write it
python docs/build_api.py --check    fail if it is out of date
"""

import dataclasses
import functools
import importlib
import inspect
import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PAGE = Path(__file__).with_name("api.md")
PACKAGES = [
    f"ecs_dino{part}"
    for part in (
        *(
            "",
            ".components",
            ".systems",
            ".checks",
            ".physics",
            ".geometry",
            ".spatial",
            ".terrain",
        ),
        *(".graphics", ".input", ".audio", ".app", ".ui", ".levels", ".lookahead", ".rigging"),
        *(".routes", ".net", ".testing", ".files", ".assets", ".runner", ".gym", ".shipping"),
    )
]
_SECTION = re.compile(r"^(Args|Attributes|Raises|Returns):\n((?: {4}.*\n?)+)", re.MULTILINE)
_ENTRY = re.compile(r"^(\S[^:\n]*): (.*(?:\n {4}.*)*)", re.MULTILINE)
_HEADINGS = {"Args": "Argument", "Attributes": "Attribute", "Raises": "Raises"}


def prose(doc: str) -> str:
    """A docstring as Markdown, with a table for each section."""

    def table(section: re.Match[str]) -> str:
        body = textwrap.dedent(section[2])
        if section[1] not in _HEADINGS:
            return f"{section[1]}: {body}"
        cells = [(name, " ".join(text.split())) for name, text in _ENTRY.findall(body)]
        rows = "".join(f"| `{name}` | {text.replace('|', '&#124;')} |\n" for name, text in cells)
        return f"| {_HEADINGS[section[1]]} | |\n|---|---|\n{rows}"

    return _SECTION.sub(table, inspect.cleandoc(doc)).strip()


class _Shown:
    """A default value, without the memory address that would change on every run."""

    def __init__(self, value: Any) -> None:
        self._text = getattr(value, "__name__", None) or repr(value)
        if isinstance(value, float) and len(self._text) > 8 and (1 / value).is_integer():
            self._text = f"1/{1 / value:.0f}"

    def __repr__(self) -> str:
        return "..." if " at 0x" in self._text or len(self._text) > 40 else self._text


def call(name: str, function: Any) -> str:
    """How it is called. The types are left to the editor, which shows them in full."""
    empty = inspect.Parameter.empty
    parameters = [
        each.replace(
            annotation=empty, default=empty if each.default is empty else _Shown(each.default)
        )
        for each in inspect.signature(function).parameters.values()
        if each.name not in ("self", "cls") and not each.name.startswith("_")
    ]
    return f"{name}{inspect.Signature(parameters)}"


def members(kind: type) -> Iterator[tuple[str, str]]:
    """The documented methods and properties, with those of any base class that is not public."""
    public = {id(value) for package in PACKAGES for value in names(package).values()}
    bases = [
        b for b in kind.__mro__[1:] if b.__module__.startswith("ecs_dino") and id(b) not in public
    ]
    seen = (
        {field.name for field in dataclasses.fields(kind)}
        if dataclasses.is_dataclass(kind)
        else set()
    )
    seen |= set(getattr(kind, "_fields", ()))
    for owner in (kind, *bases):
        for name, member in vars(owner).items():
            if name.startswith("_") or name in seen:
                continue
            seen.add(name)
            if isinstance(member, property | functools.cached_property):
                yield name, member.__doc__ or ""
            elif inspect.isfunction(member) or isinstance(member, classmethod | staticmethod):
                method = getattr(kind, name)
                if name != "process" or method.__doc__:
                    yield call(name, method), method.__doc__ or ""


@functools.cache
def names(package: str) -> dict[str, Any]:
    module = importlib.import_module(package)
    return {name: getattr(module, name) for name in sorted(module.__all__, key=str.lower)}


def entry(name: str, value: Any) -> Iterator[str]:
    yield f"### {name}"
    if inspect.isfunction(value):
        yield f"`{call(name, value)}`"
    elif not inspect.isclass(value):
        yield f"Of type `{type(value).__name__}`."
        return
    elif inspect.isfunction(value.__init__) or hasattr(value, "_fields"):
        yield f"`{call(name, value)}`"
    yield prose(value.__doc__ or "")
    for signature, doc in members(value) if inspect.isclass(value) else ():
        yield f"**`.{signature}`**" + (f": {prose(doc)}" if doc else "")


def build() -> str:
    blocks = ["# API reference", "Built from the docstrings by `python docs/build_api.py`."]
    index = ["| Module | Names |", "|---|---|"]
    for package in PACKAGES:
        index.append(f"| [{package}](#{package.replace('.', '')}) | {', '.join(names(package))} |")
    blocks.append("\n".join(index))
    for package in PACKAGES:
        blocks += [f"## {package}", prose(sys.modules[package].__doc__ or "")]
        blocks += [block for item in names(package).items() for block in entry(*item)]
    return "\n\n".join(filter(None, blocks)) + "\n"


if __name__ == "__main__":
    if "--check" not in sys.argv:
        PAGE.write_text(build(), encoding="utf-8", newline="\n")
    elif PAGE.read_text(encoding="utf-8") != build():
        sys.exit("docs/api.md is out of date: run `python docs/build_api.py`.")
