"""Games' own shaders."""

import itertools
import runpy
import shutil
import subprocess

import numpy as np
import pytest
from scripts import ROOT

from ecs_dino import World, ui
from ecs_dino import components as c
from ecs_dino.app import App
from ecs_dino.geometry import Box
from ecs_dino.graphics import Effect, Image, render, shaders
from ecs_dino.systems import RenderSystem

EXAMPLES = runpy.run_path(str(ROOT / "examples" / "effects.py"))
SHIPPED = [EXAMPLES[n] for n in ("BLOOM", "VIGNETTE", "CRT", "SHOCK_WAVE", "OUTLINE", "DISSOLVE")]
ART = Image.from_text(["r.", "gb"], {"r": "red", "g": "lime", "b": "blue"})


def returning(color, declarations="", **uniforms):
    return Effect(f"{declarations}\nvec4 effect(vec2 uv) {{\n    return {color};\n}}", **uniforms)


def scene(*effects, **options):
    world = World(
        [RenderSystem((8, 4), **{"background": (51, 0, 0), "effects": effects} | options)]
    )
    world.spawn(c.Position(0, 0), c.Fill((0, 102, 0), Box(2, 1)))
    return world


def test_effects_go_in_order_and_see_the_picture_the_right_way_up(gl):
    double, lift = returning("texture(screen, uv) * 2.0"), returning("texture(screen, uv) + 0.2")
    plain = render(scene()).astype(int)
    assert np.array_equal(render(scene(double, lift)), 2 * plain + 51)
    assert np.array_equal(render(scene(lift, double, double)), (4 * (plain + 51)).clip(max=255))
    shown = render(scene(returning("vec4(uv, 0, 1)", "uniform sampler2D screen;")))
    assert shown[3, 0].tolist() == [round(255 / 16), round(255 / 8), 0]


def test_uniforms_of_each_kind_can_change_and_none_leaks_to_another_effect(gl):
    declared = "uniform float a, b[2]; // uniform int no;\nuniform highp ivec2 n; uniform bool on;"
    declared += "uniform mat2 m; uniform vec3 tint; uniform sampler2D art; uniform float unused;"
    color = (
        "vec4(a + b[1] + float(n.y) / 5.0, on ? (m * vec2(1, 0)).y : tint.g, texture(art, uv).b, 1)"
    )
    values = {"a": 0.2, "b": [9, 0.2], "n": (0, 1), "on": True, "m": [[0, 0], [0.4, 0]], "art": ART}
    world = scene(
        effect := returning(color, declared, **values, tint="#003300", unused=1), pixel_art=True
    )
    assert render(world)[[0, 3], [0, 7]].tolist() == [[153, 102, 0], [153, 102, 255]]
    effect.uniforms.update(a=0, on=False)
    assert render(world)[0, 0].tolist() == [102, 51, 0]
    assert render(scene(returning(color, declared, art=ART)))[0, 0, :2].tolist() == [0, 0]


def test_a_scenes_effect_has_its_time_and_size_and_the_apps_covers_menus_at_the_windows(gl):
    facts = returning("vec4(time, resolution / 255.0, 1)")
    app = App(scene(facts, pixel_art=True))
    app.step(12)
    assert np.unique(app.render(3).reshape(-1, 3), axis=0).tolist() == [[51, 8, 4]]
    app.push(ui.Menu("PAUSED", background="#0000ff80"), overlay=True)
    app.step(12)
    assert app.render()[0, 0].tolist() == [25, 4, 128 + 2]
    app.effects.append(facts)
    assert np.unique(app.render(3).reshape(-1, 3), axis=0).tolist() == [[102, 24, 12]]


def test_an_overlays_effect_leaves_the_scene_below_alone(gl):
    app = App(scene())
    app.push(
        over := World([RenderSystem((8, 4), effects=[returning("texture(screen, uv).gbra")])]),
        overlay=True,
    )
    over.spawn(c.Position(7, 3), c.Fill("red", Box(1, 1)))
    assert app.render()[[0, 0, 3], [7, 0, 0]].tolist() == [[0, 0, 255], [51, 0, 0], [0, 102, 0]]


@pytest.mark.parametrize("pixel_art", [True, False])
def test_a_sprites_shader_sees_its_own_image_and_keeps_its_place_tint_and_flip(
    gl, pixel_art, tmp_path
):
    world = World([RenderSystem((8, 4), background="gray", pixel_art=pixel_art)])
    same, turned = returning("texture(screen, uv)"), returning("texture(screen, uv).gbra")
    for x, shader in enumerate([None, same, turned, same]):
        world.spawn(
            c.Position(2 * x, 0), c.Sprite(ART, shader=shader, flip_x=x == 3, tint="#ffff80")
        )
    world.spawn(c.Position(4, 0), c.Fill("white", Box(1, 1), z=1))
    picture = render(world)[2:]
    assert np.array_equal(picture[:, 2:4], picture[:, :2])
    assert np.array_equal(picture[:, 6:], picture[:, 1::-1])
    assert picture[:, 4:6].tolist() == [[[0, 0, 128], [128] * 3], [[255] * 3, [0, 255, 0]]]
    world.save(tmp_path / "a.save")
    (other := World([RenderSystem((8, 4), background="gray")])).load(tmp_path / "a.save")
    assert np.array_equal(render(other)[2:], picture)


