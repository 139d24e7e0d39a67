"""With the F3 overlay: the entity that was clicked, and what it is made of."""

import dataclasses
import math
import reprlib
import textwrap
from typing import TYPE_CHECKING, Any

from ecs_dino.checks import Point
from ecs_dino.components.motion import Position
from ecs_dino.components.sprite import Sprite
from ecs_dino.components.velocity import Velocity
from ecs_dino.graphics.canvas import Canvas
from ecs_dino.state.attributes import attributes_of
from ecs_dino.state.forms import is_presentation

if TYPE_CHECKING:
    from ecs_dino.world.world import World

_REACH = 6  # Screen pixels from a Position at which a click finds what has no size.
_ROW, _MARGIN, _WIDTH, _LETTERS = 10, 4, 250, 42
_COLOR = "#ffe15a"
_BRIEF = reprlib.Repr()
_BRIEF.maxother = _BRIEF.maxstring = 2 * _LETTERS


def entity_at(world: "World", place: Point, zoom: float, after: int | None) -> int | None:
    """The smallest there, or the next larger than `after`, so that clicks go through them all."""
    touched, found = set(world.query_point(place, sensors=True)), []
    for entity, _ in world.query(Position):
        if entity in touched or world.has(entity, Sprite) or _is_near(world, entity, place, zoom):
            left, bottom, right, top = _box(world, entity, _REACH / zoom)
            if left <= place[0] <= right and bottom <= place[1] <= top:
                found.append(((right - left) * (top - bottom), entity))
    entities = [entity for _, entity in sorted(found)]
    place_in_list = entities.index(after) + 1 if after in entities else 0
    return entities[place_in_list % len(entities)] if entities else None


def _is_near(world: "World", entity: int, place: Point, zoom: float) -> bool:
    return math.dist(world.get(entity, Position), place) <= _REACH / zoom


def _box(world: "World", entity: int, least: float) -> tuple[float, float, float, float]:
    left, bottom, right, top = world.bounds(entity)
    half_width, half_height = (right - left) / 2, (top - bottom) / 2
    if world.has(entity, Sprite):
        sprite = world.get(entity, Sprite)
        half_width = max(half_width, abs(sprite.image.width * sprite._scale_x) / 2)
        half_height = max(half_height, abs(sprite.image.height * sprite._scale_y) / 2)
    (x, y), half_width, half_height = (
        world.center(entity),
        half_width or least,
        half_height or least,
    )
    return x - half_width, y - half_height, x + half_width, y + half_height


def described(world: "World", entity: int) -> list[tuple[str, bool]]:
    """Lines of text, and whether each is a heading. The game's own components come first."""
    moves = [world.get(entity, Velocity)] if world.has(entity, Velocity) else []
    lines = [(f"entity {entity}", True)]
    for part in sorted([*world.components(entity), *moves], key=_rank):
        lines.append((type(part).__name__, True))
        values = "  ".join(
            f"{name}={_short(value)}".replace(" ", "\0") for name, value in _fields(part)
        )
        lines += [
            (f" {line}".replace("\0", " "), False) for line in textwrap.wrap(values, _LETTERS)
        ]
    return lines


def _rank(part: Any) -> tuple[bool, bool, bool]:
    is_ours = type(part).__module__.startswith("ecs_dino.")
    return not isinstance(part, Position | Velocity), is_presentation(part), is_ours


def _fields(part: Any) -> list[tuple[str, Any]]:
    if isinstance(part, Velocity):
        return [("x", part.x), ("y", part.y)]
    if isinstance(part, int | float | str | tuple | list | dict | set):
        return [("value", part)]
    declared = dataclasses.fields(part) if dataclasses.is_dataclass(part) else ()
    names = [each.name for each in declared] or attributes_of(part)
    return [(name, getattr(part, name, None)) for name in names if not name.startswith("_")]


def _short(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    if type(value) is tuple and len(value) <= 4:
        return f"({', '.join(map(_short, value))})"
    return _BRIEF.repr(value)


def mark_inspected(canvas: Canvas, world: "World", entity: int) -> None:
    if world.has(entity, Position):
        left, bottom, right, top = _box(world, entity, _REACH / 2)
        canvas.box(left, bottom, right - left, top - bottom, _COLOR)


def draw_inspector(hud: Canvas, world: "World", entity: int, scrolled: int) -> None:
    (width, height), lines = hud.size, described(world, entity)
    room = max(int(height - 2 * _MARGIN) // _ROW, 1)
    first = max(min(scrolled, len(lines) - room), 0)
    shown = lines[first : first + room]
    if first + room < len(lines):
        shown[-1] = "The wheel shows more.", True
    tall = len(shown) * _ROW + 2 * _MARGIN
    hud.box(width - _WIDTH, height - tall, _WIDTH, tall, "#000000c8", filled=True)
    for number, (line, is_heading) in enumerate(shown, 1):
        x, y = width - _WIDTH + _MARGIN, height - _MARGIN - number * _ROW
        hud.text(line, x, y, _COLOR if is_heading else "#c8d0e0")
