import math

import numpy as np
import pytest
import shapely
from mechanics import (
    G,
    angle,
    centre,
    centred,
    earth,
    ground,
    momenta,
    nail,
    place,
    speed,
    spinner,
    track,
    turning,
)

from ecs_dino import System, World
from ecs_dino.components import (
    Character,
    Collider,
    Kinematic,
    PivotJoint,
    Position,
    Spin,
    Static,
    body,
)
from ecs_dino.geometry import Box, Circle, Compound, Mask, Polygon, contact
from ecs_dino.physics import Contacts, Pairs
from ecs_dino.systems import NarrowPhaseSystem, VerletSystem, physics_systems

ELL = Polygon([(0, 0), (40, 0), (40, 10), (10, 10), (10, 30), (0, 30)])
SHAPES = {
    "box": Box(30, 12),
    "circle": Circle(9, offset=(4, 0)),
    "triangle": Polygon([(0, 0), (26, 3), (8, 20)]),
    "concave": ELL,
    "compound": Compound([Circle(6), Circle(6, offset=(30, 0)), Box(30, 4, offset=(0, -2))]),
}
every_shape = pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)


@pytest.mark.parametrize(
    ("shape", "middle", "inertia"),
    [
        (Box(30, 12), (15, 6), (30**2 + 12**2) / 12),
        (Circle(9, offset=(4, 1)), (4, 1), 9**2 / 2),
        (Polygon([(0, 0), (30, 0), (0, 12)]), (10, 4), (30**2 + 12**2) / 18),
        (Compound([Circle(5), Circle(5, offset=(20, 0))]), (10, 0), 5**2 / 2 + 10**2),
        # 400 px² about (20, 5) and 200 about (5, 20).
        (ELL, (15, 10), (400 * (1700 / 12 + 50) + 200 * (500 / 12 + 200)) / 600),
    ],
)
def test_the_centre_and_inertia_are_those_of_a_uniform_solid(shape, middle, inertia):
    collider = Collider(shape, mass=3, rotation=90)
    assert collider.center_of_mass == pytest.approx((-middle[1], middle[0]))
    assert collider.inertia == pytest.approx(3 * inertia)


@every_shape
def test_a_free_body_turns_about_its_centre_which_flies_straight(shape):
    world = earth(0)
    flier = spinner(world, 0, 0, shape, speed=200, velocity=(60, -30))
    start = centre(world, flier)
    world.step(60)
    assert angle(world, flier) == pytest.approx(200)
    assert centre(world, flier) == pytest.approx(np.add(start, (60, -30)))
    assert world.velocity(flier) == pytest.approx((60, -30))


def test_a_kinematic_body_turns_about_its_position_and_needs_only_verlet():
    world = World([VerletSystem()])
    blade = world.spawn(Position(5, 5), Collider(Box(40, 2)), Kinematic(), Spin(90))
    world.step(60)
    assert (angle(world, blade), *place(world, blade)) == pytest.approx((90, 5, 5))
    assert (world.query_point((4, 40)), world.query_point((40, 6))) == ([blade], [])
    assert world.raycast((-20, 30), (20, 30)).point == pytest.approx((3, 30))
    assert world.get(blade, Collider).placed_shape.bounds == pytest.approx((-2, 0, 0, 40), abs=1e-9)


def test_torque_damping_and_an_impulse_at_a_point():
    world = earth(0)
    driven, struck = (spinner(world, x, 0, Circle(10), mass=2) for x in (0, 100))  # Inertia 100.
    damped = world.spawn(*body(300, 0, Circle(10)), Spin(400, damping=0.25))
    world.apply_impulse(struck, (0, 50), at=(110, 0))
    for _ in range(60):
        world.get(driven, Spin).torque += 300
        world.step()
    assert (turning(world, driven), world.get(driven, Spin).torque) == pytest.approx((3, 0))
    assert (turning(world, struck), *world.velocity(struck)) == pytest.approx((5, 0, 25))
    assert world.get(damped, Spin).speed == pytest.approx(100)


