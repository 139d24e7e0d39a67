"""The compiled loop that calls a rule for each entity."""

import importlib
import linecache
import types
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ecs_dino.jit.helpers import Helper
from ecs_dino.jit.routine import Routine
from ecs_dino.jit.rules.access import CannotCompile, ViewSpec
from ecs_dino.jit.rules.errors import explained
from ecs_dino.jit.rules.translation import Translation
from ecs_dino.jit.signatures import Signature, TupleKind, kind_of
from ecs_dino.jit.targets import Target

_PASSES = "ecs_dino.jit.rules.passes"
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
LOOPS: dict[str, "Loop"] = {}  # By symbol, all that have been made. A build prebuilds them.


class Argument(NamedTuple):
    """How the loop makes one argument of the rule.

    Attributes:
        source: An expression over `n`, `run`, `entities`, `dt` and the loop's inputs. With a
            `spec`, the row and the extras of a view.
    """

    source: tuple[str, ...]
    spec: ViewSpec | None = None


class Loop(Routine):
    """Call it with a `Run`, the entities, room for their marks, dt, and then the inputs.

    Args:
        values: Arguments such as it will be given.
    """

    def __init__(
        self, rule: Callable[..., Any], translation: Translation,
        inputs: Sequence[str], arguments: Sequence[Argument], values: Sequence[Any],
    ) -> None:  # fmt: skip
        self.code, self._files = rule.__code__, translation.files
        self._rule = translation.function(rule)
        self._views: dict[str, ViewSpec] = {}
        calls = []
        for n, (source, spec) in enumerate(arguments):
            if spec is not None:
                self._views[f"view{n}"] = _translated(spec, translation)
            calls.append(f"view{n}({source[0]}, run, {source[1]})" if spec else source[0])
        before = "; run.entity = entities[n]" * ("despawn" in translation.read)
        self._text = _SOURCE.format(
            before=before, inputs=", ".join(inputs), arguments=", ".join(calls)
        )
        translation.note(self._text)
        self.signature = Signature(TupleKind(tuple(map(kind_of, values))), type(None))
        modules = {__name__, _PASSES, *translation.modules}
        super().__init__(f"{rule.__module__}.{rule.__qualname__}", modules, translation.key)
        LOOPS.setdefault(self.symbol, self)

    def function(self) -> Helper:
        from ecs_dino.jit.rules.views import viewer

        importlib.import_module(_PASSES)
        scope = {"__name__": __name__, "rule": self._rule, "np": np}
        scope |= {name: viewer(spec) for name, spec in self._views.items()}
        exec(compile(self._text, "<loop>", "exec"), scope)
        return Helper(scope["loop"], is_inlined=False)

    def compile(self, targets: Sequence[Target]) -> list[bytes]:
        try:
            return super().compile(targets)
        except Exception as error:  # numba raises all sorts.
            raise refusal(explained(error, self.code, self._files), self.code) from None


def refusal(error: CannotCompile, code: types.CodeType) -> TypeError:
    """The error that a game gets for the function with this code."""
    file, line = error.file or code.co_filename, error.line or code.co_firstlineno
    source = linecache.getline(file, line).strip()
    return TypeError(
        f"{file}, line {line}: {code.co_name} cannot be compiled: {error.cause}.\n"
        + (f"    {source}\n" if source else "")
        + "Without compiled=True it runs as plain Python."
    )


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
