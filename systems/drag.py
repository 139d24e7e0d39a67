"""Picking bodies up with the mouse."""

from ecs_dino import System, World
from ecs_dino.checks import ALL_LAYERS, layer_bits
from ecs_dino.components import DragJoint, Kinematic, PrevPosition, Static


class DragSystem(System):
    """Lets the mouse drag any dynamic body, by a `DragJoint`. List it before the physics.

    Args:
        button: The action or control that holds on.
        layers: It picks up only colliders on these.

    Attributes:
        joint: The entity of the joint while something is held, and else None.
    """

    precompiles = (World.query_point, DragJoint)

    def __init__(self, button: str = "mouse_left", layers: int = ALL_LAYERS) -> None:
        self.button, self.layers = button, layer_bits("layers", layers)
        self.joint: int | None = None

    def process(self, dt: float) -> None:
        world, mouse = self.world, self.world.input.mouse
        if self.joint is not None:
            if world.input.held(self.button) and world.has(self.joint, DragJoint):
                world.get(self.joint, DragJoint).target = mouse
                return
            world.despawn(self.joint)
            self.joint = None
        if world.input.pressed(self.button):
            for entity in reversed(world.query_point(mouse, layers=self.layers)):
                is_fixed = world.has(entity, Static) or world.has(entity, Kinematic)
                if world.has(entity, PrevPosition) and not is_fixed:
                    self.joint = world.spawn(DragJoint(entity, mouse))
                    return
