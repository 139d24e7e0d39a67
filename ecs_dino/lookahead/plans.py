"""What lies ahead of many characters at once, and where lists of presses would take them."""

import enum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

import ecs_dino.lookahead.simulate_plan as simulation
from ecs_dino.checks import ALL_LAYERS, layer_bits, non_negative, positive, whole
from ecs_dino.components.character import Character, Intent
from ecs_dino.ecs.table import NO_ROW, places_in
from ecs_dino.ecs.tables import Tables
from ecs_dino.jit.arithmetic import power
from ecs_dino.jit.compiler import calls
from ecs_dino.jit.records import Array
from ecs_dino.lookahead.sight import FieldOfView, Sighting, any_in_layers, look_ahead
from ecs_dino.lookahead.simulate_plan import Ending, Setting, simulate_plans
from ecs_dino.physics.bodies.body import COLLIDES
from ecs_dino.physics.bodies.table import BodyTable
from ecs_dino.physics.collision.colliders import Colliders
from ecs_dino.physics.collision.space import CHARACTERS, EVERYTHING
from ecs_dino.systems.character.controller import scratch_buffers
from ecs_dino.systems.gravity import GravitySystem
from ecs_dino.systems.verlet import VerletSystem
from ecs_dino.world.world import World

_FEW = 64  # Entities that are quicker to look up one by one.


class Button(enum.IntFlag):
    """The bits of one step of a plan."""

    JUMP = simulation.JUMP
    DOWN = simulation.DOWN
    LEFT = simulation.LEFT
    RIGHT = simulation.RIGHT


class End(enum.IntEnum):
    """Why a plan stopped: it ran out, landed, met a thing to avoid or a wall, or went too far."""

    FINISHED = simulation.FINISHED
    LANDED = simulation.LANDED
    HIT = simulation.HIT
    BLOCKED = simulation.BLOCKED
    OUT_OF_SIGHT = simulation.OUT_OF_SIGHT


class Outcomes(NamedTuple):
    """Arrays with a row for each plan.

    Attributes:
        end: An `End`.
        steps: How many steps ran, the last included.
        position: Where the character then was.
    """

    end: Array
    steps: Array
    position: Array


@calls(simulate_plans)
def try_plans(
    world: World, entities: ArrayLike, plans: ArrayLike, *,
    avoid: int = 0, sight: float = 1000.0, until_landed: bool = False, air_jumps: bool = True,
) -> Outcomes:  # fmt: skip
    """Play lists of presses on copies of characters, with the character controller itself.

    Gravity and damping are those of the world's systems. Kinematic things to avoid fly on at
    their present velocity; every other body stays where it is, and no other system runs.
    `WallMoves`, `Dash` and `Damping` are left out.

    Args:
        world: It is left as it was.
        entities: The Character that plays each plan, or one for all.
        plans: An (n, steps) array of `Button` bits.
        avoid: The layers that end a plan when the character's collider overlaps them.
        sight: It knows nothing of what is further than this from its collider, in px.
        until_landed: End a plan when the character lands.
        air_jumps: False plays as though it had none.
    """
    presses = np.asarray(plans)
    if presses.ndim != 2 or presses.dtype.kind not in "iub":
        raise ValueError(
            f"plans must be (n, steps) Button bits, got {presses.dtype} {presses.shape}."
        )
    players = np.asarray(entities)
    if players.shape not in ((), (len(presses),)):
        raise ValueError(f"There are {len(presses)} plans but entities has shape {players.shape}.")
    tables, settings = _tables(world), Setting.zeros(1)
    table = tables.rows(Character)
    rows = _character_rows(tables, np.broadcast_to(players, len(presses)))
    if rows is None:
        raise KeyError(f"Entity {np.setdiff1d(players, table['entity'])[0]} has no Character.")
    characters = table.take(rows)
    characters["air_jumps"] *= bool(air_jumps)
    space = world.resources[Colliders].space(EVERYTHING)
    bodies = world.resources[BodyTable].data.take(characters["body"])
    if (bare := bodies["has"] & COLLIDES != COLLIDES).any():
        raise _needs_collider(characters["entity"][bare][0])
    gx, gy, retained = _forces(world)
    limits = positive("sight", sight), layer_bits("avoid", avoid), bool(until_landed)
    settings[0] = world.dt, gx, gy, retained, *limits
    count, endings = len(world.bodies), Ending.zeros(len(presses))
    copies = simulation.Players(characters, bodies, np.zeros(1, Intent._layout.dtype))
    buttons, dangers = np.array(presses, np.uint8, order="C"), np.empty(count, np.int64)
    simulate_plans(space, copies, buttons, settings, scratch_buffers(count, 1), dangers, endings)
    if (broken := endings["end"] == simulation.BROKEN).any():
        raise ValueError(f"Entity {bodies['entity'][broken][0]} has a number that is not finite.")
    return Outcomes(endings["end"], endings["steps"], np.stack([endings["x"], endings["y"]], 1))


