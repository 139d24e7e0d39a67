"""Prints a hash and a checksum of two scenes that use all that could differ between platforms.

It needs no pytest and no display, so it also runs under Wine and qemu.
"""

from ecs_dino import World
from ecs_dino.components import (
    Character,
    Chase,
    Collider,
    DistanceJoint,
    Kinematic,
    Patrol,
    PivotJoint,
    Position,
    SliderJoint,
    Spin,
    Static,
    WeldJoint,
    WheelJoint,
    body,
)
from ecs_dino.geometry import Box, Circle, Polygon
from ecs_dino.rigging import rope
from ecs_dino.systems import VerletSystem, platformer_systems


def crowd():
    world = World(platformer_systems(gravity=(3, -900)))
    next(each for each in world.systems if isinstance(each, VerletSystem)).damping = 0.83
    world.spawn(Position(-900, -20), Collider(Box(1800, 20)), Static())
    for n in range(8):
        world.spawn(
            Position(70 * n - 300, -5), Collider(Box(90, 8), rotation=7.3 * n + 4), Static()
        )
    world.spawn(Position(300, 0), Collider(Polygon([(0, 0), (201, 0), (201, 39)])), Static())
    walker = world.spawn(
        Position(380, 60), Collider(Box(12, 20)), Character(max_slope=37), Patrol()
    )
    world.spawn(Position(280, 60), Collider(Circle(8)), Character(), Chase(walker))
    shapes = Circle(6), Box(11, 9), Box(11, 9).rotated(33.3), Polygon([(0, 0), (13, 2), (5, 11)])
    for n in range(60):
        world.spawn(*body(n % 20 * 23 - 260, 120 + n // 20 * 30, shapes[n % 4]))
    for _ in range(5):  # Circles with one centre part at an angle that their ids choose.
        world.spawn(*body(-500, 50, Circle(5)))
    return world


def machinery(broad_phase="grid"):
    world = World(platformer_systems((0, -900), broad_phase, sleep=True))
    ground = world.spawn(Position(-900, -20), Collider(Box(1800, 20), friction=0.7), Static())
    ell = Polygon([(0, 0), (20, 0), (20, 5), (5, 5), (5, 15), (0, 15)])
    shapes = Circle(6), Box(11, 9), ell, Polygon([(0, 0), (13, 2), (5, 11)])
    for n in range(40):
        parts = body(
            n % 8 * 27 - 100,
            70 + n // 8 * 30,
            shapes[n % 4],
            friction=0.5,
            mass=1 + n % 3,
            restitution=n % 2 / 4,
        )
        world.spawn(*parts, Spin(17.3 * n, damping=0.6))
    world.spawn(Position(0, 30), Collider(Box(40, 4)), Kinematic(), Spin(333))
    for n in range(4):
        world.spawn(*body(-400, 10 * n, Box(10, 10), friction=0.5), Spin())
    car = world.spawn(*body(-800, 20, Box(50, 8), mass=4), Spin())
    for x in (-795, -755):
        wheel = world.spawn(*body(x, 8, Circle(8), friction=1), Spin())
        world.spawn(WheelJoint(car, wheel, motor_speed=-500, motor_torque=9000))
    arm, hand = (world.spawn(*body(x, 100, Box(30, 4)), Spin()) for x in (300, 330))
    world.spawn(PivotJoint(ground, arm, (300, 102), min_angle=-70))
    world.spawn(WeldJoint(arm, hand, break_force=5000))
    lift = world.spawn(*body(450, 10, Box(30, 4)))
    world.spawn(SliderJoint(ground, lift, (1, 2), motor_speed=20, max_travel=50))
    hero = world.spawn(Position(600, 200), Collider(Box(12, 20)), Character())
    rope(world, (700, 200), (600, 200), a=ground, b=hero)
    world.spawn(
        DistanceJoint(
            ground, world.spawn(*body(800, 90, Circle(3))), 40, at_a=(790, 150), frequency=1.3
        )
    )
    return world


if __name__ == "__main__":
    worlds = crowd(), machinery()
    for each in worlds:
        each.step(300)
    print("".join(each.state_hash()[:16] for each in worlds))
    print(f"{sum(each.checksum() for each in worlds) % 2**64:016x}")