@pytest.mark.parametrize(("friction", "share"), [(1, 2 / 3), (0, 1)])
def test_a_disc_rolls_down_a_slope_at_two_thirds_of_sliding(friction, share):
    world = earth()
    ground(world, friction, rotation=-20)
    sin, cos = math.sin(math.radians(20)), math.cos(math.radians(20))
    disc = spinner(world, 10 * sin, 10 * cos, Circle(10), friction=friction)
    world.step(120)
    assert speed(world, disc) == pytest.approx(2 * G * sin * share, rel=0.002)
    assert -10 * turning(world, disc) == pytest.approx(speed(world, disc) * friction, abs=0.01)


def test_a_sliding_disc_comes_to_roll_at_two_thirds_of_its_speed():
    world = earth()
    ground(world)
    disc = spinner(world, 0, 10, Circle(10), velocity=(300, 0), friction=0.6)
    world.step(120)
    assert (world.velocity(disc)[0], turning(world, disc)) == pytest.approx((200, -20), rel=1e-3)


@pytest.mark.parametrize(
    ("overhang", "falls"), [(58, False), (59.5, False), (60.5, True), (119, True)]
)
def test_a_plank_tips_once_its_middle_is_past_the_edge(overhang, falls):
    #      ==========
    #  #########
    world = earth()
    world.spawn(Position(-200, -200), Collider(Box(200, 200), friction=0.6), Static())
    plank = spinner(world, overhang - 120, 0, Box(120, 8), friction=0.6)
    world.step(240)
    assert (centre(world, plank)[1] < -50) == falls
    assert falls or angle(world, plank) == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize(("slope", "topples"), [(25, False), (28, True)])  # tan 26.6° is 20 / 40.
def test_a_tall_box_topples_on_a_slope_that_puts_its_centre_past_its_foot(slope, topples):
    world = earth()
    ground(world, 2, rotation=slope)
    box = spinner(world, 0, 0, Box(20, 40), rotation=slope, friction=2)
    world.step(180)
    assert (abs(angle(world, box) - slope) > 45) == topples


@pytest.mark.parametrize("restitution", [0, 1])
@pytest.mark.parametrize("seed", range(12))
def test_a_collision_keeps_momentum_and_angular_momentum(seed, restitution):
    rng, world = np.random.default_rng(seed), earth(0)
    options = {"restitution": restitution, "friction": 0.5 * (1 - restitution)}
    pair = [
        spinner(
            world, 0, 0, list(SHAPES.values())[rng.integers(5)], rng.uniform(-200, 200),
            (-3 * x, 0), mass=rng.uniform(1, 4), rotation=rng.uniform(0, 360), **options,
        )
        for x in (-50, 50)
    ]  # fmt: skip
    for entity, x in zip(pair, (-50, 50), strict=True):
        world.teleport(entity, *(x, rng.uniform(-4, 4)) - centre(world, entity))
    before = momenta(world, pair)
    world.step(40)
    after = momenta(world, pair)
    assert any(event.kind == "enter" for event in world.events)
    assert after[:2] == pytest.approx(before[:2], abs=1e-6)
    assert after[2] == pytest.approx(
        before[2], abs=0.02 * 150 * 20 * 2.5
    )  # Of speed, arm and mass.
    assert after[3] <= before[3] * 1.01
    assert not restitution or after[3] >= before[3] * 0.95


def test_a_rod_struck_at_its_end_turns_as_the_textbook_says():
    # The rod's end has a quarter of its mass, so a ball of that mass is stopped dead.
    world = earth(0)
    rod = spinner(world, 0, 0, centred(0.5, 120), mass=4, restitution=1)
    ball = world.spawn(*body(-20, 60 - 0.01, Circle(2), restitution=1), velocity=(100, 0))
    world.step(14)
    assert world.velocity(ball) == pytest.approx((0, 0), abs=1.5)
    assert (world.velocity(rod)[0], turning(world, rod)) == pytest.approx((25, -1.25), rel=0.02)


