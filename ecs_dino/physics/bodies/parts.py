"""The bases of the components that make up a body, or belong to one."""

from typing import TYPE_CHECKING, Any, ClassVar

from ecs_dino.ecs.stored import SpellChecked, Stored
from ecs_dino.ecs.tables import Held
from ecs_dino.geometry import Shape
from ecs_dino.jit.records import Array
from ecs_dino.physics.bodies.body import COLLIDER, POSITION, SPINS, Body
from ecs_dino.physics.bodies.table import BodySlot, BodyTable


class BodyPart(Stored):
    """A component whose numbers lie in the body row."""

    _shared_dtype, _copies_share, _homes = Body.dtype, True, (BodySlot, BodyTable)
    _flag: ClassVar[int] = 0  # Its bit of `Body.has`, if kernels must tell that it is there.

    @classmethod
    def _is_in(cls, table: BodyTable, rows: Array) -> Array | None:
        return table.columns["has"][rows] & cls._flag != 0 if cls._flag else None


class OnBody(SpellChecked):
    """A component with a table of its own, whose rows name the entity's body row."""

    _link_name, _copies_share = "body", True
    _flag: ClassVar[int] = 0

    if TYPE_CHECKING:
        body: int


class CharacterBase(OnBody):
    """Makes its entity a character, which has a second, lower shape."""

    if TYPE_CHECKING:
        ducking: bool

    def _ducked(self, shape: Shape) -> Shape:
        raise NotImplementedError


def flag_of(kind: type) -> int:
    """A type's bit of `Body.has`, or 0. A game's own component may use the name `_flag` too."""
    return kind._flag if issubclass(kind, BodyPart | OnBody) else 0


def refresh_shapes(held: Held) -> None:
    """Give a body the shapes that its Collider and Character call for."""
    flagged = {flag_of(type(component)): component for component in held.values()}
    if COLLIDER in flagged and POSITION in flagged:
        character = next((each for each in held.values() if isinstance(each, CharacterBase)), None)
        slot: Any = flagged[COLLIDER]._slot
        roots = pooled_shapes(slot.table, flagged[COLLIDER], character, slot.has)
        slot.table.set_shapes(slot, roots)


def pooled_shapes(
    table: BodyTable, collider: Any, character: CharacterBase | None, has: int
) -> tuple[int, int, int]:
    """The roots in the pool of a body's shape now, when it stands and when it ducks."""
    pool = table.shapes
    if pool.is_due(len(table.slots)):
        table.collect_shapes()
    if has & SPINS:
        pool.note_change()
    standing = pool.root(shape := collider._unturned() if has & SPINS else collider.placed_shape)
    if character is None:
        return standing, standing, standing
    ducking = pool.root(character._ducked(shape))
    return ducking if character.ducking else standing, standing, ducking
