import contextlib
import copy
import json

import numpy as np
import PIL.Image
import pytest
from numpy.testing import assert_array_equal
from pictures import ART, placed, stage

from ecs_dino.components import Animation, Position
from ecs_dino.graphics import SpriteSheet, render

PICTURE = PIL.Image.fromarray(ART).convert("RGBA")


def box(*numbers):
    return dict(zip("xywh"[-len(numbers) :], numbers, strict=True))


def columns(count=4):
    """Frames that are each one column of ART, and last 10, 20, 30... ms."""
    return [
        {"filename": f"hero {n}.ase", "frame": box(n % 6, 0, 1, 4), "duration": 10 * (n + 1)}
        for n in range(count)
    ]


@pytest.fixture
def load(tmp_path):
    def load(frames, picture=PICTURE, encoding="utf-8", more=None, **meta):
        picture.save(tmp_path / "packed.png")
        content = {"frames": frames, "meta": {"image": "packed.png"} | meta} | (more or {})
        (tmp_path / "hero.json").write_text(json.dumps(content), encoding=encoding)
        return SpriteSheet(tmp_path / "hero.json")

    return load


def shown(sheet, clip):
    return [list(sheet.images.values()).index(frame) for frame in sheet.clips[clip].frames]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("as_hash", [False, True])
def test_frames_have_names_and_an_order(load, as_hash, encoding):
    frames = columns(12)
    if as_hash:  # With its keys sorted as text, as some tools leave them.
        frames = dict(sorted((frame.pop("filename"), frame) for frame in frames))
    sheet = load(frames, encoding=encoding)
    assert list(sheet.images) == [f"hero {n}.ase" for n in range(12)]
    assert_array_equal(sheet.images["hero 10.ase"].pixels[..., :3], ART[:, 4:5])
    assert sheet.clips["default"].duration == pytest.approx(0.78)


def test_a_hash_that_repeats_a_name_keeps_every_frame(tmp_path):
    PICTURE.save(tmp_path / "hero.png")
    listed = ",".join(f'"walk": {json.dumps(frame)}' for frame in columns(2))
    (tmp_path / "hero.json").write_text('{"frames": {' + listed + "}}")
    sheet = SpriteSheet(tmp_path / "hero.json")
    assert list(sheet.images) == ["walk", "walk 2"]
    assert_array_equal(sheet.images["walk 2"].pixels[..., :3], ART[:, 1:2])


@pytest.mark.parametrize(("rotated", "padding"), [(False, 0), (True, 0), (False, 2)])
def test_a_packed_frame_is_restored(load, rotated, padding):
    packed, whole = PIL.Image.new("RGBA", (16, 16), "red"), PIL.Image.new("RGBA", (10, 7))
    packed.paste(PICTURE.rotate(-90 * rotated, expand=True), (1 + padding, 2 + padding))
    whole.paste(PICTURE, (3, 1))
    frame = {
        "frame": box(1, 2, 6 + 2 * padding, 4 + 2 * padding),
        "rotated": rotated,
        "spriteSourceSize": box(3, 1, 6, 4),
        "sourceSize": box(10, 7),
    }
    assert_array_equal(load({"a": frame}, packed).images["a"].pixels, whole)


@pytest.mark.parametrize(
    ("direction", "repeat", "order"),
    [
        ("forward", None, [1, 2, 3]),
        ("reverse", "0", [3, 2, 1]),
        ("pingpong", None, [1, 2, 3, 2]),
        ("pingpong_reverse", None, [3, 2, 1, 2]),
        ("forward", "2", [1, 2, 3, 1, 2, 3]),
        ("pingpong", "1", [1, 2, 3]),
        ("pingpong", "2", [1, 2, 3, 2, 1]),
        ("pingpong_reverse", 3, [3, 2, 1, 2, 3, 2, 1]),
    ],
)
def test_a_tag_plays_as_in_aseprite(load, direction, repeat, order):
    tag = {"name": "go", "from": 1, "to": 3, "direction": direction, "repeat": repeat}
    sheet = load(columns(), frameTags=[tag])
    assert shown(sheet, "go") == order
    assert sheet.clips["go"].loop == (repeat in (None, "0"))
    assert sheet.clips["go"].duration == pytest.approx(sum(n + 1 for n in order) / 100)


