"""A reflex that jumps."""

from typing import ClassVar

from ecs_dino import checked, component
from ecs_dino.checks import ALL_LAYERS, layer_bits, positive


@component(sealed=True)
class JumpAI:
    """Has `JumpAISystem` press this Character's jump button when an obstacle is near.

    It is a source of input, as a keyboard is, so hashes and snapshots leave it out.

    Args:
        window: How far ahead it looks, in seconds at its run speed.
        layers: The layers that obstacles are on.
    """

    presentation: ClassVar[bool] = True

    window: float = checked(positive, default=0.2)
    layers: int = checked(layer_bits, default=ALL_LAYERS)
