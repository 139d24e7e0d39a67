"""From the players' actions to their characters."""

from ecs_dino.components import Controls, Intent
from ecs_dino.ecs.system import System


class ControlSystem(System):
    """Writes the Intent of each entity that has `Controls`. List it before `CharacterSystem`."""

    def process(self, dt: float) -> None:
        actions = self.world.input
        with self.world.select(Controls, Intent) as (entities, controls, intent):
            for player in set(controls.player.tolist()) if len(entities) else ():
                theirs = controls.player == player
                intent.move[theirs] = actions.axis("left", "right", player)
                for button in ("jump", "down", "up"):
                    getattr(intent, button)[theirs] = actions.held(button, player)
