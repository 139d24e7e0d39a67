"""Which tween has each field in the present step."""

from typing import TYPE_CHECKING, Any

from ecs_dino import Resource
from ecs_dino.components import Kinematic, Velocity

if TYPE_CHECKING:
    from ecs_dino import World


class Claims(Resource):
    """It is empty between steps, and so no part of the state.

    Attributes:
        holders: The tween that wrote each field, by the id of the target and the field's name.
        arrivals: Each entity whose Position has reached the end of a tween, with the axis.
    """

    presentation, saved = True, False

    def __init__(self) -> None:
        self.holders: dict[tuple[int, str], Any] = {}
        self.arrivals: list[tuple[int, str]] = []

    def begin_step(self, world: "World") -> None:
        """The last step may have raised."""
        self.holders, self.arrivals = {}, []

    def end_step(self, world: "World") -> None:
        """Only now can a body stop, since its velocity is what takes it the last of the way."""
        for entity, axis in self.arrivals:
            if world.has(entity, Velocity) and not world.has(entity, Kinematic):
                setattr(world.get(entity, Velocity), axis, 0.0)
        self.begin_step(world)
