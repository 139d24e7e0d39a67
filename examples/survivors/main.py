"""Outlast a horde of 5,000. WASD moves, the wand fires by itself, and Space calls 1,000 more.

It uses each speed where it pays: a plain `@system` for the one hero, `select` for a step's hits,
and `compiled=True` for what every enemy does in every step.
"""

import math
from dataclasses import dataclass

import numpy as np

from ecs_dino import System, World, component, system
from ecs_dino import components as c
from ecs_dino.app import App
from ecs_dino.geometry import Circle
from ecs_dino.graphics import Canvas, Image
from ecs_dino.systems import LifetimeSystem, RenderSystem, physics_systems

HERO, ENEMY, BOLT, ROCK = 1, 2, 4, 8  # Layers.
CELL, OFF_SCREEN, BOLT_SPEED = 24, 380, 320  # px, px and px/s
INK = {"#": "#d8d8e0", "-": "gray", "o": "#14121f", "w": "white", "b": "#4f7df0", "y": "#ffd98a"}


def art(rows: str) -> Image:
    return Image.from_text(rows.split(), INK)


WIZARD = art("...bb...w ..bbbb..y bbbbbbbb- ..yoyo..- ..yyyy..- .bbwwbbby .bbwwbb.- .bbbbbb.-")
BREEDS = (  # The picture, the radius in px, hit points, and the speed in px/s.
    (art("...ooooo... ..o#ww##o.. .o#w#####o. o###o##o##o o###o##o##o .o-------o."), 5, 2, 32),
    (art("o...o.o...o #o.o#o#o.o# ##o#####o## -###o#o###- o--#####--o .oo-w-w-oo."), 4, 1, 52),
    (art(".ooooooo. o#ww####o o#oo#oo#o o#oo#oo#o o-##o##-o .o#####o. .o#o#o#o."), 9, 12, 24),
)
TINTS = (120, 230, 130), (200, 130, 255), (255, 130, 110)
SPARK = c.Sprite(art(".yyy. ywwwy ywwwy ywwwy .yyy."), anchor=(0.5, 0.5), z=1)


@component
class Hero:
    health: float = 100
    reload: float = 0
    bolts: int = 3


@component
class Enemy:
    breed: int
    hp: float
    speed: float
    flash: float = 0  # The seconds left.


@component
class Bolt:
    """It pierces, and hits each enemy on its way once."""


@dataclass
class Score:
    kills: int = 0


@dataclass
class Horde:
    size: float
    limit: int


