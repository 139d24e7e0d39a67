import json
import subprocess
import sys

import pytest
import typer
from PIL import Image
from tiled_maps import COLORS, layer, objects, write_map
from typer.testing import CliRunner

from ecs_dino.cli.level import level

GROUND = layer([[0, 0], [1, 2]], "Ground")


def invoke(*arguments):
    app = typer.Typer()
    app.command()(level)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_json_lists_every_tile_layer_and_warns_on_stderr(tmp_path):
    group = f"<group>{layer([[0, 0]], '[red]é')}{objects('<object/><object/>')}</group>"
    path = write_map(tmp_path, GROUND + group + layer([[0, 3]], "Ground"), (2, 2))
    (tmp_path / "sheet.png").unlink()
    result = invoke(path, "--json")
    tiles = [["Ground", 2], ["[red]é", 0], ["Ground", 1]]
    assert (result.exit_code, json.loads(result.stdout)) == (0, {"tiles": tiles, "objects": 2})
    assert result.stderr.count("\n") == 1
    assert "sheet.png is missing" in result.stderr


def test_json_loads_no_pyglet(tmp_path):
    code = (
        "import sys, pathlib; from ecs_dino.cli.level import level;"
        "level(pathlib.Path(sys.argv[1]), True); assert 'pyglet' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, write_map(tmp_path, GROUND)], check=True)


def test_a_bad_map_is_one_line_on_stderr(tmp_path):
    result = invoke(write_map(tmp_path, layer([[9]], "[/b]")), "--json")
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert "level.tmx: layer '[/b]': column 0, row 0: bad tile id 9" in result.stderr


@pytest.mark.usefixtures("gl")
def test_screenshot_holds_the_whole_map(tmp_path):
    path = write_map(tmp_path, GROUND, (2, 2))
    assert invoke(path, "--screenshot", tmp_path / "shot.png").exit_code == 0
    with Image.open(tmp_path / "shot.png") as shot:
        assert shot.size == (128, 128)
        assert [shot.getpixel((x, 127))[:3] for x in (0, 127)] == COLORS[:2]
    refused = invoke(path, "--screenshot", tmp_path / "sheet.png" / "shot.png")
    assert (refused.exit_code, "Cannot write" in refused.stderr) == (1, True)
