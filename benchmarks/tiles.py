"""Characters and rays in a large tile level."""

import math
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.timing import OURS, Comparison, Result, available, race
from ecs_dino import World
from ecs_dino.components import Character, Collider, Intent, Position
from ecs_dino.geometry import Box
from ecs_dino.geometry.mask import rectangles
from ecs_dino.levels import ascii_level
from ecs_dino.systems import platformer_systems

TILE, STOREY, WIDTH, HEIGHT, SPEED = 32, 6, 20, 28, 120
Cells = NDArray[np.bool_]


def layout(tiles: int) -> Cells:
    """Storeys with floors two tiles thick and blocks to turn at. Row 0 is the lowest."""
    storeys = max(round(math.sqrt(tiles / 40)), 2)
    columns = math.ceil(tiles / storeys / 2.08)
    solid = np.zeros((storeys * STOREY, columns), bool)
    solid[0::STOREY] = solid[1::STOREY] = solid[:, 0] = solid[:, -1] = True
    solid[2::STOREY] |= np.random.default_rng(1).random((storeys, columns)) < 0.08
    return solid


def _starts(solid: Cells, count: int) -> NDArray[np.float64]:
    free = np.argwhere(~solid[2::STOREY])
    storeys, columns = np.random.default_rng(2).choice(free, count).T
    return np.asarray(np.stack([columns, storeys * STOREY + 2], axis=1) * TILE, float)


def _our_level(solid: Cells) -> World:
    world = World(platformer_systems())
    ascii_level(world, ["".join(row) for row in np.where(solid[::-1], "#", ".")], tile_size=TILE)
    return world


class OurWalkers:
    def __init__(self, solid: Cells, count: int) -> None:
        self.world = _our_level(solid)
        parts = Collider(Box(WIDTH, HEIGHT)), Character(SPEED), Intent(move=1)
        self.walkers = self.world.spawn_many(_starts(solid, count), *parts)

    def step(self) -> None:
        self.world.step()
        self.world.columns(Intent)["move"][self.world.columns(Character)["blocked"] != 0] *= -1

    def feet(self) -> list[float]:
        return [self.world.get(walker, Position).y for walker in self.walkers]


class ArcadeWalkers:
    def __init__(self, solid: Cells, count: int) -> None:
        import arcade

        walls: Any = arcade.SpriteList(use_spatial_hash=True, lazy=True)
        for row, column in np.argwhere(solid).tolist():
            walls.append(
                arcade.SpriteSolidColor(TILE, TILE, (column + 0.5) * TILE, (row + 0.5) * TILE)
            )
        self.engines = []
        for x, y in _starts(solid, count).tolist():
            walker = arcade.SpriteSolidColor(WIDTH, HEIGHT, x + WIDTH / 2, y + HEIGHT / 2)
            walker.change_x = SPEED / 60
            self.engines.append(arcade.PhysicsEnginePlatformer(walker, walls=walls))

    def step(self) -> None:
        for engine in self.engines:
            walker = engine.player_sprite
            before = walker.center_x
            engine.update()
            if walker.center_x == before:
                walker.change_x *= -1

    def feet(self) -> list[float]:
        return [engine.player_sprite.bottom for engine in self.engines]


def level(scale: float) -> Result:
    """1,000 walking characters on 100,000 tiles"""
    count, solid, larger = round(1000 * scale), layout(round(100_000 * scale)), f"{OURS}, 10x tiles"
    crowds: dict[str, OurWalkers | ArcadeWalkers] = available(
        {
            OURS: partial(OurWalkers, solid, count),
            larger: partial(OurWalkers, layout(round(1_000_000 * scale)), count),
            "Arcade": partial(ArcadeWalkers, solid, count),
        }
    )
    steps = {name: crowd.step for name, crowd in crowds.items()}
    race(steps, rounds=1)
    result = Result(race(steps, rounds=8))
    for name, crowd in crowds.items():
        astray = np.abs(np.array(crowd.feet()) % (STOREY * TILE) - 2 * TILE) > 1
        result.quality[name] = f"{astray.sum()} off their floor"
    result.against("Arcade")
    growth = result.seconds[larger] / result.seconds[OURS]
    result.comparisons.append(Comparison("time for 10x the tiles", growth, is_growth=True))
    return result


def _our_rays(solid: Cells, starts: Any, ends: Any) -> Any:
    world = _our_level(solid)
    return lambda: world.raycast_many(starts, ends).distance


def _pymunk_rays(solid: Cells, starts: Any, ends: Any) -> Any:
    """With the same merged boxes, which are far fewer than the tiles."""
    import pymunk

    space, everything = pymunk.Space(), pymunk.ShapeFilter()
    boxes = rectangles(solid) * TILE
    for x0, y0, x1, y1 in np.random.default_rng(0).permutation(boxes).tolist():
        space.add(pymunk.Poly(space.static_body, [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]))
    rays = list(zip(map(tuple, starts.tolist()), map(tuple, ends.tolist()), strict=True))

    def cast() -> list[float]:
        hits = (space.segment_query_first(start, end, 0, everything) for start, end in rays)
        return [hit.alpha * RAY_LENGTH if hit else math.inf for hit in hits]

    return cast


RAY_LENGTH = 400


def rays(scale: float) -> Result:
    """10,000 casts of 400 px in that level"""
    solid, count, rng = (
        layout(round(100_000 * scale)),
        round(10_000 * scale),
        np.random.default_rng(3),
    )
    starts = _starts(solid, count) + rng.uniform(1, TILE - 1, (count, 2))
    angles = rng.uniform(0, 2 * math.pi, count)
    scene = solid, starts, starts + RAY_LENGTH * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    casts = available({OURS: partial(_our_rays, *scene), "pymunk": partial(_pymunk_rays, *scene)})
    distances = {name: np.array(cast()) for name, cast in casts.items()}
    result = Result(race(casts, turn=2))
    for name, found in distances.items():
        hits = found[np.isfinite(found)]
        result.quality[name] = f"{len(hits)} hits, mean {hits.mean():.3f} px"
    result.against("pymunk")
    return result
