"""Our shaders, in what GLSL 330 and GLSL ES 300 share.

A software renderer pays for every branch, taken or not, so a run gets a variant without the cases
that it lacks: PLAIN has only stretched images, and TEXTURED has any image at all. CRISP is for
pixel art. In an ALIGNED run no pixel is near a texel's border, so the nearest texel is the answer.
EFFECTS are flashing and additive blending, and LIT ones read a map of the lights.

A sprite's own shader is compiled with the quads', so their names at the top level have a prefix.
"""

import re

from ecs_dino.assets.effects import GIVEN, code_of, declared_in
from ecs_dino.graphics import quads

VARIANTS = "PLAIN", "TEXTURED", "CRISP", "ALIGNED", "EFFECTS", "LIT"
RAYS_A_ROW = 1024
DESKTOP = "#version 330 core\n#define LINEAR noperspective\n"
EMBEDDED = "#version 300 es\n#define LINEAR\n" + "".join(
    f"precision highp {kind};\n" for kind in ("float", "int", "sampler2D")
)

_VERTEX = """
layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 sides;
layout(location = 2) in vec4 texels;
layout(location = 3) in vec4 tile;
layout(location = 4) in vec4 color;
layout(location = 5) in vec3 kind;  // Form, paint, glow.
layout(location = 6) in vec2 effect;  // Flash, additive.
uniform vec2 target;
uniform vec3 ambient;
uniform sampler2D page;
LINEAR out vec2 texel;
flat out vec4 region;
flat out vec4 tint;
#if LIT
flat out float glow;
#endif
#if EFFECTS
flat out float white;
#endif
flat out vec2 sharpness;  // Pixels for each texel.
#if !PLAIN
out vec2 from_centre;
flat out vec4 shape;  // Form, paint, radius, thickness.
#endif

void main() {
    vec2 share = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    vec2 size = vec2(length(sides.xy), length(sides.zw));
#if !PLAIN
    if (kind.x == TRIANGLE && gl_VertexID == 3) share = vec2(0, 1);
#endif
    vec2 pixel = corner + share.x * sides.xy + share.y * sides.zw;
#if !PLAIN
    from_centre = (share - 0.5) * size;
    shape = vec4(kind.xy, size.x / 2.0 - 1.0, tile.x);
    if (kind.y == REPEATED) {
        share = (pixel - tile.xy) / tile.zw;
        size = tile.zw;
    }
#endif
    texel = vec2(share.x, 1.0 - share.y) * texels.zw;
#if ALIGNED
    texel = (texels.xy + texel) / vec2(textureSize(page, 0));
#endif
    region = texels;
    sharpness = max(size / max(texels.zw, 1.0), 1.0);
#if LIT
    tint = vec4(color.rgb * color.a, color.a);
    glow = kind.z / 255.0;
#else
    tint = vec4(color.rgb * mix(vec3(1), ambient, 1.0 - kind.z / 255.0) * color.a, color.a);
#endif
#if EFFECTS
    // Colours are premultiplied, so one with no alpha hides nothing and is added to what is behind.
    tint *= 1.0 - effect.xxxy;
    white = effect.x * color.a;
#endif
    gl_Position = vec4(pixel / target * 2.0 - 1.0, 0, 1);
}
"""

_FRAGMENT = """
LINEAR in vec2 texel;
flat in vec4 region;
flat in vec4 tint;
#if LIT
flat in float glow;
uniform sampler2D lights;
uniform vec3 ambient;
uniform vec2 dino_corner;
#endif
#if EFFECTS
flat in float white;
#endif
flat in vec2 sharpness;
#if !PLAIN
in vec2 from_centre;
flat in vec4 shape;
#endif
uniform sampler2D page;
out vec4 result;

// Clamping to the image's own texels keeps its neighbours on the page from bleeding in.
vec4 sampled(vec2 at) {
#if ALIGNED
    return textureLod(page, at, 0.0);
#elif CRISP
    return texelFetch(page, ivec2(region.xy + clamp(at, vec2(0.5), region.zw - 0.5)), 0);
#else
    // Enlarged texels stay square, and blend over only one pixel at their borders.
    vec2 border = floor(at + 0.5);
    at = border + clamp((at - border) * sharpness, -0.5, 0.5);
    at = region.xy + clamp(at, vec2(0.5), region.zw - 0.5);
    return textureLod(page, at / vec2(textureSize(page, 0)), 0.0);
#endif
}

void main() {
#if OWN
    result = effect(vec2(texel.x / region.z, 1.0 - texel.y / region.w));
    result.rgb *= result.a;
#elif PLAIN
    result = sampled(texel);
#else
    result = vec4(1);
#if TEXTURED
    if (shape.y != SOLID) result = sampled(shape.y == REPEATED ? mod(texel, region.zw) : texel);
#endif
    if (shape.x >= DISC) {
        float depth = shape.z - length(from_centre);
        if (shape.x == RING) depth = min(depth, shape.w - depth);
        result *= CRISP == 1 ? step(0.0, depth) : clamp(depth + 0.5, 0.0, 1.0);
    }
#endif
#if LIT
    vec3 light = ambient + 2.0 * texelFetch(lights, ivec2(gl_FragCoord.xy - dino_corner), 0).rgb;
    result.rgb *= mix(light, vec3(1), glow);
#endif
#if EFFECTS
    result = result * tint + vec4(vec3(result.a * white), 0);
#else
    result *= tint;
#endif
}
"""
_PREFIXED = re.compile(
    r"\b(target|ambient|page|lights|texel|region|tint|glow|white|sharpness|from_centre|shape"
    r"|result|sampled)\b"
)

