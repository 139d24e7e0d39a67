"""examples/survivors with its full horde: what the game's own code costs beside the physics."""

from collections import defaultdict

from benchmarks.timing import Comparison, Result, race
from ecs_dino import World
from ecs_dino.app import App
from ecs_dino.systems import RenderSystem, physics_systems
from examples.survivors import main as game

SIZES = 5000, 50_000
_PHYSICS = {type(each).__name__ for each in physics_systems()}
_BOLTS_AN_ENEMY = 30 / 5000  # The example's largest volley, for its largest horde.


def battle(count: int) -> World:
    """The arena and the volleys grow with the horde."""
    world = game.build(App(), horde=count, limit=count)
    [(_, hero)] = world.query(game.Hero)
    hero.bolts = max(round(count * _BOLTS_AN_ENEMY), hero.bolts)
    return world


class Meter:
    """Steps a battle, keeps its hero alive, and adds up the seconds of each system."""

    def __init__(self, world: World) -> None:
        self.world, self.steps = world, 0
        self.seconds = defaultdict[str, float](float)
        [(_, self._hero)] = world.query(game.Hero)

    def step(self) -> None:
        self._hero.health, self.world.timings = 100, {}
        self.world.step()
        self.steps += 1
        for name, seconds in self.world.timings.items():
            self.seconds[name] += seconds

    def split(self) -> tuple[float, float]:
        """The mean seconds of the game's own and of the physics. A median would hide the deaths."""
        physics = sum(self.seconds[name] for name in _PHYSICS)
        own = sum(self.seconds.values()) - physics - self.seconds[RenderSystem.__name__]
        return own / self.steps, physics / self.steps


def survivors(scale: float) -> Result:
    """5,000 and 50,000 enemies that steer, take hits, die and respawn"""
    result = Result({})
    for count in (round(size * scale) for size in SIZES):
        world = battle(count)
        warm_up = Meter(world)
        for _ in range(300):  # Until the horde has reached the hero.
            warm_up.step()
        meter, score = Meter(world), world.resources[game.Score]
        kills = score.kills
        race({"step": meter.step})
        own, physics = meter.split()
        deaths = (score.kills - kills) / meter.steps
        times = race({"step": meter.step, "snapshot": world.snapshot}, rounds=4, turn=3)
        for name, seconds in ({"game": own, "physics": physics} | times).items():
            result.seconds[f"{name}, {count:,}"] = seconds
        result.quality[f"game, {count:,}"] = f"{deaths:.1f} deaths a step"
        result.comparisons += [
            Comparison(f"the game's own code, {count:,}, against the physics", physics / own),
            Comparison(f"a snapshot, {count:,}, against a step", times["step"] / times["snapshot"]),
        ]
    return result
