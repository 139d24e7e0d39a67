"""Keeps one world's links in step with its joints and its bodies."""

import itertools
import math
from typing import Any

import numpy as np

from ecs_dino.checks import Point
from ecs_dino.ecs.resources import EngineResource
from ecs_dino.ecs.table import places_in
from ecs_dino.ecs.tables import Tables
from ecs_dino.jit.arithmetic import cos_sin, turned
from ecs_dino.jit.records import NO_ROW, Array
from ecs_dino.physics.bodies.body import JOINTED
from ecs_dino.physics.bodies.poses import Poses
from ecs_dino.physics.bodies.table import BodyTable
from ecs_dino.physics.joints.components import JOINTS
from ecs_dino.physics.joints.joint import JointBroken, LinkValues
from ecs_dino.physics.joints.links import (
    ANGLE,
    NOTHING,
    UNUSED,
    Link,
    foresee_motors,
    list_anchors,
    mark_jointed,
)

_DEFAULTS = {"low": -math.inf, "high": math.inf, "speed": math.nan, "strength": math.inf}
_CARRIED = ["impulse", "second_impulse", "force"]
_NO_LINKS = Link.zeros(0)
_NO_KEYS = np.empty(0, np.int64)


def _used_links(kind: Any, rows: Array) -> list[LinkValues]:
    """Most pivots have neither a motor nor limits, and then need no link for those."""
    first, *others = kind._links(rows)
    return [first, *(each for each in others if np.any(each["kind"] != UNUSED))]


class _Block:
    """The links of one type of joint: a row for each joint, in entity order."""

    def __init__(self, kind: Any, table: Any, links: Array) -> None:
        self.kind, self.table, self.links = kind, table, links
        self.entities, self.order = table.in_entity_order()
        self.can_break, self.motors = False, _NO_KEYS

    def fill(self) -> bool:
        """False if it needs more links than it has."""
        rows = self.table.rows[self.order]
        if len(wanted := _used_links(self.kind, rows)) > self.links.shape[1]:
            return False
        # A link measures its `a` from its `b`, and a joint the other way round.
        shared: LinkValues = _DEFAULTS | {"joint": self.entities}
        shared |= {"entity_a": rows["b"], "ax": rows["_bx"], "ay": rows["_by"]}
        shared |= {"entity_b": rows["a"], "bx": rows["_ax"], "by": rows["_ay"]}
        for links, own in itertools.zip_longest(self.links.T, wanted, fillvalue={"kind": UNUSED}):
            for name, values in (shared | own).items():
                links[name] = values
        self.can_break = bool(rows["break_force"].min() < math.inf)
        links = self.links.reshape(-1)
        self.motors = np.flatnonzero((links["kind"] == ANGLE) & ~np.isnan(links["speed"]))
        return True

    def forces(self, which: Any = slice(None)) -> Array:
        return np.asarray(np.sqrt(np.square(self.links["force"][which]).sum(axis=-1)))


