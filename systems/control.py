"""From the players' actions to their characters."""

from ecs_dino.components import Controls, Intent
from ecs_dino.ecs.system import System
from ecs_dino.ecs.tables import Tables


class ControlSystem(System):
    """Writes the Intent of each entity that has `Controls`. List it before `CharacterSystem`."""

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
