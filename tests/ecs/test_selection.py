import enum
from dataclasses import dataclass

import esper
import numpy as np
import pytest
from scenery import block, where

from ecs_dino import component, system
from ecs_dino.components import (
    Acceleration,
    Collider,
    Fill,
    GravityScale,
    Health,
    Kinematic,
    Position,
    Sprite,
    Static,
    Velocity,
    body,
)
from ecs_dino.geometry import Box
from ecs_dino.graphics import render
from ecs_dino.systems import RenderSystem


class State(enum.Enum):
    IDLE, HUNT = "idle", "hunt"


@component
class Enemy:
    hp: float = 20
    hits: int = 0
    state: State = State.IDLE
    name: str = "bat"


@component
class Frozen:
    pass


@dataclass
class Plain:
    size: float = 1


def crowd(world, count=4):
    return [world.spawn(Position(10 * n, n), Velocity(n, 0), Enemy(hp=n)) for n in range(count)]


def points(world):
    return [enemy.hp for _, enemy in world.query(Enemy)]


def test_arrays_are_aligned_by_entity_whatever_the_order_of_rows(world):
    ids = crowd(world, 6)
    world.despawn(ids[0])
    world.add(ids[1], Static())
    world.add(ids[3], Frozen())
    world.spawn(Enemy(hp=99))
    with world.select(Enemy, Position, without=Frozen) as (entities, enemy, position):
        assert (entities.tolist(), position.x.tolist()) == ([2, 3, 5, 6], [10, 20, 40, 50])
        enemy.hp[position.y > 3] = 0
        enemy.hits += 2
    assert points(world) == [1, 2, 3, 0, 0, 99]
    assert [e for e, _, _ in world.query(Enemy, Position, without=[Frozen, Static])] == [3, 5, 6]
    assert (world.get(2, Enemy).hits, world.get(4, Enemy).hits) == (2, 0)


def test_spawns_and_despawns_in_the_block_are_safe(world):
    ids = crowd(world)
    with world.select(Enemy, Position, Velocity) as (_, enemy, position, velocity):
        enemy.hp += 10
        world.despawn(ids[0])
        esper.delete_entity(ids[2], immediate=True)
        world.spawn_many(np.zeros((50, 2)), Enemy(hp=-1))
        assert position.x.tolist() == [0, 10, 20, 30]  # Those that are gone read as they last were.
        assert velocity.x == pytest.approx([0, 1, 2, 3])
        position.y = 7
    assert points(world) == [11, 13, *[-1] * 50]
    assert [at.y for _, at in world.query(Position)] == [7, 7, *[0] * 50]


def test_only_what_changed_is_written_back(world):
    ids = crowd(world, 2)
    with world.select(Enemy) as (_, enemy):
        enemy.hp[0] = 5
        world.get(ids[1], Enemy).hp = 8
    assert points(world) == [5, 8]


def test_enums_text_and_plain_dataclasses_are_arrays_too(world):
    ids = [world.spawn(Enemy(state=state), Plain()) for state in State]
    with world.select(Enemy, Plain) as (_, enemy, plain):
        hunts = enemy.state == State.HUNT
        plain.size[hunts] *= 2.5
        enemy.name[hunts], enemy.state = "wolf", State.HUNT
    found = [(world.get(e, Enemy), world.get(e, Plain)) for e in ids]
    hunter = Enemy(state=State.HUNT)
    assert found == [(hunter, Plain(1)), (Enemy(state=State.HUNT, name="wolf"), Plain(2.5))]


def test_parts_of_a_body_are_found_with_or_without_a_position(world):
    ids = [world.spawn(Acceleration(1, 0), *extra) for extra in ([], [Position(0, 0)], [Static()])]
    world.add(ids[1], GravityScale(3))
    with world.select(Acceleration, without=Static) as (entities, acceleration):
        acceleration.x += entities
    assert [world.get(e, Acceleration).x for e in ids] == [2, 3, 1]
    with world.select(GravityScale) as (entities, scale):
        assert (entities.tolist(), scale.value.tolist()) == ([ids[1]], [3])