class Joints(EngineResource):
    """One world's joints, as of the last `refresh`.

    Attributes:
        tables: That of each type of joint.
        links: Rows of `Link`.
        joined: The sorted keys of the pairs that must not collide.
        are_in_use: False only if there are none.
    """

    def __init__(self, tables: Tables, bodies: BodyTable, poses: Poses, dt: float) -> None:
        self._bodies, self._poses, self._dt = bodies, poses, dt
        self.tables: dict[Any, Any] = {kind: tables.table(kind) for kind in JOINTS}
        for table in self.tables.values():
            table.on_change, table.joints = self._note_rewiring, self
        self.links, self.joined = _NO_LINKS, _NO_KEYS
        self.are_in_use = self._has_lost_bodies = False
        self._blocks: list[_Block] = []
        self._written: set[type] = set()
        self._is_rewired, self._bodies_version, self._had_motors = False, -1, False

    def _note_rewiring(self) -> None:
        self._is_rewired = self.are_in_use = True
        self._bodies.joints_version += 1

    def note_write(self, kind: type, *, is_rewiring: bool) -> None:
        self._written.add(kind)
        if is_rewiring:
            self._note_rewiring()

    def refresh(self) -> None:
        for block in self._blocks:
            if block.table.borrow.is_out:
                self._note_rewiring()
        while self._written and not self._is_rewired:
            kind = self._written.pop()
            if not all(block.fill() for block in self._blocks if issubclass(kind, block.kind)):
                self._note_rewiring()
        if self._is_rewired:
            self._rewire()
        if self._blocks and self._bodies_version != self._bodies.version:
            self._find_bodies()

    def _rewire(self) -> None:
        saved, self._is_rewired, self._bodies_version = self.save(), False, -1
        self._written.clear()
        self._bodies.rows["has"] &= np.uint16(0xFFFF ^ JOINTED)
        present = {kind: table.rows for kind, table in self.tables.items() if table.slots}
        shapes = [(len(rows), len(_used_links(kind, rows))) for kind, rows in present.items()]
        self.links = Link.zeros(sum(map(math.prod, shapes)))
        self.links["a"] = self.links["b"] = NO_ROW
        self._blocks, start, keys = [], 0, [_NO_KEYS]
        for (kind, rows), shape in zip(present.items(), shapes, strict=True):
            links = self.links[start : (start := start + math.prod(shape))].reshape(shape)
            self._blocks.append(block := _Block(kind, self.tables[kind], links))
            block.fill()
            a, b = (rows[end][~rows["collide"]] for end in "ab")
            keys.append(np.minimum(a, b) << 32 | np.maximum(a, b))  # As `are_exempt` looks for.
        self._poses.rows["lunge"] = 0
        self.are_in_use = bool(present)
        self.joined = np.sort(np.concatenate(keys))
        self._carry_over(saved)

    def _find_bodies(self) -> None:
        bodies, links, self._bodies_version = self._bodies, self.links, self._bodies.version
        if mark_jointed(links, bodies.rows):
            for end in "ab":
                entities = links[f"entity_{end}"]
                lost = np.flatnonzero((links[end] == NO_ROW) & (entities != NOTHING))
                links[end][lost] = bodies.rows_of(entities[lost])
            self._has_lost_bodies = mark_jointed(links, bodies.rows) > 0

    def foresee(self) -> None:
        """Before contacts are looked for."""
        self.refresh()
        motors = [b.links.reshape(-1)[b.motors] for b in self._blocks if len(b.motors)]
        if motors or self._had_motors:  # Once more after the last stops, to clear its lunges.
            listed = motors[0] if len(motors) == 1 else np.concatenate([_NO_LINKS, *motors])
            foresee_motors(listed, self._poses.spinners(), self._dt)
        self._had_motors = bool(motors)

    def finished(self) -> list[tuple[type, int, JointBroken | None]]:
        """The class and the entity of each that has lost a body or broken, with any event."""
        found: list[tuple[type, int, JointBroken | None]] = []
        for block in self._blocks:
            if not (block.can_break or self._has_lost_bodies):
                continue
            links, rows, forces = block.links[:, 0], block.table.rows, block.forces()
            has_lost_b = (links["b"] == NO_ROW) & (links["entity_b"] != NOTHING)
            is_lost = (links["a"] == NO_ROW) | has_lost_b
            for n in np.flatnonzero(is_lost | (forces > rows["break_force"][block.order])).tolist():
                joint, _, a, b = rows[block.order[n]].item()[:4]
                kind = type(block.table.slots[block.order[n]].components[block.kind._layout])
                event = None if is_lost[n] else JointBroken(joint, a, b, float(forces[n]))
                found.append((kind, joint, event))
        return sorted(found, key=lambda each: each[1])

    def force_of(self, joint: Any) -> float:
        """From the links as they are: a refresh for each read would visit every joint."""
        slot = joint._slot
        for block in self._blocks:
            if block.table is slot.table:
                n = block.entities.searchsorted(slot.entity)
                if n < len(block.entities) and block.entities[n] == slot.entity:
                    return float(block.forces(n))
        return 0.0

    def anchor_of(self, entity: int, x: float, y: float) -> Point:
        """One end of `lines` at the end of the step, which needs neither links nor poses."""
        if (slot := self._bodies.slot_of.get(entity)) is None:
            return (x, y) if entity == NOTHING else (math.nan, math.nan)
        body = self._bodies.data[slot.row]
        x, y = turned(x, y, *cos_sin(float(body["rotation"])))
        return float(body["x"] + x), float(body["y"] + y)

    def rotations_of(self, joint: Any) -> list[float]:
        rows = self._bodies.rows_of(np.array([joint.a, joint.b]))
        return [*self._bodies.columns["rotation"][rows].tolist()]

    def lines(self, alpha: float) -> tuple[Array, Array]:
        """Each joint's entity, and its two anchors a share of the way through the last step."""
        self.refresh()
        firsts = np.concatenate([_NO_LINKS, *(block.links[:, 0] for block in self._blocks)])
        ends = np.empty((len(firsts), 2, 2))
        links = np.require(firsts, Link.dtype, "C")
        list_anchors(links, self._poses.spinners(), float(alpha), ends)
        return firsts["joint"], ends

    def save(self) -> dict[str, tuple[Array, Array]]:
        return {
            block.kind.__name__: (block.entities, np.stack([block.links[n] for n in _CARRIED], -1))
            for block in self._blocks
        }

    def restore(self, saved: dict[str, tuple[Array, Array]]) -> None:
        if not self.are_in_use:  # The entities are back already.
            return
        self.refresh()
        self._carry_over(saved)

    def _carry_over(self, saved: dict[str, tuple[Array, Array]]) -> None:
        for block in self._blocks:
            entities, values = saved.get(block.kind.__name__, (_NO_KEYS, _NO_KEYS))
            if values.shape[:2] != block.links.shape or (entities != block.entities).any():
                places, is_known = places_in(entities, block.entities)
                then, values = values, np.zeros((*block.links.shape, len(_CARRIED)))
                if len(entities):
                    width = min(values.shape[1], then.shape[1])
                    values[is_known, :width] = then[places[is_known], :width]
            for n, name in enumerate(_CARRIED):
                block.links[name] = values[..., n]
