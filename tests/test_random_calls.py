"""Random public calls, made between steps, between systems and in handlers, on four twin worlds."""

import contextlib
import pickle
import random
import re
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import esper
import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from scenery import floor

from ecs_dino import ContactEvent, System, World, component, system
from ecs_dino import components as c
from ecs_dino.geometry import Box, Circle, Compound, Mask, Polygon
from ecs_dino.lookahead import colliders_ahead, try_plans
from ecs_dino.physics import Contacts, Pairs
from ecs_dino.spatial import Grid
from ecs_dino.systems import RenderSystem, ResolutionSystem, game_systems

SHAPES = [
    Box(16, 24),
    Box(70, 8),
    Circle(9),
    Polygon([(0, 0), (40, 0), (40, 30), (20, 8), (0, 30)]),
    Compound([Box(9, 9), Circle(6).moved(20, 0)]),
    Mask(np.random.default_rng(0).random((14, 14)) < 0.6),
]
IN_A_HANDLER = -1


@component
class Restless:
    push: float = 0.5


@system(compiled=True, without=c.Ladder)
def fidget(restless: Restless, position: c.Position, fill: c.Fill, entity, world: World):
    position.x += restless.push
    fill.opacity = world.random.random()
    if fill.opacity < 0.05:
        world.despawn(entity)


def spot(rng):
    return rng.uniform(0, 120), rng.uniform(-4, 50)


def anyone(world, rng):
    """Mostly one that exists, and never the floor."""
    known = sorted({e for kind in (c.Position, c.Collider, c.Health) for e, _ in world.query(kind)})
    return rng.choice([*(e for e in known if e != 1), 9999])


def collider(rng):
    traits = {name: rng.random() < 0.15 for name in ("sensor", "one_way", "continuous")}
    return c.Collider(rng.choice(SHAPES), restitution=rng.choice([0, 0.8]), friction=0.3, **traits)


def tween(rng):
    kind, fields = rng.choice(
        [(c.Position, "x"), (c.Position, "xy"), (c.Velocity, "y"), (c.Fill, ["opacity"])]
    )
    options = {"of": rng.choice([None, rng.randrange(2, 12)]), "delay": rng.choice([0, 0.03])}
    ends = {name: rng.random() * (1 if kind is c.Fill else 90) for name in fields}
    return c.Tween(kind, rng.choice([0, 0.05, 0.5]), **options, **ends)


PARTS = {
    c.Position: lambda rng: c.Position(*spot(rng)),
    c.PrevPosition: lambda rng: c.PrevPosition(*spot(rng)),
    c.Collider: collider,
    c.Kinematic: lambda rng: c.Kinematic(*spot(rng)),
    c.FollowPath: lambda rng: c.FollowPath([spot(rng), spot(rng)]),
    c.Chase: lambda rng: c.Chase(rng.randrange(12)),
    c.Spin: lambda rng: c.Spin(rng.choice([0, 40, -3000]), damping=rng.choice([1, 0.5])),
    c.Damping: lambda rng: c.Damping(rng.choice([0, 0.3, 1])),
    c.Lifetime: lambda rng: c.Lifetime(0.1),
    c.Dash: lambda rng: c.Dash(rng.choice([0, 600]), rng.choice([0, -300]), 0.05),
    c.Team: lambda rng: c.Team(rng.choice("ab")),
    c.Timer: lambda rng: c.Timer(0.05),
    c.Parent: lambda rng: c.Parent(rng.randrange(1, 12), spot(rng), flips=rng.random() < 0.7),
    c.Tween: tween,
    c.Script: lambda rng: c.Script(tween(rng), 0.02, "cue", tween(rng), loop=rng.random() < 0.5),
    c.FollowRoute: lambda rng: c.FollowRoute(rng.choice([rng.randrange(12), spot(rng)])),
    c.TopDown: lambda rng: c.TopDown(move_x=rng.uniform(-1, 1)),
    **{
        kind: lambda rng, kind=kind: kind()
        for kind in (
            *(c.Acceleration, c.GravityScale, c.Static, c.Character, c.Intent, c.Ladder, c.Patrol),
            *(c.Health, c.Damage, c.Stompable, c.Fill, c.Particles, c.Thrown, Restless),
            *(c.WallMoves, c.Facing),
        )
    },
}


