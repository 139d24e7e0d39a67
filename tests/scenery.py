"""Short ways to set a scene."""

from ecs_dino.components import Character, Collider, Intent, Position, Static
from ecs_dino.geometry import Box, Polygon


def block(world, x, y, w, h, *others, **collider):
    """A static box, or with other components, a box that has those in place of Static."""
    return world.spawn(Position(x, y), Collider(Box(w, h), **collider), *(others or [Static()]))


def floor(world, **collider):
    """Ground with its top at y=0."""
    return block(world, -5000, -50, 10_000, 50, **collider)


def slope(world, *points):
    return world.spawn(Position(0, 0), Collider(Polygon(points)), Static())


def where(world, entity):
    return tuple(world.get(entity, Position))


class Hero:
    """A character 16 wide and 24 high that reaches full speed at once."""

    def __init__(self, world, x, y, *others, shape=None, **tuning):
        self.world, self.position, self.intent = world, Position(x, y), Intent()
        self.character = Character(**{"acceleration_time": 0, "jump_height": 100, **tuning})
        collider = Collider(shape or Box(16, 24))
        self.id = world.spawn(self.position, collider, self.character, self.intent, *others)

    def hold(self, steps, move=0, jump=False, down=False, up=False):
        """Step with these buttons held, and return (x, y, grounded) after each step."""
        intent, track = self.intent, []
        intent.move, intent.jump, intent.down, intent.up = move, jump, down, up
        for _ in range(steps):
            self.world.step()
            track.append((*self.position, self.character.grounded))
        return track

    def peak(self, steps, **buttons):
        return max(y for _, y, _ in self.hold(steps, **buttons))

    @property
    def xy(self):
        return tuple(self.position)
