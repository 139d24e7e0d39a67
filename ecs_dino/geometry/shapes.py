"""The vector shapes. A shape never changes, so any number of colliders can share one."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ecs_dino._tolerances import MAX_NESTING, MAX_PIECES, MAX_VERTICES
from ecs_dino.checks import Point, finite, point, point_array, positive
from ecs_dino.geometry.outline import convex_parts
from ecs_dino.geometry.pieces import Baked, box_piece, circle_piece, polygon_piece, unite
from ecs_dino.geometry.turning import Balance, balance_of
from ecs_dino.geometry.unions import PieceTree
from ecs_dino.jit.arithmetic import cos_sin
from ecs_dino.jit.records import Array

ORIGIN = (0.0, 0.0)


class Shape(ABC):
    """Base of every shape.

    Attributes:
        offset: Where the shape sits relative to its position.
    """

    offset: Point
    _key: tuple[Any, ...]  # Equal for equal shapes, and made of plain values.
    _nesting = 0
    _belongs_in = "Collider"
    _never_changes = _can_turn = True
    _is_small = True  # Baking it cannot run into a limit.

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        """Left, bottom, right and top, relative to the shape's position."""
        x0, y0, x1, y1 = self._baked.pieces[0].item()[:4]
        return x0, y0, x1, y1

    def moved(self, dx: float, dy: float) -> Self:
        """This shape with (dx, dy) added to its offset."""
        return self._at((self.offset[0] + dx, self.offset[1] + dy))

    def rotated(self, degrees: float) -> "Shape":
        """This shape turned anticlockwise about its position. A Mask cannot turn."""
        degrees = finite("rotation", degrees) % 360
        if degrees == 0:
            return self
        cos, sin = cos_sin(degrees)
        return self._mapped(np.array([[cos, sin], [0 - sin, cos]]))

    def flipped(self, x: bool = False, y: bool = False) -> "Shape":
        """This shape mirrored within its own bounds, as a sprite is."""
        if not (x or y):
            return self
        left, bottom, right, top = self.bounds
        mirrored = self._mapped(np.diag([-1.0 if x else 1.0, -1.0 if y else 1.0]))
        return mirrored.moved(left + right if x else 0, bottom + top if y else 0)

    @cached_property
    def _baked(self) -> Baked:
        return self._bake()

    @cached_property
    def _balance(self) -> Balance:
        pieces, vertices = (each.view(np.recarray) for each in self._baked)
        return Balance(*map(float, balance_of(PieceTree(pieces, vertices, 0), len(pieces))))

    @abstractmethod
    def _bake(self) -> Baked: ...

    @abstractmethod
    def _at(self, offset: Point) -> Self: ...

    @abstractmethod
    def _mapped(self, matrix: Array) -> "Shape":
        """The shape after each point p becomes `p @ matrix`, a rotation or a reflection."""

    def _describe(self, arguments: str) -> str:
        offset = "" if self.offset == ORIGIN else f", offset={self.offset}"
        return f"{type(self).__name__}({arguments}{offset})"

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"A shape cannot change its {name}; give the Collider a new shape.")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Shape) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    @classmethod
    def _from_save(cls, **fields: Any) -> Self:
        return cls(**fields)

    def __hashed__(self) -> tuple[Any, ...]:
        return self._key

    def __deepcopy__(self, memo: Any) -> Self:
        return self


def checked_shape(name: str, value: Any) -> Shape:
    if Shape not in type(value).__mro__:  # A quarter of the time of `isinstance` for an ABC.
        raise TypeError(f"{name} must be a shape, such as Box(16, 16), got {value!r}.")
    return value  # type: ignore[no-any-return]


class Box(Shape):
    """A rectangle `w` wide and `h` high that extends up and right from its position."""

    w: float
    h: float

    def __init__(self, w: float, h: float, *, offset: Point = ORIGIN) -> None:
        w, h = positive("Box width", w), positive("Box height", h)
        offset = offset if offset is ORIGIN else point("Box offset", offset)
        vars(self).update(w=w, h=h, offset=offset, _key=("Box", w, h, offset))

    def _to_save(self) -> dict[str, Any]:
        return {"w": self.w, "h": self.h, "offset": self.offset}

    def _bake(self) -> Baked:
        x, y = self.offset
        return box_piece(x, y, x + self.w, y + self.h)

    def _at(self, offset: Point) -> Self:
        return type(self)(self.w, self.h, offset=offset)

    def _mapped(self, matrix: Array) -> Shape:
        corners = np.array([(0, 0), (self.w, 0), (self.w, self.h), (0, self.h)]) + self.offset
        if np.count_nonzero(matrix) > 2:
            return Polygon._from_parts(corners, [corners], matrix)
        w, h = np.abs((self.w, self.h) @ matrix)
        return Box(w, h, offset=(corners @ matrix).min(axis=0))

    def __repr__(self) -> str:
        return self._describe(f"{self.w:g}, {self.h:g}")


class Circle(Shape):
    """A circle of radius `r`, centred on its position."""

    r: float

    def __init__(self, r: float, *, offset: Point = ORIGIN) -> None:
        r = positive("Circle radius", r)
        offset = offset if offset is ORIGIN else point("Circle offset", offset)
        vars(self).update(r=r, offset=offset, _key=("Circle", r, offset))

    def _to_save(self) -> dict[str, Any]:
        return {"r": self.r, "offset": self.offset}

    def _bake(self) -> Baked:
        return circle_piece(self.offset, self.r)

    def _at(self, offset: Point) -> Self:
        return type(self)(self.r, offset=offset)

    def _mapped(self, matrix: Array) -> Shape:
        return self._at(tuple(_transformed(np.array(self.offset), matrix)))

    def __repr__(self) -> str:
        return self._describe(f"{self.r:g}")


