"""Measurements of spinning bodies, from their public components."""

import math

import numpy as np

from ecs_dino import World
from ecs_dino.components import Collider, Position, Spin, Static, body
from ecs_dino.geometry import Box
from ecs_dino.systems import physics_systems

G = 500


def earth(gravity=G, **options):
    return World(physics_systems((0, -gravity), **options))


def centred(w, h):
    return Box(w, h, offset=(-w / 2, -h / 2))


def ground(world, friction=0.6, **options):
    """Its top is at y=0."""
    collider = Collider(Box(8000, 40, offset=(-4000, -40)), friction=friction, **options)
    return world.spawn(Position(0, 0), collider, Static())


def nail(world, x, y):
    return world.spawn(Position(x, y), Static())


def spinner(world, x, y, shape, speed=0, velocity=None, **collider):
    return world.spawn(*body(x, y, shape, **collider), Spin(speed), velocity=velocity)


def angle(world, entity):
    return world.get(entity, Collider).rotation


def place(world, entity):
    return np.array([*world.get(entity, Position)])


def centre(world, entity):
    return place(world, entity) + world.get(entity, Collider).center_of_mass


def speed(world, entity):
    return math.hypot(*world.velocity(entity))


def turning(world, entity):
    """In radians a second."""
    return math.radians(world.get(entity, Spin).speed) if world.has(entity, Spin) else 0.0


def momenta(world, entities):
    """Linear in x and y, angular about the origin, and the kinetic energy."""
    sums = np.zeros(4)
    for entity in entities:
        collider, (x, y), (vx, vy) = (
            world.get(entity, Collider),
            centre(world, entity),
            world.velocity(entity),
        )
        mass, spin = collider.mass, turning(world, entity)
        angular = mass * (x * vy - y * vx) + collider.inertia * spin
        sums += (
            mass * vx,
            mass * vy,
            angular,
            (mass * (vx**2 + vy**2) + collider.inertia * spin**2) / 2,
        )
    return sums


def track(world, steps, measure):
    values = []
    for _ in range(steps):
        world.step()
        values.append(measure())
    return np.array(values)


def period(values, dt=1 / 60):
    """From the times at which they rise through 0."""
    rises = np.flatnonzero((values[:-1] < 0) & (values[1:] >= 0))
    times = (rises + values[rises] / (values[rises] - values[rises + 1])) * dt
    return (times[-1] - times[0]) / (len(times) - 1)