def some_parts(rng):
    x, y = spot(rng)
    parts = {c.Position: c.Position(x, y), c.PrevPosition: c.PrevPosition(x - rng.random(), y)}
    movers = c.Parent, c.Tween, c.Script, c.FollowRoute
    pattern = rng.choice([(), (c.Spin,), (c.Spin,), (Restless, c.Fill), (rng.choice(movers),)])
    for kind in (c.Collider, *pattern, *rng.sample(list(PARTS), rng.randrange(4))):
        parts[kind] = PARTS[kind](rng)
    return [part for part in parts.values() if rng.random() < 0.93]


def through_esper(world, rng):
    entity, kind = anyone(world, rng), rng.choice(list(PARTS))
    with world:
        rng.choice(
            [
                lambda: esper.create_entity(*some_parts(rng)),
                lambda: esper.delete_entity(entity, rng.random() < 0.5),
                lambda: esper.add_component(entity, PARTS[kind](rng)),
                lambda: esper.remove_component(entity, kind),
            ]
        )()


def write_field(world, rng):
    kind, name, value = rng.choice(
        [
            (c.Collider, "shape", rng.choice(SHAPES)),
            (c.Collider, "sensor", rng.random() < 0.5),
            (c.Collider, "layer", rng.randrange(3)),
            (c.Collider, "collides_with", rng.randrange(4)),
            (c.Collider, "rotation", rng.uniform(0, 360)),
            (c.Collider, "mass", rng.choice([0.01, 500])),
            (c.Spin, "torque", 9e4),
            (c.Position, "x", spot(rng)[0]),
            (c.Character, "duck_height", 0.3),
            (c.Intent, rng.choice(["move", "jump", "down", "up"]), 1),
        ]
    )
    setattr(world.get(anyone(world, rng), kind), name, value)


def write_columns(world, rng):
    table = world.columns(
        rng.choice([c.Intent, c.Character, c.Health, c.Fill, c.FollowPath, c.Spin])
    )
    table[rng.choice(["entity", "body"])] = rng.choice([0, -7, 10**9])
    bodies = world.bodies
    column = rng.choice([bodies.position, bodies.acceleration])
    column[bodies.row(anyone(world, rng))] += (3, 1)


def select(world, rng):
    kinds = rng.sample([c.Position, c.Velocity, c.Acceleration, c.PrevPosition], 2)
    others, without = rng.sample(list(PARTS), rng.randrange(2)), rng.choice([*PARTS, c.Velocity])
    with world.select(*kinds, *others, without=without) as (entities, first, second, *_):
        wanted = [row[0] for row in world.query(*kinds, *others, without=without)]
        assert entities.tolist() == wanted
        first.x[entities != 1] += 2
        call(world, rng.random())
        second.y[entities != 1] += 1


def ask(world, rng):
    world.raycast(spot(rng), spot(rng))
    world.nearest(spot(rng))
    world.query_shape(rng.choice(SHAPES), spot(rng))
    world.contacts()
    world.events_between(c.Collider, None)
    assert len(world.resources[Contacts].points) == len(world.resources[Contacts])
    colliders_ahead(world, [anyone(world, rng)], 100)
    try_plans(world, anyone(world, rng), [[9] * 5])


def supply(world, rng):
    pairs, found = world.resources[Pairs].entities, world.resources[Contacts]
    made_up = anyone(world, rng), anyone(world, rng)
    world.resources[Pairs] = Pairs([made_up, *pairs[1:]])
    world.resources[Contacts] = Contacts(
        [made_up, *found.entities[1:]], [spot(rng), *found.normals[1:]], [1, *found.depths[1:]]
    )


