"""A slingshot. Pull back with the mouse, let go, and topple the towers. R starts again."""

import numpy as np

from ecs_dino import ContactEvent, System, World, component
from ecs_dino.app import App
from ecs_dino.audio import Sound
from ecs_dino.components import (
    Collider,
    Fill,
    Particles,
    Position,
    Spin,
    Sprite,
    Static,
    Text,
    body,
)
from ecs_dino.geometry import Box, Circle, Polygon
from ecs_dino.graphics import Canvas, Image
from ecs_dino.systems import RenderSystem, physics_systems

WIDTH, HEIGHT, GROUND, GRAVITY = 960, 540, 50, -600
SLING, REACH, POWER, STONES = np.array([150.0, 160.0]), 90, 8.5, 4
FATAL_SPEED = 150  # Of a blow, in px/s.
TWANG, POP = Sound.tone(180, 0.15, to=420), Sound.tone(700, 0.15, to=200)
FACE = Image.from_text(
    [
        "#......#",
        "########",
        "#oo##oo#",
        "#xo##xo#",
        "########",
        "#xoxxox#",
        "##xxxx##",
        ".######.",
    ],
    {"#": "#8e5bd1", "o": "white", "x": "#2a1846"},
)


@component
class Imp:
    """Pop them all, or knock them off the screen, to win."""


class SlingSystem(System):
    def __init__(self, app: App, banner: Text) -> None:
        self.app, self.banner = app, banner
        self.stones, self.last_shot, self.pull = STONES, 0.0, np.zeros(2)

    def process(self, dt: float) -> None:
        world = self.world
        if world.input.held("mouse_left") and self.stones:
            pull = world.input.mouse - SLING
            self.pull = pull * REACH / max(np.hypot(*pull), REACH)
        else:
            if np.hypot(*self.pull) > REACH / 5:
                self.shoot()
            self.pull = np.zeros(2)
        world.despawn(*(imp for imp, _, at in world.query(Imp, Position) if not 0 < at.x < WIDTH))
        if not world.query(Imp):
            self.banner.text = "YOU WIN\nR plays again"
        elif not self.stones and world.time > self.last_shot + 5:
            self.banner.text = "OUT OF STONES\nR tries again"
        if world.input.pressed("r"):
            self.app.switch(build(self.app))

    def shoot(self) -> None:
        x, y = SLING + self.pull
        parts = body(x, y, Circle(12), mass=5, friction=0.8, restitution=0.2, continuous=True)
        trail = Particles(rate=40, speed=0, lifetime=0.8, size=5, end_size=0, z=-1)
        stone = self.world.spawn(*parts, Spin(damping=0.2), Fill("#4a5060"), trail)
        self.world.set_velocity(stone, *-POWER * self.pull)
        self.stones, self.last_shot, self.banner.text = self.stones - 1, self.world.time, ""
        TWANG.play()

    def draw(self, canvas: Canvas) -> None:
        x, y = SLING + self.pull
        for side in (-16, 16):
            tip = SLING + np.array([side, 4])
            canvas.lines([[(150, GROUND), (150, 118)], [(150, 116), tip]], "#6b4226", width=8)
            canvas.line(tuple(tip), (x, y), "#b5372f", width=3)
        for place in [(x, y), *((110 - 28 * n, GROUND + 12) for n in range(STONES))][: self.stones]:
            canvas.circle(*place, 12, "#4a5060", filled=True)
        for t in np.arange(0.05, 0.4, 0.05) if self.pull.any() else ():
            vx, vy = -POWER * self.pull
            canvas.circle(x + vx * t, y + vy * t + GRAVITY * t * t / 2, 3, filled=True)


def tower(world: World, x: float, y: float, storeys: int) -> None:
    def block(x: float, y: float, shape: Box | Polygon, color: str, mass: float = 1) -> None:
        world.spawn(*body(x, y, shape, friction=0.6, mass=mass), Spin(), Fill(color))

    for storey in range(storeys):
        floor = y + 72 * storey
        for side in (-36, 26):
            block(x + side, floor, Box(10, 62), "#d99a4e")
        block(x - 46, floor + 62, Box(92, 10), "#a8662f")
        if storey:
            imp = body(x - 12, floor, Box(24, 24), friction=0.6, mass=0.5)
            world.spawn(*imp, Spin(), Sprite(FACE, scale=3), Imp())
    block(x, y + 72 * storeys, Polygon([(-40, 0), (40, 0), (0, 36)]), "#c8483c", mass=1.5)


def build(app: App) -> World:
    banner = Text("Pull back and let go", size=24, anchor=(0.5, 1), align="center", shadow=True)
    view = RenderSystem((WIDTH, HEIGHT), background="#86c5ea")
    world = World([SlingSystem(app, banner), *physics_systems((0, GRAVITY), sleep=True), view])
    world.spawn(Position(WIDTH / 2, HEIGHT - 30), banner)
    world.spawn(Position(110, 450), Fill("#fff3b8", Circle(42), z=-2))
    for x, radius, color in [(330, 420, "#a3d3d0"), (820, 470, "#a3d3d0"), (40, 380, "#92c9ae")]:
        world.spawn(Position(x, -260), Fill(color, Circle(radius), z=-1))
    mound = Polygon([(740, GROUND), (2 * WIDTH, GROUND), (2 * WIDTH, 110), (790, 110)])
    for shape in (Box(3 * WIDTH, GROUND, offset=(-WIDTH, 0)), mound):
        world.spawn(Position(0, 0), Collider(shape, friction=0.8), Static(), Fill("#58a04e"))
    for x, y, storeys in [(520, GROUND, 2), (660, GROUND, 4), (860, 110, 3)]:
        tower(world, x, y, storeys)
    world.spawn(puff := Particles(color="#8e5bd1", speed=220, size=7, gravity=(0, GRAVITY)))

    def hit(event: ContactEvent) -> None:
        if event.speed > FATAL_SPEED:
            puff.burst(40, at=event.point)
            world.despawn(event.a)
            POP.play()

    world.on("enter", hit, between=(Imp, None))
    return world


if __name__ == "__main__":
    app = App(title="Slingshot")
    app.push(build(app))
    app.run()
