"""The twins of the World's queries, for compiled systems.

They call the very kernels that Python calls, through the C API. So the results are the same, and
a game's system does not compile the geometry again.
"""

import functools
import math
from typing import Any

import numpy as np

from ecs_dino.checks import ALL_LAYERS, between, layer_bits, point
from ecs_dino.components.motion import Position
from ecs_dino.ecs.compiled.lookups import first_at_least, get
from ecs_dino.geometry.pieces import Piece, Vertex, box_piece
from ecs_dino.geometry.shapes import Shape, checked_shape
from ecs_dino.jit.records import Array, Record
from ecs_dino.jit.user_code.access import SEVERAL, array_at, call_python, entity_list
from ecs_dino.jit.user_code.as_python import hypot
from ecs_dino.physics.bodies.body import COLLIDER, NO_ENTITY
from ecs_dino.physics.collision.events import Touches
from ecs_dino.physics.queries.casts import RAY, HitRow, cast_many, find_in_box, find_near, trees_for
from ecs_dino.physics.queries.queries import FIRST_SEARCH, LAST_SEARCH, POINT, Hit
from ecs_dino.world.bodies import BodyWorld

_TOUCHES = 1 << 8  # A bit of `Run.fresh_trees` that no tree has.
_SHAPES = 1 << 9  # And another, for the pool of shapes alone.


class Shared(Record):
    """What the twins and their `QueryServer` share. All but the counts are addresses."""

    server: int
    found: int  # Rows of `HitRow`.
    path: int  # Four floats.
    box_piece: int
    box_vertices: int
    pieces: int
    touchers: int  # Sorted. Each touches the entity at the same place in `touched`.
    touched: int
    touch_count: int
    lists: int
    list_room: int


_shared_at, _hits_at, _floats_at, _ints_at, _pieces_at, _vertices_at = map(
    array_at, (Shared.dtype, HitRow.dtype, np.float64, np.int64, Piece.dtype, Vertex.dtype)
)


class QueryServer:
    """Does for one compiled system what needs Python. The twins call it by name."""

    def __init__(self, world: BodyWorld, runs: Array) -> None:
        self._world, self._shared, self._space = world, Shared.zeros(1), None
        self._moved, self._fresh, self._list_end = (
            runs[name].data for name in ("moved", "fresh_trees", "list_end")
        )
        self._path, self._box = np.zeros((2, 2)), box_piece(0, 0, 0, 0)
        self._found: Array | None = None
        self._sorted_for: tuple[object, object] = None, None
        self._lists: list[Array] = []  # All are kept, since a list may be in use as more are made.
        self._hidden_layers: dict[int, int] = {}
        self._shared["server"], runs["queries"] = id(self), self._shared.ctypes.data
        self._share(path=self._path, box_piece=self._box.pieces, box_vertices=self._box.vertices)

    def _share(self, **arrays: Array) -> None:
        for name, array in arrays.items():
            self._shared[name] = array.ctypes.data

    def note_moves(self) -> None:
        bodies, moved, self._moved[0] = self._world._bodies, self._moved[0], 0
        if moved == SEVERAL:
            bodies.note_moves()
            self._fresh[0] = 0
        elif moved in bodies.slot_of:
            self._world._colliders.note_move(bodies.slot_of[moved].row)

    def refresh(self, wanted: int) -> None:
        if self._moved[0]:
            self.note_moves()
        if wanted == _TOUCHES:
            self._sort_touches(self._world._touches)
        else:
            queries = self._world._queries
            space = queries.space(wanted & ~_SHAPES)
            if space is not self._space or queries.found is not self._found:
                self._bind_kernels(space, queries.found)
        self._fresh[0] |= wanted

    def _sort_touches(self, touches: Touches) -> None:
        if touches.active is not self._sorted_for[0] or touches.dormant is not self._sorted_for[1]:
            (a, b), self._sorted_for = touches.both_ways(), (touches.active, touches.dormant)
            self._touchers, self._touched = a[order := np.lexsort((b, a))], b[order]
            self._share(touchers=self._touchers, touched=self._touched)
            self._shared["touch_count"] = len(a)

    def _bind_kernels(self, space: Any, found: Array) -> None:
        self._space, self._found, self._ends = space, found, (self._path[:1], self._path[1:])
        self.cast_ray = functools.partial(cast_many, space, found, RAY, *self._ends)
        self.near_point = functools.partial(find_near, space, found, POINT)
        self.near_box = functools.partial(find_near, space, found, self._box)
        self.in_box = functools.partial(find_in_box, space, found)
        self._share(found=found, pieces=space.pieces)

    def cast_shape(self, shape: Shape, wanted: Any) -> int:
        baked, kernel = checked_shape("shape", shape)._baked, self.cast_ray.func
        return kernel(self._space, self._found, baked, *self._ends, wanted, False)

    def near_shape(self, shape: Shape, wanted: Any, x: float, y: float) -> int:
        baked, kernel = checked_shape("shape", shape)._baked, self.near_point.func
        return kernel(self._space, self._found, baked, wanted, x, y, 0.0)

    def make_list_room(self, count: int) -> None:
        self._lists.append(np.empty(2 * (self._list_end[0] + count), np.int64))
        self._share(lists=self._lists[-1])
        self._shared["list_room"] = len(self._lists[-1])

    def center(self, entity: int) -> None:
        self._path[0] = self._world.center(entity)

    refuse_point, refuse_layers = staticmethod(point), staticmethod(layer_bits)
    refuse_distance = staticmethod(between(0, math.inf))

    def hide(self, entity: int) -> None:
        """It has been despawned. On no layer, no query finds it."""
        bodies = self._world._bodies
        if (slot := bodies.slot_of.get(entity)) is not None:
            layers = bodies.columns["layer"]
            self._hidden_layers[slot.row], layers[slot.row] = layers[slot.row], 0

    def reveal(self) -> None:
        """The game may still hold their Colliders."""
        while self._hidden_layers:
            row, layer = self._hidden_layers.popitem()
            self._world._bodies.columns["layer"][row] = layer


