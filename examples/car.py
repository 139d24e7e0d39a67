"""Drive over the hills to the flag. Left and right drive, up and down lean, R starts again."""

import itertools

import numpy as np

from ecs_dino import ContactEvent, System, World
from ecs_dino.app import App
from ecs_dino.components import (
    Camera,
    Collider,
    DistanceJoint,
    Fill,
    Particles,
    PivotJoint,
    Position,
    Spin,
    Sprite,
    Static,
    Text,
    WheelJoint,
    body,
)
from ecs_dino.geometry import Box, Circle, Compound, Polygon
from ecs_dino.graphics import Image
from ecs_dino.rigging import cloth, rope
from ecs_dino.systems import RenderSystem, physics_systems
from ecs_dino.terrain import PerlinNoise1D

GAP_START, GAP_END, GOAL, END, PLANKS = 2400, 2760, 5600, 6200, 12
WHEEL_SPEED, WHEEL_TORQUE, LEAN_TORQUE = 1700, 60_000, 110_000
NOISE, ROPE, CRATE = PerlinNoise1D(seed=7), "#5b3a22", Box(26, 26)
BODYWORK = Compound([
    Polygon([(-46, -8), (46, -8), (48, 2), (40, 9), (-46, 11)]),
    Polygon([(-34, 9), (20, 9), (6, 28), (-28, 28)]),
])  # fmt: skip
WINDOWS = Image.from_text(["####.####..", "####.#####.", "####.######"], {"#": "#d8f1ff"})
HUB = Image.from_text(["..#..", ".###.", "##.##", ".###.", "..#.."], {"#": "#d5d9e2"})


class DriveSystem(System):
    def __init__(self, app: App, car: int, axles: list[WheelJoint], label: Text) -> None:
        self.app, self.car, self.axles, self.label = app, car, axles, label
        self.has_won = False

    def process(self, dt: float) -> None:
        world = self.world
        throttle = 0 if self.has_won else world.input.axis("left", "right")
        for axle in self.axles:  # Clockwise is forwards. With no throttle, the motor is a brake.
            axle.motor_speed = -WHEEL_SPEED * throttle
            axle.motor_torque = WHEEL_TORQUE * (1 if throttle else 0.15)
        world.get(self.car, Spin).torque += LEAN_TORQUE * world.input.axis("down", "up")
        if not self.has_won:
            x, y = world.get(self.car, Position)
            is_wrecked = y < -300 or 120 < world.get(self.car, Collider).rotation % 360 < 240
            progress = f"{world.time:.1f} s    {(GOAL - x) / 20:.0f} m to go"
            hint = "\nLeft and right drive, up and down lean" if x < 400 else ""
            self.label.text = "R tries again" if is_wrecked else progress + hint
        if world.input.pressed("r"):
            self.app.switch(build(self.app))

    def finish(self, event: ContactEvent) -> None:
        if not self.has_won:
            self.has_won, self.label.text = (
                True,
                f"YOU WIN in {self.world.time:.1f} s. R plays again",
            )
            self.world.get(event.b, Particles).burst(200, at=(GOAL, 150))


def hills(world: World, left: float, right: float) -> int:
    xs = np.arange(left, right + 1, 20.0)
    from_level = np.min(
        [xs - 200, np.maximum(GAP_START - xs, xs - GAP_END) - 60, GOAL - xs], axis=0
    )
    ys = (170 * NOISE(xs / 560) + xs / 100 * NOISE(xs / 170)) * np.clip(from_level / 400, 0, 1)
    top = np.column_stack([xs, ys])
    world.spawn(Position(0, 0), Fill("#62b34f", Polygon([*top, *top[::-1] - (0, 12)]), z=1))
    earth = Collider(Polygon([*top, (right, -700), (left, -700)]), friction=1)
    return world.spawn(Position(0, 0), earth, Static(), Fill("#7a5236"))


