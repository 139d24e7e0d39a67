"""The shader that draws quads.

A software renderer pays for every branch, taken or not, so a run gets a variant without the cases
that it lacks: PLAIN has only stretched images, and TEXTURED has any image at all. CRISP is for
pixel art. In an ALIGNED run no pixel is near a texel's border, so the nearest texel is the answer.
EFFECTS are flashing and additive blending.
"""

_VERTEX = """
layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 sides;
layout(location = 2) in vec4 texels;
layout(location = 3) in vec4 tile;
layout(location = 4) in vec4 color;
layout(location = 5) in vec3 kind;  // Form, paint, lit.
layout(location = 6) in vec2 effect;  // Flash, additive.
uniform vec2 target;
uniform vec3 ambient;
uniform sampler2D page;
noperspective out vec2 texel;
flat out vec4 region;
flat out vec4 tint;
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
    shape = vec4(kind.xy, size.x / 2 - 1, tile.x);
    if (kind.y == REPEATED) {
        share = (pixel - tile.xy) / tile.zw;
        size = tile.zw;
    }
#endif
    texel = vec2(share.x, 1 - share.y) * texels.zw;
#if ALIGNED
    texel = (texels.xy + texel) / textureSize(page, 0);
#endif
    region = texels;
    sharpness = max(size / max(texels.zw, 1.0), 1.0);
    tint = vec4(color.rgb * mix(vec3(1), ambient, kind.z) * color.a, color.a);
#if EFFECTS
    // Colours are premultiplied, so one with no alpha hides nothing and is added to what is behind.
    tint *= 1 - effect.xxxy;
    white = effect.x * color.a;
#endif
    gl_Position = vec4(pixel / target * 2 - 1, 0, 1);
}
"""

_FRAGMENT = """
noperspective in vec2 texel;
flat in vec4 region;
flat in vec4 tint;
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
    return textureLod(page, at, 0);
#elif CRISP
    return texelFetch(page, ivec2(region.xy + clamp(at, vec2(0.5), region.zw - 0.5)), 0);
#else
    // Enlarged texels stay square, and blend over only one pixel at their borders.
    vec2 border = floor(at + 0.5);
    at = border + clamp((at - border) * sharpness, -0.5, 0.5);
    at = region.xy + clamp(at, vec2(0.5), region.zw - 0.5);
    return textureLod(page, at / textureSize(page, 0), 0);
#endif
}

void main() {
#if PLAIN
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
#if EFFECTS
    result = result * tint + vec4(vec3(result.a * white), 0);
#else
    result *= tint;
#endif
}
"""


def sources(**constants: int) -> dict[str, str]:
    header = "#version 330 core\n"
    header += "".join(f"#define {name} {int(value)}\n" for name, value in constants.items())
    return {"vertex": header + _VERTEX, "fragment": header + _FRAGMENT}
