import os

import pytest
from click.testing import CliRunner
from scripts import python, without_display

from ecs_dino.cli.new import new


def run_new(*arguments):
    return CliRunner().invoke(new, list(map(str, arguments)))


def test_the_new_game_passes_its_own_tests_with_no_display(tmp_path):
    folder = tmp_path / "games" / "my $game"
    result = run_new(folder)
    assert result.exit_code == 0
    quote = '"' if os.name == "nt" else "'"
    assert f"cd {quote}{folder}{quote}" in result.output
    assert "game.py" in result.output
    assert "3 passed" in python("-m", "pytest", "-q", cwd=folder).stdout


def test_the_new_game_draws(tmp_path, gl):
    run_new(tmp_path)
    env = without_display(ECS_DINO_HEADLESS_STEPS="5", ECS_DINO_SCREENSHOT="shot.png")
    python("game.py", cwd=tmp_path, env=env)
    assert (tmp_path / "shot.png").exists()


@pytest.mark.parametrize("name", ["game.py", "test_game.py", "README.md"])
def test_it_overwrites_nothing_and_writes_nothing_beside(tmp_path, name):
    (tmp_path / name).write_text("mine")
    result = run_new(tmp_path)
    assert result.exit_code == 1
    assert f"already has {name}" in result.output
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "mine"}


@pytest.mark.parametrize(("target", "words"), [("file", "is a file"), ("file/in", "Cannot write")])
def test_a_file_in_the_way_is_named(tmp_path, target, words):
    (tmp_path / "file").write_text("mine")
    result = run_new(tmp_path / target)
    assert result.exit_code == 1
    assert words in result.output