class Polygon(Shape):
    """A convex or concave outline, in either winding, relative to its position.

    Repeated and collinear points are harmless. The outline must not cross or touch itself.
    """

    points: tuple[Point, ...]
    _parts: list[Array]

    def __init__(self, points: ArrayLike, *, offset: Point = ORIGIN) -> None:
        outline = point_array("Polygon points", points).copy()
        if len(outline) > MAX_VERTICES:
            raise ValueError(
                f"Polygon: {len(outline):,} points is past the limit of {MAX_VERTICES:,}; "
                "simplify the outline or split it into a Compound."
            )
        self._set(outline, convex_parts(outline), point("Polygon offset", offset))

    def _set(self, outline: Array, parts: list[Array], offset: Point) -> None:
        points = tuple(map(tuple, outline.tolist()))
        key = ("Polygon", outline.tobytes(), offset)
        vars(self).update(points=points, offset=offset, _parts=parts, _key=key)

    @classmethod
    def _from_parts(cls, outline: Array, parts: list[Array], matrix: Array) -> Self:
        """Skips the checks and the split, which a rigid map cannot change."""
        winding = 1 if matrix[0, 0] * matrix[1, 1] > matrix[0, 1] * matrix[1, 0] else -1
        polygon = cls.__new__(cls)
        mapped = [_transformed(part, matrix)[::winding] for part in parts]
        polygon._set(_transformed(outline, matrix), mapped, ORIGIN)
        return polygon

    def _to_save(self) -> dict[str, Any]:
        return {"points": self.points, "parts": tuple(self._parts), "offset": self.offset}

    @classmethod
    def _from_save(cls, **fields: Any) -> Self:
        """With the same parts: a turned outline might split in another way."""
        outline, *parts = (point_array("Polygon", p) for p in (fields["points"], *fields["parts"]))
        if not parts or min(map(len, parts)) < 3:
            raise ValueError("Polygon: each part needs three points.")
        polygon = cls.__new__(cls)
        polygon._set(outline, parts, point("Polygon offset", fields["offset"]))
        return polygon

    def _bake(self) -> Baked:
        pieces = [polygon_piece(part + self.offset) for part in self._parts]
        return pieces[0] if len(pieces) == 1 else unite(pieces)

    def _at(self, offset: Point) -> Self:
        polygon = type(self).__new__(type(self))
        polygon._set(np.array(self.points), self._parts, point("Polygon offset", offset))
        return polygon

    def _mapped(self, matrix: Array) -> Shape:
        parts = [part + self.offset for part in self._parts]
        return self._from_parts(np.add(self.points, self.offset), parts, matrix)

    def __repr__(self) -> str:
        return self._describe(f"{list(self.points)}")


class Compound(Shape):
    """Several shapes that move as one. Each part's `offset` places it."""

    parts: tuple[Shape, ...]

    def __init__(self, parts: Iterable[Shape], *, offset: Point = ORIGIN) -> None:
        parts = tuple(checked_shape("A Compound's part", part) for part in parts)
        if not parts:
            raise ValueError("Compound: the list of parts is empty; give at least one shape.")
        nesting = 1 + max(part._nesting for part in parts)
        if nesting > MAX_NESTING:
            raise ValueError(f"Compound: nesting {nesting} deep is past the limit, {MAX_NESTING}.")
        total = 0
        for part in parts:
            total += len(part._baked.pieces)
            refuse_too_many_pieces("Compound", total)
        offset = point("Compound offset", offset)
        key = ("Compound", tuple(part._key for part in parts), offset)
        vars(self).update(parts=parts, offset=offset, _nesting=nesting, _key=key)
        vars(self)["_can_turn"] = all(part._can_turn for part in parts)

    def _to_save(self) -> dict[str, Any]:
        return {"parts": self.parts, "offset": self.offset}

    def _bake(self) -> Baked:
        pieces, vertices = unite([part._baked for part in self.parts])
        for axis, shift in zip("xy", self.offset, strict=True):
            for values in (pieces[axis + "0"], pieces[axis + "1"], vertices[axis]):
                values += shift
        return Baked(pieces, vertices)

    def _at(self, offset: Point) -> Self:
        return type(self)(self.parts, offset=offset)

    def _mapped(self, matrix: Array) -> Shape:
        offset = tuple(_transformed(np.array(self.offset), matrix))
        return Compound([part._mapped(matrix) for part in self.parts], offset=offset)

    def __repr__(self) -> str:
        return self._describe(f"{list(self.parts)}")


def _transformed(points: Array, matrix: Array) -> Array:
    # Not `@`: BLAS may fuse the multiply and the add, which changes results between machines.
    return np.asarray(points[..., :1] * matrix[0] + points[..., 1:] * matrix[1])


def refuse_too_many_pieces(name: str, count: int) -> None:
    if count > MAX_PIECES:
        raise ValueError(
            f"{name}: {count:,} convex pieces is past the limit of {MAX_PIECES:,}; "
            "use a simpler shape, or several colliders."
        )
