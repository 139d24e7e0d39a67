"""The view is 200 px wide, with its middle at (1000, 0). The test takes the place of the device."""

import numpy as np
import pytest
from listening import RATE, Listener, hear

from ecs_dino import World
from ecs_dino.audio import Sound, device, mixer
from ecs_dino.components import Camera, Position, Speaker
from ecs_dino.systems import RenderSystem, game_systems, play_at

HUM = Sound.from_samples(np.full(RATE, 0.5))


@pytest.fixture
def world(monkeypatch):
    monkeypatch.setattr(device, "Stream", Listener)
    mixer._close()
    mixer._open("test")
    world = World([*game_systems(), RenderSystem((400, 200))])
    world.spawn(Camera(1000, 0, zoom=2))
    yield world
    mixer._close()


def gains(seconds=0.15):
    return pytest.approx(tuple(hear(seconds)[-1] / 0.5), abs=1e-3)


@pytest.mark.parametrize(
    ("place", "options", "wanted"),
    [
        ((1000, 0), {}, (1, 1)),
        ((1000, 50), {"volume": 0.5}, (0.375, 0.375)),
        ((1050, 0), {}, (0.75 * 0.6, 0.75)),
        ((850, 0), {"reach": 300}, (0.5, 0.5 * 0.2)),
        ((1000, 200), {}, (0, 0)),
    ],
)
def test_loudness_and_side_follow_the_place(world, place, options, wanted):
    voice = play_at(world, HUM, place, **options)
    assert gains() == wanted
    assert (voice is None) == (wanted == (0, 0))
    mixer._close(), mixer._open("test")
    world.spawn(Position(*place), Speaker(HUM, **options))
    world.step()
    assert gains() == wanted


def test_a_speaker_follows_the_camera_and_ends_with_its_entity_or_its_scene(world):
    fire = world.spawn(Position(0, 0), Speaker(HUM))
    before = world.state_hash()
    world.remove(fire, Speaker)
    assert world.state_hash() == before
    world.add(fire, Speaker(HUM))
    world.single(Camera)[1].x = 0
    for _ in range(8):  # Longer than the sound, and than a voice lingers.
        world.step(2)
        assert gains(0.2) == (1, 1)
    assert gains(0.4) == (0, 0)
    assert not mixer._voices
    world.step()
    assert gains() == (1, 1)
    world.despawn(fire)
    world.step()
    assert gains() == (0, 0)


def test_each_half_of_a_split_screen_hears_but_a_minimap_does_not(world):
    world.single(Camera)[1].viewport = 0, 0, 0.5, 1
    world.spawn(Camera(5000, 0, zoom=2, viewport=(0.5, 0, 0.5, 1)))
    world.spawn(Camera(3000, 0, zoom=0.01, viewport=(0, 0, 0.2, 0.2)))
    assert [play_at(world, HUM, (x, 0)) is not None for x in (1000, 3000, 5000)] == [
        True,
        False,
        True,
    ]


def test_only_the_loudest_play_and_a_save_keeps_them(world, tmp_path):
    for number in range(40):
        world.spawn(Position(1000, 4 * number), Speaker(HUM, volume=0.05))
    world.save(tmp_path / "a.save")
    world.load(tmp_path / "a.save")
    world.step(5)
    assert gains() == (0.05 * sum(1 - 4 * number / 200 for number in range(16)),) * 2
