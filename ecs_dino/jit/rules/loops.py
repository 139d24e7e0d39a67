"""The compiled loop that calls a rule for each entity, and its place on disk."""

import contextlib
import hashlib
import os
import re
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np

from ecs_dino.jit.cache import cache_root
from ecs_dino.jit.compiler import kernel_in
from ecs_dino.jit.rules.access import CannotCompile, ViewSpec
from ecs_dino.jit.rules.translation import Translation
from ecs_dino.jit.rules.views import CAUSE_MARKS, viewer
from ecs_dino.jit.sources import fingerprint

_VERSIONS_KEPT = 8  # Of one rule. A factory may make several from one `def`.
_SOURCE = """\
def loop(runs, entities, marked, dt, {inputs}):
    run = runs[0]
    run.dt, run.marks, run.marked = dt, 0, 0
    for n in range(len(entities)):
        run.at = n{before}
        rule({arguments})
        if run.marks:
            marked[run.marked, 0], marked[run.marked, 1] = n, run.marks
            run.marked, run.marks = run.marked + 1, 0
"""
_loaded: dict[str, Any] = {}


class Argument(NamedTuple):
    """How the loop makes one argument of the rule.

    Attributes:
        source: An expression over `n`, `run`, `entities`, `dt` and the loop's inputs. With a
            `spec`, the row and the extras of a view.
    """

    source: tuple[str, ...]
    spec: ViewSpec | None = None


class Loop:
    """Call `run` with a `Run`, the entities, room for their marks, dt, and then the inputs."""

    def __init__(
        self, rule: Callable[..., Any], translation: Translation,
        inputs: Sequence[str], arguments: Sequence[Argument],
    ) -> None:  # fmt: skip
        self._rule, self._files = rule, translation.files
        scope = {"__name__": __name__, "rule": translation.function(rule), "np": np}
        calls = []
        for n, (source, spec) in enumerate(arguments):
            if spec is not None:
                scope[f"view{n}"] = viewer(_translated(spec, translation))
            calls.append(f"view{n}({source[0]}, run, {source[1]})" if spec else source[0])
        before = "; run.entity = entities[n]" * ("despawn" in translation.read)
        text = _SOURCE.format(before=before, inputs=", ".join(inputs), arguments=", ".join(calls))
        translation.note(text, numba.__version__, fingerprint(__name__))
        key = translation.key
        if key not in _loaded:
            file = _stored(rule, key, text)
            exec(compile(text, str(file or "<loop>"), "exec"), scope)
            _loaded[key] = kernel_in(file and file.parent, scope["loop"])
        self.run = _loaded[key]

    def compile(self, *arguments: Any) -> None:
        """Compile or load it for arguments such as these, without running it."""
        try:
            self.run.compile(tuple(map(numba.typeof, arguments)))
        except Exception as error:  # numba raises all sorts.
            raise self._explained(error) from None

    def _explained(self, error: Exception) -> CannotCompile:
        text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
        code = self._rule.__code__
        found = re.findall(r'File "(.+?)", line (\d+)|at (\S.*?) \((\d+)', text)
        places = [(a or c, int(b or d)) for a, b, c, d in found]
        known = {os.path.abspath(file): file for file in self._files}
        file, line = next(
            ((known[os.path.abspath(f)], n) for f, n in places if os.path.abspath(f) in known),
            (code.co_filename, code.co_firstlineno),
        )
        return CannotCompile(_cause(text), file, line)


_CAUSES = {
    f"{CAUSE_MARKS[0]}(.*?){CAUSE_MARKS[1]}": "{}",
    r"NRT required|reflected list|list\(|DictType|unicode_type|ListType": (
        "it makes a list, a dict, a string or an array; use numbers and tuples, or a resource"
    ),
    r"Cannot bind|too many positional|missing a required": "a call has arguments it cannot take",
    r"scipy": "it cannot use numpy's linear algebra",
    r"Untyped global name '(\w+)'": "it cannot call {}",
    r"Unknown attribute '(\w+)' of type Module\(<module '([\w.]+)'": "it cannot use {1}.{0}",
    r"Unknown attribute '(\w+)' of type (\w+)": "{1} has no {0}",
    r"Cannot unify (\w+).*? and (\w+).*? for '\$?([a-zA-Z_]+)": "{2} is both {0} and {1}",
    r">>> [^\n]*Enum<|class\(\w*Enum": "it can only compare enums; use an int .value",
    r"No implementation of function.*?>>> (\w+)\((.{0,80}?)\)?\n": "there is no {}({})",
    r"No implementation of function Function\(<(?:built-in )?\w+ '?(\w+)": "it cannot call {} so",
}


def _cause(text: str) -> str:
    # The outermost call that failed is the game's own, and any inside it are numba's.
    inside_numba = re.search(
        r">>> (?:npy_)?(\w+)\(.*Rejected as the implementation", text, re.DOTALL
    )
    if inside_numba and CAUSE_MARKS[0] not in text and not re.search(r"NRT required|Enum<", text):
        return f"it cannot use {inside_numba[1]} with these types"
    for pattern, wording in _CAUSES.items():
        if found := re.search(pattern, text, re.DOTALL):
            return wording.format(*found.groups())
    lines = (line.strip() for line in text.splitlines() if not line.startswith(("Failed in", "- ")))
    return next(filter(None, lines), "this is beyond what numba compiles")[:200].rstrip(".")


def _translated(spec: ViewSpec, translation: Translation) -> ViewSpec:
    result = ViewSpec(spec.name, known=spec.known)
    for name, access in sorted(spec.attributes.items()):
        kind = access.kind
        if isinstance(kind, ViewSpec):
            kind = _translated(kind, translation)
        else:
            translation.note_kind(kind)
        translation.note(spec.name, name, access.read is None, access.write is None)
        read, write = (each and translation.function(each) for each in (access.read, access.write))
        result.attributes[name] = access._replace(kind=kind, read=read, write=write)
    for name, method in sorted(spec.methods.items()):
        translation.note(spec.name, name)
        result.methods[name] = translation.function(method)
    return result


def _stored(rule: Callable[..., Any], key: str, text: str) -> Path | None:
    """numba caches only a function that is in a file."""
    root = cache_root()
    if root is None:
        return None
    origin = f"{rule.__code__.co_filename} {rule.__qualname__}".encode(errors="surrogatepass")
    home = root / "rules" / hashlib.sha256(origin).hexdigest()[:12]
    file = home / key / "loop.py"
    with contextlib.suppress(OSError):
        if not file.exists():
            older = sorted(home.glob("*"), key=os.path.getmtime)
            for folder in older[: 1 - _VERSIONS_KEPT]:
                shutil.rmtree(folder, ignore_errors=True)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
        return file
    return None
