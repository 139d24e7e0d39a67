"""Random worlds that nothing drives, and the laws that they must keep.

For a long run: python tests/unpowered.py FIRST_SEED COUNT
"""

import math
import random
import sys
from dataclasses import dataclass

import numpy as np
from mechanics import centred

from ecs_dino import World
from ecs_dino.components import (
    Collider,
    DistanceJoint,
    PivotJoint,
    Position,
    Spin,
    Static,
    Velocity,
    body,
)
from ecs_dino.geometry import Box, Circle, Polygon
from ecs_dino.systems import physics_systems


@dataclass
class Design:
    kind: str
    count: int  # Along it, or up it.
    size: float  # Of a body, in px.
    spins: bool
    order: str
    ratio: float  # Of the masses.
    heavy: str  # Which are the heavy ones.
    gravity: float
    dt: float
    friction: float
    seed: int

    @classmethod
    def drawn(cls, seed, largest=1.0):
        rng = random.Random(seed)

        def spread(low, high):
            return low * (high / low) ** rng.random()

        kind = list(KINDS)[seed % len(KINDS)]
        return cls(
            kind,
            round(spread(2, KINDS[kind][1] * largest)),
            round(spread(8, 48)),
            spins=rng.random() < 0.5,
            order=rng.choice(["forwards", "backwards", "shuffled"]),
            ratio=rng.choice([1, round(spread(1, 10_000)), 10_000]),
            heavy=rng.choice(["last", "any", "graded"]),
            gravity=round(spread(100, 3000)),
            dt=1 / rng.choice([30, 60, 60, 120]),
            friction=rng.choice([0, 0.3, 0.6, 1]),
            seed=seed,
        )


# Each gives its bodies as (x, y, shape, options), its walls, and its joints as functions of the
# bodies' entities, with the hook last.


def stack(design, rng):
    size = design.size
    return [(0, size * (n + 0.5), centred(size, size), {}) for n in range(design.count)], [], []


def pyramid(design, rng):
    size, base = design.size, design.count
    pitch = size * rng.choice([1, 1, 1.1])
    places = [(n - (base - row - 1) / 2, row) for row in range(base) for n in range(base - row)]
    return [(x * pitch, size * (y + 0.5), centred(size, size), {}) for x, y in places], [], []


def pile(design, rng):
    size, side, bounce = design.size, design.count, rng.choice([0, 0, 0.5, 1])
    wedge = Polygon(np.array([(-0.4, -0.25), (0.4, -0.25), (0, 0.5)]) * size)
    shapes = rng.sample(
        [Circle(size / 2), centred(size * 0.7, size * 0.7), wedge], rng.randint(1, 3)
    )
    bodies = [
        (
            size * (1.2 * x + rng.uniform(0.55, 0.65)),
            size * (1.2 * y + 1),
            rng.choice(shapes),
            {"restitution": bounce},
        )
        for y, x in np.ndindex(side, side)
    ]
    walls = [(x, -50, Box(200, 400 * size)) for x in (-200, 1.2 * size * side)]
    return bodies, walls, []


def _line(design, rng):
    """Points from the hook, at any angle from hanging to nearly upright."""
    angle = rng.choice([0, math.pi / 2, rng.uniform(0, 2.8)])
    return lambda n: (n * design.size * math.sin(angle), 9000 - n * design.size * math.cos(angle))


def rope(design, rng):
    at, is_rope = _line(design, rng), rng.random() < 0.7
    beads = [(*at(n + 1), Circle(2), {"collides_with": 0}) for n in range(design.count)]
    joints = [
        lambda e, n=n: DistanceJoint(e[n - 1], e[n], design.size, rope=is_rope)
        for n in range(design.count)
    ]
    return beads, [], joints


def chain(design, rng):
    at, link = _line(design, rng), Circle(design.size * rng.choice([0.2, 0.5]))
    links = [(*at(n + 0.5), link, {"collides_with": 0}) for n in range(design.count)]
    return links, [], [lambda e, n=n: PivotJoint(e[n - 1], e[n], at(n)) for n in range(len(links))]


# Each part's middle and size, the part that it hangs from, and where.
_DOLL = [
    ((0, 0), (1, 2), None, None),
    ((0, 1.5), (0.8, 0.8), 0, (0, 1.05)),
    *(
        part
        for s, n in ((-1, 2), (1, 6))
        for part in (
            ((s, 0.8), (0.9, 0.3), 0, (s * 0.55, 0.8)),
            ((s * 2, 0.8), (0.9, 0.3), n, (s * 1.5, 0.8)),
            ((s * 0.3, -1.6), (0.4, 1.1), 0, (s * 0.3, -1.05)),
            ((s * 0.3, -2.8), (0.4, 1.1), n + 2, (s * 0.3, -2.2)),
        )
    ),
]


def ragdolls(design, rng):
    size, bodies, joints = design.size, [], []
    for doll in range(design.count - 1):
        first, (x, y) = len(bodies), (rng.uniform(-size, size), size * (4 + 6 * doll))
        for n, ((dx, dy), (w, h), parent, pin) in enumerate(_DOLL, first):
            bodies.append((x + dx * size, y + dy * size, centred(w * size, h * size), {}))
            if parent is not None:
                a, at = first + parent, (x + pin[0] * size, y + pin[1] * size)
                joints.append(
                    lambda e, a=a, b=n, at=at: PivotJoint(
                        e[a], e[b], at, min_angle=-70, max_angle=70
                    )
                )
    return bodies, [], joints


