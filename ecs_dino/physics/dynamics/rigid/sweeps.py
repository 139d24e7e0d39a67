"""Solves an island's contacts and links together, in as many sweeps as it needs and can afford.

One sweep passes on only a share of a load: a hundredth, from a body to one a hundred times as
light. So each sweep's change is carried on into the next, as in the conjugate gradient method
(Silcowitz, Niebe and Erleben, 2010), which takes about the square root as many.
"""

from typing import NamedTuple

from ecs_dino.jit.compiler import helper, inlined
from ecs_dino.jit.float4 import Four, load, repeated, store, total
from ecs_dino.jit.records import Rows
from ecs_dino.physics.dynamics.rigid.contacts import (
    CONTACT_IMPULSES,
    WideManifold,
    apply_contacts,
    power_of,
    solve_contacts,
)
from ecs_dino.physics.dynamics.rigid.links import LINK_IMPULSES, WideLink, solve_links


class Constraints(NamedTuple):
    links: Rows[WideLink]
    contacts: Rows[WideManifold]
    before: Rows[Four]  # The state as the last sweep began,
    heading: Rows[Four]  # and the way that it has been going.


class Counts(NamedTuple):
    """How much of the buffers an island fills. In the state, the three come in this order."""

    bodies: int
    links: int
    contacts: int


@inlined
def link_at(counts: Counts, n: int) -> int:
    return counts.bodies + LINK_IMPULSES * n


@inlined
def contact_at(counts: Counts, n: int) -> int:
    return link_at(counts, counts.links) + CONTACT_IMPULSES * n


@inlined
def _carry_on(state: Rows[Four], constraints: Constraints, size: int, share: float) -> None:
    for n in range(size):
        before, heading = constraints.before[n].lanes, constraints.heading[n].lanes
        now = load(state[n].lanes)
        further = load(heading) * share if share else repeated(0.0)
        store(heading, further + (now - load(before)))
        store(state[n].lanes, now + further)
        store(before, now + further)


@helper
def converge(
    state: Rows[Four], constraints: Constraints, counts: Counts, most: int, enough: float
) -> bool:
    """Sweep until the error, which is twice an energy, is small enough. False if it never was."""
    size, last_error = contact_at(counts, counts.contacts), 0.0
    for n in range(size if most > 2 else 0):
        store(constraints.before[n].lanes, load(state[n].lanes))
    for left in range(most - 1, -1, -1):
        errors = repeated(0.0)
        for n in range(counts.links):
            errors = errors + solve_links(constraints.links[n], state, link_at(counts, n))
        for n in range(counts.contacts):
            errors = errors + solve_contacts(constraints.contacts[n], state, contact_at(counts, n))
        error = total(errors)
        if error <= enough:
            return True
        if left and most > 2:
            _carry_on(state, constraints, size, error / last_error if error <= last_error else 0.0)
        last_error = error
    return False


@helper
def _power(state: Rows[Four], constraints: Constraints, counts: Counts, of: Rows[Four]) -> float:
    power = repeated(0.0)
    for n in range(counts.contacts):
        power = power + power_of(constraints.contacts[n], state, contact_at(counts, n), of)
    return total(power)


@helper
def _apply_all(state: Rows[Four], constraints: Constraints, counts: Counts, share: float) -> None:
    for n in range(counts.contacts):
        apply_contacts(constraints.contacts[n], state, contact_at(counts, n), repeated(share))


@helper
def refuse_gain(
    state: Rows[Four], constraints: Constraints, counts: Counts, earlier: Rows[Four]
) -> None:
    """Scale back the contacts' impulses, if need be, to where they do no work on the island.

    Their work is their size times the mean of the speeds before and after. Only a bounce, or a
    solve that has run out of sweeps, can leave that above 0.
    """
    before = _power(state, constraints, counts, earlier)
    after = _power(state, constraints, counts, state)
    if before + after <= 0:
        return
    _apply_all(state, constraints, counts, -1.0)
    without = _power(state, constraints, counts, state)
    share = max(-(before + without) / (after - without), 0.0) if after > without else 1.0
    for n in range(contact_at(counts, 0), contact_at(counts, counts.contacts)):
        store(state[n].lanes, load(state[n].lanes) * share)
    _apply_all(state, constraints, counts, 1.0)
