"""The Verlet step."""

import numpy as np

from ecs_dino.jit.arithmetic import power
from ecs_dino.jit.compiler import inlined, kernel
from ecs_dino.jit.float4 import AHEAD
from ecs_dino.jit.records import NO_ROW, Rows
from ecs_dino.physics.bodies.body import (
    ACCELERATION,
    CHARACTER,
    DYNAMIC,
    KINEMATIC,
    STATIC,
    Body,
    is_asleep,
    is_finite,
    prefetch_body,
)
from ecs_dino.physics.bodies.poses import RADIANS, Poses, Spinners, keep_as_start, turn_to


@inlined
def pull(body: Body, gx: float, gy: float) -> None:
    body.ax += gx * body.gravity_scale
    body.ay += gy * body.gravity_scale


@kernel
def pull_bodies(movers: Rows[Body], gx: float, gy: float) -> None:
    """A dynamic body has weight even without an Acceleration."""
    for row in range(len(movers)):
        prefetch_body(movers, row + AHEAD, 3)
        if movers[row].kind >= CHARACTER or movers[row].has & ACCELERATION:
            pull(movers[row], gx, gy)


@inlined
def advance_body(body: Body, dt: float, retained: float) -> None:
    x, y = body.x, body.y
    if is_asleep(body):
        body.applied_ax, body.applied_ay = body.ax, body.ay  # In case it is woken in this step.
    elif body.kind == DYNAMIC:
        body.x = x + (x - body.prev_x) * retained + body.ax * dt * dt
        body.y = y + (y - body.prev_y) * retained + body.ay * dt * dt
        body.applied_ax, body.applied_ay = body.ax, body.ay
    else:
        body.applied_ax = body.applied_ay = 0.0
        if body.kind == KINEMATIC:
            body.x, body.y = x + body.vx * dt, y + body.vy * dt
    body.prev_x, body.prev_y = x, y
    body.ax = body.ay = 0.0


@kernel
def integrate(movers: Rows[Body], dt: float, retained: float) -> int:
    """Returns the row of a body that is no longer finite, or NO_ROW."""
    broken = NO_ROW
    for row in range(len(movers)):
        prefetch_body(movers, row + AHEAD, 2)
        advance_body(movers[row], dt, retained)
        if not is_finite(movers[row]):
            broken = row
    return broken


@kernel
def turn_spinners(spinners: Spinners, dt: float) -> bool:
    """Returns False, having done nothing, if a Pose's `retained` is out of date."""
    spins, poses, bodies, pieces, vertices = spinners
    for n in range(len(spins)):
        if spins[n].damping != 1 and spins[n].damping != poses[n].damping:
            return False
    for n in range(len(spins)):
        spin, pose, body = spins[n], poses[n], bodies[spins[n].body]
        if body.kind == DYNAMIC:
            gain = spin.torque / (body.mass * pose.gyration) * dt / RADIANS
            spin.speed = spin.speed * (1.0 if spin.damping == 1 else pose.retained) + gain
        spin.torque = 0.0
        if body.kind != STATIC and spin.speed != 0:
            keep_as_start(body, pose)
            turn_to(body, pose, body.rotation + spin.speed * dt, pieces, vertices)
    return True


def turn(poses: Poses, dt: float) -> None:
    """The Verlet step's twin for angles."""
    spinners, poses.bodies.are_turned = poses.spinners(), True
    if not turn_spinners(spinners, dt):
        dampings = np.nan_to_num(poses.spins.rows["damping"]).clip(0, 1)
        poses.spins.rows["damping"] = poses.rows["damping"][: len(dampings)] = dampings
        poses.rows["retained"][: len(dampings)] = [power(each, dt) for each in dampings.tolist()]
        turn_spinners(spinners, dt)
