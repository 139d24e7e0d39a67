"""A torch-lit cave, and shaders to copy. The mouse aims the lamp, and a click sends a shock wave.

1 is bloom, 2 a vignette and 3 a CRT.
"""

import math

import numpy as np

from ecs_dino import System, World
from ecs_dino import components as c
from ecs_dino.app import App
from ecs_dino.geometry import Circle
from ecs_dino.graphics import Canvas, Effect, Image
from ecs_dino.levels import ascii_level
from ecs_dino.systems import RenderSystem, game_systems

BLOOM = """
uniform float threshold, strength;

vec4 effect(vec2 uv) {
    vec3 glow = vec3(0);
    for (int n = 0; n < 24; n++) {  // A spiral of ever coarser copies of the picture.
        float far = sqrt(float(n) / 24.0), angle = 2.4 * float(n);
        vec2 reach = far * vec2(cos(angle), sin(angle)) * 0.05 * resolution.y;
        float detail = log2(resolution.y / 180.0 + length(reach) / 3.0);
        glow += max(textureLod(screen, uv + reach / resolution, detail).rgb - threshold, 0.0);
    }
    return textureLod(screen, uv, 0.0) + vec4(glow * strength / 24.0, 0);
}
"""
VIGNETTE = """
uniform float strength;

vec4 effect(vec2 uv) {
    vec4 color = texture(screen, uv);
    return vec4(color.rgb * (1.0 - strength * smoothstep(0.3, 0.75, length(uv - 0.5))), color.a);
}
"""
CRT = """
uniform float lines, curve;

vec4 effect(vec2 uv) {
    vec2 bent = uv * 2.0 - 1.0;
    bent *= 1.0 + curve * bent.yx * bent.yx;
    uv = bent / 2.0 + 0.5;
    vec2 fringe = vec2(0.8 / resolution.x, 0);
    vec3 color = vec3(texture(screen, uv + fringe).r, texture(screen, uv).g, 0);
    color.b = texture(screen, uv - fringe).b;
    float beam = 1.1 - 0.3 * cos(6.2832 * lines * uv.y);
    vec2 glass = 1.0 - smoothstep(0.985, 1.0, abs(bent));
    return vec4(color * beam * glass.x * glass.y, 1);
}
"""
SHOCK_WAVE = """
uniform vec2 centre;  // As shares of the screen.
uniform float began;

vec4 effect(vec2 uv) {
    vec2 shape = resolution / resolution.y, away = (uv - centre) * shape;
    float age = time - began, past = (length(away) - 0.9 * age) / 0.06;
    float push = 0.05 * past * exp(-past * past) * max(1.0 - age, 0.0);
    return texture(screen, uv - push * away / max(length(away), 1e-4) / shape);
}
"""
# These two are for sprites. An outline needs a clear margin round the art.
OUTLINE = """
uniform vec4 color;

vec4 effect(vec2 uv) {
    vec2 x = vec2(1.0 / resolution.x, 0), y = vec2(0, 1.0 / resolution.y);
    float beside = texture(screen, uv + x).a + texture(screen, uv - x).a;
    beside += texture(screen, uv + y).a + texture(screen, uv - y).a;
    vec4 own = texture(screen, uv);
    return mix(color * min(beside, 1.0), own, own.a);
}
"""
DISSOLVE = """
uniform float gone;  // From 0 to 1.

vec4 effect(vec2 uv) {
    float noise = fract(sin(dot(floor(uv * resolution), vec2(12.99, 78.23))) * 43758.5);
    float left = 0.6 * (1.0 - uv.y) + 0.4 * noise + 0.2 - 1.2 * gone;
    vec4 own = texture(screen, uv);
    return vec4(mix(vec3(1, 0.7, 0.3), own.rgb, step(0.15, left)), own.a * step(0.0, left));
}
"""

CAVE = """
##############################
#######      ######      #####
###   t        ##     *     ##
##                           #
#    ##             ##       #
#    ##       #     ##    t  #
#                            #
#   *    #                  ##
##             @       #    ##
###                          #
##     t   ##                #
#          ##      ##    *   #
#                  ##        #
##    *                t    ##
####         ####          ###
#######   ##########   #######
##############################
"""
CRYSTAL = Image.from_text(
    [
        ".........",
        "....o....",
        "...oo#...",
        "...o##...",
        ".o.o##.#.",
        ".o#o####.",
        "..o####..",
        ".........",
    ],
    {"o": "#d8fff8", "#": "#3fc9d8"},
)
FLAME = Image.from_text(
    [".o.", "o#o", "o#o", ".-.", ".-."], {"o": "#ff8a3d", "#": "#fff0b0", "-": "sienna"}
)