def bridge(world: World, near: int, far: int) -> None:
    xs = np.linspace(GAP_START, GAP_END, PLANKS + 1)
    pins = np.column_stack([xs, -4 - 22 * np.sin(np.linspace(0, np.pi, PLANKS + 1))]).tolist()
    deck = []
    for (x, y), (_, next_y) in itertools.pairwise(pins):
        shape = Polygon([(1, -4), (29, next_y - y - 4), (29, next_y - y + 4), (1, 4)])
        deck.append(world.spawn(*body(x, y, shape, friction=1), Spin(), Fill("#c98f4e")))
    for (a, b), pin in zip(itertools.pairwise([near, *deck, far]), pins, strict=True):
        world.spawn(PivotJoint(a, b, pin))
    for x in (GAP_START, GAP_END):
        world.spawn(Position(x - 3, -8), Fill(ROPE, Box(6, 68), z=-1))
    ends = (GAP_START, 56), (GAP_END, 56)
    rail = rope(world, *ends, a=near, b=far, length=366, spacing=30, color=ROPE)
    for bead, plank in zip(rail.beads, deck[1:], strict=True):
        world.spawn(DistanceJoint(bead, plank, rope=True), Fill(ROPE, z=-1))


def build(app: App) -> World:
    view = RenderSystem((960, 540), background="#9ad4f2")
    world = World([*physics_systems((0, -900)), view])
    for depth, color in [(0.2, "#b4d8e8"), (0.4, "#93c2c4")]:
        ridge = [
            (x, 330 - 350 * depth + 200 * NOISE(x / 310 + 9 * depth)) for x in range(-900, END, 30)
        ]
        shape = Polygon([*ridge, (END, -900), (-900, -900)])
        world.spawn(Position(0, 0), Fill(color, shape, z=depth - 3, parallax=depth))
    near, far = hills(world, -300, GAP_START), hills(world, GAP_END, END)
    bridge(world, near, far)
    for x in (-320, END):
        world.spawn(Position(x, 0), Collider(Box(20, 900)), Static())
    line = Collider(Box(6, 2000), sensor=True)
    confetti = Particles(color="gold", speed=380, lifetime=2, size=6, gravity=(0, -400))
    goal = world.spawn(Position(GOAL, 0), line, Static(), Fill("white", Box(6, 170)), confetti)
    world.spawn(Position(GOAL, 167), Fill("white", Box(60, 4), z=1))
    cloth(world, (GOAL + 8, 168), 8, 6, a=goal, spacing=7, color="#e5483c")
    for row, column in itertools.combinations_with_replacement(range(4), 2):  # To crash into.
        crate = body(GOAL + 60 + 28 * column - 14 * row, 26 * row, CRATE, mass=0.2, friction=0.3)
        world.spawn(*crate, Spin(), Fill("#e3b04b" if row % 2 else "#c98f4e"))

    paint = Fill("#e5483c"), Sprite(WINDOWS, scale=3.5, offset=(-27, 13))
    car = world.spawn(*body(100, 36, BODYWORK, mass=8, friction=0.4), Spin(damping=0.1), *paint)
    axles = []
    for x in (68, 132):
        tyre = Fill("#262a33"), Sprite(HUB, scale=4, anchor=(0.5, 0.5))
        wheel = world.spawn(*body(x, 16, Circle(16), friction=1.5, mass=1.5), Spin(), *tyre)
        axles.append(WheelJoint(car, wheel, frequency=2, min_travel=-8, max_travel=10))
        world.spawn(axles[-1])
    world.spawn(Camera(follow=car, offset=(170, 60), smoothing=0.15, bounds=(-300, -500, END, 900)))
    label = Text("", size=24, anchor=(0.5, 1), align="center", hud=True, shadow=True)
    world.spawn(Position(480, 510), label)
    world.systems.insert(0, driver := DriveSystem(app, car, axles, label))
    world.on("enter", driver.finish, between=(car, goal))
    return world


if __name__ == "__main__":
    app = App(title="Car")
    app.push(build(app))
    app.run()
