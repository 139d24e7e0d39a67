"""Plays Hollow Well with its own controls, from the title to each ending."""

import os
import runpy
import shutil

import pytest
from scripts import ROOT

from ecs_dino import read_slot
from ecs_dino.components import Position
from ecs_dino.graphics import save_png
from ecs_dino.testing import choose
from ecs_dino.ui import Dialogue, Menu, current, languages

TOP_LEFT = {"village": (0, 0), "meadow": (416, 0), "cave": (416, -288)}


class Player:
    def __init__(self, home):
        self.game = runpy.run_path(str(home / "main.py"))
        self.app = self.game["app"]
        self.app.step(30)

    @property
    def level(self):
        return self.app.scene_stack()[0]

    @property
    def hero(self):
        return self.level.single(self.game["Hero"])[1]

    @property
    def here(self):
        return next(each.here for each in self.level.systems if hasattr(each, "here"))

    def look(self, name):
        """With SCREENSHOTS=FOLDER in the environment, each screen is kept."""
        self.app.step(30)
        picture = self.app.render()
        if folder := os.environ.get("SCREENSHOTS"):
            save_png(picture, f"{folder}/{languages.current} {name}.png")
        return picture

    def tap(self, *names):
        for name in names:
            self.app.world.input.tap(name)
            self.app.step(2)

    def choose(self, *texts):
        for text in texts:
            choose(self.app.world, self.game["tr"](text))
            self.app.step(2)

    def walk(self, *cells):
        """To each column and row in turn, or until the map changes."""
        here, actions = self.here, self.level.input
        for column, row in cells:
            goal = TOP_LEFT[here][0] + column * 16 + 8, -TOP_LEFT[here][1] - row * 16 - 8
            for _ in range(600):
                x, y = self.level.center(self.level.single(self.game["Hero"])[0])
                ways = {"right": goal[0] - x, "left": x - goal[0], "up": goal[1] - y}
                ways = [way for way, gap in (ways | {"down": y - goal[1]}).items() if gap > 2.5]
                actions.release_all()
                if not ways or self.here != here:
                    break
                for way in ways:
                    actions.press(way)
                self.app.step()
            else:
                pytest.fail(f"The hero is stuck on the way to {column, row} of {here}.")
        self.app.step(10)

    def words(self):
        widgets = self.app.world.query(Menu)[-1][1].widgets_on_show()
        return " ".join(str(current(getattr(each, "text", ""))) for each in widgets)

    def listen(self):
        """All that is said, up to any choice."""
        self.tap("enter")
        speech, heard = self.app.world.query(Menu)[-1][1].focus, []
        assert isinstance(speech, Dialogue)
        while speech.visible:
            self.app.step(130)
            heard.append(speech.text)
            if speech._is_asking:
                break
            self.look(f"talk {speech.speaker} {len(heard)}")
            self.tap("enter")
        return " ".join(heard)


@pytest.fixture
def home(gl, tmp_path, monkeypatch):
    for name in ("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "data"))
    return shutil.copytree(ROOT / "examples" / "hollow_well", tmp_path / "game")


def begin(player, name):
    player.choose("New game")
    player.app.world.input.type_text("\b" * 4 + name)
    player.look("name")
    player.tap("enter")


def open_the_chest(player):
    player.walk((11, 10), (18, 10), (18, 12), (20, 12), (20.4, 12.4))
    return player.listen()


@pytest.mark.parametrize(
    ("language", "answer", "prize", "ending"),
    [
        ("en", "Take the pearl", "pearl", "Under the hill, it is very cold."),
        ("de", "Give her your lamp", "crystal", "die Maulwürfe graben euch einen zweiten."),
    ],
)
def test_it_can_be_played_to_each_end(home, language, answer, prize, ending):
    player = Player(home)
    if language == "de":
        player.choose("Language: English")
    player.look("title")
    begin(player, "[red]{name}")
    village = player.look("village")
    assert player.listen().startswith("[red]{name}! ")

    assert "6 coins" in open_the_chest(player) or language == "de"
    player.walk((16, 12), (18, 12), (18, 10), (18, 7), (21, 6.5))
    player.tap("enter")
    player.choose("Lamp")
    assert (player.hero.coins, player.hero.bag) == (7, [])
    player.tap("escape")
    player.walk((27, 7.5))
    assert player.here == "meadow"
    player.walk((7, 8), (7, 10), (7, 8), (4, 7), (4, 3), (4, 7), (-2, 7.5))
    assert (player.here, player.hero.coins) == ("village", 9)
    player.walk((21, 7.5), (21, 6.5))
    player.tap("enter")
    player.choose("Lamp", "Apple")
    player.look("shop")
    player.tap("escape", "b")
    player.look("bag")
    assert (player.hero.coins, player.hero.bag) == (0, ["lamp", "apple"])
    player.choose("Apple")
    player.tap("escape")

    player.walk((27, 7.5))
    assert len(player.level.query(player.game["Coin"])) == 4 - 2
    player.walk((12, 7.5), (12, 4))
    player.look("meadow")
    player.walk((12, 1))
    assert player.here == "cave"
    player.walk((7, 11), (8, 9.6))
    assert player.look("cave").mean() < village.mean() / 2

    player.tap("escape")
    player.look("pause")
    player.choose("Save")
    player.tap("right", "enter")
    slot = read_slot(player.game["SLOTS"][1])
    assert slot.caption == f"[red]{{name}}, {'Cave' if language == 'en' else 'Höhle'}"
    assert slot.picture.size == (80, 45)

    player = Player(home)  # Another start, which has kept the language.
    assert languages.current == language
    player.choose("Load")
    player.tap("right")
    player.look("slots")
    player.tap("enter")
    assert (player.here, player.hero.bag) == ("cave", ["lamp"])
    player.walk((12, 9.4), (17, 9.4), (17.5, 7), (18, 6), (17.5, 3.4), (21.8, 3.6), (22.2, 4.2))
    player.listen()
    player.look("choice")
    player.choose(answer)
    player.tap("escape")
    assert prize in player.hero.bag
    player.walk((21.8, 3.6), (17.5, 3.4), (17.5, 9.4), (8, 9.6), (7, 11), (7, 14))
    assert player.here == "meadow"
    player.walk((12, 7.5), (-2, 7.5))
    player.walk((14, 7.5), (12, 9), (11, 9.7))
    player.listen()
    player.choose("Lower it into the well")
    player.look("ending")
    assert ending in player.words()
    player.choose("Leave")
    assert len(player.app.scene_stack()) == 1


def test_a_patched_map_reaches_an_old_save_whose_chest_stays_open(home):
    player = Player(home)
    begin(player, "Ada")
    open_the_chest(player)
    player.tap("escape")
    player.choose("Save", "Empty")
    place = tuple(player.level.single(player.game["Hero"], Position)[2])
    assert player.game["SLOTS"][0].stat().st_size < 12_000

    village = home / "assets" / "village.tmx"
    new = '<object id="99" type="coin" x="48" y="128" width="16" height="16"/></objectgroup>'
    village.write_text(village.read_text().replace("</objectgroup>", new))
    player = Player(home)
    player.choose("Load", "Ada, Village")
    assert tuple(player.level.single(player.game["Hero"], Position)[2]) == place
    assert len(player.level.query(player.game["Coin"])) == 2 + 1
    assert player.listen() == "It is empty."