def stone(color: tuple[int, int, int], side: int) -> Image:
    grain = np.random.default_rng(side).uniform(0.88, 1, (side // 2, side // 2, 1))
    pixels = grain.repeat(2, 0).repeat(2, 1) * color
    pixels[::8] *= 0.75
    for row in range(0, side, 8):
        pixels[row : row + 8, row % 16 :: 16] *= 0.75
    return Image(pixels.astype(np.uint8))


class Show(System):
    presentation = True

    def __init__(self, app: App) -> None:
        self.wave = Effect(SHOCK_WAVE, centre=(0.5, 0.5), began=-9)
        self.dissolve = Effect(DISSOLVE, gone=0)
        bloom = Effect(BLOOM, threshold=0.5, strength=1.3)
        self.view = RenderSystem((480, 272), pixel_art=True, ambient="#262850")
        self.view.effects = [bloom, self.wave]
        self.switches = {
            "1": (self.view.effects, bloom),
            "2": (self.view.effects, Effect(VIGNETTE, strength=0.8)),
            "3": (app.effects, Effect(CRT, lines=272, curve=0.04)),
        }

    def process(self, dt: float) -> None:
        world = self.world
        for key, (effects, effect) in self.switches.items():
            if world.input.pressed(key):
                effects.remove(effect) if effect in effects else effects.append(effect)
        if world.input.pressed("mouse_left"):
            centre = np.divide(world.input.mouse_screen, self.view.size)
            self.wave.uniforms.update(centre=centre, began=world.time)
        self.dissolve.uniforms["gone"] = 0.5 - 0.5 * math.cos(world.time)
        for entity, light, _ in world.query(c.Light, c.Particles):
            light.strength = 1.4 + 0.1 * math.sin(11 * world.time + entity)
        _, lamp, at, _ = world.single(c.Light, c.Position, c.Controls)
        x, y = world.input.mouse
        lamp.angle = math.degrees(math.atan2(y - at.y, x - at.x))

    def draw(self, canvas: Canvas) -> None:
        canvas.hud.text("1 bloom    2 vignette    3 CRT    click for a shock wave", 6, 3)


def build(app: App) -> World:
    world = World([show := Show(app), *game_systems(gravity=(0, 0)), show.view])
    world.spawn(c.Position(0, 0), c.Backdrop(stone((120, 112, 116), 64), repeat_y=True, z=-2))
    level = ascii_level(
        world,
        CAVE,
        tile_size=16,
        art={"#": stone((255, 225, 190), 16)},
        spawn=dict.fromkeys("t*@", lambda *_: None),
    )
    shaders = [Effect(OUTLINE, color="white"), show.dissolve]
    for each in level.objects:
        at = c.Position(each.x + 8, each.y + 8)
        if each.class_name == "t":
            torch = c.Light(150, "#ffb060", shadows=True, softness=4, falloff=1.6, seep=14)
            sparks = c.Particles(rate=9, speed=22, spread=50, size=1, color="#ffd24d", glow=1)
            world.spawn(at, torch, sparks, c.Sprite(FLAME, anchor=(0.5, 0.5), scale=2, glow=1))
        elif each.class_name == "*":
            shaders.reverse()
            sprite = c.Sprite(CRYSTAL, anchor=(0.5, 0.5), scale=2, glow=1, shader=shaders[0])
            world.spawn(at, sprite, c.Light(48, "#30b8e0", falloff=2))
        else:
            lamp = c.Light(260, "#dfe8ff", shadows=True, spread=50, haze=0.2, seep=14)
            walker = c.TopDown(90), c.Controls(), c.Collider(Circle(5)), c.Shadow()
            world.spawn(at, lamp, *walker, c.Fill("#f4f0c8", glow=1))
    return world


if __name__ == "__main__":
    app = App(title="Effects")
    app.push(build(app))
    app.run()
