"""The broad phase."""

from ecs_dino.checks import unknown
from ecs_dino.physics import Pairs
from ecs_dino.physics.collision import broad, pairing
from ecs_dino.physics.collision.pairing import IndexFactory, Pairing
from ecs_dino.spatial import BSPTree, Grid, Index, Quadtree
from ecs_dino.world.system import System

_INDEXES: dict[str, IndexFactory] = {"grid": Grid, "quadtree": Quadtree, "bsp": BSPTree}


class BroadPhaseSystem(System):
    """Finds the colliders whose paths come close in this step, and stores them as `Pairs`.

    Moving bodies go through the chosen index. Static ones enter a tree of their own, once.
    The choice changes the speed and never the result.

    Args:
        broad_phase: "grid", "quadtree", "bsp", or any callable that builds an `Index` from boxes.
    """

    provides = (Pairs,)

    def __init__(self, broad_phase: str | IndexFactory = "grid") -> None:
        self.broad_phase = broad_phase

    @property
    def broad_phase(self) -> str | IndexFactory:
        return self._choice

    @broad_phase.setter
    def broad_phase(self, choice: str | IndexFactory) -> None:
        if not callable(choice) and not (isinstance(choice, str) and choice in _INDEXES):
            raise unknown("broad phase", choice, _INDEXES)
        self._choice = choice

    @property
    def index(self) -> Index | None:
        """The index of the moving bodies, as of the last step."""
        return self.world.resources[Pairing].index

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """The pairs of entities that the last step found, each with the lower first, sorted."""
        return sorted(
            (min(pair), max(pair)) for pair in self.world.resources[Pairs].entities.tolist()
        )

    @property
    def precompiles(self) -> tuple[object, ...]:  # type: ignore[override]
        """Of the indexes, only the one that it uses."""
        return broad, pairing, self._index_factory

    @property
    def _index_factory(self) -> IndexFactory:
        return _INDEXES[self._choice] if isinstance(self._choice, str) else self._choice

    def process(self, dt: float) -> None:
        resources = self.world.resources
        resources[Pairs] = resources[Pairing].find(self._index_factory)

    def __getstate__(self) -> None:
        """The choice of index is no part of the simulation's state."""
