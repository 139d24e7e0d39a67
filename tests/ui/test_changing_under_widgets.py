"""What a widget shows may change while the player works it."""

from types import SimpleNamespace

from ecs_dino import World
from ecs_dino.systems import MenuSystem
from ecs_dino.ui import Button, ItemList, Menu, TextField, languages, tr


def showing(*widgets):
    world = World([MenuSystem()])
    world.spawn(menu := Menu(*widgets))
    world.step()
    return world, menu


def test_the_cursor_follows_text_that_its_owner_changes():
    class Hero:
        loud = ""
        name = property(lambda self: self.loud, lambda self, to: setattr(self, "loud", to.upper()))

    world, _ = showing(TextField("Name", hero := Hero(), "name"))
    for letter in "abc":
        world.input.type_text(letter)
        world.step()
    assert hero.name == "ABC"


def test_a_letter_that_was_typed_stays_spare_for_steering():
    world, _ = showing(TextField("Name", hero := SimpleNamespace(name=""), "name"))
    world.input.tap("z")
    world.input.type_text("z")
    world.step(2)
    assert (hero.name, world.input._uses("z")) == ("z", False)


def test_a_list_may_shrink_while_its_bar_is_held():
    world, _ = showing(listed := ItemList(items := list(range(20)), rows=4))
    world.input.mouse_screen = listed._bar.center
    world.input.press("mouse_left")
    world.step(2)
    del items[3:]
    world.step()
    assert listed.item in (0, 1, 2)


def test_a_button_is_found_by_words_from_before_a_change_of_language(tmp_path):
    (tmp_path / "de.po").write_text('msgid "Play"\nmsgstr "Spielen"\n')
    languages.load(tmp_path)
    _, menu = showing(button := Button(words := tr("Play"), print))
    languages.current = "de"
    assert menu.find(words) is button
