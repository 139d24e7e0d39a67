"""The row in which a contact goes from the narrow phase to the solver."""

import math

import numpy as np

from ecs_dino._tolerances import CONTACT_MARGIN, RIDING_NORMAL, ROUNDING
from ecs_dino.geometry.convex import Path
from ecs_dino.geometry.pieces import GROUP
from ecs_dino.jit.compiler import helper, inlined
from ecs_dino.jit.float4 import AHEAD, prefetch
from ecs_dino.jit.records import NO_ROW, Float32, Record, Rows, UInt8, UInt32
from ecs_dino.physics.bodies.body import CHARACTER, DYNAMIC, Body
from ecs_dino.physics.collision.space import Space, motion_of

# Values of `ContactPlane.role`. EVENT_ONLY stands for a whole pair that only makes events, and
# DISABLED cannot push. A SEAM is SOLID, and has borrowed the normal of the tile next to it.
DISCARDED, EVENT_ONLY, DISABLED, SOLID, SEAM = range(5)
FAR = 1e9  # px. The gap of a point that is not there.
LARGEST_IN_ORDER = 256  # Contacts. So few are solved well in any order, and none `comes_late`.
_WEDGE_SEARCH = 8  # Contacts.
# px a step, into both sides of a wide V. One sweep would make that a glancing blow.
_HARD_HIT = 2.0
_NO_DRIFT = 1e-6  # px a step.
_MIXER = 0x1E37_79B9_7F4A_7C15  # Odd, with bits in no pattern.


class ContactPlane(Record):
    key: int
    a: UInt32
    b: UInt32
    piece_a: UInt32  # Counted from each shape's root.
    piece_b: UInt32
    role: UInt8
    pushed: bool
    at_wall: bool  # Whether `b` is beyond pushing.
    # By a game's own narrow phase, or in place of several. `piece_b` then only counts the planes.
    is_supplied: bool
    closing: Float32  # How much of the gap their paths would close in this step.
    x: float  # Of `a` from `b`, at the start of the step.
    y: float
    nx: float
    ny: float
    gap: float
    impulse: float  # For a whole step. The next step starts from these.
    friction_impulse: float
    end_gap: float  # To the plane, after the solver's move; nan if there was none.
    # If either body spins: a `Manifold`, measured from what each turns about.
    along_a: Float32
    along_b: Float32
    out_a: Float32
    out_b: Float32
    span: Float32
    tilt: Float32  # The second point's gap less the first's. `gap` is the lesser of the two.
    turn: Float32  # Of `a` as `b` sees it in this step, in radians. `closing` is the first point's.
    second_impulse: Float32


@inlined
def prefetch_contact(contacts: Rows[ContactPlane], row: int) -> None:
    prefetch(contacts, row, 0)
    prefetch(contacts, row, 1)


@inlined
def clear_results(contact: ContactPlane) -> None:
    contact.pushed, contact.end_gap = False, math.nan
    contact.impulse = contact.friction_impulse = 0.0
    contact.along_a = contact.along_b = contact.out_a = contact.out_b = 0.0
    contact.span = contact.tilt = contact.turn = contact.second_impulse = 0.0


@inlined
def gaps_of(contact: ContactPlane) -> tuple[float, float]:
    """At its first point and its second."""
    return contact.gap + max(-contact.tilt, 0.0), contact.gap + max(contact.tilt, 0.0)


@inlined
def deeper_closing(contact: ContactPlane) -> float:
    """At the point that has the lesser gap."""
    return contact.closing + contact.turn * contact.span * (contact.tilt < 0)


@helper
def is_wedge(contacts: Rows[ContactPlane], n: int) -> bool:
    """Whether it and an earlier contact of its body are walls in a V that the body runs into."""
    contact = contacts[n]
    if contact.role == SOLID and contact.at_wall:
        for m in range(max(n - _WEDGE_SEARCH, 0), n):
            other = contacts[m]
            if other.a != contact.a or other.role != SOLID or not other.at_wall:
                continue
            cosine = contact.nx * other.nx + contact.ny * other.ny
            depths = contact.closing - contact.gap, other.closing - other.gap
            is_narrow = -1 + ROUNDING < cosine < -0.1 and max(depths) > 0
            is_hard = min(depths) > 0 and min(contact.closing, other.closing) > _HARD_HIT
            if is_narrow or (0.1 < cosine < 0.95 and is_hard):
                return True
    return False


