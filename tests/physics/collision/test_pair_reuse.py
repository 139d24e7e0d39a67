"""A built-in index keeps its candidates between steps; a custom one is asked afresh each time."""

import numpy as np
import pytest
from scenery import block

from ecs_dino import World
from ecs_dino.components import Collider, Kinematic, Position, Static, body
from ecs_dino.geometry import Box, Circle
from ecs_dino.physics.collision import pairing
from ecs_dino.spatial import Grid
from ecs_dino.systems import BroadPhaseSystem, physics_systems


def drifting(broad_phase, count=150):
    rng, world = np.random.default_rng(0), World(physics_systems((0, 0), broad_phase))
    walls = [block(world, *rng.uniform(0, 150, 2), 12, 12) for _ in range(12)]
    places, speeds = rng.uniform(0, 150, (count, 2)), rng.uniform(-12, 12, (count, 2))
    balls = world.spawn_many(places, *body(0, 0, Circle(4), sensor=True), velocities=speeds)
    return world, balls, walls


def system_of(world):
    return next(system for system in world.systems if isinstance(system, BroadPhaseSystem))


def write_column(world, ball, wall, xy):
    world.bodies.position[world.bodies.row(wall)] = xy


def swap_for_another(world, ball, wall, xy):
    """Leaves the number of bodies as it was."""
    spare = world.query(Collider, Position)[-1][0]
    world.despawn(spare)
    world.spawn(*body(*xy, Circle(4), sensor=True))


def toggle(world, entity, kind):
    world.remove(entity, kind) if world.has(entity, kind) else world.add(entity, kind())


def relayer(world, entity, name, xy):
    setattr(world.get(entity, Collider), name, int(xy[0]) % 3)


CHANGES = {
    "nothing": lambda world, ball, wall, xy: None,
    "teleport": lambda world, ball, wall, xy: world.teleport(ball, *xy),
    "kick": lambda world, ball, wall, xy: world.set_velocity(ball, *xy),
    "layer": lambda world, ball, wall, xy: relayer(world, ball, "layer", xy),
    "mask": lambda world, ball, wall, xy: relayer(world, ball, "collides_with", xy),
    "wall layer": lambda world, ball, wall, xy: relayer(world, wall, "layer", xy),
    "shape": lambda world, ball, wall, xy: setattr(world.get(ball, Collider), "shape", Box(30, 9)),
    "wall shape": lambda w, ball, wall, xy: setattr(w.get(wall, Collider), "shape", Box(*xy)),
    "wall moved": lambda world, ball, wall, xy: world.teleport(wall, *xy),
    "wall written": write_column,
    "wall added": lambda world, ball, wall, xy: block(world, *xy, 9, 9),
    "wall removed": lambda world, ball, wall, xy: world.despawn(wall),
    "frozen": lambda world, ball, wall, xy: toggle(world, ball, Static),
    "driven": lambda world, ball, wall, xy: toggle(world, ball, Kinematic),
    "swapped": swap_for_another,
}


@pytest.mark.parametrize("change", CHANGES)
def test_kept_candidates_give_the_pairs_of_a_fresh_search(broad_phase, change):
    rng = np.random.default_rng(1)
    (kept, balls, walls), (fresh, _, _) = drifting(broad_phase), drifting(lambda b: Grid(b))
    reused = 0
    for step in range(120):
        if step % 12 == 7:
            arguments = int(rng.choice(balls[:-1])), walls[step // 12], rng.uniform(1, 150, 2)
            for world in (kept, fresh):
                CHANGES[change](world, *arguments)
        kept.step()
        fresh.step()
        assert system_of(kept).pairs == system_of(fresh).pairs != []
        reused += (
            kept.resources[pairing.Pairing]._uses > 1 and not kept.resources[pairing.Pairing]._pause
        )
    assert kept.state_hash() == fresh.state_hash()
    assert reused > 5


def test_the_index_holds_the_bodies_own_boxes():
    world = World(physics_systems((0, 0)))
    world.spawn(*body(0, 0, Box(100, 100)), velocity=(0, 6))
    world.spawn(*body(108, 0, Box(100, 100)))  # Within the first one's fat box.
    world.step(3)
    assert len(world.resources[pairing.Pairing]._candidates) == 1
    assert len(system_of(world).index.pairs()) == 0


def test_fat_boxes_never_push_a_world_past_the_limit_on_pairs(monkeypatch):
    world = World(physics_systems((0, 0)))
    places = [(108 * x, 108 * y) for x in range(5) for y in range(5)]
    boxes = world.spawn_many(places, *body(0, 0, Box(100, 100)))
    inner = world.spawn(*body(40, 40, Box(20, 20), sensor=True))
    monkeypatch.setattr(pairing, "MAX_CONTACTS", 10)  # Fat boxes make 72 pairs of neighbours.
    world.step(2)
    assert system_of(world).pairs == [(boxes[0], inner)]
