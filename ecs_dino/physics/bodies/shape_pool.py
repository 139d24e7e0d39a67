"""The pieces of every shape in a world, in two arrays that kernels can read."""

import numpy as np

from ecs_dino.geometry.pieces import Piece, Vertex
from ecs_dino.geometry.shapes import Shape
from ecs_dino.jit.records import Array, with_room

_FIRST_COLLECTION = 2048  # Vertices.
_NO_ROOT = 0xFFFF_FFFF


class ShapePool:
    """Stores equal shapes once. Unused ones stay until `keep_only`."""

    def __init__(self) -> None:
        self.pieces, self.vertices = Piece.zeros(16), Vertex.zeros(64)
        self.version = 0  # Goes up whenever the arrays may have moved, or `spare` is lost.
        self._clear()

    def _clear(self) -> None:
        self.era = object()  # It is replaced whenever a root may have come to mean another shape.
        self._roots: dict[object, int] = {}
        self._shapes: dict[int, Shape] = {}
        self._piece_count = self._vertex_count = 0
        self._collect_at = _FIRST_COLLECTION

    def is_due(self, bodies: int) -> bool:
        """Whether enough has been added to pay for a pass over all the bodies."""
        return self._vertex_count > self._collect_at + bodies

    def root(self, shape: Shape) -> int:
        """The row of a shape's first piece, adding the shape if it is new."""
        root = self._roots.get(shape._key)
        if root is None:
            pieces, vertices = shape._baked
            root, first = self._piece_count, self._vertex_count
            self._piece_count += len(pieces)
            self._vertex_count += len(vertices)
            self.version += 1
            self.pieces = with_room(self.pieces, self._piece_count)
            self.vertices = with_room(self.vertices, self._vertex_count)
            self.pieces[root : self._piece_count] = pieces
            self.pieces["first"][root : self._piece_count] += first
            self.vertices[first : self._vertex_count] = vertices
            self._roots[shape._key], self._shapes[root] = root, shape
        return root

    def key_at(self, root: int) -> object:
        """What names a shape in any pool."""
        return self._shapes[root]._key

    def find(self, key: object) -> int:
        """The root for a `key_at`, or one that no shape has."""
        return self._roots.get(key, _NO_ROOT)

    def note_change(self) -> None:
        self.version += 1

    def spare(self, pieces: int, vertices: int) -> tuple[int, int]:
        """Make room after the shapes, until the next is added. Returns its first rows."""
        self.pieces = with_room(self.pieces, self._piece_count + pieces)
        self.vertices = with_room(self.vertices, self._vertex_count + vertices)
        return self._piece_count, self._vertex_count

    def keep_only(self, roots: Array) -> Array:
        """Drop all other shapes, and return the new roots of these."""
        used, places = np.unique(roots, return_inverse=True)
        shapes = [self._shapes[root] for root in used.tolist()]
        self._clear()
        renumbered = np.array([self.root(shape) for shape in shapes], np.int32)
        self._collect_at += 2 * self._vertex_count
        return renumbered[places]
