from dataclasses import dataclass

import pytest

from ecs_dino import World, component
from ecs_dino.components import (
    Character,
    Collider,
    Fill,
    Kinematic,
    Position,
    Script,
    Sprite,
    Text,
    Tween,
)
from ecs_dino.geometry import Box
from ecs_dino.systems import GravitySystem, RenderSystem, game_systems
from ecs_dino.testing import assert_deterministic


@component
class Purse:
    coins: int = 0


@dataclass
class Weather:
    wind: float = 0


@pytest.fixture
def world():
    return World(game_systems(), dt=0.125)


def trace(world, read, steps):
    return [(world.step(), read())[1] for _ in range(steps)]


@pytest.mark.parametrize(
    ("ease", "expected"),
    [
        ("linear", [25, 50, 75, 100]),
        ("in", [6.25, 25, 56.25, 100]),
        ("out", [43.75, 75, 93.75, 100]),
        ("in_out", [15.625, 50, 84.375, 100]),
        ("back", [81.741, 108.770, 106.414, 100]),  # Penner's curves, as easings.net gives them.
        ("bounce", [47.266, 76.563, 97.266, 100]),
        (lambda t: t**3, [1.5625, 12.5, 42.1875, 100]),
    ],
)
def test_easing(world, ease, expected):
    entity = world.spawn(place := Position(0, 0), Tween(Position, 0.5, x=100, ease=ease))
    assert trace(world, lambda: place.x, 4) == pytest.approx(expected, abs=1e-3)
    assert place.x == 100
    assert world.exists(entity)
    assert not world.has(entity, Tween)


def test_a_delayed_tween_starts_from_the_value_that_it_finds_then(world):
    target = world.spawn(place := Position(0, 0))
    tween = world.spawn(Tween(Position, 0.25, of=target, delay=0.25, y=20))
    world.step(2)
    place.y = 10
    assert trace(world, lambda: place.y, 3) == [15, 20, 20]
    assert not world.exists(tween)


def test_colours_pairs_and_whole_numbers(world):
    label, purse = Text("a", color="#000000", scale=1), Purse()
    entity = world.spawn(Position(0, 0), label, purse)
    world.spawn(Tween(Text, 0.5, of=entity, color=(200, 100, 0, 55), scale=(3, 5)))
    world.spawn(Tween(Purse, 0.5, of=entity, coins=7))
    world.step()
    assert (label.color, label.scale, purse.coins) == ((50, 25, 0, 205), (1.5, 2), 2)


def test_an_overshoot_stops_at_the_fields_limits(world):
    fill = Fill("black", Box(1, 1))
    world.spawn(Position(0, 0), fill, Tween(Fill, 0.5, opacity=0, color="white", ease="back"))
    world.step(2)
    assert (fill.opacity, fill.color[:3]) == (0, (255, 255, 255))


def test_resources_and_systems_can_be_tweened(world):
    world.resources[Weather] = Weather()
    view = RenderSystem.of(world)
    world.spawn(Tween(Weather, 0.5, wind=1))
    world.spawn(Tween(RenderSystem, 0.25, ambient=(55, 55, 255)))
    world.step()
    assert (world.resources[Weather].wind, view.ambient) == (0.25, (155, 155, 255, 255))


def test_a_tween_ends_quietly_with_its_target(world):
    target = world.spawn(Position(0, 0))
    tween = world.spawn(Tween(Position, 1, of=target, x=8))
    world.step()
    world.despawn(target)
    world.step()
    assert not world.exists(tween)


def test_a_tweened_lift_carries_a_character():
    world = World(game_systems())
    lift = world.spawn(Position(0, 0), Collider(Box(40, 10)), Kinematic())
    hero = world.spawn(Position(10, 10), Collider(Box(10, 10)), Character())
    world.step(5)
    world.add(lift, Tween(Position, 1, x=100, y=30, ease="in_out"))
    world.step(65)
    assert tuple(world.get(hero, Position)) == pytest.approx((110, 40), abs=0.1)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Tween(Sprite, 1, opacty=0), "field of Sprite to tween: 'opacty'.*'opacity'"),
        (lambda: Tween(Sprite, 1, visible=False), "Sprite.visible is False"),
        (lambda: Tween(Position, 1, x=1, ease="bouncy"), "Did you mean 'bounce'"),
        (lambda: Tween(Position(0, 0), 1, x=1), "takes a class"),
        (lambda: Tween(Position, -1, x=1), "0 or more"),
        (lambda: Tween(Position, 1), "needs a field"),
        (lambda: Script(1, None), "step is seconds, a name"),
        (lambda: Script(), "needs steps"),
    ],
)
def test_mistakes_are_named_at_once(make, words):
    with pytest.raises((TypeError, ValueError), match=words):
        make()


def test_a_tween_with_no_target_says_so_once(world):
    world.spawn(Tween(Sprite, 1, opacity=0))
    with pytest.raises(ValueError, match="Entity 1 has no Sprite to tween; name the entity"):
        world.step()
    world.spawn(Tween(GravitySystem, 1, strength=0))
    with pytest.raises(ValueError, match=r"field of GravitySystem to tween: 'strength'"):
        world.step()
    world.step()


def test_tweens_and_scripts_survive_snapshots_and_what_is_only_shown_changes_no_hash():
    def make(opacity=1):
        world = World(game_systems())
        moves = Tween(Position, 0.2, x=9, ease="bounce"), "turn", Tween(Position, 0.1, x=0)
        fade = Tween(Fill, 5, opacity=0)
        world.spawn(Position(0, 0), Fill(opacity=opacity), fade, Script(*moves, loop=True))
        return world

    assert_deterministic(make, 40)
    bright, dim = make(), make(0.5)
    bright.step(), dim.step()
    assert bright.state_hash() == dim.state_hash()


@pytest.mark.parametrize("newer_is_first", [False, True])
@pytest.mark.parametrize("wrap", [lambda tween: tween, Script], ids=["tween", "script"])
def test_the_newest_takes_a_field_for_good_and_leaves_the_others(world, newer_is_first, wrap):
    door, first, second = (world.spawn(Position(0, 0)) for _ in range(3))
    newer, older = (first, second) if newer_is_first else (second, first)
    world.add(older, wrap(Tween(Position, 2, of=door, x=16, y=160)))
    world.step(4)
    world.add(newer, wrap(Tween(Position, 0.25, of=door, y=0)))
    world.step(2)
    assert trace(world, lambda: tuple(world.get(door, Position)), 10) == [
        (x, 0) for x in range(7, 17)
    ]


@pytest.mark.parametrize("wrap", [lambda tween: tween, Script], ids=["tween", "script"])
def test_one_value_serves_many_entities_and_many_times(world, wrap):
    rise = wrap(Tween(Position, 0.5, y=80))
    low, high = world.spawn(Position(0, 0), rise), world.spawn(Position(0, 40), rise)
    world.step(2)
    late = world.spawn(Position(0, 0), rise)
    world.step()
    assert [world.get(each, Position).y for each in (low, high, late)] == [60, 70, 20]
    world.step(4)
    world.get(low, Position).y = 0
    world.add(low, rise)
    assert trace(world, lambda: world.get(low, Position).y, 5) == [20, 40, 60, 80, 80]
    crowd = world.spawn_many([(0, 0), (0, 40)], rise)
    world.step()
    assert [world.get(each, Position).y for each in crowd] == [20, 50]
