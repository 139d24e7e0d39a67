"""The runner as a simulation: any number of courses and dinos in one world, with no drawing."""

import dataclasses
import functools
import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecs_dino import World, precompile
from ecs_dino.components import (
    AutoRun,
    Character,
    Intent,
    Position,
    Scrolling,
    Static,
    Terrain,
    View,
)
from ecs_dino.lookahead import motion
from ecs_dino.runner.course import Course
from ecs_dino.runner.layout import (
    DOWN,
    DT,
    FIRST_LANE,
    JUMP,
    LANE_HEIGHT,
    LEAD,
    MAX_LANES,
    PX_PER_POINT,
    WIDTH,
)
from ecs_dino.runner.observation import Observer
from ecs_dino.runner.rules import Dino, RulesSystem, dino
from ecs_dino.runner.tuning import Tuning
from ecs_dino.systems import (
    CharacterSystem,
    JumpAISystem,
    ScrollSystem,
    TerrainSystem,
    physics_systems,
)

Array = NDArray[Any]
_AHEAD = 96  # px of terrain past the screen.
_FEW = 8  # Dinos that are quicker to reach one by one.


@dataclass(frozen=True)
class Result:
    """How a run went: what `--json` prints. `cause` is None while the dino lives."""

    seed: int
    steps: int
    score: int
    jumps: int
    alive: bool
    cause: str | None
    state_hash: str = ""

    def as_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)


class Pose(NamedTuple):
    """A dino as it is drawn, from the start of its course and the bottom of the screen."""

    x: float
    y: float
    grounded: bool = True
    ducking: bool = False
    jumps: int = 0
    cause: str | None = None

    @property
    def score(self) -> int:
        """The points for having run this far."""
        return int(score_at(self.x))


def score_at(x: Any) -> Any:
    return (x - LEAD + 1e-6) // PX_PER_POINT