def _shared(run: Any) -> Any:
    return _shared_at(run.queries, 1)[0]


def _ready(run: Any, wanted: int) -> Any:
    shared = _shared(run)
    if wanted & ~run.fresh_trees or (run.moved and wanted < _TOUCHES):
        call_python(run, shared.server, "refresh", (wanted,))
    return shared


def _point(run: Any, name: str, xy: Any) -> tuple[float, float]:
    x, y = xy
    if not (math.isfinite(x) and math.isfinite(y)):
        call_python(run, _shared(run).server, "refuse_point", (name, (x, y)))
    return float(x), float(y)


def _filter(run: Any, layers: int, sensors: bool, ignore: Any, dynamic: bool) -> Any:
    """The fields of a `QueryFilter`. It makes their trees ready."""
    trees = trees_for(bool(sensors), bool(dynamic))
    shared, left_out = _ready(run, trees), NO_ENTITY if ignore is None else ignore + 0
    if not -ALL_LAYERS - 1 <= layers <= ALL_LAYERS:
        call_python(run, shared.server, "refuse_layers", ("layers", layers))
    return trees, layers & ALL_LAYERS, bool(sensors), left_out, bool(dynamic)


def _new_list(run: Any, shared: Any, count: int) -> Any:
    if run.list_end + count > shared.list_room:
        call_python(run, shared.server, "make_list_room", (count,))
    run.list_end += count
    return _ints_at(shared.lists + 8 * (run.list_end - count), count)


def _found_in_order(run: Any, shared: Any, count: int) -> Any:
    found, entities = _hits_at(shared.found, count), _new_list(run, shared, count)
    for n in range(count):
        entities[n] = found[n].entity
    gap = count
    while gap > 1:  # A Shell sort.
        gap = gap // 3 | 1
        for n in range(gap, count):
            entity, at = entities[n], n
            while at >= gap and entities[at - gap] > entity:
                entities[at], at = entities[at - gap], at - gap
            entities[at] = entity
    return entity_list(entities)


def _set_path(run: Any, shared: Any, start: Any, end: Any) -> float:
    """Returns its length."""
    path = _floats_at(shared.path, 4)
    (path[0], path[1]), (path[2], path[3]) = _point(run, "start", start), _point(run, "end", end)
    return hypot(path[0] - path[2], path[1] - path[3])


def _first_hit(shared: Any, count: int, length: float) -> Hit | None:
    if not count:
        return None
    found = _hits_at(shared.found, 1)[0]
    return Hit(found.entity, found.distance * length, (found.x, found.y), (found.nx, found.ny))


def raycast(
    world: Any, start: Any, end: Any, layers: int = ALL_LAYERS, sensors: bool = False,
    ignore: Any = None, dynamic: bool = True,
) -> Hit | None:  # fmt: skip
    shared, wanted = _shared(world.run_), _filter(world.run_, layers, sensors, ignore, dynamic)
    length = _set_path(world.run_, shared, start, end)
    count = call_python(world.run_, shared.server, "cast_ray", (wanted, False))
    return _first_hit(shared, count, length)


def shape_cast(
    world: Any, shape: Any, start: Any, end: Any, layers: int = ALL_LAYERS, sensors: bool = False,
    ignore: Any = None, dynamic: bool = True,
) -> Hit | None:  # fmt: skip
    shared, wanted = _shared(world.run_), _filter(world.run_, layers, sensors, ignore, dynamic)
    length = _set_path(world.run_, shared, start, end)
    count = call_python(world.run_, shared.server, "cast_shape", (shape, wanted))
    return _first_hit(shared, count, length)


