"""From the players' actions to their characters."""

from ecs_dino.components import Controls, Intent, TopDown
from ecs_dino.ecs.system import System
from ecs_dino.ecs.tables import Tables


class ControlSystem(System):
    """Steers each entity that has `Controls`. List it before the systems that move them."""

    runs = (Controls,)

    def process(self, dt: float) -> None:
        actions = self.world.input
        if not self.world.resources[Tables].count(Controls):  # Even an empty selection costs.
            return
        with self.world.select(Controls, Intent) as (_, controls, intent):
            for player in set(controls.player.tolist()):
                theirs = controls.player == player
                intent.move[theirs] = actions.axis("left", "right", player)
                for button in ("jump", "down", "up"):
                    getattr(intent, button)[theirs] = actions.held(button, player)
        if self.world.resources[Tables].count(TopDown):
            for _, who, mover in self.world.query(Controls, TopDown):
                mover.move_x = actions.axis("left", "right", who.player)
                mover.move_y = actions.axis("down", "up", who.player)
