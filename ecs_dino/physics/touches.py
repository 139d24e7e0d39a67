"""Which pairs touch at the end of a step, and how that differs from the step before."""

from ecs_dino._jit import helper, inlined, kernel
from ecs_dino._records import Record, Rows
from ecs_dino._tolerances import ENTER_DISTANCE, EXIT_DISTANCE, GRAZE, ROUNDING
from ecs_dino.geometry.convex import MISS, is_overlap, separation
from ecs_dino.geometry.unions import NONE, lands_on_top
from ecs_dino.physics.narrow import WATCHED, Contact
from ecs_dino.physics.space import Space, gap_between, hit_between
from ecs_dino.storage.body import IS_CHARACTER


class Touch(Record):
    key: int
    nx: float
    ny: float


@inlined
def _watched_pair_touches(space: Space, contact: Contact, tolerance: float) -> bool:
    """Test a pair that the solver did not see, where it ended and along its path."""
    a, b = space.bodies[contact.a], space.bodies[contact.b]
    x, y = a.x - b.x, a.y - b.y
    sensing = a.sensor or b.sensor
    one_way = b.one_way and not sensing
    gap, nx, ny, i, j = gap_between(space, a, b, x, y, ROUNDING if sensing else tolerance)
    contact.nx, contact.ny = nx, ny
    if one_way:
        return i != NONE and lands_on_top(gap, ny)
    if i != NONE and (not sensing or is_overlap(space.pieces[i], space.pieces[j], gap)):
        return True
    if a.has & IS_CHARACTER and not (sensing or b.has & IS_CHARACTER):
        return False  # It went around the solid, not along a straight line.
    time, contact.nx, contact.ny = hit_between(
        space, a, b, False, contact.x, contact.y, x - contact.x, y - contact.y, GRAZE
    )
    return time != MISS


@helper
def _ends_touching(space: Space, contact: Contact, tolerance: float) -> bool:
    if contact.role == WATCHED:
        return _watched_pair_touches(space, contact, tolerance)
    a, b, vertices = space.bodies[contact.a], space.bodies[contact.b], space.vertices
    first, second = space.pieces[a.shape + contact.piece_a], space.pieces[b.shape + contact.piece_b]
    return (
        separation(first, vertices, second, vertices, a.x - b.x, a.y - b.y, tolerance)[0]
        <= tolerance
    )


@inlined
def _touches(space: Space, contact: Contact, known: bool) -> bool:
    """The solver's plane settles most pairs. One that slides off an edge exits a step later."""
    tolerance = EXIT_DISTANCE if known else ENTER_DISTANCE
    stays = contact.pushed | known & (contact.gap <= tolerance) & (contact.end_gap <= tolerance)
    if stays | (contact.end_gap > tolerance):
        return stays
    return _ends_touching(space, contact, tolerance)


@inlined
def _write(touch: Touch, key: int, nx: float, ny: float) -> None:
    touch.key, touch.nx, touch.ny = key, nx, ny


@kernel
def compare_touches(
    space: Space, contacts: Rows[Contact], before: Rows[Touch], now: Rows[Touch],
    entered: Rows[Touch], exited: Rows[Touch],
) -> tuple[int, int, int]:  # fmt: skip
    """Fill `now`, `entered` and `exited`, each sorted by key, and return their lengths."""
    touching = enters = exits = old = 0
    for n in range(len(contacts)):
        contact = contacts[n]
        if touching and now[touching - 1].key == contact.key:
            continue
        while old < len(before) and before[old].key < contact.key:
            _write(exited[exits], before[old].key, before[old].nx, before[old].ny)
            exits, old = exits + 1, old + 1
        known = old < len(before) and before[old].key == contact.key
        touches = _touches(space, contact, known)
        _write(now[touching], contact.key, contact.nx, contact.ny)
        _write(entered[enters], contact.key, contact.nx, contact.ny)
        touching, enters = touching + touches, enters + (touches & (not known))
        old += touches & known
    for n in range(old, len(before)):
        _write(exited[exits], before[n].key, before[n].nx, before[n].ny)
        exits += 1
    return touching, enters, exits