def test_a_shader_reads_the_same_as_an_editor_saves_it(gl):
    source = "\ufeff// 赤くする ✓\r\nvec4 effect(vec2 uv) {\r\n\treturn vec4(1, 0, 0, 1);\r\n} // é"
    assert render(scene(Effect(source)))[0, 0].tolist() == [255, 0, 0]
    with pytest.raises(TypeError, match="a list of Effects"):
        RenderSystem(effects=Effect(source))


def test_an_outline_goes_round_a_sprite(gl):
    world, dot = World([RenderSystem((3, 3), background="black")]), np.zeros((3, 3, 4), np.uint8)
    dot[1, 1] = 0, 255, 0, 255
    world.spawn(
        c.Position(0, 0), c.Sprite(Image(dot), shader=Effect(EXAMPLES["OUTLINE"], color="red"))
    )
    assert (render(world)[:, :, 0] // 255).tolist() == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]


@pytest.mark.parametrize("on_a_sprite", [True, False])
@pytest.mark.parametrize(
    ("source", "message"),
    [
        (
            "\nvec4 effect(vec2 uv) {\n  return colour * time;\n}",
            r"Line 3, `return colour \* time;`: .*colour",
        ),
        ("/* Größe\r\n*/\r\nvec4 effect(vec2 uv) { return oops; }", "Line 3, .*oops"),
        ("vec4 effect(vec2 uv) { return vec4(1) }", "Line 1, `vec4 effect.*syntax"),
        ("vec4 main2() { return vec4(1); }", r"must define `vec4 effect\(vec2 uv\)`"),
        ("vec4 effect(vec2 uv) {", r"must define `vec4 effect\(vec2 uv\)`"),
    ],
)
def test_a_shader_that_does_not_compile_gets_one_short_error(gl, source, message, on_a_sprite):
    world = scene() if on_a_sprite else scene(Effect(source))
    world.spawn(c.Position(0, 0), c.Sprite(ART, shader=Effect(source) if on_a_sprite else None))
    with pytest.raises(ValueError, match=message) as caught:
        render(world)
    assert len(str(caught.value).splitlines()) == 1
    assert render(scene())[0, 0].tolist() == [51, 0, 0]


@pytest.mark.parametrize(
    ("uniforms", "message"),
    [
        ({"centre": 1}, "'centre'.*center"),
        ({"center": (1, 2, 3)}, "vec2 center takes 2 finite numbers"),
        ({"center": (1, float("nan"))}, "vec2 center takes 2 finite numbers"),
        ({"center": "red"}, "vec2 center takes numbers"),
        ({"n": [1, 2.5]}, r"int n\[2\] takes 2 whole numbers"),
    ],
)
def test_a_bad_uniform_is_named_when_given_or_when_drawn(gl, uniforms, message):
    declared = "uniform vec2 center; uniform int n[2];"
    with pytest.raises(ValueError, match=message):
        returning("vec4(1)", declared, **uniforms)
    (effect := returning("vec4(1)", declared)).uniforms.update(uniforms)
    with pytest.raises(ValueError, match=message):
        render(scene(effect))


@pytest.mark.parametrize("version", [shaders.DESKTOP, shaders.EMBEDDED], ids=["330", "ES 300"])
def test_every_shader_of_ours_passes_glslang(version, tmp_path, skip_unless_ci):
    if not (validator := shutil.which("glslangValidator")):
        skip_unless_ci("it needs glslangValidator")
    variants = list(itertools.product([False, True], repeat=len(shaders.VARIANTS)))
    programs = [
        *(shaders.for_quads(None, variant) for variant in variants),
        *(shaders.for_lights(*each) for each in itertools.product(range(2), range(3))),
        *(shaders.for_screen(source) for source in SHIPPED),
        *(shaders.for_quads(source, variants[-1]) for source in SHIPPED),
    ]
    for n, program in enumerate(programs):
        for stage, text in program.items():
            (tmp_path / f"{n}.{stage[:4]}").write_text(version + text)
    done = subprocess.run([validator, *tmp_path.iterdir()], capture_output=True, text=True)
    assert done.returncode == 0, [line for line in done.stdout.splitlines() if "ERROR" in line][:9]