class FlowField:
    """For each cell of the arena, the cost of the way to the hero. Enemies run down its slope."""

    def __init__(self, side: int) -> None:
        self.side, self.goal = side, (side / 2, side / 2)
        self.centres = (np.indices((side // CELL, side // CELL)) + 0.5) * CELL
        self.cost = np.ones(self.centres.shape[1:])
        self.distance = np.hypot(*(self.centres - side / 2)) / CELL

    def cell(self, x: float, y: float) -> tuple[int, int]:
        last = len(self.cost) - 2  # So that it has four neighbours.
        return min(max(int(x / CELL), 1), last), min(max(int(y / CELL), 1), last)


@system
def walk(_: Hero, at: c.Position, velocity: c.Velocity, field: FlowField, world: World) -> None:
    x, y = world.input.axis("left", "right"), world.input.axis("down", "up")
    stride = 95 / max(math.hypot(x, y), 1)
    velocity.x = min(max(x * stride, 4 * (CELL - at.x)), 4 * (field.side - CELL - at.x))
    velocity.y = min(max(y * stride, 4 * (CELL - at.y)), 4 * (field.side - CELL - at.y))
    field.goal = at.x, at.y


@system
def shoot(hero: Hero, at: c.Position, score: Score, world: World, dt: float) -> None:
    hero.reload -= dt
    if hero.reload > 0:
        return
    with world.select(Enemy, c.Position) as (_, _, enemy):
        dx, dy = enemy.x - at.x, enemy.y - at.y
    if len(dx) and (squares := dx * dx + dy * dy).min() < 240**2:
        hero.reload, hero.bolts = 0.3, max(hero.bolts, min(math.isqrt(score.kills) // 2, 30))
        aim = math.atan2(dy[squares.argmin()], dx[squares.argmin()])
        angles = aim + (np.arange(hero.bolts) - hero.bolts // 2) * min(0.2, math.tau / hero.bolts)
        body = c.body(0, 0, Circle(3), sensor=True, layer=BOLT, collides_with=ENEMY)
        parts = *body, Bolt(), c.Lifetime(0.6), SPARK
        velocities = np.stack([np.cos(angles), np.sin(angles)], axis=1) * BOLT_SPEED
        world.spawn_many([(at.x, at.y)] * hero.bolts, *parts, velocities=velocities)


@system(compiled=True)
def flow(field: FlowField) -> None:
    """One sweep a step is enough to keep up with the hero."""
    far, goal = field.distance, field.cell(*field.goal)
    for i in range(1, len(far) - 1):
        for j in range(1, len(far) - 1):
            a, b = min(far[i - 1, j], far[i + 1, j]), min(far[i, j - 1], far[i, j + 1])
            cost = field.cost[i, j]
            gap = min(abs(a - b), cost)  # The eikonal equation, upwind.
            step = (gap + math.sqrt(2 * cost * cost - gap * gap)) / 2
            far[i, j] = 0 if (i, j) == goal else min(a, b) + step


@system(compiled=True)
def steer(enemy: Enemy, at: c.Position, velocity: c.Velocity, field: FlowField, dt: float) -> None:
    far, (i, j) = field.distance, field.cell(at.x, at.y)
    x, y = far[i - 1, j] - far[i + 1, j], far[i, j - 1] - far[i, j + 1]
    if far[i, j] < 2:  # Closer than cells can tell.
        x, y = field.goal[0] - at.x, field.goal[1] - at.y
    pace = enemy.speed / max(math.hypot(x, y), 1e-9)
    velocity.x += (x * pace - velocity.x) * 5 * dt
    velocity.y += (y * pace - velocity.y) * 5 * dt


@system(compiled=True)
def animate(enemy: Enemy, sprite: c.Sprite, entity: int, world: World) -> None:
    enemy.flash = max(enemy.flash - world.dt, 0)
    sprite.tint = (255, 255, 255) if enemy.flash else TINTS[enemy.breed]
    sprite.rotation = 8 * math.sin(world.time * 9 + entity)


@system
def take_hits(score: Score, sparks: c.Particles, world: World) -> None:
    _, struck, normals = world.events_between(Bolt, Enemy)
    if len(struck):
        with world.select(Enemy, c.Velocity) as (entities, enemy, velocity):
            rows = np.searchsorted(entities, struck)
            np.subtract.at(enemy.hp, rows, 1)  # Unlike -=, it counts each hit on one enemy.
            enemy.flash[rows] = 0.12
            velocity.x[rows], velocity.y[rows] = -90 * normals.T
            dead = entities[enemy.hp <= 0].tolist()
        for entity in dead:
            x, y = world.get(entity, c.Position)
            sparks.burst(8, at=(x, y))
        score.kills += len(dead)
        world.despawn(*dead)


@system
def get_bitten(hero: Hero, sprite: c.Sprite, entity: int, world: World, dt: float) -> None:
    biters = sum(world.has(other, Enemy) for other in world.touching(entity))
    hero.health = min(hero.health + (2 - 10 * biters) * dt, 100)
    sprite.tint = "#ff5050" if biters else "white"
    if hero.health <= 0:
        world.despawn(entity)


@system
def respawn(horde: Horde, field: FlowField, world: World, dt: float) -> None:
    horde.size = min(horde.size + 40 * dt + 1000 * world.input.pressed("jump"), horde.limit)
    with world.select(Enemy) as (entities, _):
        missing = int(horde.size) - len(entities)
    for _ in range(missing):
        x, y = world.random.uniform(0, field.side), world.random.uniform(0, field.side)
        if math.dist((x, y), field.goal) > OFF_SCREEN and field.cost[field.cell(x, y)] == 1:
            [breed] = world.random.choices(range(3), weights=(12, 12, 1))
            image, radius, hp, speed = BREEDS[breed]
            body = c.body(x, y, Circle(radius), layer=ENEMY, mass=radius**2)
            sprite = c.Sprite(image, anchor=(0.5, 0.5), scale=radius // 4)
            world.spawn(*body, sprite, Enemy(breed, hp * 2 ** (world.time // 25), speed))


class Hud(System):
    def draw(self, canvas: Canvas) -> None:
        world, hud = self.world, canvas.hud
        kills, enemies = world.resources[Score].kills, len(world.query(Enemy))
        hud.box(0, 336, 640, 24, "#14121fd0", filled=True)
        hud.text(f"{kills:,} SLAIN", 8, 346, size=16, anchor=(0, 0.5))
        hud.text(f"{enemies:,} ALIVE", 632, 346, size=16, anchor=(1, 0.5))
        for _, hero in world.query(Hero):
            hud.box(270, 344, hero.health, 8, "#ff5d73", filled=True)
            hud.box(268, 342, 104, 12)
        if not world.query(Hero):
            hud.text("OVERRUN! PRESS ENTER", 320, 348, "#ffd98a", anchor=(0.5, 0.5))


def build(app: App, horde: int = 400, limit: int = 5000, seed: int = 0) -> World:
    before, after = (walk, shoot, flow, steer), (take_hits, get_bitten, respawn, animate)
    physics, view = physics_systems(gravity=(0, 0)), RenderSystem(pixel_art=True, sort_by_y=True)
    world = World([*before, *physics, *after, LifetimeSystem(), Hud(), view], seed=seed)
    rng = np.random.default_rng(seed)
    field = FlowField(side := max(round(math.sqrt(limit) * 24), 3 * OFF_SCREEN))
    sparks = c.Particles(speed=70, size=2, color="#fff2c0", end_color="#ff5d7300", z=2)
    for resource in (field, Score(), Horde(horde, limit)):
        world.resources[type(resource)] = resource
    for x, y in rng.uniform(0, side, (side**2 // 70_000, 2)):
        if math.dist((x, y), field.goal) > 90:
            rock = c.Collider(Circle(radius := rng.uniform(16, 36)), layer=ROCK)
            world.spawn(c.Position(x, y), rock, c.Static(), c.Fill("#4b5568", z=-1))
            world.spawn(c.Position(x - 2, y + 4), c.Fill("#6b768c", Circle(radius - 5), z=-0.5))
            field.cost[np.hypot(field.centres[0] - x, field.centres[1] - y) < radius + 6] = 4
    wizard = c.Sprite(WIZARD, anchor=(0.5, 0.4), scale=2)
    hero = world.spawn(*c.body(*field.goal, Circle(6), layer=HERO, mass=400), wizard, Hero())
    grass = rng.choice([(24, 36, 38), (27, 41, 41), (38, 60, 52)], (64, 64), p=(0.7, 0.28, 0.02))
    ground = c.Backdrop(Image(grass.astype(np.uint8)), repeat_y=True, scale=4, z=-2)
    camera = c.Camera(follow=hero, smoothing=0.1, bounds=(0, 0, side, side))
    world.spawn(c.Position(0, 0), ground, camera, sparks, c.Decoration())

    @system
    def restart(world: World) -> None:
        if world.input.pressed("confirm") and not world.exists(hero):
            app.switch(build(app, horde, limit, seed + 1))

    world.systems.insert(0, restart)
    return world


if __name__ == "__main__":
    app = App(title="Survivors")
    app.push(build(app))
    app.run()
