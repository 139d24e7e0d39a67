"""Endless terrain, made a chunk at a time."""

import functools
import random
from dataclasses import dataclass
from typing import Any

from ecs_dino import System, World, system, uncompiled
from ecs_dino.checks import finite, fraction, non_negative, positive
from ecs_dino.components import Collider, Position, Scrolling, Static, View
from ecs_dino.geometry import Box
from ecs_dino.terrain import PerlinNoise1D

from ..components.terrain import Terrain

MAX_CHUNKS = 10_000  # For one view in one step.
_noise = functools.lru_cache(maxsize=64)(PerlinNoise1D)


class Chunk:
    """What a `Terrain`'s generator is given: where to build, and the means to.

    Attributes:
        x: The chunk's left edge.
        y: The bottom of the view.
        index: Its number in the course, from 0.
        seed: That of the Terrain.
        view: The View that it is for.
    """

    def __init__(self, world: World, entity: int) -> None:
        terrain, self.view = world.get(entity, Terrain), world.get(entity, View)
        self.x, self.y = terrain.cursor, self.view.y
        self.index, self.seed = terrain.chunks, terrain.seed
        self._world, self._entity = world, entity

    @functools.cached_property
    def random(self) -> random.Random:
        """Random numbers that depend on the seed and the index alone."""
        return random.Random(self.index << 64 | self.seed % 2**64)

    def spawn(self, *components: Any) -> int:
        """As `world.spawn`, for an entity that goes when the view has passed its collider.

        One with no collider goes when the view is `behind` px past its Position.
        """
        reach = 0.0
        for component in components:
            if isinstance(component, Collider):
                reach = component.placed_shape.bounds[2]
        return self._world.spawn(*components, Scrolling(self._entity, reach))


@dataclass(frozen=True)
class PerlinChunks:
    """The default generator: level blocks at noisy heights, floating platforms and cacti.

    Cacti are sensors that stand on the ground, never next to a gap or to each other. The first
    three chunks are bare.

    Args:
        width: Of a chunk, in px.
        height: The mean height of the ground above the bottom of the view.
        relief: From the lowest ground to the highest.
        platform_threshold: A second noise, from -0.5 to 0.5, makes a platform in place of the
            ground when it is above this.
        cactus_share: The chance of a cactus where one may stand.
    """

    width: float = 200.0
    height: float = 50.0
    relief: float = 80.0
    platform_threshold: float = 0.3
    cactus_share: float = 0.3

    def __post_init__(self) -> None:
        positive("PerlinChunks.width", self.width)
        finite("PerlinChunks.height", self.height)
        non_negative("PerlinChunks.relief", self.relief)
        finite("PerlinChunks.platform_threshold", self.platform_threshold)
        fraction("PerlinChunks.cactus_share", self.cactus_share)

    def __call__(self, chunk: Chunk) -> float:
        index, width = chunk.index, self.width
        # The noise is 0 at every integer, so the samples fall between them.
        top = chunk.y + self.height + self.relief * _noise(chunk.seed)(index * 0.23 + 0.115)
        if self._is_platform(chunk.seed, index):
            length = round(width * chunk.random.uniform(0.4, 0.8)) or width
            slab = Collider(Box(length, 12, offset=(0, -12)), one_way=True)
            chunk.spawn(Position(chunk.x + (width - length) / 2, top), slab, Static())
            return width
        depth = self.relief + 100
        block = Collider(Box(width, depth, offset=(0, -depth)))
        chunk.spawn(Position(chunk.x, top), block, Static())
        if self._wants_cactus(chunk.seed, index) and not (
            self._wants_cactus(chunk.seed, index - 1)
            or self._is_platform(chunk.seed, index - 1)
            or self._is_platform(chunk.seed, index + 1)
        ):
            cactus = Collider(Box(20, 40), sensor=True)
            chunk.spawn(Position(chunk.x + width / 2 - 10, top), cactus, Static())
        return width

    def _is_platform(self, seed: int, index: int) -> bool:
        return index > 2 and _noise(seed + 1)(index * 0.37 + 0.185) > self.platform_threshold

    def _wants_cactus(self, seed: int, index: int) -> bool:
        return index > 2 and random.Random(f"{seed} {index}").random() < self.cactus_share


class TerrainSystem(System):
    """Calls each `Terrain`'s generator until there are chunks well ahead of its `View`."""

    runs = (Terrain,)

    def process(self, dt: float) -> None:
        self._short: list[int] = []
        self._find_short(dt)
        for entity in vars(self).pop("_short"):  # It is no part of the state.
            self._fill(entity)

    @system(compiled=True)
    def _find_short(self, view: View, terrain: Terrain, entity: int) -> None:
        if _is_short(view, terrain):
            self._note_short(entity)

    @uncompiled
    def _note_short(self, entity: int) -> None:
        self._short.append(entity)

    def _fill(self, entity: int) -> None:
        view, terrain = self.world.get(entity, View), self.world.get(entity, Terrain)
        generator = PerlinChunks() if terrain.generator is None else terrain.generator
        for _ in range(MAX_CHUNKS):
            if not _is_short(view, terrain):
                return
            width = generator(Chunk(self.world, entity))
            terrain.cursor += positive("The width that a Terrain's generator returns", width)
            terrain.chunks += 1
        raise ValueError(
            f"The View of entity {entity} needs over {MAX_CHUNKS:,} chunks at once; make wider "
            f"chunks, or start Terrain.cursor (now {terrain.cursor:g}) near View.x ({view.x:g})."
        )


def _is_short(view: View, terrain: Terrain) -> bool:
    return terrain.cursor - terrain.ahead < view.x + view.width
