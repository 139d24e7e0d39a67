"""What kills the dino, and the tally of each run."""

from dataclasses import dataclass
from typing import Any

import esper

from ecs_dino import System, system, uncompiled
from ecs_dino.components import (
    AutoRun,
    Character,
    Collider,
    Intent,
    Position,
    PrevPosition,
    Static,
    View,
)
from ecs_dino.geometry import Box, overlaps
from ecs_dino.runner.course import Piece
from ecs_dino.runner.layout import (
    DEADLY,
    DINO,
    DINO_HEIGHT,
    DINO_WIDTH,
    DUCK_HEIGHT,
    GROUND_LEVEL,
    LEAD,
    SOLID,
)
from ecs_dino.runner.sprites import shape_of
from ecs_dino.runner.tuning import Tuning
from ecs_dino.systems import NarrowPhaseSystem

_BOX = Box(DINO_WIDTH, DINO_HEIGHT)


@dataclass
class Dino:
    """One run.

    Attributes:
        began: The world's step count at its start.
        jumps: So far.
        cause: What ended it: "cactus", "flyer", "walker", "pit" or "wall". None while it lives.
        ended: The step count at its death.
    """

    began: int = 0
    jumps: int = 0
    cause: str | None = None
    ended: int | None = None


def dino(course: int, bottom: float, tuning: Tuning) -> tuple[Any, ...]:
    """The components of a dino at the start of a `Course`.

    Args:
        course: The entity with the View.
        bottom: That View's `y`.
        tuning: That of the Course.
    """
    character = Character(
        tuning.start_speed, tuning.jump_height, tuning.air_jumps,
        acceleration_time=0, air_control=1, jump_cut=0.55, coyote_time=0.05, fast_fall=4,
        max_fall_speed=10_000, duck_height=DUCK_HEIGHT / DINO_HEIGHT, duck_speed=1,
        climb_speed=0, push_speed=0, drop_through=False,
    )  # fmt: skip
    character.grounded = True
    collider = Collider(_BOX, layer=DINO, collides_with=SOLID | DEADLY)
    start = LEAD, bottom + GROUND_LEVEL
    motion = Position(*start), PrevPosition(*start), Intent()
    return *motion, collider, character, AutoRun(course, LEAD), Dino()


class RulesSystem(System):
    """Counts each `Dino`'s jumps, and ends its run at an obstacle, a wall or a pit.

    The dino walks as a box, but only its art can be hit. A dead one becomes `Static` and
    loses its `AutoRun`, and a view stops with its last dino.
    """

    needs = (NarrowPhaseSystem,)
    precompiles = (overlaps,)

    def __init__(self) -> None:
        self._near: set[tuple[int, int]] = set()  # Each dino and hazard whose colliders touch.

    def process(self, dt: float) -> None:
        world = self.world
        for jump in world.events_of("jumped"):
            if run := esper.try_component(jump.entity, Dino):
                run.jumps += 1
        for event in world.events:
            for pair in ((event.a, event.b), (event.b, event.a)):
                if event.kind == "exit":
                    self._near.discard(pair)
                elif esper.has_component(pair[0], Dino) and _is_hazard(pair[1]):
                    self._near.add(pair)
        for entity, hazard in sorted(self._near):
            if esper.has_component(entity, AutoRun) and self._is_hit(entity, hazard):
                self._end(entity, world.get(hazard, Piece).kind)
        self._blocked: list[int] = []
        self._find_blocked(dt)
        for entity in vars(self).pop("_blocked"):  # It is no part of the state.
            if esper.has_component(entity, Dino):
                self._end(entity, "wall")

    @system(compiled=True)
    def _find_blocked(self, run: AutoRun, me: Character, entity: int) -> None:
        if me.blocked:
            self._note_blocked(entity)

    @uncompiled
    def _note_blocked(self, entity: int) -> None:
        self._blocked.append(entity)

    def _is_hit(self, entity: int, hazard: int) -> bool:
        get = esper.component_for_entity
        art = shape_of("dino_duck" if get(entity, Character).ducking else "dino_run")
        here, there = get(entity, Position), get(hazard, Position)
        return overlaps(art, (here.x, here.y), get(hazard, Collider).shape, (there.x, there.y))

    def _end(self, entity: int, cause: str) -> None:
        world = self.world
        run, course = world.get(entity, Dino), world.remove(entity, AutoRun).course
        run.cause, run.ended = cause, world.steps + 1
        world.add(entity, Static())
        if not (world.columns(AutoRun)["course"] == course).any():
            view = world.get(course, View)
            view.speed = view.acceleration = 0


def _is_hazard(entity: int) -> bool:
    return (
        esper.has_component(entity, Piece) and esper.component_for_entity(entity, Collider).sensor
    )