@inlined
def drift_between(a: Body, b: Body) -> float:
    """By how much their moves in this step differ, in px."""
    return abs(a.x - a.prev_x - b.x + b.prev_x) + abs(a.y - a.prev_y - b.y + b.prev_y)


@inlined
def would_pass_on_a_blow(a: Body, b: Body) -> bool:
    """Whether two dynamic bodies in contact are bouncy and move as one, as in a Newton's cradle."""
    if a.restitution + b.restitution <= 0:
        return False
    drift = drift_between(a, b)
    return drift < _NO_DRIFT and b.kind == DYNAMIC


@inlined
def comes_late(contact: ContactPlane) -> bool:
    """A toss of a coin for its pair. The solvers take those that win it after all the others.

    One order from end to end makes a stack lean, and carries a wave that grows until it erupts.
    """
    mixed = np.uint64(contact.key) * np.uint64(_MIXER)
    return bool((mixed ^ mixed >> np.uint64(32)) * np.uint64(_MIXER) >> np.uint64(63))


@inlined
def is_ridden(contact: ContactPlane, b: Body) -> bool:
    """Whether `b` is a character that stands on `a`."""
    is_on_top = b.kind == CHARACTER and -contact.ny > RIDING_NORMAL
    return contact.role == DISABLED and is_on_top and contact.gap <= CONTACT_MARGIN


@inlined
def can_bear(contact: ContactPlane, b: Body) -> bool:
    """Whether it can put a force on `a`: it pushes, or it carries a rider."""
    return contact.role >= SOLID or is_ridden(contact, b)


@inlined
def relative_path(a: Body, b: Body) -> Path:
    """The path of the dynamic body `a`, as `b` sees it."""
    (bmx, bmy), (bx, by) = motion_of(b), (b.prev_x, b.prev_y)
    if b.kind == CHARACTER:
        bx, by = b.x - bmx, b.y - bmy
    return Path(a.prev_x - bx, a.prev_y - by, a.x - a.prev_x - bmx, a.y - a.prev_y - bmy)


@inlined
def _precedes(a: ContactPlane, b: ContactPlane) -> bool:
    if a.key != b.key:
        return a.key < b.key
    return a.piece_a < b.piece_a or (a.piece_a == b.piece_a and a.piece_b < b.piece_b)


@inlined
def warm_start(contacts: Rows[ContactPlane], count: int, previous: Rows[ContactPlane]) -> None:
    """Start from the last step's impulses. Both lists are sorted by key and then by pieces."""
    n = m = 0
    while n < count and m < len(previous):
        prefetch_contact(contacts, n + AHEAD)
        prefetch_contact(previous, m + AHEAD)
        new, old = contacts[np.uint64(n)], previous[np.uint64(m)]
        if new.key == old.key and new.piece_a == old.piece_a and new.piece_b == old.piece_b:
            if (new.role >= SOLID) & (new.nx * old.nx + new.ny * old.ny > 0.5):
                new.impulse, new.friction_impulse = old.impulse, old.friction_impulse
                new.second_impulse = old.second_impulse
            n, m = n + 1, m + 1
        else:
            is_gone = _precedes(old, new)
            n, m = n + (not is_gone), m + is_gone


@helper
def first_contact(contacts: Rows[ContactPlane], key: int) -> int:
    """Its row, or NO_ROW."""
    low, high = 0, len(contacts)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if contacts[middle].key < key else (low, middle)
    return low if low < len(contacts) and contacts[low].key == key else NO_ROW


@inlined
def names_pieces(space: Space, contact: ContactPlane) -> bool:
    """Whether its pieces are convex ones of the two shapes, which a system may have swapped."""
    pieces, a, b = space.pieces, space.bodies[contact.a].shape, space.bodies[contact.b].shape
    if contact.piece_a >= pieces[a].size or contact.piece_b >= pieces[b].size:
        return False
    return pieces[a + contact.piece_a].kind != GROUP and pieces[b + contact.piece_b].kind != GROUP


@inlined
def gap_at(contact: ContactPlane, x: float, y: float) -> float:
    """The gap to the plane, with `a` at (x, y) from `b`."""
    return contact.gap + (x - contact.x) * contact.nx + (y - contact.y) * contact.ny
