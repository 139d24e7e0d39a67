"""From the players' actions to their characters."""

from ecs_dino.components import Controls, Intent
from ecs_dino.ecs.system import System
from ecs_dino.ecs.tables import Tables


class ControlSystem(System):
    """Writes the Intent of each entity that has `Controls`. List it before `CharacterSystem`."""

    def process(self, dt: float) -> None:
        tables, actions = self.world.resources[Tables], self.world.input
        joined = tables.join(Controls, Intent)
        if not len(joined):
            return
        players, intents = tables.rows(Controls)["player"][joined[:, 0]], tables.rows(Intent)
        for player in set(players.tolist()):
            rows = joined[players == player, 1]
            intents["move"][rows] = actions.axis("left", "right", player)
            for button in ("jump", "down", "up"):
                intents[button][rows] = actions.held(button, player)
