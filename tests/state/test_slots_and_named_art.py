import gzip
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
import soundfile
from made_sprites import cel, layer, sprite, tags
from numpy.testing import assert_array_equal
from pictures import ART

from ecs_dino import BadFile, World, read_slot
from ecs_dino.assets import files
from ecs_dino.audio import Sound
from ecs_dino.components import Animation, Position, Sprite, Text
from ecs_dino.graphics import Clip, Image, SpriteSheet
from ecs_dino.ui import tr

SAMPLES = Path(__file__).parent / "samples"


@dataclass
class Bell:
    sound: Sound


def test_a_slot_is_read_from_the_start_of_the_file_alone(tmp_path):
    world, caption = World(), 'Zoë said "}\n[red] \ud83d'
    world.spawn(
        Position(0, 0), Sprite(np.random.default_rng(0).integers(0, 256, (300, 300, 4), np.uint8))
    )
    world.save(path := tmp_path / "a.save", caption=caption, picture=ART)
    World().load(path)
    path.write_bytes(path.read_bytes()[:50_000])
    slot = read_slot(path)
    assert slot.caption == caption
    assert_array_equal(slot.picture.pixels[..., :3], ART)


@pytest.mark.parametrize("name", ["version-1.save", "version-2.save"])
def test_a_save_with_no_caption_has_an_empty_slot(name):
    assert read_slot(SAMPLES / name) == ("", None)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data.replace(b'"version":2', b'"version":9'), "it is version 9"),
        (
            lambda data: data.replace(b'"picture":"', b'"picture":"AAAA'),
            "its picture: it is damaged",
        ),
        (lambda data: data.replace(b'"caption":""', b'"caption":5'), "its caption is damaged"),
        (lambda data: data[:60], "it is not a saved game"),
    ],
)
def test_a_bad_slot_is_named(tmp_path, change, cause):
    World().save(path := tmp_path / "a.save", picture=ART)
    path.write_bytes(gzip.compress(change(gzip.decompress(path.read_bytes()))))
    with pytest.raises(BadFile, match=rf"a\.save: {cause}"):
        read_slot(path)


def test_a_caption_or_a_picture_past_its_limit_is_refused(tmp_path):
    for wrong in ({"caption": "x" * 1001}, {"picture": np.zeros((1, 513, 3), np.uint8)}):
        with pytest.raises(ValueError, match="up to"):
            World().save(tmp_path / "a.save", **wrong)
    assert not list(tmp_path.iterdir())


def write_art(folder, shade, frames):
    (folder / "assets").mkdir(parents=True, exist_ok=True)
    PIL.Image.fromarray(np.full_like(ART, shade)).save(folder / "assets" / "wall.png")
    soundfile.write(folder / "bell.wav", np.zeros(shade), 8000)
    cels = [[cel(0, [[[shade, 0, 0, 255]]])] for _ in range(frames)]
    cels[0] = [layer("body"), tags(("walk", 0, frames - 1)), *cels[0]]
    (folder / "hero.aseprite").write_bytes(sprite((1, 1), cels))


def dressed_world():
    world, hero = World(), SpriteSheet("hero.aseprite", layers=["body"])
    world.spawn(Position(0, 0), Sprite(Image("wall.png").region(1, 1, 4, 2).region(1, 0, 2, 2)))
    world.spawn(
        Position(0, 0), Animation({"walk": hero.clips["walk"], "own": Clip(["wall.png", ART])})
    )
    world.spawn(Position(0, 0), Bell(Sound("bell.wav", 0.5)), Text(tr("[red]{n}", n=3)))
    return world


def art_of(world):
    clips, sound = world.single(Animation)[1].clips, world.single(Bell)[1].sound
    images = world.get(1, Sprite).image, *clips["walk"].frames, clips["own"].frames[0]
    assert_array_equal(clips["own"].frames[1].pixels[..., :3], ART)
    assert (images[0].size, sound.volume, world.single(Text)[1].text) == ((2, 2), 0.5, "3")
    return [int(image.pixels[0, 0, 0]) for image in images], len(sound._samples)


@pytest.mark.parametrize(("embed", "wanted"), [(True, ([10] * 4, 10)), (False, ([20] * 5, 20))])
def test_named_art_is_as_the_game_now_has_it_wherever_that_is(tmp_path, monkeypatch, embed, wanted):
    write_art(tmp_path / "old", 10, frames=2)
    monkeypatch.chdir(tmp_path / "old")
    (world := dressed_world()).save(path := tmp_path / "a.save", embed=embed)
    assert str(tmp_path).encode() not in gzip.decompress(path.read_bytes())
    write_art(tmp_path / "new", 20, frames=3)
    monkeypatch.chdir(tmp_path / "new")
    shutil.rmtree(tmp_path / "old")
    (other := World()).load(path)
    assert art_of(other) == wanted
    assert other.state_hash() == world.state_hash()


def test_art_that_is_gone_is_named_and_the_world_stays(tmp_path, monkeypatch):
    write_art(tmp_path, 10, frames=2)
    monkeypatch.chdir(tmp_path)
    (world := dressed_world()).save("a.save", embed=False)
    (tmp_path / "assets" / "wall.png").unlink()
    with pytest.raises(
        BadFile, match=r"names art that the game lacks. There is no image 'assets/wall.png'"
    ):
        world.load("a.save")
    assert art_of(world) == ([10] * 4, 10)


def test_the_sample_with_a_slot_and_named_art_opens(tmp_path, monkeypatch):
    write_art(tmp_path, 30, frames=1)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(files, "_named", {})
    with pytest.warns(UserWarning, match="no longer has 'hero 0.aseprite'"):
        (world := World()).load(path := SAMPLES / "version-2-named.save")
    assert art_of(world) == ([30] * 3, 30)
    assert (read_slot(path).caption, read_slot(path).picture.size) == ("Zoë", (6, 4))