@calls(any_in_layers, look_ahead)
def colliders_ahead(
    world: World, entities: ArrayLike, reach: float, *,
    count: int = 1, height: float = 500.0, layers: int = ALL_LAYERS,
) -> Array:  # fmt: skip
    """The bounding boxes level with or to the right of each entity, from left to right.

    Args:
        world: Where to look.
        entities: A list of entities that have colliders.
        reach: How far past each one's collider to look, in px.
        count: How many boxes to give for each.
        height: How far above and below its Position to look.
        layers: A mask that a collider's layer must match.

    Returns:
        An (entities, count) structured array of `entity` (0 where there are no more), `layer`,
        the edges `left`, `bottom`, `right` and `top` relative to the onlooker's Position, and a
        kinematic body's `vx` and `vy`.
    """
    tables, colliders = _tables(world), world.resources[Colliders]
    rows, count = _body_rows(tables, colliders.bodies, entities), whole("count", count)
    reach, height = non_negative("reach", reach), non_negative("height", height)
    layers, bodies = layer_bits("layers", layers), colliders.bodies.data
    # Filing the characters costs as much as the search, and most who look ahead ignore them.
    sees_characters = any_in_layers(bodies, tables.rows(Character), layers)
    trees = EVERYTHING if sees_characters else EVERYTHING & ~CHARACTERS
    seen, field = Sighting.zeros(len(rows) * count), FieldOfView(trees, layers, reach, height)
    if (bare := look_ahead(colliders.space(trees), rows, field, count, seen)) != NO_ROW:
        raise _needs_collider(bodies["entity"][bare])
    return seen.reshape(len(rows), count)


def motion(world: World, entities: ArrayLike) -> tuple[Array, Array]:
    """Copies of some dynamic bodies' positions and velocities, as two (n, 2) arrays.

    Unlike `world.bodies.position`, which anyone may then write, this costs the next step nothing.
    """
    table = world.resources[BodyTable]
    rows, columns = _body_rows(_tables(world), table, entities), table.columns
    positions = table.positions[rows].view(np.float64).reshape(-1, 2)
    before = np.array([columns["prev_x"][rows], columns["prev_y"][rows]]).T
    return positions, (positions - before) / world.dt


def _tables(world: World) -> Tables:
    tables = world.resources[Tables]
    tables.sync_from_esper()
    return tables


def _body_rows(tables: Tables, bodies: BodyTable, entities: ArrayLike) -> Array:
    wanted, slot_of = np.asarray(entities).ravel(), bodies.slot_of
    if len(wanted) > _FEW and (rows := _character_rows(tables, wanted)) is not None:
        found: Array = tables.table(Character).links[rows]
        if NO_ROW not in found:
            return found
    try:
        return np.array([slot_of[entity].row for entity in wanted.tolist()], np.int64)
    except KeyError as error:
        raise KeyError(f"Entity {error} is gone, or has no Position.") from None


def _character_rows(tables: Tables, entities: Array) -> Array | None:
    """None unless they are all Characters."""
    listed, rows = tables.table(Character).in_entity_order()
    places, is_there = places_in(listed, entities)
    return rows[places] if is_there.all() else None


def _needs_collider(entity: int) -> KeyError:
    return KeyError(f"Entity {entity} needs a Position and a Collider.")


def _forces(world: World) -> tuple[float, float, float]:
    gx, gy, retained = 0.0, 0.0, 1.0
    for system in world.systems:
        if isinstance(system, GravitySystem):
            gx, gy = gx + system.gravity[0], gy + system.gravity[1]
        elif isinstance(system, VerletSystem):
            retained = power(system.damping, world.dt)
    return gx, gy, retained