def test_a_selection_that_was_empty_notices_a_lost_position(world):
    def unplaced():
        with world.select(Enemy, without=Position) as (entities, _):
            return entities.tolist()

    ids = [world.spawn(Enemy(), Position(0, 0), *extra) for extra in ([], [Static()])]
    assert unplaced() == []
    world.remove(ids[1], Position)
    assert unplaced() == [ids[1]]
    world.add(ids[1], Position(0, 0))
    assert unplaced() == []
    world.remove(ids[0], Position)
    assert unplaced() == [ids[0]]


def test_velocity_is_a_view_of_dynamic_and_kinematic_bodies(world):
    ball, lift = world.spawn(*body(0, 0, Box(1, 1))), world.spawn(Position(0, 0), Kinematic(1, 2))
    wall = block(world, 0, 0, 1, 1)
    with world.select(Velocity, Position) as (entities, velocity, position):
        velocity.x = [60, 5]
        position.x += 100
    assert entities.tolist() == [e for e, _ in world.query(Velocity)] == [ball, lift]
    assert [world.velocity(e) for e in (ball, lift)] == [(60, 0), (5, 2)]
    world.get(ball, Velocity).y = 120
    world.add(lift, Velocity(7, 8))
    assert (world.velocity(ball), world.get(lift, Kinematic)) == ((60, 120), Kinematic(7, 8))
    assert (world.has(wall, Velocity), world.query(Position, without=Velocity)[0][0]) == (
        False,
        wall,
    )
    with pytest.raises(ValueError, match="cannot go with Static"):
        world.add(wall, Velocity())
    with pytest.raises(TypeError, match="only a view"):
        world.remove(ball, Velocity)
    made = esper.create_entity(Position(3, 4), Velocity(1, 1))
    with pytest.raises(ValueError, match="left without its Velocity"):
        world.step()
    assert world.bodies.position[world.bodies.row(made)].tolist() == [3, 4]


def test_queries_learn_of_what_a_selection_moves_or_changes(world):
    wall, ball = block(world, 0, 0, 9, 9), world.spawn(*body(0, 0, Box(9, 9)))
    assert world.query_point((1, 1)) == [wall, ball]
    with world.select(Position, Collider) as (_, position, collider):
        position.x, collider.rotation = 500, [0, 180]
    assert (world.query_point((501, 1)), world.query_point((499, -1))) == ([wall], [ball])


def test_a_sprites_looks_are_driven_in_bulk(world, gl):
    world.systems.append(RenderSystem((8, 2), background="black"))
    dot = np.full((1, 1, 3), 255, np.uint8)
    sprites = [Sprite(dot, tint="red") for _ in range(3)]
    for n, sprite in enumerate(sprites):
        world.spawn(Position(2 * n, 0), sprite)
    with world.select(Sprite) as (_, sprite):
        sprite.tint[1], sprite.scale[1:] = (0, 200, 0), 2
        sprite.opacity[2], sprite.z, sprite.rotation[0] = 0.2, [1, 2, 3], 360
    assert [(each.tint, each.scale, each.z) for each in sprites] == [
        ("red", 1, 1),
        ((0, 200, 0), 2, 2),
        ("red", 2, 3),
    ]
    assert render(world)[0, ::2].tolist() == [[0, 0, 0], [0, 200, 0], [51, 0, 0], [0, 0, 0]]