def join(world, rng):
    a, b = anyone(world, rng), rng.choice([1, anyone(world, rng)])
    options = {"break_force": rng.choice([4000, 1e9]), "collide": rng.random() < 0.3}
    make = rng.choice(
        [
            lambda: c.DistanceJoint(
                a, b, rng.choice([None, 0, 30]), rope=rng.random() < 0.5, **options
            ),
            lambda: c.DistanceJoint(a, b, frequency=rng.choice([1, 500]), **options),
            lambda: c.PivotJoint(a, b, spot(rng), motor_speed=rng.choice([None, 400]), **options),
            lambda: c.WeldJoint(a, b, **options),
            lambda: c.SliderJoint(a, b, spot(rng), max_travel=9, motor_speed=50, **options),
            lambda: c.WheelJoint(a, b, **options),
            lambda: c.DragJoint(a, spot(rng)),
        ]
    )
    world.spawn(make())


def rejoin(world, rng):
    for entity, pivot in world.query(c.PivotJoint)[:1]:
        pivot.motor_speed, pivot.b = (
            rng.choice([None, -90]),
            rng.choice([pivot.b, anyone(world, rng)]),
        )
        assert len(pivot.anchors) == 2
        if pivot.force > 3000:
            world.despawn(entity)


CALLS = [
    *(join, join, rejoin),
    lambda world, rng: world.apply_impulse(anyone(world, rng), spot(rng), spot(rng)),
    lambda world, rng: world.spawn(*some_parts(rng)),
    lambda world, rng: world.spawn_many([spot(rng) for _ in range(5)], *some_parts(rng)),
    lambda world, rng: world.despawn(anyone(world, rng)),
    lambda world, rng: world.add(anyone(world, rng), rng.choice(list(PARTS.values()))(rng)),
    lambda world, rng: world.remove(anyone(world, rng), rng.choice(list(PARTS)[:3])),
    lambda world, rng: world.remove(anyone(world, rng), rng.choice(list(PARTS))),
    lambda world, rng: world.teleport(anyone(world, rng), *spot(rng)),
    lambda world, rng: world.set_velocity(anyone(world, rng), rng.uniform(-900, 900), -300),
    lambda world, rng: world.add(anyone(world, rng), c.Velocity(*spot(rng))),
    lambda world, rng: world.emit("noise"),
    lambda world, rng: world.hurt(anyone(world, rng), by=anyone(world, rng), knock_back=300),
    *(through_esper, write_field, write_columns, select, ask, supply),
]


class Interruption(Exception):
    pass


def call(world, seed):
    rng = random.Random(seed)
    with contextlib.suppress(KeyError, ValueError):  # Refusals. They must leave the world whole.
        rng.choice(CALLS)(world, rng)


@dataclass
class Agenda:
    """A resource, so that snapshots cover it."""

    due: list = field(default_factory=list)  # Of a place in the step, and a seed or None.
    inside: set = field(default_factory=set)

    def act(self, world, place):
        for entry in [entry for entry in self.due if entry[0] == place]:
            self.due.remove(entry)
            if entry[1] is None:
                raise Interruption
            call(world, entry[1])


class Meddler(System):
    def __init__(self, place):
        self.place = place

    def process(self, dt):
        self.world.resources[Agenda].act(self.world, self.place)


def build(index):
    listed = [*game_systems(broad_phase=index), fidget]
    world = World([each for n, stage in enumerate(listed) for each in (Meddler(n), stage)])
    world.systems.append(RenderSystem())
    world.resources[Agenda] = Agenda()

    def keep_count(event):
        agenda = world.resources[Agenda]
        assert ((event.a, event.b) in agenda.inside) == (event.kind == "exit"), event
        agenda.inside ^= {(event.a, event.b)}

    world.on(ContactEvent, keep_count)
    world.on(
        ContactEvent,
        lambda event: world.resources[Agenda].act(world, IN_A_HANDLER),
        between=(c.Collider, None),
    )
    floor(world)
    return world


