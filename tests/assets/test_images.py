import numpy as np
import PIL.Image
import pytest
from numpy.testing import assert_array_equal
from pictures import ART
from scripts import python

from ecs_dino.graphics import Clip, Image


def test_a_sheet_splits_row_by_row_past_margins_and_spacing():
    cells = Image(ART).split(2, 1, margin=1, spacing=1)
    assert len(cells) == 4
    assert_array_equal(cells[3].pixels[..., :3], ART[3:4, 4:6])
    assert_array_equal(cells[3].region(1, 0, 1, 1).pixels[0, 0, :3], ART[3, 5])


def test_pixel_art_from_text():
    image = Image.from_text(["#.", "o"], {"#": "red", "o": (1, 2, 3, 4)})
    assert image.pixels.tolist() == [[[255, 0, 0, 255], [0] * 4], [[1, 2, 3, 4], [0] * 4]]


@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGB", "RGBA", "I;16"])
def test_a_png_of_any_mode_reads_the_same(tmp_path, mode):
    grey = np.array([[0, 51, 255]], np.uint8)
    source = PIL.Image.fromarray(grey.astype(np.uint16) * 257 if mode == "I;16" else grey)
    source.convert(mode).save(tmp_path / "héros.PNG")
    assert Image(tmp_path / "héros.PNG").pixels[0].tolist() == [[n, n, n, 255] for n in grey[0]]


def test_assets_are_found_beside_the_code_from_any_folder(tmp_path):
    (tmp_path / "game" / "assets").mkdir(parents=True)
    PIL.Image.fromarray(ART).save(tmp_path / "game" / "assets" / "hero.png")
    code = "from ecs_dino.components import Sprite\nprint(Sprite('hero.png').image.size)"
    (tmp_path / "game" / "main.py").write_text(code)
    assert python("game/main.py", cwd=tmp_path).stdout == "(6, 4)\n"


@pytest.mark.parametrize(
    "call", ["App(icon='hero.png')", "Theme(panel='hero.png', border=1)", "fit_hull('hero.png')"]
)
def test_every_loader_looks_beside_the_module_that_calls_it(tmp_path, call):
    (tmp_path / "scenes").mkdir()
    PIL.Image.fromarray(ART).save(tmp_path / "scenes" / "hero.png")
    imports = {"app": "App", "geometry": "fit_hull", "ui": "Theme"}
    lines = [f"from ecs_dino.{home} import {name}" for home, name in imports.items()]
    (tmp_path / "scenes" / "title.py").write_text("\n".join([*lines, call]))
    (tmp_path / "main.py").write_text("import scenes.title")
    python("main.py", cwd=tmp_path)


def test_a_missing_file_says_where_it_looked_and_what_is_near(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hero.png").write_text("not a picture")
    with pytest.raises(FileNotFoundError, match=r"'heor\.png'.*Did you mean 'hero\.png'") as caught:
        Image("heor.png")
    assert str(tmp_path / "assets") in str(caught.value)
    with pytest.raises(ValueError, match=r"Cannot read the image .*hero\.png"):
        Image("hero.png")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Image(ART).region(4, 0, 3, 1), "not inside"),
        (lambda: Image(ART).split(8, 8), "6 x 4"),
        (lambda: Image(ART / 255), "uint8"),
        (lambda: Image(PIL.Image.new("1", (20_000, 1))), "16,384"),
        (lambda: Image.from_text(["#x"], {"#": "red"}), "'x'"),
        (lambda: Clip([]), "empty"),
        (lambda: Clip([ART], fps=0), "fps"),
        (lambda: Clip([ART], durations=[1, 2]), "as many durations"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()
