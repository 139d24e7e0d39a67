"""Prints the hash of a scene that uses all that could differ between platforms.

It needs no pytest and no display, so it also runs under Wine and qemu.
"""

from ecs_dino import World
from ecs_dino.components import Character, Chase, Collider, Patrol, Position, Static, body
from ecs_dino.geometry import Box, Circle, Polygon
from ecs_dino.systems import VerletSystem, platformer_systems

world = World(platformer_systems(gravity=(3, -900)))
next(each for each in world.systems if isinstance(each, VerletSystem)).damping = 0.83
world.spawn(Position(-900, -20), Collider(Box(1800, 20)), Static())
for n in range(8):
    world.spawn(Position(70 * n - 300, -5), Collider(Box(90, 8), rotation=7.3 * n + 4), Static())
world.spawn(Position(300, 0), Collider(Polygon([(0, 0), (201, 0), (201, 39)])), Static())
walker = world.spawn(Position(380, 60), Collider(Box(12, 20)), Character(max_slope=37), Patrol())
world.spawn(Position(280, 60), Collider(Circle(8)), Character(), Chase(walker))
shapes = Circle(6), Box(11, 9), Box(11, 9).rotated(33.3), Polygon([(0, 0), (13, 2), (5, 11)])
for n in range(60):
    world.spawn(*body(n % 20 * 23 - 260, 120 + n // 20 * 30, shapes[n % 4]))
for _ in range(5):  # Circles with one centre part at an angle that their ids choose.
    world.spawn(*body(-500, 50, Circle(5)))
world.step(300)
print(world.state_hash())
