import pytest

from ecs_dino.shipping import BuildError, survey
from ecs_dino.shipping.output import is_built


def game(folder, source, **files):
    for name, text in {"game.py": source, **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return survey.modules_of(folder / "game.py")


def shipped(folder, source, *names):
    modules = game(folder, source, **dict.fromkeys(names, ""))
    return [each.relative_to(folder).as_posix() for each in survey.assets_of(modules, is_built)]


def test_modules_are_followed_through_packages_and_functions(tmp_path):
    files = {
        "rooms/__init__.py": "from . import cave",
        "rooms/cave.py": "def enter():\n    from .boss import fight",
        "rooms/boss.py": "import json",
        "unused.py": "import numba",
    }
    names = {each.name for each in game(tmp_path, "import rooms", **files)}
    assert names == {"__main__", "rooms", "rooms.cave", "rooms.boss"}


def test_numba_is_refused_wherever_the_game_imports_it(tmp_path):
    with pytest.raises(BuildError, match=r"fast\.py, line 2 imports numba"):
        game(tmp_path, "import fast", **{"fast.py": "def later():\n    from numba import njit"})


def test_a_syntax_error_names_its_place(tmp_path):
    with pytest.raises(BuildError, match=r"game\.py, line 2"):
        game(tmp_path, "x = 1\ndef (")


def test_assets_are_shipped_and_other_things_are_not(tmp_path):
    wanted = ["a.aseprite", "a.fnt", "a.ldtk", "a.world", "assets/deep/a.bin", "hero.PNG"]
    wanted += ["levels/one.ldtkl", "levels/one.tmx", "locale/de.mo", "locale/de.po", "story.ink"]
    others = [
        *("hero.psd", ".env", ".git/a.json", "dist/a.png", "env/pyvenv.cfg", "env/a.txt"),
        *("old/_internal/ecs-dino-build.txt", "old/_internal/a.png"),
    ]
    assert shipped(tmp_path, "STORY, SECRET = 'story.ink', '.env'", *wanted, *others) == wanted


@pytest.mark.parametrize(
    "call",
    [
        "from ecs_dino.components import Sprite as S\ndef later(): S('boss.png')",
        "from ecs_dino import graphics\ndef later(): graphics.Clip(['hero.png', 'boss.png'])",
        "import ecs_dino.levels\ndef later(): ecs_dino.levels.load_level(w, path='boss.tmx')",
        "from ecs_dino.audio import Sound\nSound('../boss.wav')",
        "from ecs_dino.levels import LevelSet\nLevelSet('boss.ldtk')",
        "from ecs_dino.audio import Music\nMusic('boss.ogg').play()",
        "from ecs_dino.graphics import SpriteSheet\nSpriteSheet('boss.json')",
        "from ecs_dino.components import Text\nText('Hi', font=[None, 'boss.ttf'])",
        "from ecs_dino.components import Particles\nParticles(image='boss.png')",
        "from ecs_dino.components import TileLayer\nTileLayer([[0]], {0: 'boss.png'}, 8)",
        "from ecs_dino.levels import ascii_level\nascii_level(w, '#', art={'#': 'boss.png'})",
        "from ecs_dino import ui\nui.Theme(panel='boss.png')",
        "from ecs_dino.components import Animation\nAnimation({'run': ['hero.png', 'boss.png']})",
        "from ecs_dino.geometry import fit_hull\nfit_hull('boss.png')",
        "from ecs_dino.geometry import fit_boxes\nfit_boxes('boss.png', 2)",
    ],
)
def test_an_asset_that_players_would_lack_is_named_though_no_start_reaches_it(tmp_path, call):
    (tmp_path / "boss.wav").touch()
    with pytest.raises(BuildError, match=r"game\.py, line 2: '.*boss\.\w+' is not"):
        shipped(tmp_path / "home", call, "assets/hero.png")


def test_words_and_outputs_are_not_taken_for_assets(tmp_path):
    source = """
from ecs_dino.app import App
from ecs_dino.components import Text
from ecs_dino.graphics import save_png
Text("see readme.txt"), save_png(world, "shot.png"), print("\\0", "x" * 999)
App(world, title="a.png").run(screenshot="last.png")
"""
    assert shipped(tmp_path, source) == []


def test_a_huge_folder_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "MOST_FILES", 2)
    with pytest.raises(BuildError, match="over 2 files"):
        shipped(tmp_path, "", "a.txt", "b.txt")


LEVELS = {"levels", "levels.one", "levels.two", "shared"}


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("importlib.import_module(f'levels.{name}')", LEVELS),
        ("import_module('levels.' + name)", LEVELS),
        ("__import__('levels.one')", {"levels", "levels.one"}),
        ("import_module('.two', 'levels')", {"levels.two", "shared"}),
        ("import_module('levels.%s' % name)", LEVELS | {"editor"}),
        ("runpy.run_path(file)", LEVELS | {"editor"}),
        ("print('levels.one')", set()),
    ],
)
def test_modules_that_a_computed_name_may_mean_are_taken(tmp_path, call, expected):
    names = "levels/__init__.py", "levels/one.py", "shared.py", "editor.py", "test_game.py"
    files = dict.fromkeys((*names, "tests/helper.py"), "") | {"levels/two.py": "import shared"}
    assert {each.name for each in game(tmp_path, call, **files)[1:]} == expected


@pytest.mark.parametrize(
    "tool", ["import numba", "def (", "from ecs_dino.audio import Sound\nSound('lost.wav')"]
)
def test_a_tool_that_cannot_be_built_is_left_out_with_a_warning(tmp_path, tool):
    game(tmp_path, "import_module(name)", **{"tool.py": tool, "cave.py": ""})
    modules = survey.modules_of(tmp_path / "game.py", (said := []).append)
    assert [each.name for each in modules] == ["__main__", "cave"]
    assert [line.split(",")[0] for line in said] == ["tool is left out"]
