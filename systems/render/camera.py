"""Moves a Camera: following, bounds and shake."""

import math

from ecs_dino.checks import Point
from ecs_dino.components.camera import Camera
from ecs_dino.jit.arithmetic import cos_sin, turned
from ecs_dino.physics.bodies.body import COLLIDER, SPINS
from ecs_dino.physics.bodies.table import BodyTable


def advance_camera(camera: Camera, bodies: BodyTable, size: Point, dt: float) -> None:
    camera._shake = max(camera._shake - camera._calming * dt, 0)
    if camera._path is None:
        _cut(camera, bodies, size)
        return
    x, y = camera.x, camera.y
    if (target := _target(camera, bodies)) is not None:
        share = 1 - math.exp(-dt / camera.smoothing) if camera.smoothing else 1
        x += _past(target[0] - x, camera.dead_zone[0] / 2) * share
        y += _past(target[1] - y, camera.dead_zone[1] / 2) * share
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
    place = _bounded(camera, size, *(_target(camera, bodies) or (camera.x, camera.y)))
    camera.x, camera.y = place
    camera._path = place, place


def _target(camera: Camera, bodies: BodyTable) -> Point | None:
    slot = None if camera.follow is None else bodies.slot_of.get(camera.follow)
    if slot is None:
        return None
    columns, row, (dx, dy) = bodies.columns, slot.row, camera.offset
    x, y = columns["x"].item(row) + dx, columns["y"].item(row) + dy
    if slot.has & COLLIDER:  # The standing shape, so that ducking does not bob the view.
        left, bottom, right, top = bodies.shapes.pieces.item(columns["standing_shape"].item(row))[
            :4
        ]
        middle = (left + right) / 2, (bottom + top) / 2
        if slot.has & SPINS:
            middle = turned(*middle, *cos_sin(columns["rotation"].item(row)))
        x, y = x + middle[0], y + middle[1]
    return (x, y) if math.isfinite(x + y) else None


def _past(distance: float, slack: float) -> float:
    return distance - min(max(distance, -slack), slack)


def _bounded(camera: Camera, size: Point, x: float, y: float) -> Point:
    if camera.bounds is None:
        return x, y
    left, bottom, right, top = camera.bounds
    half_width, half_height = size[0] / 2 / camera.zoom, size[1] / 2 / camera.zoom
    return (
        _between(x, left + half_width, right - half_width),
        _between(y, bottom + half_height, top - half_height),
    )


def _between(value: float, low: float, high: float) -> float:
    """A world smaller than the view is centred in it."""
    return min(max(value, low), high) if low <= high else (low + high) / 2