def query_point(
    world: Any, xy: Any, layers: int = ALL_LAYERS, sensors: bool = True, ignore: Any = None,
    dynamic: bool = True,
) -> Any:  # fmt: skip
    run, shared = world.run_, _shared(world.run_)
    wanted, (x, y) = _filter(run, layers, sensors, ignore, dynamic), _point(run, "xy", xy)
    count = call_python(run, shared.server, "near_point", (wanted, x, y, 0.0))
    return _found_in_order(run, shared, count)


def query_shape(
    world: Any, shape: Any, xy: Any, layers: int = ALL_LAYERS, sensors: bool = True,
    ignore: Any = None, dynamic: bool = True,
) -> Any:  # fmt: skip
    run, shared = world.run_, _shared(world.run_)
    wanted, (x, y) = _filter(run, layers, sensors, ignore, dynamic), _point(run, "xy", xy)
    count = call_python(run, shared.server, "near_shape", (shape, wanted, x, y))
    return _found_in_order(run, shared, count)


def query_region(
    world: Any, corner: Any, opposite: Any, layers: int = ALL_LAYERS, sensors: bool = True,
    ignore: Any = None, dynamic: bool = True, exact: bool = True,
) -> Any:  # fmt: skip
    run = world.run_
    shared, wanted = _shared(run), _filter(run, layers, sensors, ignore, dynamic)
    (ax, ay), (bx, by) = _point(run, "corner", corner), _point(run, "opposite", opposite)
    box = x0, y0, x1, y1 = min(ax, bx), min(ay, by), max(ax, bx), max(ay, by)
    if not exact:
        return _found_in_order(
            run, shared, call_python(run, shared.server, "in_box", (wanted, box))
        )
    piece, corners = _pieces_at(shared.box_piece, 1)[0], _vertices_at(shared.box_vertices, 4)
    piece.x0, piece.y0, piece.x1, piece.y1 = box
    corners[0].x, corners[1].x, corners[2].x, corners[3].x = x0, x1, x1, x0
    corners[0].y, corners[1].y, corners[2].y, corners[3].y = y0, y0, y1, y1
    count = call_python(run, shared.server, "near_box", (wanted, 0.0, 0.0, 0.0))
    return _found_in_order(run, shared, count)


def nearest(
    world: Any, xy: Any, max_distance: float = math.inf, layers: int = ALL_LAYERS,
    sensors: bool = True, ignore: Any = None, dynamic: bool = True,
) -> Hit | None:  # fmt: skip
    run, shared = world.run_, _shared(world.run_)
    wanted, (x, y) = _filter(run, layers, sensors, ignore, dynamic), _point(run, "xy", xy)
    if not max_distance >= 0:
        call_python(run, shared.server, "refuse_distance", ("max_distance", max_distance))
    reach, limit = FIRST_SEARCH, min(float(max_distance), LAST_SEARCH)
    while True:
        count = call_python(run, shared.server, "near_point", (wanted, x, y, min(reach, limit)))
        if count:
            break
        if reach >= limit:
            return None
        reach *= 4 if reach < 1e9 else reach
    found = _hits_at(shared.found, count)
    best = found[0]
    for n in range(count):
        found[n].distance = max(found[n].distance, 0.0)
        if (found[n].distance, found[n].entity) < (best.distance, best.entity):
            best = found[n]
    place = x - best.nx * best.distance, y - best.ny * best.distance
    return Hit(best.entity, best.distance, place, (best.nx, best.ny))


def touching(world: Any, entity: int) -> Any:
    run = world.run_
    shared = _ready(run, _TOUCHES)
    touchers = _ints_at(shared.touchers, shared.touch_count)
    first, end = first_at_least(touchers, entity), first_at_least(touchers, entity + 1)
    entities, touched = _new_list(run, shared, end - first), _ints_at(shared.touched, end)
    for n in range(end - first):
        entities[n] = touched[first + n]
    return entity_list(entities)


def _shape_of(run: Any, body: Any) -> Any:
    return _pieces_at(_ready(run, _SHAPES).pieces, body.shape + 1)[body.shape]


def bounds(world: Any, entity: int) -> tuple[float, float, float, float]:
    body = get(world, entity, Position).row_
    if not body.has & COLLIDER:
        return body.x + 0.0, body.y + 0.0, body.x + 0.0, body.y + 0.0
    box = _shape_of(world.run_, body)
    return body.x + box.x0, body.y + box.y0, body.x + box.x1, body.y + box.y1


def center(world: Any, entity: int) -> tuple[float, float]:
    body, run = get(world, entity, Position).row_, world.run_
    if not body.has & COLLIDER:
        shared = _shared(run)
        call_python(run, shared.server, "center", (entity,))
        return _floats_at(shared.path, 2)[0], _floats_at(shared.path, 2)[1]
    box = _shape_of(run, body)
    return body.x + (box.x0 + box.x1) / 2, body.y + (box.y0 + box.y1) / 2


COMPILED_METHODS = {
    each.__name__: each
    for each in (
        *(raycast, shape_cast, query_point, query_shape, query_region, nearest, touching),
        *(bounds, center),
    )
}
