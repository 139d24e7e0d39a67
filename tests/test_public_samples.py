"""Other people's files in ../shared/samples, against their editors' own values and pictures."""

import json
import os
import warnings
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from numpy.testing import assert_array_equal
from pictures import stage

from ecs_dino import World
from ecs_dino.components import Camera, Position, Text, TileLayer
from ecs_dino.graphics import SpriteSheet, render
from ecs_dino.levels import LevelSet, load_level

HOME = Path(__file__).resolve().parents[2] / "shared" / "samples"
INDEX = HOME / "expected.json"
EXPECTED = json.loads(INDEX.read_bytes()) if INDEX.exists() else {}


def each(kind):
    listed = [(HOME / name, said) for name, said in EXPECTED.items() if said["kind"] == kind]
    return pytest.mark.parametrize(("path", "said"), listed, ids=[path.name for path, _ in listed])


def test_every_kind_is_there():
    if not (EXPECTED or (HOME.parent.exists() and os.environ.get("ECS_DINO_NO_SKIPS"))):
        pytest.skip("there is no ../shared folder")
    assert {said["kind"] for said in EXPECTED.values()} == {
        "aseprite",
        "bmfont",
        "gif",
        "ldtk",
        "world",
    }


def seen(pixels):
    """The colour of a clear pixel does not count."""
    pixels = np.asarray(pixels)
    return pixels * (pixels[..., 3:] > 0)


@each("aseprite")
def test_aseprite(path, said):
    if "saturation" in path.name:
        with pytest.raises(ValueError, match="has the blend mode saturation"):
            SpriteSheet(path)
        return
    sheet = SpriteSheet(path)
    images = list(sheet.images.values())
    assert [list(image.size) for image in images] == [said["size"]] * said["frames"]
    assert list(sheet.clips) == (said["tags"] or ["default"])
    if not said["tags"]:
        assert sheet.clips["default"].duration == pytest.approx(sum(said["durations_ms"]) / 1000)
    for shown in said["images"]:
        x, y, width, height = shown["rect"]
        exported = np.array(PIL.Image.open(HOME / shown["png"]).convert("RGBA"))
        assert_array_equal(
            seen(images[shown["frame"]].pixels), seen(exported[y:, x:][:height, :width])
        )
    if path.with_suffix(".json").exists():
        exported = SpriteSheet(path.with_suffix(".json"))
        assert list(sheet.images) == list(exported.images)
        assert [c._durations for c in sheet.clips.values()] == [
            c._durations for c in exported.clips.values()
        ]


@each("gif")
def test_gif(path, said):
    clip = SpriteSheet(path).clips["default"]
    assert [list(image.size) for image in clip.frames] == [said["size"]] * said["frames"]
    assert [round(1000 * seconds) for seconds in clip._durations] == said["durations_ms"]
    assert len({image.pixels.tobytes() for image in clip.frames}) > said["frames"] / 2


@each("bmfont")
def test_bmfont(path, said, gl):
    size = {"dejavu": 16, "Permanent_Marker": 64, "PressStart2P": 24}[path.stem]
    assert Text(said["text"], font=path, size=size).measure().width == said["advance"]
    letters = [Text(letter, font=path, size=size).measure().width for letter in said["text"]]
    assert sum(letters) == said["advance_unkerned"]
    world = stage(size=(128, 128))
    world.spawn(Position(20, 20), Text("V", font=path, size=size))
    ink = render(world)[..., 0]
    ink = ink[ink.any(axis=1)][:, ink.any(axis=0)]
    page = np.array(PIL.Image.open(HOME / said["pages"][0]).convert("RGBA")).astype(int)
    page = np.rint(page[..., 0] * page[..., 3] / 255)
    rows = np.lib.stride_tricks.sliding_window_view(page, ink.shape)
    alike = abs(rows[:, :, len(ink) // 2] - ink[len(ink) // 2]).max(axis=-1) <= 1
    assert ink.size > 50
    assert any(abs(patch - ink).max() <= 1 for patch in rows[alike])


@each("ldtk")
def test_ldtk(path, said, gl):
    content = json.loads(path.read_bytes())
    names = {level["iid"]: level["identifier"] for level in content["levels"]}
    int_grids = {
        each["identifier"] for each in content["defs"]["layers"] if each["__type"] == "IntGrid"
    }
    assert LevelSet(path).names == [level["identifier"] for level in said["levels"]]
    for wanted, stored in zip(said["levels"], content["levels"], strict=True):
        world, (width, height) = stage(size=tuple(wanted["size"])), wanted["size"]
        with warnings.catch_warnings(action="error"):
            level = load_level(world, path, level=wanted["identifier"])
        left, top = (
            (0, height)
            if wanted["world"] == [-1, -1]
            else (wanted["world"][0], -wanted["world"][1])
        )
        assert level.bounds == (left, top - height, left + width, top)
        assert len(level.objects) == wanted["entities"]
        assert (
            sum(each.tiles for each in level.layers if each.name in int_grids)
            == wanted["intgrid_nonzero"]
        )
        assert set(level.neighbours) == {names[each["levelIid"]] for each in stored["__neighbours"]}
        if composite := wanted["pictures"].get("_composite"):
            world.despawn(*level.entities_of("Background image"), *level.entities_of("Entities"))
            world.spawn(Camera(left + width / 2, top - height / 2))
            assert_array_equal(render(world), PIL.Image.open(HOME / composite).convert("RGB"))
            assert world.query(TileLayer)


@each("world")
def test_world(path, said):
    for wanted in said["maps"]:
        alone = load_level(World(), path.parent / wanted["file"])
        placed = load_level(World(), path, level=Path(wanted["file"]).stem)
        shift = wanted["offset"][0], -wanted["offset"][1] - alone.bounds[3]
        assert placed.bounds == tuple(np.add(alone.bounds, shift * 2))
        places = [
            np.array([(each.x, each.y) for each in level.objects]) for level in (alone, placed)
        ]
        assert places[1] == pytest.approx(places[0] + shift)
