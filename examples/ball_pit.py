"""A ball pit. Click to pour in more, move the mouse to stir, and press Space to drain it."""

import numpy as np

from ecs_dino import System, World
from ecs_dino.app import run
from ecs_dino.components import Collider, Fill, Kinematic, Position, Static, Text, body
from ecs_dino.geometry import Box, Circle, Polygon
from ecs_dino.systems import RenderSystem, physics_systems

WIDTH, HEIGHT, MOST = 960, 540, 6000
COLORS = ["#ff6b6b", "#ffa552", "#ffe15a", "#7ddf8a", "#57d6c0", "#5aa9f5", "#b08cf0"]


class PitSystem(System):
    def __init__(self) -> None:
        self.balls: list[int] = []
        self.spoon = self.label = 0

    def process(self, dt: float) -> None:
        world = self.world
        mouse = np.clip(world.input.mouse, 50, (WIDTH - 50, HEIGHT - 20))
        to_mouse = mouse - tuple(world.get(self.spoon, Position))
        world.set_velocity(self.spoon, *np.clip(to_mouse * 10, -900, 900))
        if world.input.pressed("space"):
            world.despawn(*self.balls)
            self.balls.clear()
        wanted = MOST if world.input.held("mouse_left") else MOST // 2
        if len(self.balls) < wanted and world.steps % 4 == 0:
            self.pour()
        world.get(self.label, Text).text = f"{len(self.balls)} balls"

    def pour(self) -> None:
        world = self.world
        places = [(x + world.random.uniform(0, 3), HEIGHT + 10) for x in range(180, 780, 15)]
        ball = body(0, 0, Circle(world.random.choice([4, 5, 6])), friction=0.1, restitution=0.3)
        color, falling = Fill(COLORS[world.steps // 24 % len(COLORS)]), [(0, -240)] * len(places)
        self.balls += world.spawn_many(places, *ball, color, velocities=falling)


def build() -> World:
    pit = PitSystem()
    world = World([pit, *physics_systems(gravity=(0, -700)), RenderSystem((WIDTH, HEIGHT))])
    rim = [(0, 900), (0, 0), (WIDTH, 0), (WIDTH, 900)]
    hollow = [(940, 900), (940, 140), (800, 20), (160, 20), (20, 140), (20, 900)]
    peg, roof = Circle(14), Box(WIDTH, 50, offset=(0, 900))
    pegs = [peg.moved(x, 440 - 50 * (x // 90 % 2)) for x in range(165, 840, 90)]
    for shape in [Polygon(rim + hollow), roof, *pegs]:
        world.spawn(Position(0, 0), Collider(shape, friction=0.1), Static(), Fill("#46527a"))
    pit.spoon = world.spawn(Position(50, 50), Collider(Circle(30)), Kinematic(), Fill("white"))
    pit.label = world.spawn(Position(32, HEIGHT - 28), Text("", hud=True))
    return world


if __name__ == "__main__":
    run(build(), title="Ball pit")
