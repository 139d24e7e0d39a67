"""Scrolling."""

from ecs_dino import System, World, system
from ecs_dino.components import Character, Intent, Position

from ..components.scroll import AutoRun, Scrolling, View

CATCH_UP = 1.25  # A runner that was held up regains its place at this multiple of the view's speed.


class ScrollSystem(System):
    """Advances each `View`, paces its `AutoRun` characters and despawns what falls behind it.

    Nothing static moves: the view and its runners travel through the world. List this before
    the physics.
    """

    runs = (Scrolling,)

    def process(self, dt: float) -> None:
        self._advance(dt)
        self._keep_pace(dt)
        self._clear_away(dt)
        self._clear_away_at_origin(dt)

    @system(compiled=True)
    def _advance(self, view: View, dt: float) -> None:
        """Exact for constant acceleration, so that a view's place depends on the time alone."""
        gain = min(view.acceleration * dt, max(view.top_speed - view.speed, 0.0))
        gaining = gain / view.acceleration if gain > 0 else 0.0
        view.x += view.speed * dt + gain * (dt - gaining / 2)
        view.speed += gain

    @system(compiled=True)
    def _keep_pace(
        self, run: AutoRun, at: Position, runner: Character, intent: Intent, world: World
    ) -> None:
        if world.has(run.course, View):
            view = world.get(run.course, View)
            wanted = (view.x + run.lead - at.x) / world.dt
            runner.run_speed, intent.move = min(max(wanted, 0.0), view.speed * CATCH_UP), 1.0

    @system(compiled=True)
    def _clear_away(self, item: Scrolling, at: Position, entity: int, world: World) -> None:
        if _is_left_behind(world, item, at.x):
            world.despawn(entity)

    @system(compiled=True, without=Position)
    def _clear_away_at_origin(self, item: Scrolling, entity: int, world: World) -> None:
        if _is_left_behind(world, item, 0.0):
            world.despawn(entity)


def _is_left_behind(world: World, item: Scrolling, x: float) -> bool:
    if not world.has(item.course, View):
        return True
    view = world.get(item.course, View)
    return x + item.reach < view.x - view.behind