# With the largest count of each.
KINDS = {
    each.__name__: (each, most)
    for each, most in [
        (stack, 40),
        (pyramid, 40),
        (pile, 30),
        (rope, 80),
        (chain, 60),
        (ragdolls, 9),
    ]
}


def _masses(design, bodies, rng):
    """Those of a stack or a pyramid are symmetric."""
    if design.heavy == "last":
        return [1] * (len(bodies) - 1) + [design.ratio]
    if design.heavy == "graded" and design.kind != "pyramid":
        return np.geomspace(1, design.ratio, len(bodies)).tolist()
    shares = {(round(abs(x), 6), y): rng.random() for x, y, *_ in bodies}
    return [design.ratio ** shares[round(abs(x), 6), y] for x, y, *_ in bodies]


def _ordered(design, items, rng):
    items = list(items)
    if design.order == "shuffled":
        rng.shuffle(items)
    return items[::-1] if design.order == "backwards" else items


def build(design, **options):
    rng = random.Random(design.seed)
    world = World(physics_systems((0, -design.gravity), **options), dt=design.dt)
    bodies, walls, joints = KINDS[design.kind][0](design, rng)
    for x, y, shape in [(-20_000, -200, Box(40_000, 200)), *walls]:
        world.spawn(Position(x, y), Collider(shape, friction=design.friction), Static())
    masses, entities = _masses(design, bodies, rng), [0] * len(bodies)
    for n in _ordered(design, range(len(bodies)), rng):
        x, y, shape, more = bodies[n]
        parts = body(x, y, shape, mass=masses[n], friction=design.friction, **more)
        entities[n] = world.spawn(*parts, *[Spin()] * (design.spins or design.kind == "chain"))
    entities.append(world.spawn(Position(0, 9000), Static()))
    for joint in _ordered(design, joints, rng):
        world.spawn(joint(entities))
    return world


class Gauge:
    """Energy is given as the height, in px, to which it would lift all the bodies."""

    def __init__(self, world, gravity):
        self._world, self._gravity = world, gravity
        colliders = [each for _, _, each in world.query(Velocity, Collider)]
        self._masses = np.array([each.mass for each in colliders])
        self._inertias = np.array([each.inertia for each in colliders])

    def read(self):
        """The places, the energy, and the part of that which is kinetic."""
        world = self._world
        with world.select(Position, Velocity) as (_, position, velocity):
            places, vx, vy = np.stack([position.x, position.y], 1), velocity.x, velocity.y
        # A falling body's Verlet velocity is that of half a step ago, and a held one's is not.
        vy = np.minimum(np.abs(vy), np.abs(vy - self._gravity * world.dt / 2))
        twice = self._masses @ (vx * vx + vy * vy)
        with world.select(Spin) as (spinning, spin):
            twice += self._inertias @ np.radians(spin.speed) ** 2 if len(spinning) else 0
        kinetic = twice / 2 / self._gravity / self._masses.sum()
        return places, kinetic + self._masses @ places[:, 1] / self._masses.sum(), kinetic


@dataclass
class Outcome:
    gain: float = 0.0  # The most that the energy rose above its start, in px.
    kinetic: float = 0.0  # The most that it had.
    sideways: float = 0.0  # The furthest that any body ended from its start, in px,
    down: float = 0.0
    stretch: float = 0.0  # The most that a rope or a chain did, as a share of its length.


def run(design, seconds=4):
    world, outcome = build(design), Outcome()
    gauge = Gauge(world, design.gravity)
    start, first, _ = gauge.read()
    for _ in range(round(seconds / design.dt / 2)):
        world.step(2)
        places, energy, kinetic = gauge.read()
        assert math.isfinite(energy), design
        outcome.gain = max(outcome.gain, energy - first)
        outcome.kinetic = max(outcome.kinetic, kinetic)
        if design.kind in ("rope", "chain"):
            furthest = np.hypot(*(places - (0, 9000)).T).max()
            outcome.stretch = max(outcome.stretch, furthest / (design.size * design.count) - 1)
    outcome.sideways, outcome.down = np.abs(places - start).max(axis=0)
    return outcome


def stands(design):
    """With no friction, a box that may turn is only balanced. limits.md has the heaviest load."""
    load = design.ratio * design.count**2 * design.gravity * design.dt**2
    is_past_limit = design.kind == "pyramid" and load > 100_000
    is_steady = not design.spins or (design.friction > 0 and not is_past_limit)
    return design.kind in ("stack", "pyramid") and is_steady


def broken_laws(design):
    outcome, height = run(design), design.size * design.count
    allowed = {"gain": 0.5 + 0.02 * outcome.kinetic, "stretch": 0.15}
    if stands(design):
        allowed |= {"down": 1 + 0.03 * height, "sideways": 1 + 0.01 * height}
    found = {law: getattr(outcome, law) for law in allowed}
    return {law: (found[law], most) for law, most in allowed.items() if found[law] > most}


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    failures = 0
    for design in map(Design.drawn, range(first, first + count)):
        if broken := broken_laws(design):
            failures += 1
            print(design, broken, flush=True)
    sys.exit(f"{failures} of {count} broke a law" if failures else 0)
