"""Who plays an entity."""

from typing import Any

from ecs_dino._checks import whole
from ecs_dino.components.character import Intent
from ecs_dino.ecs.component import column, component
from ecs_dino.physics.bodies.parts import OnBody


@component
class Controls(OnBody):
    """`ControlSystem` writes this entity's Intent from the actions left, right, up, down and jump.

    For a `TopDown`, it writes `move_x` and `move_y` too.

    Args:
        player: Whose actions.
    """

    player: int = column(default=0, check=whole)

    def _companions(self, present: dict[type, Any]) -> list[Any]:
        return [] if Intent in present else [Intent()]
