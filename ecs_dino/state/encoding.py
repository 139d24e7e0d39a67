"""Turns objects into text that depends on their values alone, in linear time and with no recursion.

Each container is visited once, however many others refer to it. Its text is that of its members,
or a digest of that if it is long or deep. One that leads into a cycle has no such text. It gets a
label instead, refined from its members' labels for a few rounds, which no order of visiting sways.
"""

import hashlib
from collections.abc import ItemsView, Iterable
from typing import Any

from ecs_dino.state.forms import FORMS, LIST, PLAIN, SET

_LONGEST = 16_384  # Characters. Stored replays' hashes have a whole `random.Random` as text: 7,000.
_TALLEST = 32  # Or each link of a chain would repeat the text of all before it.
_ROUNDS = 6  # From an object to the next is about four containers: state, item, list, object.


class _Node:
    __slots__ = ("brackets", "height", "members", "owners", "text", "value", "waiting")

    def __init__(self, value: Any) -> None:
        self.value = value  # Keeps its id from being reused.
        self.brackets = LIST
        self.members: list[_Node | str] = []
        self.owners: list[_Node] = []
        self.height = 0  # Of the containers within it.
        self.waiting = 0  # For the text of so many members.
        self.text = ""

    def joined(self) -> str:
        texts = [each if isinstance(each, str) else each.text for each in self.members]
        text = ",".join(sorted(texts) if self.brackets == SET else texts)
        text = f"{self.brackets[:1]}{text}{self.brackets[1:]}"
        return text if len(text) <= _LONGEST and self.height <= _TALLEST else _digest(text)


class Encoder:
    """Encodes named parts. The `opaque` objects stand for themselves, and are not looked into."""

    def __init__(self, opaque: Iterable[Any]) -> None:
        self._opaque = set(map(id, opaque))
        self._nodes: dict[int, _Node] = {}
        self._unvisited: list[_Node] = []
        self._parts: dict[str, _Node | str] = {}

    def add(self, name: str, value: Any) -> None:
        while name in self._parts:  # Classes from two modules may share a name.
            name += "'"
        self._parts[name] = self._member(value)
        while self._unvisited:
            self._visit(self._unvisited.pop())

    def texts(self) -> dict[str, str]:
        tangled = [node for node in self._nodes.values() if node.waiting]
        labels = self._label(tangled) if tangled else {}
        parts = self._parts.items()
        return {name: part if isinstance(part, str) else part.text for name, part in parts} | labels

    def text_of(self, value: Any) -> str:
        self.add("", value)
        return str(self.texts())

    def _member(self, value: Any) -> "_Node | str":
        if type(value) in PLAIN:
            return repr(value)
        if (node := self._nodes.get(id(value))) is not None:
            return node
        if (text := FORMS[type(value)].text(value)) is not None:
            return text
        if id(value) in self._opaque:
            return f"<{type(value).__name__}>"
        node = self._nodes[id(value)] = _Node(value)
        self._unvisited.append(node)
        return node

    def _visit(self, node: _Node) -> None:
        node.brackets, members = FORMS[type(node.value)].hashed(node.value)
        node.members = [
            *map(self._item if isinstance(members, ItemsView) else self._member, members)
        ]
        for member in node.members:
            if not isinstance(member, str) and not member.text:
                member.owners.append(node)
                node.waiting += 1
        ready = [] if node.waiting else [node]
        while ready:
            done = ready.pop()
            heights = (each.height for each in done.members if not isinstance(each, str))
            done.height = 1 + max(heights, default=0)
            done.text = done.joined()
            for owner in done.owners:
                owner.waiting -= 1
                if not owner.waiting:
                    ready.append(owner)

    def _item(self, item: tuple[Any, Any]) -> "_Node | str":
        key, value = item
        if type(key) in PLAIN and type(value) in PLAIN:  # The fast twin of what follows.
            return f"[{key!r},{value!r}]"
        return self._member(item)

    def _label(self, tangled: list[_Node]) -> dict[str, str]:
        # A name tells apart objects that look alike.
        names = {id(part): name for name, part in self._parts.items()}
        for _ in range(_ROUNDS):
            labels = [_digest(names.get(id(node), "") + node.joined()) for node in tangled]
            for node, label in zip(tangled, labels, strict=True):
                node.text = label
        every = "".join(sorted({node.text for node in tangled}))
        return {"the objects that refer to each other": _digest(every)}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