class Game:
    """The runner, without a window.

    All that changes is in `world`, so `world.snapshot()` and `world.restore()` cover a game.

    Args:
        seeds: One seed, or one for each course, up to 1,024.
        tuning: None is the default.
        dinos: How many run on each course. They pass through each other. Arrays have a row for
            each dino, course by course.
        broad_phase: As for `physics_systems`.

    Attributes:
        world: The World.
        views: The entity of each course.
        dinos: The entity of each dino.
    """

    def __init__(
        self, seeds: int | Iterable[int] = 0, tuning: Tuning | None = None, *,
        dinos: int = 1, broad_phase: str = "grid",
    ) -> None:  # fmt: skip
        listed = [_seed(seed) for seed in seeds] if isinstance(seeds, Iterable) else [_seed(seeds)]
        if not 1 <= len(listed) <= MAX_LANES:
            raise ValueError(f"A Game holds from 1 to {MAX_LANES:,} courses, not {len(listed):,}.")
        if operator.index(dinos) < 0:
            raise ValueError(f"dinos must be 0 or more, got {dinos}.")
        self.tuning = tuning or Tuning()
        self._terrain, self._each = TerrainSystem(), dinos
        physics = _physics(self.tuning.gravity, broad_phase)
        self.world = World([ScrollSystem(), self._terrain, *physics, RulesSystem()], DT)
        load_kernels(broad_phase)
        self.views = np.array([self._add_lane(lane) for lane in range(len(listed))], np.int64)
        self.dinos = np.array([self.world.spawn() for _ in range(len(listed) * dinos)], np.int64)
        self.restart(range(len(listed)), listed)

    def _add_lane(self, lane: int) -> int:
        view = View(0, FIRST_LANE + lane * LANE_HEIGHT, WIDTH, top_speed=self.tuning.top_speed)
        return self.world.spawn(view, Terrain(ahead=_AHEAD))

    def restart(self, courses: Sequence[int], seeds: Sequence[int]) -> None:
        """Begin some courses afresh, each with a seed. The others go on."""
        world, tuning = self.world, self.tuning
        starts = list(zip(courses, map(_seed, seeds), strict=True))
        if not all(0 <= course < len(self.views) for course in courses):
            raise IndexError(f"Courses are from 0 to {len(self.views) - 1}, got {courses!r}.")
        pieces = world.columns(Scrolling)
        stale = pieces["entity"][self._is_among(pieces["course"], self.views[list(courses)])]
        with world:
            world.despawn(*stale.tolist())
            for course, seed in starts:
                # Written in place: new components would have the systems join their tables again.
                owner = int(self.views[course])
                view, terrain = world.get(owner, View), world.get(owner, Terrain)
                view.x, view.speed, view.acceleration = 0, tuning.start_speed, tuning.acceleration
                terrain.generator, terrain.seed = Course(seed, tuning), seed
                terrain.cursor = terrain.chunks = 0
                for entity in self.dinos[course * self._each : (course + 1) * self._each].tolist():
                    if world.has(entity, Static):
                        world.remove(entity, Static)
                    world.add(entity, *dino(owner, view.y, tuning))
                    world.get(entity, Dino).began = world.steps
            self._terrain.process(DT)

    def step(self, buttons: ArrayLike | None = 0) -> None:
        """Run one step with these buttons held: `JUMP`, `DOWN` or 0, for all dinos or for each.

        None leaves each `Intent` to the systems.
        """
        if type(buttons) is int and len(self.dinos) <= _FEW:
            for entity in self.dinos.tolist():
                intent = self.world.get(entity, Intent)
                intent.jump, intent.down = buttons & JUMP != 0, buttons & DOWN != 0
        elif buttons is not None:
            held = np.asarray(buttons)
            if held.dtype.kind not in "iub" or held.shape not in ((), self.dinos.shape):
                raise ValueError(
                    f"buttons must be one or {len(self.dinos)} whole numbers, got {buttons!r}."
                )
            intents, rows = self._table(Intent)
            intents["jump"][rows], intents["down"][rows] = held & JUMP, held & DOWN
        self.world.step()

    @property
    def buttons(self) -> Array:
        """What each dino held in the last step."""
        intents, rows = self._table(Intent)
        return np.asarray(intents["jump"][rows] * JUMP + intents["down"][rows] * DOWN, np.uint8)

    @property
    def alive(self) -> Array:
        """A bool for each dino."""
        return self._is_among(self.dinos, self.world.columns(AutoRun)["entity"])

    @property
    def scores(self) -> Array:
        """A point for every 40 px that each dino has run."""
        return np.asarray(score_at(motion(self.world, self.dinos)[0][:, 0]), np.int64)

    def observe(self) -> Array:
        """What each dino sees, as a float32 array with a row of 19 numbers.

        They are its speed and its upward speed in 1,000 px/s, whether it is grounded and whether
        it is ducking. Then come five for each of the next three obstacles on screen: the seconds
        until it is reached and until it is passed, its bottom and its top above the feet in
        100 px, and whether it is a pit. Where there is no obstacle they are 2, 2, 0, 0, 0.
        All are clipped to the range from -4 to 4.
        """
        return self._observer.observe()

    @functools.cached_property
    def _observer(self) -> Observer:
        return Observer(self.world, self.dinos)

    def pose(self, index: int = 0) -> Pose:
        """Where one dino is, and what it is doing."""
        world, entity = self.world, int(self.dinos[index])
        place, me = world.get(entity, Position), world.get(entity, Character)
        run = world.get(entity, Dino)
        lane = (index + len(self.dinos) if index < 0 else index) // self._each
        y = place.y - FIRST_LANE - lane * LANE_HEIGHT
        return Pose(place.x, y, me.grounded, me.ducking, run.jumps, run.cause)

    def seed(self, course: int = 0) -> int:
        return self.world.get(int(self.views[course]), Terrain).seed

    def result(self, index: int = 0) -> Result:
        """How one dino's run has gone. Only a game of one dino gives a `state_hash`."""
        pose, run = self.pose(index), self.world.get(int(self.dinos[index]), Dino)
        steps = (self.world.steps if run.ended is None else run.ended) - run.began
        return Result(
            self.seed(index // self._each), steps, pose.score, run.jumps,
            run.cause is None, run.cause, self.world.state_hash() if len(self.dinos) == 1 else "",
        )  # fmt: skip

    def _is_among(self, entities: Array, chosen: Array) -> Array:
        """A quick `np.isin` that finds only views and dinos, which have the first ids."""
        is_chosen = np.zeros(len(self.views) + len(self.dinos) + 2, bool)
        is_chosen.put(chosen, True, mode="clip")
        is_chosen[-1] = False
        return is_chosen.take(entities, mode="clip")

    def _table(self, kind: type) -> tuple[Array, Array]:
        """A component's columns, and each dino's row in them."""
        table = self.world.columns(kind)
        # The dinos were spawned before whatever else has this component.
        return table, table["entity"].argsort(kind="stable")[: len(self.dinos)]


def _physics(gravity: float, broad_phase: str) -> list[Any]:
    """Not `platformer_systems`, whose paths and enemies would lengthen the first start."""
    pull, verlet, *collision = physics_systems((0, -gravity), broad_phase)
    return [pull, verlet, CharacterSystem(), *collision]


@functools.cache
def load_kernels(
    broad_phase: str = "grid", *, window: str | None = None, reflex: bool = False
) -> None:
    """Compile on all cores, once, rather than kernel by kernel in mid-game."""
    systems = [
        ScrollSystem(),
        TerrainSystem(),
        *[JumpAISystem()] * reflex,
        *_physics(0, broad_phase),
    ]
    precompile(World([*systems, RulesSystem()]), window=window)


def fits_in_64_bits(seed: int) -> bool:
    return -(2**63) <= seed < 2**64


def _seed(value: Any) -> int:
    try:
        seed = operator.index(value)
    except TypeError:
        raise TypeError(f"A seed must be a whole number, got {value!r}.") from None
    if not fits_in_64_bits(seed):
        raise ValueError(f"A seed must fit in 64 bits, got {seed}.")
    return seed
