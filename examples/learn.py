"""Teach a paddle to keep a ball up, by policy gradient, and save the learning curve as a picture.

python examples/learn.py            # needs Gymnasium: pip install '.[gym]'
python examples/learn.py --watch    # and then watch it play
"""
# Quick run: --rounds 2 --games 2

import argparse
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from rich.progress import track

from ecs_dino import ContactEvent, World, precompile
from ecs_dino.components import Collider, Fill, Kinematic, Position, Static, body
from ecs_dino.geometry import Box, Circle
from ecs_dino.gym import GameEnv
from ecs_dino.systems import RenderSystem, physics_systems

Array = NDArray[Any]
WIDTH, HEIGHT = 400, 300
PADDLE, BALL = 1, 2  # Entities are numbered in the order that they are spawned.
STEPS, DISCOUNT, RATE = 100, 0.9, 0.5  # A round has this many actions in each game.


def build(seed: int) -> World:
    world = World([*physics_systems(gravity=(0, -900)), RenderSystem((WIDTH, HEIGHT))], seed=seed)
    bat, draw = Collider(Box(60, 10, offset=(-30, 0))), world.random.uniform
    world.spawn(Position(WIDTH / 2, 20), Kinematic(), bat, Fill("#5aa9f5"))
    ball = body(draw(100, 300), 250, Circle(8), restitution=1)
    world.spawn(*ball, Fill("#ffe15a"), velocity=(draw(-100, 100), 0))
    for x in (-40, WIDTH):
        world.spawn(Position(x, -100), Collider(Box(40, 600)), Static())

    def kick(event: ContactEvent) -> None:
        world.set_velocity(BALL, draw(-200, 200), 550)

    world.on("enter", kick, between=(PADDLE, BALL))
    return world


def act(world: World, action: int) -> None:
    """0 is left, 1 is still and 2 is right."""
    x = world.get(PADDLE, Position).x
    is_stopped = (action == 0 and x < 30) or (action == 2 and x > WIDTH - 30)
    world.set_velocity(PADDLE, 0 if is_stopped else (action - 1) * 300, 0)


def observe(world: World) -> list[float]:
    (x, y), (vx, vy) = world.get(BALL, Position), world.velocity(BALL)
    return [(x - world.get(PADDLE, Position).x) / 50, y / HEIGHT, vx / 200, vy / 550]


def reward(world: World) -> tuple[float, bool]:
    """1 for a hit, and -1 for the miss that ends the game."""
    if world.get(BALL, Position).y < 10:
        return -1, True
    return sum(e.kind == "enter" and {e.a, e.b} == {PADDLE, BALL} for e in world.events), False


def train(env: GameEnv, rounds: int, games: int) -> tuple[Array, list[float]]:
    """REINFORCE for a linear policy. Returns its weights, and the share of balls hit each round."""
    envs = gymnasium.make_vec(env.spec, games, vector_kwargs={"autoreset_mode": "SameStep"})
    random, weights, curve = np.random.default_rng(0), np.zeros((4, 3)), []
    seen, _ = envs.reset(seed=0)
    for _ in track(range(rounds), "Training"):
        memory = []
        for _ in range(STEPS):
            odds = np.exp(seen @ weights)
            actions = (odds / random.exponential(size=odds.shape)).argmax(axis=1)  # Draws by odds.
            surprise = np.eye(3)[actions] - odds / odds.sum(axis=1, keepdims=True)
            slope = seen[:, :, None] * surprise[:, None, :]  # Of the log of that action's chance.
            seen, rewards, terminated, truncated, _ = envs.step(actions)
            memory.append((slope, rewards, terminated | truncated))
        slopes, rewards, ended = map(np.array, zip(*memory, strict=True))
        returns = rewards.copy()
        for step in reversed(range(STEPS - 1)):
            returns[step] += DISCOUNT * returns[step + 1] * ~ended[step]
        gradient = np.tensordot(returns - returns.mean(), slopes, 2)
        weights += RATE * gradient / (np.linalg.norm(gradient) + 1e-9)
        curve.append(float(np.mean(rewards[rewards != 0] > 0)))
    envs.close()
    return weights, curve


def save_curve(curve: list[float], path: str) -> None:
    picture = Image.new("RGB", (640, 360), "white")
    pen, xs = ImageDraw.Draw(picture), np.linspace(60, 610, len(curve))
    pen.text((60, 12), "Share of balls hit, in each round of training", "black", font_size=16)
    for share in np.linspace(0, 1, 5):
        pen.line([(60, y := 320 - 270 * share), (610, y)], "#dddddd")
        pen.text((52, y), f"{share:.0%}", "black", anchor="rm", font_size=13)
    for number in {1, *range(10, len(curve) + 1, 10 * (len(curve) // 100 + 1))}:
        pen.text((xs[number - 1], 328), str(number), "black", anchor="mt", font_size=13)
    pen.line(list(zip(xs, 320 - 270 * np.array(curve), strict=True)), "#2a6fc9", 3, "curve")
    picture.save(path)


def main() -> None:
    parser = argparse.ArgumentParser(description="Teach a paddle to keep a ball up.")
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--games", type=int, default=8, help="played side by side")
    parser.add_argument("--curve", default="learning-curve.png", help="the picture to write")
    parser.add_argument("--watch", action="store_true", help="play one game in a window at the end")
    options = parser.parse_args()

    precompile(build(0))
    env = GameEnv(build, act, observe, reward, action_space=3, frame_skip=4, max_episode_steps=300)
    weights, curve = train(env, options.rounds, options.games)
    save_curve(curve, options.curve)
    print(f"It hit {curve[0]:.0%} of balls at first, and {curve[-1]:.0%} last: see {options.curve}")
    if options.watch:
        with gymnasium.make(env.spec, render_mode="human") as shown:
            seen, is_over = shown.reset()[0], False
            while not is_over:
                seen, _, terminated, truncated, _ = shown.step((seen @ weights).argmax())
                is_over = terminated or truncated


if __name__ == "__main__":
    main()