@every_shape
def test_each_shape_tumbles_to_rest_on_the_floor(shape):
    world = earth(1800)
    floor = ground(world)
    thing = world.spawn(*body(0, 200, shape, friction=0.6, rotation=33), Spin(500, damping=0.05))
    world.step(600)
    bottom = place(world, thing)[1] + world.get(thing, Collider).placed_shape.bounds[1]
    assert (bottom, speed(world, thing)) == pytest.approx((0, 0), abs=0.05)
    assert world.touching(thing) == [floor]


def test_a_perfectly_bouncy_box_that_lands_flat_comes_back_flat():
    world = earth()
    ground(world)
    box = spinner(world, 0, 100, Box(20, 20), restitution=1)
    heights = track(world, 240, lambda: place(world, box)[1])
    assert (heights[120:].max(), angle(world, box)) == pytest.approx((100, 0), abs=1)


@pytest.mark.parametrize("restitution", [0.5, 0.9])
def test_a_bouncy_box_comes_to_rest_and_a_bouncy_ball_to_a_roll(restitution):
    options = {"restitution": restitution, "friction": 0.5}
    for shape, vx, rolling in ((Box(20, 20), 0, 0), (Circle(8), 90, 60)):
        world = earth(1800)
        ground(world)
        thing = spinner(world, 0, 200, shape, velocity=(vx, 0), rotation=20, **options)
        world.step(1500)
        assert world.velocity(thing) == pytest.approx((rolling, 0), abs=0.1)


@pytest.mark.parametrize("vx", [30, 300, 2000])
@pytest.mark.parametrize("shape", [Circle(8, offset=(0, 8)), Box(20, 10)], ids=["wheel", "sled"])
def test_nothing_bumps_over_tile_seams(shape, vx):
    world, friction = earth(1800), 1.0 * isinstance(shape, Circle)
    places = [(x, y) for x in range(-32, 4200, 16) for y in (-16, -32)]
    world.spawn_many(places, Collider(Box(16, 16), friction=friction), Static())
    rider = spinner(
        world, 0, 0, shape, -math.degrees(vx / 8) * friction, (vx, 0), friction=friction
    )
    height = centre(world, rider)[1]
    path = track(
        world, 120, lambda: (centre(world, rider)[1] - height, world.velocity(rider)[0] - vx)
    )
    assert np.abs(path).max() < 0.02


@pytest.mark.parametrize("kind", ["kinematic", "motor"])
@pytest.mark.parametrize("degrees", [900, 2000, 4000])
def test_a_fast_flipper_never_misses_its_ball(kind, degrees):
    rng = np.random.default_rng(degrees)
    for _ in range(25):
        world, blade = earth(0), Box(80, 4, offset=(0, -2))
        if kind == "kinematic":
            flipper = world.spawn(Position(0, 0), Collider(blade), Kinematic(), Spin(degrees))
        else:
            flipper = spinner(world, 0, 0, blade, mass=20)
            world.spawn(PivotJoint(nail(world, 0, 0), flipper, (0, 0), motor_speed=degrees))
        radius, bearing = rng.uniform(30, 75), rng.uniform(0.3, 1.4)
        way = np.array([math.cos(bearing), math.sin(bearing)])
        ball = world.spawn(*body(*radius * way, Circle(3)), velocity=(0, -rng.uniform(0, 300)))
        for _ in range(12):
            world.step()
            x, y = place(world, ball)
            if math.hypot(x, y) > 84:
                break
            assert math.degrees(math.atan2(y, x)) % 360 > angle(world, flipper) % 360 - 1
        assert speed(world, ball) > 0.8 * math.radians(degrees) * 25


