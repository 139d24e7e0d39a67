"""What happens to characters."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ecs_dino.ecs.events import Batch, quick_maker
from ecs_dino.ecs.handlers import PairEvent
from ecs_dino.ecs.table import codec
from ecs_dino.jit.records import Array, Record

CHARACTER_KINDS = ("jumped", "landed", "crushed", "hurt", "stomped", "died")
JUMPED, LANDED, CRUSHED = range(3)


@dataclass(frozen=True, slots=True)
class CharacterEvent(PairEvent):
    """Something happened to one entity.

    Attributes:
        kind: "jumped", "landed", "crushed", "hurt", "stomped" or "died".
        entity: To whom.
        other: What it landed on, the wall that it jumped off, or who did it; None if nobody.
    """

    kind: str
    entity: int
    other: int | None = None

    def entity_pair(self) -> tuple[int, int | None]:
        """`entity` and `other`."""
        return self.entity, self.other


class EventRow(Record):
    kind: int  # An index into CHARACTER_KINDS.
    entity: int
    other: int  # Or 0.


_ROW = codec(EventRow.dtype, "kind", "entity", "other")[0]
_make_event = quick_maker(CharacterEvent)


class CharacterBatch(Batch):
    kinds = (CharacterEvent, *CHARACTER_KINDS)

    def __init__(self, rows: Array) -> None:
        self._bytes = rows.tobytes()

    def _to_save(self) -> dict[str, Any]:
        return {"rows": np.frombuffer(self._bytes, EventRow.dtype)}

    @classmethod
    def _from_save(cls, rows: Array) -> "CharacterBatch":
        return cls(rows)

    def events(self, name: str | None = None) -> list[CharacterEvent]:
        return [
            _make_event(CHARACTER_KINDS[number], entity, other or None)
            for number, entity, other in _ROW.iter_unpack(self._bytes)
            if name is None or name == CHARACTER_KINDS[number]
        ]
