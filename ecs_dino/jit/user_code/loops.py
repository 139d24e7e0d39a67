"""The compiled loop that calls a compiled system for each entity."""

import importlib
import linecache
import types
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ecs_dino.jit.compiled_function import CompiledFunction
from ecs_dino.jit.helpers import Helper
from ecs_dino.jit.signatures import Signature, TupleKind, kind_of
from ecs_dino.jit.sources import source_file
from ecs_dino.jit.targets import Target
from ecs_dino.jit.user_code.access import Access, CannotCompile, ViewSpec
from ecs_dino.jit.user_code.errors import explained
from ecs_dino.jit.user_code.translation import Translation

_PASSES = "ecs_dino.jit.user_code.passes"
_SOURCE = """\
def loop(runs, entities, is_gone, dt, {inputs}):
    run = runs[0]
    run.dt, run.moved, run.fresh_trees = dt, 0, 0
    for n in range(len(entities)):
        if {skips}:
            continue
        run.at, run.list_end = n, 0
        system({arguments})
"""
LOOPS: dict[str, "Loop"] = {}  # By symbol, all that have been made. A build prebuilds them.


class Argument(NamedTuple):
    """How the loop makes one argument of the system.

    Attributes:
        source: An expression over `n`, `run`, `entities`, `dt` and the loop's inputs. With a
            `spec`, the row and the extras of a view.
    """

    source: tuple[str, ...]
    spec: ViewSpec | None = None


class Loop(CompiledFunction):
    """Call it with a `Run`, the entities, whether each has been despawned, dt, and then the inputs.

    Args:
        arguments: Their specs are `translated` already.
        values: Arguments such as it will be given.
    """

    def __init__(
        self, system: Callable[..., Any], translation: Translation,
        inputs: Sequence[str], arguments: Sequence[Argument], values: Sequence[Any],
    ) -> None:  # fmt: skip
        self.code, self._files = system.__code__, translation.files
        self._system = translation.function(system)
        self._views: dict[str, ViewSpec] = {}
        calls = []
        for n, (source, spec) in enumerate(arguments):
            if spec is not None:
                self._views[f"view{n}"] = spec
            calls.append(f"view{n}({source[0]}, run, {source[1]})" if spec else source[0])
        skips = "is_gone[n]" if "despawn" in translation.read else "False"
        self._text = _SOURCE.format(
            skips=skips, inputs=", ".join(inputs), arguments=", ".join(calls)
        )
        translation.note(self._text)
        self.signature = Signature(TupleKind(tuple(map(kind_of, values))), type(None))
        modules = {__name__, _PASSES, *translation.modules}
        super().__init__(f"{system.__module__}.{system.__qualname__}", modules, translation.key)
        self.portable_identity = translation.portable_key
        self.library_modules = self.modules | set(filter(source_file, translation.checked_modules))
        LOOPS.setdefault(self.symbol, self)

    def function(self) -> Helper:
        from ecs_dino.jit.user_code.views import viewer

        importlib.import_module(_PASSES)
        scope = {"__name__": __name__, "system": self._system, "np": np}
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


def translated(spec: ViewSpec, translation: Translation) -> ViewSpec:
    """With the compiled twins of its functions. Those of the game's class have theirs already."""
    result = ViewSpec(spec.name, known=spec.known, source=spec.source)
    translation.note(spec.source)

    def twin(function: Any) -> Any:
        return function and translation.function(function, is_checked=False)

    for name, access in sorted(spec.attributes.items()):
        kind = access.kind
        if isinstance(kind, ViewSpec):
            kind = translated(kind, translation)
        else:
            translation.note_kind(kind)
        translation.note(spec.name, name, access.read is None, access.write is None)
        result.attributes[name] = Access(
            kind, twin(access.read), twin(access.write), access.refusal
        )
    for name, method in sorted(spec.methods.items()):
        translation.note(spec.name, name)
        result.methods[name] = twin(method)
    return result
