"""Every scene by name. Each takes a share of its full size, and its docstring is its title."""

from collections.abc import Callable

from benchmarks import growth, masks, rigid, tiles
from benchmarks.timing import Result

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
    )
}
