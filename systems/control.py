"""From the players' actions to their characters."""

from ecs_dino import System, World, system
from ecs_dino.components import Intent, TopDown

from ..components.control import Controls


class ControlSystem(System):
    """Steers each entity that has `Controls`. List it before the systems that move them."""

    runs = (Controls,)

    def process(self, dt: float) -> None:
        self._press_buttons(dt)
        self._steer_from_above(dt)

    @system
    def _press_buttons(self, controls: Controls, intent: Intent, world: World) -> None:
        actions, player = world.input, controls.player
        intent.move, intent.jump = (
            actions.axis("left", "right", player),
            actions.held("jump", player),
        )
        intent.down, intent.up = actions.held("down", player), actions.held("up", player)

    @system
    def _steer_from_above(self, controls: Controls, mover: TopDown, world: World) -> None:
        mover.move_x = world.input.axis("left", "right", controls.player)
        mover.move_y = world.input.axis("down", "up", controls.player)