def step(world, count):
    for _ in range(count):
        try:
            world.step()
        except Interruption:
            pass
        except ValueError as error:
            if broken := re.match(r"The Character on entity (\d+) needs", str(error)):
                world.despawn(int(broken[1]))
            elif loop := re.match(r"The Parents of entities (\d+)", str(error)):
                world.remove(int(loop[1]), c.Parent)
            elif not re.search(" to tween; | was left without ", str(error)):
                raise


SEEDS = st.integers(0, 2**20)
PLACES = st.sampled_from([IN_A_HANDLER, 15, 16, 17, *range(22)])  # Most between the stages.


class RandomCalls(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.worlds = list(map(build, ["grid", "quadtree", "bsp", lambda boxes: Grid(boxes)]))

    @initialize(seed=SEEDS)
    def populate(self, seed):
        for world in self.worlds:
            for n in range(10):
                with contextlib.suppress(ValueError):
                    world.spawn(*some_parts(random.Random(seed + n)))

    @rule(seeds=st.lists(SEEDS, min_size=1, max_size=6))
    def call_between_steps(self, seeds):
        for world in self.worlds:
            for seed in seeds:
                call(world, seed)

    @rule(due=st.lists(st.tuples(PLACES, SEEDS), max_size=8), steps=st.integers(1, 5))
    def call_in_mid_step(self, due, steps):
        for world in self.worlds:
            world.resources[Agenda].due += due
            step(world, steps)

    @rule(sleep=st.sampled_from([True, True, False]))
    def doze(self, sleep):
        for world in self.worlds:
            [resolution] = (each for each in world.systems if isinstance(each, ResolutionSystem))
            resolution.sleep = sleep
            step(world, 45)

    @rule(place=PLACES)
    def plan_an_exception(self, place):
        for world in self.worlds:
            world.resources[Agenda].due.append((place, None))

    @rule(seeds=st.lists(SEEDS, max_size=4), steps=st.sampled_from([0, 1, 2, 4, 40]))
    def stray_and_restore(self, seeds, steps):
        """Only the first world does, so it must go on as the others do."""
        world = self.worlds[0]
        saved = world.snapshot()
        for seed in seeds:
            call(world, seed)
        step(world, steps)
        with contextlib.suppress(ValueError):
            len(world.bodies)
        later, expected = world.snapshot(), world.checksum()
        world.restore(saved)
        world.restore(later)
        assert world.checksum() == expected
        world.restore(saved)

    @rule(is_pickled=st.booleans(), is_new=st.booleans())
    def go_to_another_world(self, is_pickled, is_new):
        """The third takes the first's snapshot."""
        saved = self.worlds[0].snapshot()
        self.worlds[2] = build("bsp") if is_new else self.worlds[2]
        self.worlds[2].restore(pickle.loads(pickle.dumps(saved)) if is_pickled else saved)

    @rule()
    def save_and_load(self):
        """Only the second does, into a new world."""
        with tempfile.TemporaryDirectory() as folder:
            self.worlds[1].save(Path(folder, "game"))
            self.worlds[1] = build("quadtree")
            self.worlds[1].load(Path(folder, "game"))

    @invariant()
    def the_worlds_agree_and_every_number_is_finite(self):
        for world in self.worlds:
            with contextlib.suppress(ValueError):  # What plain esper did is refused only now.
                len(world.bodies)
        bodies = self.worlds[0].bodies
        assert np.isfinite([bodies.position, bodies.prev_position]).all()
        assert len({world.state_hash() for world in self.worlds}) == 1
        assert len({world.checksum() for world in self.worlds}) == 1

    def teardown(self):
        for world in self.worlds:
            world.resources[Agenda].due.clear()
            for kind in (c.Position, c.Character, c.Script, c.Tween):
                world.despawn(*(entity for entity, _ in world.query(kind)))
            world.step()
            assert world.resources[Agenda].inside == set()


TestRandomCalls = RandomCalls.TestCase
TestRandomCalls.settings = settings(max_examples=30, stateful_step_count=15)