@pytest.mark.parametrize("seed", range(6))
def test_a_whirling_plank_does_not_get_through_a_thin_wall(seed):
    rng, world = np.random.default_rng(seed), earth(0)
    world.spawn(Position(100, -2000), Collider(Box(1, 4000)), Static())
    velocity = rng.uniform(300, 6000), rng.uniform(-300, 300)
    plank = spinner(world, 0, 0, centred(60, 3), rng.uniform(-6000, 6000), velocity)
    reach = track(
        world,
        60,
        lambda: place(world, plank)[0] + world.get(plank, Collider).placed_shape.bounds[2],
    )
    assert reach.max() < 101


def test_a_whirling_sensor_skips_nothing():
    world = earth(0)
    blade = world.spawn(Position(0, 0), Collider(Box(80, 1), sensor=True), Kinematic(), Spin(5400))
    cut, spared = (world.spawn(Position(d, d), Collider(Circle(2)), Static()) for d in (50, 60))
    world.step(2)
    assert [(event.kind, event.a, event.b) for event in world.events] == [
        ("enter", blade, cut),
        ("exit", blade, cut),
    ]
    assert world.touching(spared) == []


def test_a_one_way_platform_lets_a_spinner_up_and_holds_it():
    world = earth()
    world.spawn(Position(-500, -4), Collider(Box(1000, 4), one_way=True, friction=0.6), Static())
    box = spinner(world, 0, -60, centred(20, 20), 200, (0, 400), friction=0.6)
    assert track(world, 300, lambda: place(world, box)[1]).max() == pytest.approx(100, abs=4)
    assert place(world, box)[1] == pytest.approx(10, abs=0.05)


@every_shape
def test_queries_see_a_body_at_its_angle(shape):
    world = earth(0)
    thing = spinner(world, 3, 4, shape, 130)
    world.step(20)
    fixed = earth(0)
    fixed.spawn(
        Position(*place(world, thing)), Collider(shape, rotation=angle(world, thing)), Static()
    )
    points = np.random.default_rng(0).uniform(-40, 60, (300, 2))
    found = [world.query_point(xy) for xy in points]
    assert found == [fixed.query_point(xy) for xy in points]
    assert [thing] in found


def test_the_rotation_can_be_written_and_outlives_the_spin():
    world = earth(0)
    box = spinner(world, 0, 0, Box(40, 2), 60)
    world.step(30)
    collider = world.get(box, Collider)
    collider.rotation = 90
    (x, y), spin = place(world, box), world.remove(box, Spin)
    world.step()
    assert world.query_point((x - 1, y + 39)) == [box]
    world.add(box, spin)
    world.step(30)
    world.despawn(box)
    assert collider.rotation == pytest.approx(120)
    assert collider.placed_shape == Box(40, 2).rotated(collider.rotation)


def test_spinners_keep_their_shapes_while_others_come_and_go():
    world = earth(0)
    blades = [spinner(world, 200 * n, 0, centred(60, 2), 90) for n in range(4)]
    for n in range(600):  # Enough new shapes for the pool to be collected.
        world.despawn(world.spawn(Position(0, 500), Collider(Box(1 + n, 2)), Static()))
        if n % 10 == 0:
            world.step()
        if n == 300:
            world.despawn(blades.pop(0))
    assert [world.query_point((200 * n, 29)) for n in (1, 2, 3)] == [[each] for each in blades]


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        (lambda: [Collider(Mask([[1]]))], "Mask cannot have a Spin"),
        (lambda: [Collider(Compound([Mask([[1]]), Circle(2)]))], "Mask cannot have a Spin"),
        (lambda: [Collider(Box(2, 2)), Character()], "Character cannot have a Spin"),
    ],
)
def test_what_cannot_spin_is_refused_in_any_order(parts, cause):
    world = earth()
    with pytest.raises(ValueError, match=cause):
        world.spawn(Position(0, 0), *parts(), Spin())
    first, second = world.spawn(Position(0, 0), *parts()), world.spawn(Position(9, 0), Spin())
    with pytest.raises(ValueError, match=cause):
        world.add(first, Spin())
    with pytest.raises(ValueError, match=cause):
        world.add(second, *parts())
    world.step()
    assert (world.has(first, Spin), world.has(second, Collider)) == (False, False)


