import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner
from ldtk_projects import int_grid, level, write_project
from PIL import Image
from tiled_maps import COLORS, layer, objects, write_map

from ecs_dino.cli import app

GROUND = layer([[0, 0], [1, 2]], "Ground")


def invoke(*arguments):
    return CliRunner().invoke(app, ["level", *map(str, arguments)], catch_exceptions=False)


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
        "import sys; from ecs_dino.cli.level import level;"
        "level([sys.argv[1], '--json'], standalone_mode=False); assert 'pyglet' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, write_map(tmp_path, GROUND)], check=True)


def test_a_bad_map_is_one_line_on_stderr(tmp_path):
    result = invoke(write_map(tmp_path, layer([[9]], "[/b]")), "--json")
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert "level.tmx: layer '[/b]': column 0, row 0: bad tile id 9" in result.stderr


def test_text_from_a_map_cannot_control_the_terminal(tmp_path):
    fields = {"width": 1, "height": 1, "tilewidth": 1, "tileheight": 1, "layers": []}
    (tmp_path / "a.json").write_text(json.dumps(fields | {"tilesets": [{"source": "\x1b[2J\n"}]}))
    assert r"\x1b[2J\n: there is no such tileset" in invoke(tmp_path / "a.json", "--json").stderr


def command(path):
    return [sys.executable, "-c", "from ecs_dino.cli import main; main()", "level", path]


def test_with_no_display_it_says_what_still_works(tmp_path):
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    if sys.platform != "linux":
        pytest.skip("only Linux can be left with no display")
    done = subprocess.run(
        command(write_map(tmp_path, "")), env=bare, capture_output=True, text=True
    )
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert "--json still works" in done.stderr


def test_the_window_opens_and_escape_closes_it(tmp_path, display):
    path = write_map(tmp_path, GROUND, (2, 2))
    with subprocess.Popen(command(path), env=display, stderr=subprocess.PIPE, text=True) as viewer:
        try:
            keys = "search --sync --onlyvisible --name level.tmx windowfocus --sync %1"
            subprocess.run(["xdotool", *keys.split()], env=display, check=True, timeout=180)
            subprocess.run(["xdotool", "key", "Escape"], env=display, check=True)
            assert "Layer 'Ground': solid" in viewer.communicate(timeout=60)[1]
        finally:
            viewer.kill()
    assert viewer.returncode == 0


@pytest.mark.usefixtures("gl")
@pytest.mark.parametrize("size", [(0, 0), (10**6, 3)])
def test_screenshot_of_a_map_with_no_tiles(tmp_path, size):
    path = write_map(tmp_path, "", size, 'backgroundcolor="#334455"')
    assert invoke(path, "--screenshot", tmp_path / "shot.png").exit_code == 0
    with Image.open(tmp_path / "shot.png") as shot:
        assert [color for _, color in shot.convert("RGB").getcolors()] == [(0x33, 0x44, 0x55)]


@pytest.mark.usefixtures("gl")
def test_screenshot_holds_the_whole_map(tmp_path):
    path = write_map(tmp_path, GROUND, (2, 2))
    assert invoke(path, "--screenshot", tmp_path / "shot.png").exit_code == 0
    with Image.open(tmp_path / "shot.png") as shot:
        assert shot.size == (128, 128)
        assert [shot.getpixel((x, 127))[:3] for x in (0, 127)] == COLORS[:2]
    refused = invoke(path, "--screenshot", path)
    assert (refused.exit_code, "would overwrite" in refused.stderr) == (1, True)


def test_a_missing_map_is_looked_for_only_in_the_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    problem = invoke("cave.tmx", "--json").stderr
    assert str(tmp_path / "cave.tmx") in problem
    assert "assets" not in problem


def test_a_project_lists_its_levels_and_opens_any(tmp_path):
    path = write_project(tmp_path, level("A"), level("B", int_grid([[1, 0, 2]]), at=(320, 0)))
    counts = {"tiles": [["Rules", 2]], "objects": 0, "level": "B", "neighbours": ["A"]}
    assert json.loads(invoke(path, "--level", "B", "--json").stdout) == counts | {
        "levels": ["A", "B"]
    }
    result = invoke(path, "--level", "C", "--json")
    assert result.exit_code != 0
    assert "Unknown map 'C'. Choose from A, B" in result.stderr