def test_texturepacker_lists_the_frames_of_its_animations(load):
    sheet = load(columns(), more={"animations": {"go": ["hero 2.ase", "hero 0.ase"]}})
    assert shown(sheet, "go") == [2, 0]
    with pytest.raises(KeyError, match="Did you mean 'go'"):
        sheet.clips["goo"]


def test_the_clips_animate_a_sprite(load, gl):
    world = stage()
    world.spawn(Position(3, 5), Animation(load(columns()).clips))
    for column in (1, 2, 2, 3, 3, 0):  # Frames end at 10, 30, 60 and 100 ms.
        world.step()
        assert_array_equal(render(world), placed(ART[:, column : column + 1], 3, 5))


def test_an_image_named_by_a_path_on_another_machine(load):
    assert len(load(columns(), image=r"C:\art\packed.png").images) == 4


def frame(**fields):
    return {"frames": {"a": {"frame": box(0, 0, 2, 2)} | fields}}


def tag(**fields):
    return {"frameTags": [{"name": "go", "from": 0, "to": 1} | fields]}


FAULTS = {
    "'frames' is missing": {"frames": None},
    "it has no frames": {"frames": []},
    "a frame must be an object, got 3": {"frames": [3]},
    "its image 'gone.png' is missing": {"image": "gone.png"},
    "Cannot read the image": {"image": "hero.json"},
    "an image of 12 x 8 px, but packed.png is 6 x 4": {"size": box(12, 8)},
    "frame 'a': The region of 7 x 1 px at (0, 0)": frame(frame=box(0, 0, 7, 1)),
    "frame 'a': 'x' must be a whole number from 0, got 0.5": frame(frame=box(0.5, 0, 1, 1)),
    "does not fit in its sourceSize, 1 x 1": frame(sourceSize=box(1, 1)),
    "past the limit of 16,384": frame(sourceSize=box(99_999, 2)),
    "packed as a polygon": frame(vertices=[]),
    "tag 'go': it runs from frame 0 to 4": tag(to=4),
    "Unknown direction 'sideways'": tag(direction="sideways"),
    "frames in clips is past the limit of 100,000": tag(repeat=999_999_999),
    "animation 'go': there is no frame 'b'": {"more": {"animations": {"go": ["b"]}}},
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_fault_names_the_file_and_the_cause(load, cause):
    with pytest.raises(ValueError, match=r"^Cannot read the sprite sheet .*hero\.json: ") as raised:
        load(**{"frames": columns()} | FAULTS[cause])
    assert cause in str(raised.value)


def test_trimmed_frames_cannot_take_all_the_memory(load, monkeypatch):
    monkeypatch.setattr("ecs_dino.assets.sheet_json.MAX_RESTORED_PIXELS", 250)
    with pytest.raises(ValueError, match=r"hero 2\.ase': 300 px .* past the limit of 250"):
        load([each | {"sourceSize": box(10, 10)} for each in columns()])


@pytest.mark.parametrize("content", [b"", b'{"frames": [', b"[]", b"\x89PNG\r\n", b"[" * 99_999])
def test_a_file_that_is_no_sheet(tmp_path, content):
    (tmp_path / "hero.json").write_bytes(content)
    with pytest.raises(ValueError, match=r"hero\.json: .*(JSON|must be an object)"):
        SpriteSheet(tmp_path / "hero.json")


def test_any_one_wrong_value_loads_or_is_named(load):
    sizes = {"rotated": True, "spriteSourceSize": box(0, 0, 2, 2), "sourceSize": box(3, 3)}
    good = {"frames": [*columns(1), frame(**sizes)["frames"]["a"]], "size": box(6, 4)} | tag()
    assert shown(load(**good), "go") == [0, 1]

    def spoiled(node):
        for key in list(node) if isinstance(node, dict) else range(len(node)):
            right = node[key]
            for node[key] in (None, True, -1, 0, 0.5, 10**400, "", "x", [], [[]], {}):
                yield
            node[key] = right
            if isinstance(right, dict | list):
                yield from spoiled(right)

    for _ in spoiled(content := copy.deepcopy(good)):
        with contextlib.suppress(ValueError):
            assert load(**content).clips


def test_a_public_aseprite_sheet(shared):
    sheet = SpriteSheet(shared / "sheets/aseprite/player.json")
    assert [image.size for image in sheet.images.values()] == [(80, 110)] * 24
    with PIL.Image.open(shared / "sheets/aseprite/player.png") as packed:
        assert_array_equal(sheet.images["stand:23"].pixels, packed.crop((240, 440, 320, 550)))
    played = [shown(sheet, name) for name in ("fall", "fall 2", "swim", "walk")]
    assert played == [[2], [4], [16, 17], [9, 10, 9, 10]]
    assert (len(sheet.clips), sheet.clips["idle"].duration) == (18, 0.25)


def test_a_public_frame_is_the_same_trimmed_and_rotated(shared):
    trimmed, rotated = (
        SpriteSheet(shared / f"sheets/texturepacker/{name}.json").images
        for name in ("test-trim", "test-trim-rotation")
    )
    name, first = next(iter(trimmed.items()))
    assert (first.size, len(trimmed), len(rotated)) == ((200, 101), 4, 4)
    assert np.flatnonzero(first.pixels[..., 3].any(axis=0))[[0, -1]].tolist() == [102, 157]
    assert_array_equal(first.pixels, rotated[name].pixels)


def sprites(*names):
    return [
        frame | {"filename": name} for frame, name in zip(columns(len(names)), names, strict=True)
    ]


def spans(**named):
    return [{"name": name, "from": first, "to": last} for name, (first, last) in named.items()]


TWO = sprites("hero 0.ase", "hero 1.ase", "hero 2.ase", "slime 0.ase", "slime 1.ase")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("frames", "tags", "expected"),
    [
        (TWO, spans(a=(0, 1), b=(0, 1)), [[0, 1], [3, 4]]),
        (TWO, spans(a=(0, 2), b=(0, 0), c=(1, 2), d=(0, 0)), [[0, 1, 2], [0], [1, 2], [3]]),
        (TWO, spans(slime_hop=(0, 1)), [[3, 4]]),
        (TWO, spans(hero_idle=(0, 0), slime_hop=(1, 1)), [[0], [4]]),
        (sprites("a.ase", "b 1.ase", "b 0.ase", "c.ase"),
         spans(x=(0, 0), y=(0, 1), z=(1, 1), w=(0, 0)), [[0], [2, 1], [1], [3]]),
        # These are of one sprite.
        (sprites("run 0.png", "run 1.png", "hop 0.png"), spans(run=(0, 1), hop=(2, 2)),
         [[0, 1], [2]]),
        (sprites("a #x 0.ase", "a #y 0.ase"), spans(x=(0, 0), y=(1, 1)), [[0], [1]]),
        (sprites("a (hat) 0.ase", "a (body) 0.ase"), spans(x=(0, 0), y=(0, 0)), [[0], [0]]),
    ],
)  # fmt: skip
def test_each_tag_shows_its_own_sprite(load, frames, tags, expected):
    sheet = load(frames, frameTags=tags)
    assert [shown(sheet, tag["name"]) for tag in tags] == expected


def test_a_tag_that_could_be_of_either_sprite_is_warned_of(load):
    with pytest.warns(UserWarning, match="'walk' to 'hero'.*tagname-format") as caught:
        sheet = load(TWO, frameTags=spans(walk=(0, 1)))
    assert (shown(sheet, "walk"), caught[0].filename) == ([0, 1], __file__)


def test_sprites_whose_keys_a_tool_has_sorted_are_warned_of(load):
    frames = {each["filename"]: {"duration": 10, "frame": each["frame"]} for each in TWO}
    with pytest.warns(UserWarning, match="which sprite"):
        load(frames, frameTags=spans(walk=(0, 1), hop=(0, 1)))
