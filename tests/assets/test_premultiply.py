import numpy as np
import PIL.Image

from ecs_dino.assets.pixels import premultiplied, unpremultiplied


def test_every_level_at_every_alpha_converts_as_in_pillow():
    level, alpha = np.indices((256, 256), np.uint8)
    pixels = np.dstack([level, 255 - level, level.T, alpha])[::-1]
    for convert, before, after in (
        (premultiplied, "RGBA", "RGBa"),
        (unpremultiplied, "RGBa", "RGBA"),
    ):
        expected = PIL.Image.frombytes(before, (256, 256), pixels.tobytes()).convert(after)
        assert convert(pixels).tobytes() == expected.tobytes()
