"""Which colliders touch, and the events when that changes."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ecs_dino.checks import Point
from ecs_dino.ecs.events import Batch, EventLog, quick_maker
from ecs_dino.ecs.handlers import PairEvent
from ecs_dino.ecs.resources import EngineResource, Resources
from ecs_dino.ecs.table import codec
from ecs_dino.jit.records import Array, with_room
from ecs_dino.physics.collision.broad import entities_of
from ecs_dino.physics.collision.colliders import Colliders
from ecs_dino.physics.collision.contacts import ContactFinder, Contacts, merged
from ecs_dino.physics.collision.impacts import Impact
from ecs_dino.physics.collision.touches import Touch, compare_touches

CONTACT_KINDS = ("enter", "exit")
_FEW_SEARCHES = 32
_IMPACT, _TOUCH = (codec(row.dtype, *row.dtype.names or ())[0] for row in (Impact, Touch))
_NO_BLOW = 0.0, 0.0, 0.0, 0.0


@dataclass(frozen=True, slots=True)
class ContactEvent(PairEvent):
    """Two colliders began or ceased to touch.

    Attributes:
        kind: "enter" or "exit". Every enter gets one exit, even if a body is despawned.
        a: The lower entity, or in a handler with `between`, the one that matches the first.
        b: The other entity.
        normal: A unit vector from `b` towards `a`.
        point: Where they meet, as that step ends. An exit has zeros here and below.
        speed: How fast they were closing there, along the normal, in px/s.
        impulse: The blow that stops or bounces the two at that speed, in mass * px/s. It is 0 for
            a sensor, and for a pair with no dynamic body.
    """

    kind: str
    a: int
    b: int
    normal: Point = field(default=(0.0, 0.0), compare=False)
    point: Point = field(default=(0.0, 0.0), compare=False, repr=False)
    speed: float = field(default=0.0, compare=False, repr=False)
    impulse: float = field(default=0.0, compare=False, repr=False)

    def entity_pair(self) -> tuple[int, int]:
        """`a` and `b`."""
        return self.a, self.b

    def swapped_pair(self) -> "ContactEvent":
        """With `a` and `b` exchanged, and the normal reversed."""
        normal = 0 - self.normal[0], 0 - self.normal[1]
        return ContactEvent(self.kind, self.b, self.a, normal, self.point, self.speed, self.impulse)

    def _begins(self) -> bool:
        return self.kind == "enter"

    def _ends(self) -> bool:
        return self.kind == "exit"


_make_event = quick_maker(ContactEvent)


class ContactBatch(Batch):
    """Rows of `Impact` for those that have entered, or of `Touch` for those that have exited."""

    kinds = (ContactEvent, *CONTACT_KINDS)
    is_urgent = True

    def __init__(self, kind: str, touches: Array) -> None:
        self.kind, self._bytes = kind, touches.tobytes()  # A tenth of the cost of `copy`.
        self._dtype = touches.dtype

    def _to_save(self) -> dict[str, Any]:
        return {"kind": self.kind, "touches": np.frombuffer(self._bytes, self._dtype)}

    @classmethod
    def _from_save(cls, kind: str, touches: Array) -> "ContactBatch":
        return cls(kind, touches)

    def columns(self) -> tuple[Array, Array, Array, Array]:
        """The two entities and the normal's x and y."""
        touches = np.frombuffer(self._bytes, self._dtype)
        return *entities_of(touches["key"]), touches["nx"], touches["ny"]

    def events(self, name: str | None = None) -> list[ContactEvent]:
        kind, events = self.kind, list[ContactEvent]()
        if name is not None and name != kind:
            return events
        for key, nx, ny, *blow in (_IMPACT if kind == "enter" else _TOUCH).iter_unpack(self._bytes):
            (a, b), (x, y, speed, impulse) = entities_of(key), blow or _NO_BLOW
            if b < a:
                a, b, nx, ny = b, a, 0 - nx, 0 - ny
            events.append(_make_event(kind, a, b, (nx, ny), (x, y), speed, impulse))
        return events