def test_a_spinner_refuses_a_mask_and_a_mask_a_rotation():
    world = earth()
    collider = world.get(spinner(world, 0, 0, Box(2, 2)), Collider)
    with pytest.raises(ValueError, match="Mask cannot have a Spin"):
        collider.shape = Mask([[1]])
    assert collider.shape == Box(2, 2)
    for mask in (Collider(Mask([[1]])), world.get(world.spawn(*body(9, 9, Mask([[1]]))), Collider)):
        with pytest.raises(ValueError, match="Mask cannot be rotated"):
            mask.rotation = 10
        assert mask.rotation == 0


class Echo(System):
    """Hands the contacts on as a game would."""

    def process(self, dt):
        found = self.world.resources[Contacts]
        self.world.resources[Contacts] = Contacts(
            found.entities, found.normals, found.depths, found.points
        )


class PlainNarrowPhase(System):
    provides = (Contacts,)

    def process(self, dt):
        world, rows = self.world, []
        for pair in world.resources[Pairs].entities.tolist():
            shapes = [
                (world.get(each, Collider).placed_shape, tuple(place(world, each))) for each in pair
            ]
            if hit := contact(*shapes[0], *shapes[1]):
                rows.append((pair, *hit))
        world.resources[Contacts] = (
            Contacts(*zip(*rows, strict=True)) if rows else Contacts([], [], [])
        )


@pytest.mark.parametrize("replaces", [False, True])
def test_a_games_own_contacts_roll_and_tip_bodies(replaces):
    systems = physics_systems((0, -G))
    assert isinstance(systems[3], NarrowPhaseSystem)
    systems[3:4] = [PlainNarrowPhase()] if replaces else [systems[3], Echo()]
    world = World(systems)
    ground(world)
    disc = spinner(world, 100, 10, Circle(10), velocity=(300, 0), friction=0.6)
    box = spinner(world, 0, 5, Box(40, 10), rotation=30, friction=0.6)
    world.step(180)
    assert world.velocity(disc)[0] == pytest.approx(200, rel=0.01)
    assert (angle(world, box), centre(world, box)[1]) == pytest.approx((0, 5), abs=1)


def test_a_box_that_lies_flat_has_two_contacts():
    world = World(physics_systems((0, -G))[:4])
    floor, box = ground(world), spinner(world, 10, 0, Box(40, 10))
    world.step()
    found = world.resources[Contacts]
    assert found.entities.tolist() == [[box, floor]] * 2
    assert np.sort(found.points, axis=0).ravel() == pytest.approx([10, -G / 3600, 50, -G / 3600])
    assert found.depths == pytest.approx([G / 3600] * 2)


def test_a_heap_of_every_shape_settles_without_overlaps():
    world, rng = earth(), np.random.default_rng(0)
    ground(world)
    for x in (-120, 100):
        world.spawn(Position(x, 0), Collider(Box(20, 900)), Static())
    shapes = [SHAPES[name] for name in ("box", "triangle", "concave")]
    heap = [
        spinner(
            world,
            n % 3 * 60 - 70,
            50 + n // 3 * 70,
            shapes[n % 3],
            rng.uniform(-99, 99),
            friction=0.5,
        )
        for n in range(30)
    ]
    world.step(480)
    outlines = []
    for each in heap:
        shape = world.get(each, Collider).placed_shape
        outline = (
            shapely.box(*shape.bounds) if isinstance(shape, Box) else shapely.Polygon(shape.points)
        )
        outlines.append(shapely.transform(outline, place(world, each).__add__))
    assert sum(shapely.area(outlines)) - shapely.union_all(outlines).area < 10
    assert max(speed(world, each) for each in heap) < 1
