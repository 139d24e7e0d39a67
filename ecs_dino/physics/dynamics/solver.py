"""Shares a step's contacts and joints between the two solvers."""

import numpy as np

from ecs_dino.ecs.resources import EngineResource
from ecs_dino.physics.collision.colliders import Colliders
from ecs_dino.physics.collision.contacts import ContactFinder, Contacts
from ecs_dino.physics.collision.space import PLATFORMS
from ecs_dino.physics.dynamics.crowds import CrowdSolver
from ecs_dino.physics.dynamics.integrate import turn
from ecs_dino.physics.dynamics.islands import IslandFinder
from ecs_dino.physics.dynamics.rigid.solver import RigidSolver
from ecs_dino.physics.dynamics.sleep import Sleep

_NONE_TAKEN = np.empty(0, bool)
_PAUSE = 8  # Steps in which a heavy load is ignored, after one that was in too large a crowd.


class Solver(EngineResource):
    def __init__(self, colliders: Colliders, finder: ContactFinder, sleep: Sleep) -> None:
        self._colliders, self._finder, self._sleep = colliders, finder, sleep
        self._islands = IslandFinder()
        self._crowds, self._rigid = CrowdSolver(colliders), RigidSolver(colliders)
        self._is_strained, self._pause = False, 0

    def resolve(self, contacts: Contacts, dt: float, *, may_sleep: bool) -> None:
        colliders, sleep, table = self._colliders, self._sleep, self._colliders.bodies
        if not table.are_turned and colliders.poses.spins.slots:
            turn(colliders.poses, dt)
        planes = self._finder.planes(contacts)
        if sleep.islands is not None:
            planes = sleep.wake_touched(contacts, planes, dt, everything=not may_sleep)
        self._finder.keep_impulses(planes)
        if colliders.joints.are_in_use:
            colliders.joints.refresh()
        links, was_strained, self._is_strained = colliders.joints.links, self._is_strained, False
        if not (len(planes) or len(links) or may_sleep):
            return
        if sleep.islands is not None and sleep.holds_all():
            return
        table.infer_accelerations(dt)
        space = colliders.settled_space(PLATFORMS if table.has_platforms else 0)
        may_be_hard = table.has_mixed_masses or (
            was_strained and (table.has_platforms or not self._pause)
        )
        self._pause -= self._pause > 0
        taken, left = _NONE_TAKEN, len(planes)
        if (
            may_be_hard
            or contacts._may_be_hard
            or may_sleep
            or len(links)
            or colliders.poses.has_colliders
        ):
            islands, census = self._islands.find(table.moving, table.data, planes, links, dt)
            if census.largest:
                self._rigid.solve(space, planes, links, islands, census.largest, dt)
            taken, left, self._is_strained = islands.taken, census.left, census.is_strained
            self._pause = 0 if census.is_strained else _PAUSE * (was_strained and left > 0)
        if left:
            self._is_strained |= self._crowds.solve(space, planes, taken, dt)
        table.note_moves()
        if may_sleep:
            sleep.settle(space, planes, islands, dt)

    def save(self) -> tuple[bool, int]:
        return self._is_strained, self._pause

    def restore(self, saved: tuple[bool, int]) -> None:
        self._is_strained, self._pause = saved
