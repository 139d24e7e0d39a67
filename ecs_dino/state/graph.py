"""Objects that refer to each other, and what each held at one moment.

Nothing is copied deeply: each object is listed with its members, and a restore gives it those
again. So whatever refers to it still does. Only to go to another world is an object remade.
"""

import copy
import types
from collections.abc import Iterable, Sequence
from typing import Any

from ecs_dino.ecs.stored import Stored
from ecs_dino.state.arrays import Blocks
from ecs_dino.state.forms import FORMS, PLAIN, Contents, Stateful

_CLOSE = object()  # On the stack, under an object's members.
_Node = tuple[Any, Any, Contents]  # With its class, which a game may swap.


class StandIn:
    """What a pickle has in place of an object whose contents are listed apart."""

    def __init__(self, kind: type | None) -> None:
        self.kind = kind

    def __getattr__(self, name: str) -> Any:
        """A method of the object is unpickled by its name."""
        if name == "kind" or name.startswith("__"):
            raise AttributeError(name)
        return types.MethodType(getattr(self.kind, name), self)


def kind_of(value: Any) -> Any:
    return value.kind if type(value) is StandIn else type(value)


class Twins(dict[int, Any]):
    """By an object's id, the one that takes its place.

    Attributes:
        is_foreign: Nothing that can change may be shared with the world that it came from.
    """

    is_foreign = False

    def of(self, value: Any) -> Any:
        if (kind := type(value)) in PLAIN:
            return value
        if id(value) not in self:
            form = FORMS[kind]
            if self.is_foreign and form.is_constant and isinstance(value, Stored):
                self[id(value)] = copy.copy(value)
            else:
                self[id(value)] = value if form.is_mutable else form.remade(value, self.of)
        return self[id(value)]

    def within(self, contents: Any) -> Any:
        if type(contents) is dict:
            return dict(zip(contents, map(self.of, contents.values()), strict=True))
        return list(map(self.of, contents))


class Graph:
    """Attributes:
    nodes: Each object with its contents, after its members unless they lead back to it.
    opaque: The objects that only their classes can copy.
    copies: Of those, which refer to the same other objects.
    """

    def __init__(self, roots: Sequence[Any], outside: Iterable[int], kept: Iterable[Any]) -> None:
        """It does not go into the ids that are `outside`. A copy may refer to what is `kept`."""
        self.nodes: list[_Node] = []
        self.opaque: list[Any] = []
        self.copies: list[Any] = []
        self._roots = roots
        self._walk(list(roots), set(outside))
        if self.opaque:
            shared = (each for each in (*kept, *self._objects()) if not FORMS[type(each)].is_opaque)
            self.copies = copy.deepcopy(self.opaque, {id(each): each for each in shared})

    def _walk(self, stack: list[Any], seen: set[int]) -> None:
        nodes, constant, waiting = self.nodes, FORMS.constant, list[_Node]()
        while stack:
            value = stack.pop()
            if value is _CLOSE:
                nodes.append(waiting.pop())
            elif (kind := type(value)) not in constant and id(value) not in seen:
                seen.add(id(value))
                form = FORMS[kind]
                if (contents := form.take(value)) is None:
                    self.opaque += [value] * form.is_opaque
                    continue
                members = contents.values() if type(contents) is dict else contents
                if constant.issuperset(map(type, members)):
                    nodes.append((value, kind, contents))
                else:
                    waiting.append((value, kind, contents))
                    stack.append(_CLOSE)
                    stack += members

    def _objects(self) -> list[Any]:
        return [node[0] for node in self.nodes]

    def make_twins(self, twins: Twins, kept: Iterable[Any]) -> None:
        """Add those that must be new. Nothing is changed yet, so this may fail."""
        blocks: Blocks = {}
        for value, kind, contents in self.nodes if twins.is_foreign else ():
            if id(value) not in twins and (form := FORMS[kind]).is_mutable:
                twins[id(value)] = form.blank(contents, blocks)
        if self.opaque:
            memo = {
                id(each): twins.of(each)
                for each in (*kept, *self._objects())
                if self._is_shared(each)
            }
            for value, twin in zip(self.opaque, copy.deepcopy(self.copies, memo), strict=True):
                if twin is not value:
                    twins[id(value)] = twin

    @staticmethod
    def _is_shared(value: Any) -> bool:
        """A tuple is left to be copied, since its members' twins may be yet to come."""
        form = FORMS[type(value)]
        return not form.is_opaque and (form.is_mutable or form.is_constant)

    def put(self, twins: Twins) -> None:
        roots: set[int] = set()
        for value, kind, contents in self.nodes:
            if twins:
                twin, contents = twins.get(id(value), value), twins.within(contents)
                # Another world's system may be of another class with the same name.
                value, kind = twin, type(twin) if hasattr(type(twin), "process") else kind
            if type(value) is not kind:
                value.__class__ = kind
            if type(form := FORMS[kind]) is Stateful and next(iter(contents)) is not None:
                roots = roots or {id(twins.get(id(each), each)) for each in self._roots}
                if id(value) not in roots and not isinstance(value, Stored):
                    form.forget_caches(value)
            form.put(value, contents)

    def detached(self, twins: Twins, kept: Iterable[Any]) -> "Graph":
        """With stand-ins in place of the objects, for a pickle."""
        other = Graph((), (), ())
        mutable = [node for node in self.nodes if FORMS[type(node[0])].is_mutable]
        for value in (*(node[0] for node in mutable), *self.opaque):
            twins.setdefault(id(value), StandIn(kind_of(value)))
        memo = {
            id(each): twins.of(each) for each in (*kept, *self._objects()) if self._is_shared(each)
        }
        other.nodes = [
            (twin := twins.of(value), twin.kind and kind, twins.within(contents))
            for value, kind, contents in mutable
        ]
        other._roots = twins.within(list(self._roots))
        other.opaque, other.copies = twins.within(self.opaque), copy.deepcopy(self.copies, memo)
        return other