def contact_arrays(
    entries: Iterable[object], kind: str, *filters: Callable[[Array], Array]
) -> tuple[Array, Array, Array]:
    """The two entities and the normal of each event in a log whose sides pass the two filters."""
    found = [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0), np.empty(0))]
    for entry in entries:
        if isinstance(entry, ContactBatch) and entry.kind == kind:
            found.append(entry.columns())
        elif isinstance(entry, ContactEvent) and entry.kind == kind:
            found.append(tuple(np.array([each]) for each in (entry.a, entry.b, *entry.normal)))  # type: ignore[arg-type]
    a, b, nx, ny = map(np.concatenate, zip(*found, strict=True))
    is_first, is_second = filters
    as_listed, turned = is_first(a), is_first(b)
    as_listed[as_listed], turned[turned] = is_second(b[as_listed]), is_second(a[turned])
    turns, kept = turned & (~as_listed | (b < a)), as_listed | turned
    normals = np.stack([nx, ny], axis=1) * np.where(turns, -1, 1)[:, None] + 0.0
    return np.where(turns, b, a)[kept], np.where(turns, a, b)[kept], normals[kept]


class Touches(EngineResource):
    """The pairs that have entered and not yet exited.

    Attributes:
        active: Rows of `Touch`, sorted by key.
        dormant: Likewise, for the pairs that sleep in one island.
    """

    def __init__(self, resources: Resources, dt: float) -> None:
        self._resources, self._log = resources, resources[EventLog]
        self._colliders, self._finder = resources[Colliders], resources[ContactFinder]
        self.active = self.dormant = self._buffer = self._spare = self._exited = Touch.zeros(0)
        self._entered, self._dt = Impact.zeros(0), dt
        self._by_entity: dict[int, list[int]] | None = None
        self._is_reported, self._searches = False, 0

    @property
    def rows(self) -> Array:
        return merged(self.active, self.dormant) if len(self.dormant) else self.active

    def both_ways(self) -> tuple[Array, Array]:
        """Each pair's two entities, in the order of the keys, and then again exchanged."""
        a, b = entities_of(self.rows["key"])
        return np.concatenate([a, b]), np.concatenate([b, a])

    def of(self, entity: int) -> list[int]:
        """A few entities are quicker to search for, and many to file first."""
        self._searches += 1
        if self._by_entity is None and self._searches <= _FEW_SEARCHES:
            a, b = entities_of(self.rows["key"])
            return sorted([*b[a == entity].tolist(), *a[b == entity].tolist()])
        if self._by_entity is None:
            self._by_entity = defaultdict(list)
            for a, b in zip(*(side.tolist() for side in self.both_ways()), strict=True):
                self._by_entity[a].append(b)
        return sorted(self._by_entity.get(entity, ()))

    def report(self) -> None:
        """Compare this step's contacts, where the bodies are now, with the pairs that touched."""
        planes, self._is_reported = self._finder.planes(self._resources[Contacts]), True
        if not (len(planes) or len(self.active)):
            return
        if len(planes) > len(self._exited) or len(self.active) > len(self._exited):
            most = max(len(planes), len(self.active))
            buffers = [with_room(Touch.zeros(0), most) for _ in range(3)]
            self._buffer, self._spare, self._exited = buffers
            self._entered = Impact.zeros(len(self._exited))
        now = self._spare
        touching, enters, exits = compare_touches(
            self._colliders.space(), planes, self.active, now, self._entered, self._exited, self._dt
        )
        self._buffer, self._spare, self.active = now, self._buffer, now[:touching]
        if exits:
            self._log.emit(ContactBatch("exit", self._exited[:exits]))
        if enters:
            self._log.emit(ContactBatch("enter", self._entered[:enters]))
        if enters or exits:
            self._by_entity, self._searches = None, 0

    def begin_step(self, world: object) -> None:
        self._is_reported = False

    def end_step(self, world: object) -> None:
        if not self._is_reported:
            self.report()

    def save(self) -> tuple[Array, Array]:
        return self.active, self.dormant

    def restore(self, saved: tuple[Array, Array]) -> None:
        (self.active, self.dormant), self._by_entity = saved, None
