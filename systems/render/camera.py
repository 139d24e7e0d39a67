"""Moves a Camera: following, bounds and shake. A `size` is the whole screen's."""

import math
from collections.abc import Callable
from typing import Any

from ecs_dino.checks import Point
from ecs_dino.components.camera import Camera
from ecs_dino.jit.arithmetic import cos_sin, turned
from ecs_dino.physics.bodies.body import COLLIDER, SPINS
from ecs_dino.physics.bodies.table import BodyTable


def rectangle_of(camera: Camera, size: Point, rounded: Callable[[float], Any] = float) -> Any:
    """Its left, bottom, width and height. Neighbours round their shared edge alike."""
    if camera.viewport is None:
        return 0, 0, *size
    x, y, width, height = camera.viewport
    left, bottom = rounded(x * size[0]), rounded(y * size[1])
    right, top = rounded((x + width) * size[0]), rounded((y + height) * size[1])
    return left, bottom, right - left, top - bottom


def advance_camera(camera: Camera, bodies: BodyTable, size: Point, dt: float) -> None:
    camera._shake = max(camera._shake - camera._calming * dt, 0)
    if camera._path is None:
        _cut(camera, bodies, size)
        return
    x, y = camera.x, camera.y
    share = 1 - math.exp(-dt / camera.smoothing) if camera.smoothing else 1
    if (target := _target(places := _followed(camera, bodies))) is not None:
        x += _past(target[0] - x, camera.dead_zone[0] / 2) * share
        y += _past(target[1] - y, camera.dead_zone[1] / 2) * share
    if len(places) > 1 or camera._fit != 1:  # It backs away at once, and closes in smoothly.
        closer = camera._fit + (_fit(camera, places, size, target or (x, y)) - camera._fit) * share
        camera._fit = min(_fit(camera, places, size, (x, y)), closer)
    camera.x, camera.y = _bounded(camera, size, x, y)
    camera._path = camera._path[1], (camera.x, camera.y)


def centre_of(camera: Camera, bodies: BodyTable, size: Point, alpha: float) -> Point:
    """Where it looks, `alpha` of the way through the last step."""
    if camera._path is None:
        _cut(camera, bodies, size)
    assert camera._path is not None
    (last_x, last_y), x, y = camera._path[0], camera.x, camera.y
    return _bounded(camera, size, x - (x - last_x) * (1 - alpha), y - (y - last_y) * (1 - alpha))


def shaken(camera: Camera, size: Point, centre: Point, time: float) -> Point:
    """Unrelated frequencies pass for noise, and draw nothing from the world's random numbers."""
    x, y = camera._shake * math.sin(time * 71 + 1), camera._shake * math.cos(time * 97)
    return _bounded(camera, size, centre[0] + x, centre[1] + y)


def _cut(camera: Camera, bodies: BodyTable, size: Point) -> None:
    aim = _target(places := _followed(camera, bodies)) or (camera.x, camera.y)
    camera._fit = _fit(camera, places, size, aim)
    camera.x, camera.y = place = _bounded(camera, size, *aim)
    camera._path = place, place


def _followed(camera: Camera, bodies: BodyTable) -> list[Point]:
    follow, places = camera.follow, []
    for entity in follow if isinstance(follow, tuple) else (follow,):
        if (slot := bodies.slot_of.get(entity)) is None:
            continue
        columns, row = bodies.columns, slot.row
        x, y = columns["x"].item(row) + camera.offset[0], columns["y"].item(row) + camera.offset[1]
        if slot.has & COLLIDER:  # The standing shape, so that ducking does not bob the view.
            left, bottom, right, top, *_ = bodies.shapes.pieces.item(
                columns["standing_shape"].item(row)
            )
            middle = (left + right) / 2, (bottom + top) / 2
            if slot.has & SPINS:
                middle = turned(*middle, *cos_sin(columns["rotation"].item(row)))
            x, y = x + middle[0], y + middle[1]
        if math.isfinite(x + y):
            places.append((x, y))
    return places


def _target(places: list[Point]) -> Point | None:
    if len(places) < 2:
        return places[0] if places else None
    xs, ys = zip(*places, strict=True)
    return (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2


def _fit(camera: Camera, places: list[Point], size: Point, centre: Point) -> float:
    """The share of its zoom that shows them all, and as much of the margin as is in bounds."""
    if len(places) < 2:
        return 1.0
    fit, bounds = 1.0, camera.bounds or (-math.inf, -math.inf, math.inf, math.inf)
    for axis, length in enumerate(rectangle_of(camera, size)[2:]):
        along = [place[axis] - camera.offset[axis] for place in places]
        start, end = bounds[axis::2]
        low, high = max(min(along) - camera.margin, start), min(max(along) + camera.margin, end)
        # A bound pushes the view towards the other side.
        below = min(centre[axis] - low, (end - low) / 2)
        above = min(high - centre[axis], (high - start) / 2)
        fit = min(fit, length / max(2 * camera.zoom * max(below, above), length))
    return fit


def _past(distance: float, slack: float) -> float:
    return distance - min(max(distance, -slack), slack)


def _bounded(camera: Camera, size: Point, x: float, y: float) -> Point:
    if camera.bounds is None:
        return x, y
    (left, bottom, right, top), zoom = camera.bounds, camera.zoom * camera._fit
    _, _, width, height = rectangle_of(camera, size)
    half_width, half_height = width / 2 / zoom, height / 2 / zoom
    return (
        _between(x, left + half_width, right - half_width),
        _between(y, bottom + half_height, top - half_height),
    )


def _between(value: float, low: float, high: float) -> float:
    """A world smaller than the view is centred in it."""
    return min(max(value, low), high) if low <= high else (low + high) / 2
