"""Gives each contact of a spinning body its points, and so the levers that it turns them by."""

from ecs_dino._tolerances import CONTACT_MARGIN
from ecs_dino.geometry.convex import Convex
from ecs_dino.geometry.manifold import Manifold, manifold
from ecs_dino.geometry.unions import PieceTree, closest
from ecs_dino.jit.compiler import inlined, kernel
from ecs_dino.jit.float4 import AHEAD
from ecs_dino.jit.records import NO_ROW, Rows
from ecs_dino.physics.bodies.body import SPINS, Body
from ecs_dino.physics.collision.planes import (
    FAR,
    SEAM,
    ContactPlane,
    can_bear,
    prefetch_contact,
    relative_path,
)
from ecs_dino.physics.collision.space import Space, start_shape_of, turn_of

Centres = tuple[float, float, float, float]  # What `a` and `b` turn about, in a Manifold's frame.


@inlined
def set_levers(contact: ContactPlane, found: Manifold, centres: Centres, gap: float) -> None:
    """`gap` is the plane's, which stands in if the two sides share no stretch."""
    nx, ny, (ax, ay, bx, by) = contact.nx, contact.ny, centres
    contact.along_a = found.along - (ay * nx - ax * ny)
    contact.along_b = found.along - (by * nx - bx * ny)
    contact.out_a = found.out_a - (ax * nx + ay * ny)
    contact.out_b = found.out_b - (bx * nx + by * ny)
    contact.span, contact.tilt = max(found.span, 0.0), found.second_gap - found.gap
    contact.gap = min(found.gap, found.second_gap)
    if found.span < 0:
        contact.gap = FAR if contact.role == SEAM else gap


@inlined
def set_closing(contact: ContactPlane, a: Body, b: Body) -> None:
    path, turn_a, turn_b = relative_path(a, b), turn_of(a), turn_of(b)
    by_turning = turn_a * contact.along_a - turn_b * contact.along_b
    contact.closing = by_turning - (path.mx * contact.nx + path.my * contact.ny)
    contact.turn = turn_a - turn_b


@kernel
def add_levers(space: Space, contacts: Rows[ContactPlane]) -> None:
    """The points are taken where the path reaches the plane."""
    bodies, pieces, vertices = space.bodies, space.pieces, space.vertices
    for n in range(len(contacts)):
        prefetch_contact(contacts, n + AHEAD)
        contact = contacts[n]
        a, b, nx, ny = bodies[contact.a], bodies[contact.b], contact.nx, contact.ny
        if not ((a.has | b.has) & SPINS and can_bear(contact, b)):
            continue
        _, _, mx, my = relative_path(a, b)
        closing, gap, share = -(mx * nx + my * ny), contact.gap, 0.0
        if contact.role != SEAM and closing > gap > 0:
            share = gap / closing
        x, y = contact.x + mx * share, contact.y + my * share
        start_a, start_b = start_shape_of(space, a), start_shape_of(space, b)
        i, j = start_a.root + contact.piece_a, start_b.root + contact.piece_b
        if contact.is_supplied:
            shape_a = PieceTree(pieces, vertices, start_a.root)
            shape_b = PieceTree(pieces, vertices, start_b.root)
            _, _, _, i, j = closest(shape_a, shape_b, x, y, abs(gap) + CONTACT_MARGIN)
            if i == NO_ROW:
                continue
        found = manifold(Convex(pieces[i], vertices), Convex(pieces[j], vertices), x, y, nx, ny)
        centres = x + start_a.arm_x, y + start_a.arm_y, start_b.arm_x, start_b.arm_y
        set_levers(contact, found, centres, gap - closing * share)
        contact.gap = gap if contact.is_supplied else contact.gap + closing * share
        set_closing(contact, a, b)
