"""A top-down shooter with thousands of bullets. WASD moves, the mouse aims and fires."""

import math
from dataclasses import dataclass

import numpy as np

from ecs_dino import ContactEvent, System, World
from ecs_dino.app import App
from ecs_dino.audio import Sound
from ecs_dino.components import (
    Backdrop,
    Camera,
    Collider,
    Decoration,
    Fill,
    Lifetime,
    Particles,
    Position,
    Sprite,
    Text,
    Timer,
    body,
)
from ecs_dino.geometry import Circle
from ecs_dino.graphics import Canvas, Image
from ecs_dino.systems import LifetimeSystem, RenderSystem, TimerSystem, physics_systems

ARENA, SHIP_SPEED, SHIELD, TURRETS, ARMS = (0, 0, 1200, 800), 190, 20, 8, 9
SHIP, TURRET, SHOT, FLAK = 1, 2, 4, 8  # Layers. Bullets never meet each other.
SHIP_ART = Image.from_text(
    ["oo#.....", ".####...", "..##++#.", "o###++##", "..##++#.", ".####...", "oo#....."],
    {"#": "#e8ecf5", "+": "#5aa9f5", "o": "#ffa552"},
)
TURRET_ART = Image.from_text(
    ["#..###..#", ".#######.", ".##ooo##.", "##oo+oo##", "##o+++o##", "##oo+oo##", ".##ooo##.",
     ".#######.", "#..###..#"],
    {"#": "#8a7fb8", "o": "#3b3160", "+": "white"},
)  # fmt: skip
BULLET_ART = Image.from_text(
    [".###.", "#+++#", "#+++#", "#+++#", ".###."], {"#": "gray", "+": "white"}
)
COLORS = ["#ff6b8b", "#ffa552", "#c792ff", "#ffe15a"]
BULLET = Circle(2)
BOOM, HURT = Sound.tone(900, 0.4, "noise", to=100), Sound.tone(200, 0.1, "saw", to=90)


@dataclass
class Ship:
    shield: int = SHIELD
    score: int = 0


@dataclass
class Turret:
    color: str
    spin: float
    armour: int = 60


def fire(
    world: World, at: Position, angles: list[float], speed: float, layer: int, color: str
) -> None:
    target = TURRET if layer == SHOT else SHIP
    world.spawn_many(
        [(at.x, at.y)] * len(angles),
        *body(0, 0, BULLET, sensor=True, layer=layer, collides_with=target),
        Sprite(BULLET_ART, anchor=(0.5, 0.5), tint=color),
        Lifetime(420 / speed),
        velocities=[(speed * math.cos(angle), speed * math.sin(angle)) for angle in angles],
    )


class ShipSystem(System):
    """Flies, aims and fires."""

    def process(self, dt: float) -> None:
        world, keys = self.world, self.world.input
        for entity, position, sprite, _ in world.query(Position, Sprite, Ship):
            push = np.array([keys.axis("left", "right"), keys.axis("down", "up")])
            here = np.array([*position])
            there = here + push / max(math.hypot(*push), 1) * SHIP_SPEED * dt
            world.set_velocity(entity, *(there.clip(ARENA[:2], ARENA[2:]) - here) / dt)
            aim = math.atan2(keys.mouse[1] - position.y, keys.mouse[0] - position.x)
            sprite.rotation = math.degrees(aim)
            if keys.held("fire"):
                angles = [world.random.gauss(aim, 0.07) for _ in range(2)]
                fire(world, position, angles, 520, SHOT, "#7df9ff")


class TurretSystem(System):
    """Keeps the turrets up to strength, and fires a ring from each when its Timer says so."""

    def process(self, dt: float) -> None:
        world, random = self.world, self.world.random
        turrets = world.query(Turret, Position, Timer)
        for _, turret, position, timer in turrets:
            if timer.fired:
                angles = [world.time * turret.spin + math.tau * arm / ARMS for arm in range(ARMS)]
                fire(world, position, angles, 70, FLAK, turret.color)
        x, y = random.uniform(100, 1100), random.uniform(100, 700)
        clear = all(math.dist((x, y), (*p,)) > 150 for _, _, p in world.query(Ship, Position))
        if len(turrets) < TURRETS and clear:
            turret = Turret(random.choice(COLORS), random.choice([-0.4, 0.3]))
            sprite = Sprite(TURRET_ART, anchor=(0.5, 0.5), scale=3, z=1)
            hull = Collider(Circle(13), layer=TURRET)
            world.spawn(Position(x, y), hull, sprite, Timer(0.15, repeat=True), turret)


class HudSystem(System):
    """Draws the shield, and starts again when it is gone."""

    def __init__(self, app: App, ship: Ship, label: Text) -> None:
        self.app, self.ship, self.label = app, ship, label

    def process(self, dt: float) -> None:
        bullets = len(self.world.columns(Lifetime))
        self.label.text = f"SCORE {self.ship.score}\n{bullets:,} bullets"
        if self.ship.shield <= 0:
            self.app.switch(build(self.app, self.world.random.randrange(1000)))

    def draw(self, canvas: Canvas) -> None:
        canvas.box(*ARENA, "#5aa9f5")
        canvas.hud.box(10, 10, 5 * max(self.ship.shield, 0), 8, "#7ddf8a", filled=True)
        canvas.hud.box(8, 8, 5 * SHIELD + 4, 12)


def stars(seed: int, brightness: int) -> Image:
    pixels = np.zeros((256, 256, 4), np.uint8)
    pixels[np.random.default_rng(seed).random((256, 256)) < 0.001] = (200, 210, 255, brightness)
    return Image(pixels)


def build(app: App, seed: int = 0) -> World:
    ship, label = Ship(), Text("", hud=True, anchor=(0, 1), shadow=True)
    rules = [TimerSystem(), ShipSystem(), TurretSystem(), LifetimeSystem()]
    view = [HudSystem(app, ship, label), RenderSystem(background="#0d1020", pixel_art=True)]
    world = World([*rules, *physics_systems(gravity=(0, 0)), *view], seed=seed)
    sprite = Sprite(SHIP_ART, anchor=(0.5, 0.5), scale=3, z=2)
    halo = Fill("#7df9ff30", Circle(17), z=1)
    player = world.spawn(*body(600, 400, Circle(3), layer=SHIP), sprite, halo, ship)
    camera = Camera(follow=player, smoothing=0.15, bounds=ARENA)
    sparks = Particles(speed=160, color="white", end_color="#ff6b0000", z=3)
    world.spawn(Position(10, 352), label, camera, sparks, Decoration())
    for depth, brightness in ((0.2, 90), (0.5, 170)):
        layer = Backdrop(stars(brightness, brightness), repeat_y=True, parallax=depth)
        world.spawn(layer, Decoration())

    def hit_turret(event: ContactEvent) -> None:
        turret, (x, y) = world.get(event.b, Turret), world.get(event.b, Position)
        turret.armour -= 1
        sparks.burst(1 if turret.armour else 200, at=(x, y))
        world.despawn(event.a)
        if not turret.armour:
            world.despawn(event.b)
            ship.score, ship.shield = ship.score + 100, min(ship.shield + 3, SHIELD)
            BOOM.play()

    def hit_ship(event: ContactEvent) -> None:
        ship.shield -= 1
        world.despawn(event.a)
        camera.shake(4)
        HURT.play()

    world.on("enter", hit_turret, between=(Lifetime, Turret))
    world.on("enter", hit_ship, between=(Lifetime, Ship))
    return world


if __name__ == "__main__":
    app = App(title="Shooter")
    app.push(build(app))
    app.run()