@pytest.mark.parametrize(
    ("part", "name", "value", "message"),
    [
        (1, "hp", [1, np.nan], "Enemy.hp of entity 2 must be a number, got nan"),
        (1, "hp", [1, 2, 3], r"Enemy.hp takes one value, or an array of shape \(2,\)"),
        (1, "hits", -(2**63), "what numpy makes of a NaN"),
        (1, "hits", 0.5, "Enemy.hits holds int64"),
        (1, "state", "lost", "Enemy.state of entity 1 must be a State"),
        (1, "hpp", 1, "Unknown field of Enemy: 'hpp'. Did you mean 'hp'"),
        (2, "x", np.inf, "Position.x of entity 1 must be finite"),
        (3, "points", -1, "Health.points of entity 1 must be 0 or more"),
        (4, "color", (0, 0, 300), "Fill.color of entity 1 must be"),
    ],
)
def test_a_bad_write_is_named_and_nothing_is_written(world, part, name, value, message):
    def write():
        with world.select(Enemy, Position, Health, Fill) as selected:
            selected[2].y += 1
            setattr(selected[part], name, value)

    for entity in crowd(world, 2):
        world.add(entity, Health(), Fill())
    before = world.state_hash()
    with pytest.raises((AttributeError, TypeError, ValueError), match=message):
        write()
    assert (world.state_hash(), where(world, 1)) == (before, (0, 0))


def test_a_selection_used_after_its_block_raises(world):
    crowd(world)
    with world.select(Enemy) as (_, enemy):
        kept = enemy.hp
    for late in (lambda: enemy.hp, lambda: enemy.hits, lambda: setattr(enemy, "hp", 0)):
        with pytest.raises(RuntimeError, match=r"after its `with world\.select` block"):
            late()
    with pytest.raises(ValueError, match="read-only"):
        kept[0] = 1


def test_a_spawn_rebuilds_only_the_queries_that_it_touches(world):
    crowd(world)
    ours, espers = world.query(Enemy, Position)[0], esper.get_components(Enemy, Position)
    world.despawn(world.spawn(Plain()))
    world.add(1, Frozen())
    assert world.query(Enemy, Position)[0] is ours
    assert esper.get_components(Enemy, Position) is espers
    world.spawn(Enemy(), Position(0, 0))
    assert len(world.query(Enemy, Position)) == len(esper.get_components(Enemy, Position)) == 5


def test_a_velocity_that_the_block_has_used_ends_as_its_array_says(world):
    ids = [world.spawn(Position(0, 0), Velocity(speed, 0)) for speed in (60, 120)]
    with world.select(Position, Velocity) as (_, position, velocity):
        position.x += 10
        velocity.x = 60
    assert [world.velocity(e)[0] for e in ids] == [60, 60]


def test_a_velocity_that_is_written_once_has_the_same_bits_at_all_three_speeds(make_world):
    def glide(v: Velocity):
        v.x = (v.x + 5) * 0.9

    @system
    def as_arrays(world):
        with world.select(Velocity) as (_, v):
            glide(v)

    hashes = set()
    for way in (system(glide), as_arrays, system(compiled=True)(glide)):
        world = make_world([way])
        for n in range(20):
            world.spawn(Position(123.4 * n, 0), Velocity(7 - n, 0))
        world.step(30)
        hashes.add(world.state_hash())
    assert len(hashes) == 1


def test_a_component_that_was_replaced_in_the_block_keeps_its_own_values(world):
    ids = crowd(world, 2)
    with world.select(Enemy) as (_, enemy):
        enemy.hp += 1
        world.add(ids[0], Enemy(hp=100))
    assert points(world) == [100, 2]


def test_fields_keep_their_kind_when_no_entity_matches_or_all_look_alike(world):
    @component
    class Seeker:
        target: int | None = 5

    with world.select(Enemy) as (_, enemy):
        enemy.name[enemy.name == "bat"] = "rat"
    world.spawn(seeker := Seeker())
    with world.select(Seeker) as (_, seekers):
        seekers.target[0] = None
    assert seeker.target is None


def test_scaling_keeps_a_sprites_proportions(world):
    world.spawn(stretched := Sprite(np.zeros((1, 1, 3), np.uint8), scale=(1, 2)))
    with world.select(Sprite) as (_, sprite):
        sprite.scale *= 2
    assert stretched.scale == (2, 4)
