"""The F3 overlay: what the physics sees, and what each system costs."""

from typing import TYPE_CHECKING

import esper
import numpy as np

from ecs_dino.graphics.canvas import Canvas
from ecs_dino.graphics.painter import Painter
from ecs_dino.physics.bodies.body import DYNAMIC, KINEMATIC, STATIC
from ecs_dino.physics.bodies.table import BodyTable
from ecs_dino.physics.collision.pairing import Pairing
from ecs_dino.physics.joints.registry import Joints

if TYPE_CHECKING:
    from ecs_dino.world.world import World

_VELOCITY_SECONDS = 0.1  # A velocity is drawn as the distance covered in this time.
_NORMAL_LENGTH = 8  # Screen pixels.
_JOINT_COLOR = "#ffe15a"
_ROW, _MARGIN, _PANEL_WIDTH = 10, 4, 176


def draw_bodies(canvas: Canvas, world: "World") -> None:
    transform = canvas._transform
    Painter(canvas._quads, world, transform).add_colliders(outline=transform.scale)
    _draw_joints(canvas, world)
    if cells := getattr(world.resources[Pairing].index, "cells", None):
        canvas.boxes(cells(), "#ffffff30")
    _draw_velocities(canvas, world)
    contacts = world.contacts()
    points = np.reshape([contact.point for contact in contacts], (-1, 2))
    normals = np.reshape([contact.normal for contact in contacts], (-1, 2))
    pixel = transform.scale / transform.zoom
    canvas.lines(np.stack([points, points + normals * _NORMAL_LENGTH * pixel], axis=1), "#ff5c8a")
    canvas.boxes(np.stack([points - 1.5 * pixel, points + 1.5 * pixel], axis=1), "#ff5c8a", True)


def draw_panel(hud: Canvas, world: "World", status: str) -> None:
    bodies, contacts = world.resources[BodyTable], world.contacts()
    with world:
        entities = len(list(esper.get_entities()))
    moving, timings = bodies.moving, world.timings or {}
    rows = [
        *([(status, "")] if status else []),
        ("step", f"{world.steps:,}"),
        ("entities", f"{entities:,}"),
        ("static bodies", f"{len(bodies.slots) - moving:,}"),
        *([("asleep", f"{asleep:,}")] if (asleep := (bodies.movers["rest"] < 0).sum()) else []),
        ("contacts", f"{len(contacts):,}"),
        *((name[:20], f"{seconds * 1000:.2f} ms") for name, seconds in timings.items()),
    ]
    _draw_rows(hud, rows)


def _draw_joints(canvas: Canvas, world: "World") -> None:
    if (joints := world.resources[Joints]).are_in_use:
        _, ends = joints.lines(canvas.alpha)
        half = 2 * canvas._transform.scale / canvas._transform.zoom
        ends = ends[np.isfinite(ends).all(axis=(1, 2))]
        canvas.lines(ends, _JOINT_COLOR)
        anchors = ends.reshape(-1, 2)
        canvas.boxes(np.stack([anchors - half, anchors + half], axis=1), _JOINT_COLOR)


def _draw_velocities(canvas: Canvas, world: "World") -> None:
    bodies = world.resources[BodyTable].movers
    bodies = bodies[bodies["kind"] != STATIC]
    place = np.stack([bodies["x"], bodies["y"]], axis=1)
    before = np.stack([bodies["last_x"], bodies["last_y"]], axis=1)
    dynamic, kinematic = bodies["kind"] == DYNAMIC, bodies["kind"] == KINEMATIC
    before[dynamic] = np.stack([bodies["prev_x"], bodies["prev_y"]], axis=1)[dynamic]
    velocity = (place - before) / world.dt
    velocity[kinematic] = np.stack([bodies["vx"], bodies["vy"]], axis=1)[kinematic]
    arrows = np.stack([place, place + velocity * _VELOCITY_SECONDS], axis=1)
    canvas.lines(arrows[np.isfinite(arrows).all(axis=(1, 2))], "#6ff0ff")


def _draw_rows(hud: Canvas, rows: list[tuple[str, str]]) -> None:
    top, height = hud.size[1], len(rows) * _ROW + 2 * _MARGIN
    hud.box(0, top - height, _PANEL_WIDTH, height, "#000000b0", filled=True)
    for number, (name, value) in enumerate(rows):
        y = top - _MARGIN - (number + 1) * _ROW
        hud.text(name, _MARGIN, y, "#c8d0e0")
        hud.text(value, _PANEL_WIDTH - _MARGIN, y, anchor=(1, 0))
