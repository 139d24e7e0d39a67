"""Damping for one body."""

import math

from ecs_dino.checks import fraction
from ecs_dino.ecs.component import column, component
from ecs_dino.jit.compiler import inlined, kernel
from ecs_dino.jit.records import Rows
from ecs_dino.physics.bodies.body import DYNAMIC, Body
from ecs_dino.physics.bodies.parts import OnBody


@component(sealed=True)
class Damping(OnBody):
    """Slows one dynamic body, as air or water does. Its turning has `Spin.damping`.

    Args:
        value: The share of its velocity that is left after one second. It multiplies the
            `damping` of `VerletSystem`.
    """

    value: float = column(check=fraction)


@inlined
def _retained(share: float, dt: float) -> float:
    """`share ** dt`, from a square root for each binary digit of `dt`.

    Roots have the same bits everywhere. So has `arithmetic.power`, but it is too slow for a world
    in which each body has a share of its own.
    """
    retained = 1.0
    while dt > 0:
        if dt >= 1:
            retained, dt = retained * share, dt - 1
        else:
            share, dt = math.sqrt(share), dt * 2
    return retained


@kernel
def damp(dampings: Rows[Damping], bodies: Rows[Body], dt: float) -> None:
    """Before the Verlet step."""
    share = retained = 1.0
    for n in range(len(dampings)):
        body = bodies[dampings[n].body]
        if dampings[n].value != share:  # A rope's beads are neighbours, with the same value.
            share = dampings[n].value
            retained = _retained(min(max(share, 0.0), 1.0), dt)
        if body.kind == DYNAMIC and share != 1:
            body.prev_x = body.x - (body.x - body.prev_x) * retained
            body.prev_y = body.y - (body.y - body.prev_y) * retained
