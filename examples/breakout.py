"""Breakout. Left and right move the paddle, Space serves, P pauses."""

import math
from dataclasses import dataclass

from ecs_dino import ContactEvent, System, World
from ecs_dino.app import App
from ecs_dino.audio import Sound
from ecs_dino.components import (
    Collider,
    Decoration,
    Fill,
    Kinematic,
    Particles,
    Position,
    Static,
    Text,
    body,
)
from ecs_dino.geometry import Box, Circle
from ecs_dino.systems import RenderSystem, physics_systems

WIDTH, HEIGHT, WALL = 640, 360, 12
PADDLE_WIDTH, PADDLE_SPEED, BALL_SPEED = 80, 460, 290
ROWS = ["#5aa9f5", "#57d6c0", "#7ddf8a", "#ffe15a", "#ffa552", "#ff6b6b"]
BOUNCE, SMASH = Sound.tone(330, 0.06), Sound.tone(660, 0.1, to=990)
MISS = Sound.tone(220, 0.4, "saw", to=60)


@dataclass
class Brick:
    points: int


@dataclass
class Paddle:
    score: int = 0
    lives: int = 3


@dataclass
class Ball:
    served: bool = False


class PaddleSystem(System):
    """Steers the paddle, and stops it at the walls."""

    def process(self, dt: float) -> None:
        for entity, _, position in self.world.query(Paddle, Position):
            wanted = position.x + self.world.input.axis("left", "right") * PADDLE_SPEED * dt
            room = WALL + PADDLE_WIDTH / 2
            x = min(max(wanted, room), WIDTH - room)
            self.world.set_velocity(entity, (x - position.x) / dt, 0)


class BallSystem(System):
    """Holds the ball until it is served, and takes a life when it is lost."""

    def process(self, dt: float) -> None:
        world = self.world
        paddle_entity, paddle, rest = world.single(Paddle, Position)
        for entity, ball, position in world.query(Ball, Position):
            if position.y < -20:
                paddle.lives, ball.served = paddle.lives - 1, False
                RenderSystem.of(world).camera.shake(6)
                MISS.play()
            if not ball.served:
                world.teleport(entity, rest.x, rest.y + 18)
                world.set_velocity(entity, *world.velocity(paddle_entity))
                if world.input.pressed("confirm"):
                    ball.served = True
                    launch(world, entity, world.random.uniform(-0.4, 0.4))
            elif abs(world.velocity(entity)[1]) < BALL_SPEED / 5:  # Too flat to come back soon.
                vx, vy = world.velocity(entity)
                world.set_velocity(entity, vx, math.copysign(BALL_SPEED / 4, vy))


class RefereeSystem(System):
    """Shows the score, and pauses or ends the game."""

    def __init__(self, app: App, label: Text) -> None:
        self.app, self.label = app, label

    def process(self, dt: float) -> None:
        _, paddle = self.world.single(Paddle)
        self.label.text = f"SCORE {paddle.score:04}     LIVES {paddle.lives}"
        if paddle.lives == 0 or not self.world.query(Brick):
            self.app.switch(build(self.app))
            verdict = "YOU WIN" if paddle.lives else "GAME OVER"
            self.app.push(notice(self.app, f"{verdict}: {paddle.score}"), overlay=True)
        elif self.world.input.pressed("pause"):
            self.app.push(notice(self.app, "PAUSED"), overlay=True)


class DismissSystem(System):
    def __init__(self, app: App) -> None:
        self.app = app

    def process(self, dt: float) -> None:
        if self.world.input.pressed("confirm") or self.world.input.pressed("pause"):
            self.app.pop()


def launch(world: World, ball: int, lean: float) -> None:
    """Send the ball upwards, `lean` radians to the right."""
    world.set_velocity(ball, BALL_SPEED * math.sin(lean), BALL_SPEED * math.cos(lean))


def notice(app: App, words: str) -> World:
    world = World([DismissSystem(app), RenderSystem(background="#000000a0")])
    world.spawn(Position(WIDTH / 2, 150), Text(words, size=32, anchor=(0.5, 0), shadow=True))
    world.spawn(Position(WIDTH / 2, 115), Text("press Space", anchor=(0.5, 0)))
    return world


def build(app: App) -> World:
    label = Text("", hud=True, anchor=(0.5, 1))
    rules = [PaddleSystem(), BallSystem(), RefereeSystem(app, label)]
    world = World([*rules, *physics_systems(gravity=(0, 0)), RenderSystem((WIDTH, HEIGHT))])
    world.spawn(Position(WIDTH / 2, HEIGHT - 6), label, Decoration())
    side, roof = Box(WALL + 20, HEIGHT + 60), Box(WIDTH, 60)
    for x, y, shape in [(-20, -60, side), (WIDTH - WALL, -60, side), (0, HEIGHT - 28, roof)]:
        world.spawn(Position(x, y), Collider(shape), Static(), Fill("#38425c"))
    for row, color in enumerate(ROWS):
        for x in range(26, WIDTH - 42, 42):
            place, brick = Position(x + 1, 200 + row * 16), Brick(10 * (row + 1))
            world.spawn(place, Collider(Box(40, 14)), Static(), Fill(color), brick)
    paddle, bat = Paddle(), Collider(Box(PADDLE_WIDTH, 10, offset=(-PADDLE_WIDTH / 2, 0)))
    world.spawn(Position(WIDTH / 2, 20), Kinematic(), bat, Fill("#e8ecf5"), paddle)
    trail = Particles(rate=60, speed=0, lifetime=0.25, size=6, end_size=0, color="#ffffff60")
    world.spawn(*body(WIDTH / 2, 38, Circle(5), restitution=1), Fill("white"), trail, Ball())
    shards = {color: Particles(color=color, speed=130, gravity=(0, -500)) for color in ROWS}
    for emitter in shards.values():
        world.spawn(emitter, Decoration())

    def smash(event: ContactEvent) -> None:
        paddle.score += world.get(event.b, Brick).points
        x, y = world.get(event.b, Position)
        shards[str(world.get(event.b, Fill).color)].burst(24, at=(x + 20, y + 7))
        world.despawn(event.b)
        SMASH.play()

    def aim(event: ContactEvent) -> None:
        off_centre = world.get(event.a, Position).x - world.get(event.b, Position).x
        launch(world, event.a, 2 * off_centre / PADDLE_WIDTH)
        BOUNCE.play()

    world.on("enter", smash, between=(Ball, Brick))
    world.on("enter", aim, between=(Ball, Paddle))
    return world


if __name__ == "__main__":
    app = App(title="Breakout")
    app.push(build(app))
    app.run()
