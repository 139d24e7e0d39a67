"""Evolve a small neural network that plays the runner, with the whole population on screen.

    python examples/evolve.py               # watch; hold F to hurry
    python examples/evolve.py --no-window   # train at full speed

Each generation runs new courses. At the end the result plays courses that it has never seen,
beside the reflex AI.
"""
# Quick run: --generations 1 --population 8 --courses 1 --steps 200 --trials 2

import argparse
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_dino import System
from ecs_dino.app import App
from ecs_dino.runner import Game, Stage, sweep

Array = NDArray[Any]
INPUTS, HIDDEN, ACTIONS = 9, 12, 3  # It sees its own state, and the nearest obstacle.
GENES = (INPUTS + 1) * HIDDEN + (HIDDEN + 1) * ACTIONS
# Bring each input to about -1 to 1, with the moments before a jump spread widest.
CENTRE = np.array([0.6, 0, 0.5, 0, 0.2, 0.35, 0.2, 0.6, 0])
SCALE = np.array([3, 1.5, 2, 1, 6, 4, 3, 2, 1])


def decide(genomes: Array, observations: Array) -> Array:
    """An action for each row of (courses, genomes, 19) observations."""
    split = (INPUTS + 1) * HIDDEN
    first = genomes[:, :split].reshape(-1, INPUTS + 1, HIDDEN)
    second = genomes[:, split:].reshape(-1, HIDDEN + 1, ACTIONS)
    inputs = np.clip((observations[..., :INPUTS] - CENTRE) * SCALE, -2, 2).swapaxes(0, 1)
    hidden = np.tanh(inputs @ first[:, 1:] + first[:, :1])
    actions: Array = (hidden @ second[:, 1:] + second[:, :1]).argmax(axis=-1).T
    return actions


class Evolution:
    """Keeps the best eighth of each generation, and fills the rest with their mutated children."""

    def __init__(self, population: int, courses: int, steps: int) -> None:
        self.random = np.random.default_rng(0)
        self.genomes = self.random.normal(0, 0.5, (population, GENES))
        self.courses, self.steps, self.generation = courses, steps, 0

    def run(self, generations: int) -> Iterator[Game]:
        """Yields the game after each of its steps."""
        while self.generation < generations:
            self.generation += 1
            # Training seeds start at a million; the trial uses the lowest.
            seeds = self.random.integers(10**6, 10**9, self.courses).tolist()
            game = Game(seeds, dinos=len(self.genomes))
            while game.world.steps < self.steps and game.alive.any():
                observations = game.observe().reshape(self.courses, len(self.genomes), -1)
                game.step(decide(self.genomes, observations).ravel())
                yield game
            self.breed(game.scores.reshape(self.courses, -1).mean(axis=0))

    def breed(self, fitness: Array) -> None:
        print(f"generation {self.generation}: best {fitness.max():.0f}, mean {fitness.mean():.0f}")
        count = len(self.genomes)
        parents = self.genomes[np.argsort(-fitness, kind="stable")[: max(count // 8, 1)]]
        children = parents[self.random.integers(len(parents), size=count - len(parents))]
        strength = self.random.choice([0.05, 0.15, 0.4], (len(children), 1))
        children += self.random.normal(0, strength, children.shape)
        self.genomes = np.concatenate([parents, children])

    def champion(self, observation: Array) -> int:
        """A policy, as `ecs-dino --ai module:function` takes."""
        return int(decide(self.genomes[:1], observation[None, None])[0, 0])


class Show(System):
    """Steps the evolution, and puts the first of its courses on the stage."""

    def __init__(self, evolution: Evolution, games: Iterator[Game]) -> None:
        self.evolution, self.games, self.stage = evolution, games, Stage()
        self.alive = len(evolution.genomes)
        self.stage.world.systems.insert(0, self)
        self.app = App(self.stage.world, title="Evolution", window_size=(960, 540))

    def process(self, dt: float) -> None:
        # Hurry also while only the unseen courses have dinos left.
        for _ in range(10 if self.world.input.held("f") or not self.alive else 1):
            game = next(self.games, None)
        if game is None:
            self.app.quit()
            return
        self.alive = int(game.alive[: len(self.evolution.genomes)].sum())
        self.stage.caption = f"GENERATION {self.evolution.generation}\n{self.alive} RUNNING"
        self.stage.show(game)


def main() -> None:
    parser = argparse.ArgumentParser(description="Evolve a network that plays the runner.")
    parser.add_argument("--no-window", action="store_true", help="train at full speed")
    parser.add_argument("--generations", type=int, default=8)
    parser.add_argument("--population", type=int, default=64)
    parser.add_argument("--courses", type=int, default=3, help="in each generation")
    parser.add_argument("--steps", type=int, default=10_800, help="the most for one run")
    parser.add_argument("--trials", type=int, default=100, help="unseen courses at the end")
    options = parser.parse_args()

    evolution = Evolution(options.population, options.courses, options.steps)
    games = evolution.run(options.generations)
    next(games)  # Compiles, before there is a window.
    began = time.perf_counter()
    if options.no_window:
        for _ in games:
            pass
    else:
        Show(evolution, games).app.run()
    print(f"trained for {time.perf_counter() - began:.0f} s")
    seeds, steps = range(options.trials), options.steps
    trials = {"reflex": sweep(seeds, "reflex", steps, jobs=1)}
    trials["evolved"] = sweep(seeds, evolution.champion, steps, jobs=1)
    for name, results in trials.items():
        score, alive = np.median([r.score for r in results]), sum(r.alive for r in results)
        print(f"{name}: median score {score:.0f}; survived {alive} of {len(seeds)} unseen courses")


if __name__ == "__main__":
    main()
