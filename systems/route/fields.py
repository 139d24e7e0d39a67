"""The flow fields that groups of followers share."""

from collections.abc import Sequence
from typing import NamedTuple

from ecs_dino import World
from ecs_dino.checks import Point
from ecs_dino.components import Position
from ecs_dino.routes import FlowField, RouteGrid

from ...components.route import NO_TARGET

MAX_FIELD_CELLS = 128_000_000  # In all the fields of one step. Each takes four bytes.
_SPARE_GRIDS = 8  # Kept though no follower needs them: a spinning box's width comes and goes.


class Build(NamedTuple):
    """What decides where a follower fits."""

    radius: float
    layer: int
    collides_with: int


class Group(NamedTuple):
    target: int
    goal: Point
    build: Build


class SharedFields:
    """Keeps grids and fields from step to step, so that they are seldom searched again."""

    def __init__(self, world: World, cell_size: float, bounds: Sequence[float] | None) -> None:
        self.settings = world, cell_size, bounds
        self._grids: dict[Build, RouteGrid] = {}
        self._fields: dict[Group, FlowField] = {}

    def of(self, groups: list[Group]) -> list[FlowField | None]:
        """For each, its field with the goal up to date, or None if the goal is nowhere."""
        grids = self._grids_for({group.build for group in groups})
        if (cells := sum(grids[group.build].cell_count for group in groups)) > MAX_FIELD_CELLS:
            raise ValueError(
                f"RouteSystem: {len(groups):,} flow fields would have {cells:,} cells, and the "
                f"limit is {MAX_FIELD_CELLS:,}. Share goals, or give it a larger cell_size."
            )
        before, self._fields = self._fields, {}
        # A point that has moved makes a new group, but is often in the same cell.
        spare = {group.build: before[group] for group in before.keys() - set(groups)}
        for group in groups:
            grid = grids[group.build]
            is_point = group.target == NO_TARGET
            goal = grid.nearest(group.goal) if is_point else self._middle(group.target)
            if goal is not None:
                field = before.get(group) or spare.pop(group.build, None) or grid.flow_field(goal)
                self._fields[group], field.goal = field, goal
        return list(map(self._fields.get, groups))

    def _grids_for(self, builds: set[Build]) -> dict[Build, RouteGrid]:
        world, size, bounds = self.settings
        if len(self._grids) > len(builds) + _SPARE_GRIDS:
            self._grids, self._fields = {}, {}
        for build in builds - self._grids.keys():
            self._grids[build] = RouteGrid(world, size, bounds=bounds, **build._asdict())
        return self._grids

    def _middle(self, entity: int) -> Point | None:
        if not (world := self.settings[0]).has(entity, Position):
            return None
        left, bottom, right, top = world.bounds(entity)
        return (left + right) / 2, (bottom + top) / 2