_SCREEN_VERTEX = """
LINEAR out vec2 dino_uv;

void main() {
    dino_uv = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
    gl_Position = vec4(dino_uv * 2.0 - 1.0, 0, 1);
}
"""

_SCREEN_FRAGMENT = """
LINEAR in vec2 dino_uv;
out vec4 dino_result;

void main() {
    dino_result = effect(dino_uv);
}
"""

# SHAPED ones may be cones, have bands or curve. SHADOWS is 0 for none, 1 for hard and 2 for soft.
_LAMP_VERTEX = """
layout(location = 0) in vec4 place;  // x, y, radius, falloff.
layout(location = 1) in vec4 color;  // With the haze.
layout(location = 2) in vec4 cone_in;
layout(location = 3) in vec4 fan_in;
layout(location = 4) in vec4 flame_in;
uniform vec2 target;
uniform float is_haze;
LINEAR out vec2 offset;  // As a share of the radius.
flat out vec4 shine;  // Its colour and its strength.
flat out vec4 cone;  // Cosine, sine, half the spread, bands.
flat out vec4 fan;  // First ray, rays, middle, density.
flat out vec4 flame;  // Softness, seep, radius, falloff.

void main() {
    vec2 side = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    vec2 pixel = clamp(place.xy + side * place.z, vec2(0), target);
    offset = (pixel - place.xy) / place.z;
    shine = vec4(color.rgb * mix(0.5, color.a, is_haze), flame_in.z);
    cone = cone_in;
    fan = fan_in;
    flame = vec4(flame_in.xy, place.zw);
    gl_Position = vec4(pixel / target * 2.0 - 1.0, 0, 1);
}
"""

_LAMP_FRAGMENT = """
LINEAR in vec2 offset;
flat in vec4 shine;
flat in vec4 cone;
flat in vec4 fan;
flat in vec4 flame;
uniform sampler2D rays;
out vec4 result;
const float PI = 3.14159265;

vec4 ray_at(float angle) {
    float turn = mod(angle - fan.z + PI, 2.0 * PI) - PI;
    int n = int(fan.x) + int(clamp(turn * fan.w + fan.y / 2.0, 0.0, fan.y - 1.0));
    return texelFetch(rays, ivec2(n % RAYS_A_ROW, n / RAYS_A_ROW), 0);
}

// It fades as it seeps into a wall, and ends where the wall does.
float reaching(vec4 ray, float far) {
    return step(far, ray.y) * clamp(1.0 - (far - ray.x) / max(flame.y, 1e-3), 0.0, 1.0);
}

void main() {
    float share = length(offset), level = max(1.0 - share, 0.0);
#if SHAPED
    level = share < 1.0 ? pow(level, flame.w) : 0.0;
    float aside = acos(clamp(dot(offset, cone.xy) / max(share, 1e-9), -1.0, 1.0));
    level *= cone.z < 3.14159 ? clamp((cone.z - aside) / (0.2 * cone.z), 0.0, 1.0) : 1.0;
#endif
    level *= shine.a;
#if SHADOWS
    float angle = atan(offset.y, offset.x), far = share * flame.z;
    vec4 ray = ray_at(angle);
#endif
#if SHADOWS == 1
    level *= reaching(ray, far);
#elif SHADOWS == 2
    // Half the angle over which the flame is partly hidden, by the nearest wall.
    float blur = min(flame.x * max(1.0 / max(ray.z, 1.0) - 1.0 / max(far, 1.0), 0.0), 1.0);
    float seen = 0.0;
    for (int n = 0; n < 12; n++) {
        seen += reaching(ray_at(angle + blur * (float(n) - 5.5) / 6.0), far);
    }
    level *= seen / 12.0;
#endif
#if SHAPED
    level = cone.w > 0.0 ? ceil(level * cone.w - 0.25) / cone.w : level;
#endif
    result = vec4(shine.rgb * level, 0);
}
"""


def _defined(constants: dict[str, int]) -> str:
    return "".join(f"#define {name} {int(value)}\n" for name, value in constants.items())


def _own(source: str) -> str:
    """A game's own, with its own line numbers. It gets what it uses and does not declare."""
    wanted = set(re.findall(r"\w+", code_of(source))) - declared_in(source).keys()
    given = "".join(f"uniform {kind} {name};\n" for name, kind in GIVEN.items() if name in wanted)
    return f"{given}#line 1\n{code_of(source)}\n#line 100000\n"


def for_quads(source: str | None, variant: tuple[bool, ...]) -> dict[str, str]:
    """With a `source`, for a sprite that has its own."""
    forms = ("TRIANGLE", "DISC", "RING", "SOLID", "REPEATED")
    head = _defined(dict(zip(VARIANTS, variant, strict=True)) | {"OWN": source is not None})
    head += "".join(f"#define {name} {getattr(quads, name)}.0\n" for name in forms)
    vertex, fragment = (head + _PREFIXED.sub(r"dino_\1", text) for text in (_VERTEX, _FRAGMENT))
    own = "" if source is None else _own(source)
    return {"vertex": vertex, "fragment": own + fragment}


def for_screen(source: str) -> dict[str, str]:
    return {"vertex": _SCREEN_VERTEX, "fragment": _own(source) + _SCREEN_FRAGMENT}


def for_lights(is_shaped: int, shadows: int) -> dict[str, str]:
    head = _defined({"SHAPED": is_shaped, "SHADOWS": shadows, "RAYS_A_ROW": RAYS_A_ROW})
    return {"vertex": head + _LAMP_VERTEX, "fragment": head + _LAMP_FRAGMENT}
