"""Every scene by name. Each takes a share of its full size, and its docstring is its title."""

import argparse
from collections.abc import Callable

from benchmarks import (
    bigger_games,
    games,
    growth,
    labels,
    lights,
    masks,
    rigid,
    routes,
    rules,
    spinning,
    sprites,
    state,
    survivors,
    tiles,
    vector_environment,
)
from benchmarks.timing import OURS, Result


def moving_sprites(scale: float) -> Result:
    """10,000 moving sprites of 16 px"""
    result, timings = (
        Result({}),
        sprites.measure(round(10_000 * scale), frames=round(60 * scale) + 1),
    )
    for part in ("update", "frame"):
        for name, timing in timings.items():
            result.seconds[f"{name} {part}"] = getattr(timing, part)
            result.quality[f"{name} frame"] = f"{timing.mismatch:.2%} of pixels differ"
        result.against(f"pyglet {part}", ours=f"{OURS} {part}")
        result.against(f"pygame-ce {part}", ours=f"{OURS} {part}")
    return result


SCENES: dict[str, Callable[[float], Result]] = {
    scene.__name__: scene
    for scene in (
        *games.SCENES,
        rigid.swarm,
        rigid.pile,
        rigid.mixed,
        rigid.churn,
        rigid.small,
        spinning.pyramid,
        spinning.plain_pyramid,
        spinning.one_spin,
        spinning.tumbler,
        spinning.net,
        spinning.chain,
        spinning.rope,
        spinning.asleep,
        tiles.level,
        tiles.rays,
        masks.masks,
        labels.labels,
        *lights.SCENES,
        growth.scale,
        growth.layouts,
        rules.rules,
        survivors.survivors,
        routes.routes,
        *state.SCENES,
        *bigger_games.SCENES,
        vector_environment.vector,
    )
} | {"sprites": moving_sprites}


def parse_options(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Parse the command line, with the choice of scenes and their size added to `parser`."""
    parser.add_argument("scenes", nargs="*", metavar="SCENE", help=", ".join(SCENES))
    parser.add_argument("--scale", type=float, help="shrink every scene, down to 0.01")
    options = parser.parse_intermixed_args()
    if unknown := set(options.scenes) - set(SCENES):
        parser.error(f"no scene {', '.join(sorted(unknown))}; choose from {', '.join(SCENES)}")
    if options.scale is not None and not 0.01 <= options.scale <= 10:
        parser.error(f"--scale must be from 0.01 to 10, got {options.scale}")
    return options
