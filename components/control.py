"""Who plays an entity."""

from ecs_dino import checked, component
from ecs_dino.checks import whole
from ecs_dino.components import Intent


@component(requires=(Intent,), sealed=True)
class Controls:
    """`ControlSystem` writes this entity's Intent from the actions left, right, up, down and jump.

    For a `TopDown`, it writes `move_x` and `move_y` too.

    Args:
        player: Whose actions.
    """

    player: int = checked(whole, default=0)
