import runpy

import pytest

from ecs_dino.levels import LevelError, load_level

MAP = '<map orientation="orthogonal" width="3" height="2" tilewidth="8" tileheight="8"/>'


@pytest.mark.parametrize("folder", ["game", "game/assets"])
def test_a_map_is_found_whatever_the_working_directory(world, tmp_path, monkeypatch, folder):
    (tmp_path / folder).mkdir(parents=True)
    (tmp_path / folder / "cave.tmx").write_text(MAP)
    game = tmp_path / "game" / "game.py"
    game.write_text("level = load_level(world, 'cave.tmx')")
    monkeypatch.chdir(tmp_path)
    level = runpy.run_path(str(game), {"load_level": load_level, "world": world})["level"]
    assert level.bounds == (0, 0, 24, 16)


def test_a_missing_map_names_the_folders_and_the_nearest_file(world, tmp_path, monkeypatch):
    (tmp_path / "cave.tmx").write_text(MAP)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(LevelError, match=r"'cove\.tmx'; looked in .* Did you mean 'cave\.tmx'"):
        load_level(world, "cove.tmx")
