"""Every scene by name. Each takes a share of its full size, and its docstring is its title."""

from collections.abc import Callable

from benchmarks import growth, masks, rigid, sprites, tiles, vector_environment
from benchmarks.timing import OURS, Comparison, Result


def moving_sprites(scale: float) -> Result:
    """10,000 moving sprites of 16 px"""
    result, timings = (
        Result({}),
        sprites.measure(round(10_000 * scale), frames=round(60 * scale) + 1),
    )
    for part, target in (("update", 100), ("frame", 2.5)):
        for name, timing in timings.items():
            result.seconds[f"{name} {part}"] = getattr(timing, part)
            result.quality[f"{name} frame"] = f"{timing.mismatch:.2%} of pixels differ"
        result.against(f"pyglet {part}", target, ours=f"{OURS} {part}")
        result.against(f"pygame-ce {part}", ours=f"{OURS} {part}")
    return result


def vector(scale: float) -> Result:
    """1,024 courses in the vector environment, for each step of one course"""
    result = Result({})
    for policy, rates in vector_environment.measure(
        round(1024 * scale), round(200 * scale)
    ).items():
        result.seconds |= {f"{kind}, {policy}": 1 / rates[kind] for kind in ("vector", "one")}
        result.comparisons.append(Comparison(f"against one, {policy}", rates["ratio"], 20))
    return result


SCENES: dict[str, Callable[[float], Result]] = {
    scene.__name__: scene
    for scene in (
        rigid.swarm,
        rigid.pile,
        rigid.mixed,
        rigid.churn,
        rigid.small,
        tiles.level,
        tiles.rays,
        masks.masks,
        growth.scale,
        growth.layouts,
        vector,
    )
} | {"sprites": moving_sprites}
