"""Hollow Well: the pearl that lit the village well is gone, and tracks lead to the cave.

Arrows walk, Enter talks and opens, B shows the bag, and Escape pauses.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ecs_dino import BadFile, ContactEvent, Settings, Slot, System, World, component, read_slot, ui
from ecs_dino import components as c
from ecs_dino.app import App
from ecs_dino.audio import Sound
from ecs_dino.geometry import Box
from ecs_dino.graphics import Image, SpriteSheet, render_image
from ecs_dino.levels import LevelObject, LevelSet, load_level
from ecs_dino.systems import MapSystem, RenderSystem, game_systems, play_at
from ecs_dino.ui import languages, markup, tr, trn

languages.load("locale")
SETTINGS = Settings("Hollow Well")
SLOTS = [SETTINGS.folder / f"slot-{number}.save" for number in (1, 2, 3)]
MAPS = LevelSet("valley.world")
PLACES = {"village": tr("Village"), "meadow": tr("Meadow"), "cave": tr("Cave")}

FOLK, FIRE = SpriteSheet("folk.aseprite").clips, SpriteSheet("fire.gif").clips
ICONS = Image("things.png").split(16, 16)
COIN = ICONS[7].region(4, 4, 8, 8)
CHIME = Sound.tone(990, 0.06, "triangle") + Sound.tone(1480, 0.16, "triangle")
TICK, CRACKLE = Sound.tone(660, 0.03, "triangle"), Sound.tone(900, 0.23, "noise", volume=0.12)


@dataclass(frozen=True)
class Item:
    name: str
    icon: Image
    price: int = 0


ITEMS = {
    "lamp": Item(tr("Lamp"), ICONS[0], 8),
    "apple": Item(tr("Apple"), ICONS[1], 1),
    "boots": Item(tr("Quick boots"), ICONS[2], 4),
    "pearl": Item(tr("Moon pearl"), ICONS[3]),
    "crystal": Item(tr("Glowing crystal"), ICONS[4]),
}
WARES = ["lamp", "apple", "boots"]
Choices = Mapping[str, Callable[[], None] | None]


@dataclass
class Hero:
    name: str = "Wren"
    coins: int = 0
    bag: list[str] = field(default_factory=list)


@component
class Use:
    """The hero can talk to it or open it. `method` names one of Valley's."""

    method: str


@component
class Chest:
    coins: int


class Coin:
    pass


def person(world: World, item: LevelObject) -> int:
    body = c.Position(item.x, item.y), c.Collider(Box(12, 8, offset=(2, 0))), c.Static()
    return world.spawn(*body, c.Animation(FOLK[item.name]), Use(item.name))


def chest(world: World, item: LevelObject) -> int:
    body = c.Position(item.x, item.y), c.Collider(Box(14, 10, offset=(1, 0))), c.Static()
    holds = Chest(item.properties["coins"]), Use("open")
    return world.spawn(*body, *holds, c.Sprite(ICONS[5]), c.Remembered(Chest))


def coin(world: World, item: LevelObject) -> int:
    body = c.Position(item.x + 4, item.y + 4), c.Collider(Box(8, 8), sensor=True), c.Static()
    return world.spawn(*body, Coin(), c.Sprite(COIN, glow=0.5), c.Remembered())


def fire(world: World, item: LevelObject) -> int:
    light = c.Light(80, "#ffa050", offset=(8, 6), shadows=True, softness=2, seep=20)
    looks = c.Animation(FIRE), c.Sprite(FIRE["default"].frames[0], glow=1), light
    return world.spawn(c.Position(item.x, item.y), *looks, c.Speaker(CRACKLE, reach=140))


class Valley(System):
    """The rules. All that they remember is in the world, so a save has it all."""

    def __init__(self) -> None:
        spawn = {"person": person, "chest": chest, "coin": coin, "fire": fire}
        self.maps = MapSystem(MAPS, spawn=spawn)
        view = RenderSystem(background="#0d0b14", sort_by_y=True)
        world = World([*game_systems(gravity=(0, 0)), self, self.maps, view])
        world.on("enter", self.pick_up, between=(Hero, Coin))
        purse = ui.Label(lambda: markup("{coin} {n}", coin=COIN, n=self.hero.coins))
        world.spawn(ui.Menu(purse, anchor=(0, 1)), c.Decoration())

    @property
    def hero(self) -> Hero:
        return self.world.single(Hero)[1]

    def begin(self, hero: Hero) -> None:
        body = c.Position(0, 0), c.Collider(Box(10, 7, offset=(3, 0))), c.TopDown(70), c.Controls()
        looks = c.Animation(FOLK), c.Facing(), c.Light(30, "#ffe9c0", offset=(8, 4), seep=20)
        entity = self.world.spawn(hero, c.Traveller(), *body, *looks)
        self.world.spawn(c.Camera(follow=entity, smoothing=0.1))
        self.maps.go("village")
        app.switch(self.world, fade=0.6, clear=True)

    def process(self, dt: float) -> None:
        world, is_dark = self.world, self.maps.here == "cave"
        entity, hero, walk, looks, light = world.single(Hero, c.TopDown, c.Animation, c.Light)
        RenderSystem.of(world).ambient = "#1c1a33" if is_dark else "white"
        light.radius = 100 if "lamp" in hero.bag else 56 if "crystal" in hero.bag else 30
        for _, each in world.query(c.Light):
            each.strength, each.shadows = 1.1 * is_dark, is_dark
        walk.speed = 100 if "boots" in hero.bag else 70
        way = "side" if walk.facing_x else "up" if walk.facing_y > 0 else "down"
        looks.play(f"walk {way}" if walk.move_x or walk.move_y else way)
        for _, box, sprite in world.query(Chest, c.Sprite):
            sprite.image = ICONS[5 if box.coins else 6]
        x, y = world.center(entity)
        near = [
            e for e in world.query_region((x - 14, y - 14), (x + 14, y + 14)) if world.has(e, Use)
        ]
        if near and world.input.pressed("confirm"):
            getattr(self, world.get(near[0], Use).method)(near[0])
        elif world.input.pressed("bag"):
            self.show_bag()
        elif world.input.pressed("pause"):
            save = ui.Button(tr("Save"), lambda: show_slots(tr("SAVE"), self.save))
            leave = ui.Button(tr("Leave"), title)
            panel(tr("PAUSED"), ui.Button(tr("Resume"), app.pop), save, LANGUAGE, leave)

    def pick_up(self, event: ContactEvent) -> None:
        play_at(self.world, CHIME, self.world.center(event.b))
        self.hero.coins += 1
        self.world.despawn(event.b)

    def open(self, entity: int) -> None:
        box = self.world.get(entity, Chest)
        found = trn("You find {coin} [accent]{n} coin[/].", "You find {coin} [accent]{n} coins[/].",
                    box.coins, coin=COIN)  # fmt: skip
        say(found if box.coins else tr("It is empty."))
        self.hero.coins, box.coins = self.hero.coins + box.coins, 0

    def elder(self, entity: int) -> None:
        hero, who = self.hero, tr("Elder")
        if "pearl" in hero.bag:
            ending = tr("The well shines as it always did.\nUnder the hill, it is very cold.")
        elif "crystal" in hero.bag:
            ending = tr("The well glows a new colour,\nand the moles dig you a second one.")
        else:
            plea = tr("{name}! The [accent]moon pearl[/] is gone from our well.", name=hero.name)
            say((who, plea), (who, tr("Tracks lead east, to the cave. Buy a lamp before you go.")))
            return
        end = partial(panel, tr("THE END"), ending, ui.Button(tr("Leave"), title))
        welcome = tr("You are back, {name}! What have you brought?", name=hero.name)
        say((who, welcome), choices={tr("Lower it into the well"): end, tr("Not yet"): None})

    def merchant(self, entity: int) -> None:
        def buy(key: str) -> None:
            is_paid = self.hero.coins >= ITEMS[key].price
            remark.text = tr("A fine choice!") if is_paid else tr("Come back with more coins.")
            self.hero.coins -= ITEMS[key].price * is_paid
            self.hero.bag += [key] * is_paid

        remark = ui.Label(tr("What will it be?"))
        wares = ui.ItemList(
            WARES, buy, rows=3, label=lambda key: ITEMS[key].name, icon=lambda key: ITEMS[key].icon,
            detail=lambda key: markup("{n} {coin}", n=ITEMS[key].price, coin=COIN),
        )  # fmt: skip
        panel(tr("SHOP"), wares, remark)

    def mole(self, entity: int) -> None:
        bag, who = self.hero.bag, tr("Mole")

        def take() -> None:
            bag.append("pearl")
            say((who, tr("Then we shall huddle closer.")))

        def trade() -> None:
            bag[bag.index("lamp")] = "crystal"
            say((who, tr("How warm! Take this {gem} for your well.", gem=ITEMS["crystal"].icon)))

        if "pearl" in bag or "crystal" in bag:
            say((who, tr("Hush. The pups are asleep.")))
            return
        choices = {tr("Take the pearl"): take, tr("Give her your lamp"): trade, tr("Not yet"): None}
        if "lamp" not in bag:
            del choices[tr("Give her your lamp")]
        say((who, tr("I only borrowed it. It keeps my pups from freezing.")), choices=choices)

    def show_bag(self) -> None:
        def eat(key: str) -> None:
            if key == "apple":
                bag.remove(key)

        bag = self.hero.bag
        grid = ui.ItemGrid(
            lambda: list(dict.fromkeys(bag)), eat,
            icon=lambda key: ITEMS[key].icon, label=lambda key: ITEMS[key].name,
            detail=lambda key: bag.count(key) if bag.count(key) > 1 else "",
            rows=2, empty=tr("Nothing yet"),
        )  # fmt: skip
        panel(tr("BAG"), grid)

    def save(self, path: Path) -> None:
        caption, picture = (
            f"{self.hero.name}, {PLACES[self.maps.here]}",
            render_image(self.world, 0.25),
        )
        self.world.save(path, caption=caption, picture=picture, embed=False)
        app.pop(to=self.world)


def say(*pages: str | tuple[str, str], choices: Choices | None = None) -> None:
    speech = ui.Dialogue(*pages, on_done=app.pop, lines=2, choices=choices)
    _, y = RenderSystem.of(app.world).to_screen(*app.world.single(Hero, c.Position)[2])
    app.push(ui.Menu(speech, anchor=(0.5, 0 if y > 60 else 1)), overlay=True)


def panel(heading: str, *widgets: ui.Widget | str) -> None:
    box = ui.Panel(ui.Label(heading, scale=2), *widgets)
    app.push(ui.Menu(box, background="#0d0b1480", on_back=app.pop), overlay=True)


def slot_of(path: Path) -> Slot:
    try:
        return read_slot(path) if path.exists() else Slot(tr("Empty"), None)
    except BadFile:
        return Slot(tr("Damaged"), None)


def show_slots(heading: str, use: Callable[[Path], None]) -> None:
    slots = {path: slot_of(path) for path in SLOTS}
    grid = ui.ItemGrid(
        SLOTS, use, icon=lambda path: slots[path].picture, label=lambda path: slots[path].caption,
        columns=3, rows=1, cell=(84, 49),
    )  # fmt: skip
    panel(heading, grid)


def resume(path: Path) -> None:
    world = Valley().world
    try:
        world.load(path)
    except (BadFile, OSError):
        panel(tr("LOAD"), tr("There is no game in that slot that can be opened."))
    else:
        app.switch(world, fade=0.6, clear=True)


def new_game() -> None:
    def begin() -> None:
        if hero.name.strip():
            Valley().begin(hero)

    name = ui.TextField(tr("Name"), hero := Hero(), "name", max_length=12, on_submit=begin)
    panel(tr("WHO ARE YOU?"), name, ui.Button(tr("Begin"), begin))


def title() -> None:
    world = World(game_systems())
    load_level(world, "valley.world", level="village")
    world.spawn(c.Camera(200, -104))
    load = ui.Button(tr("Load"), lambda: show_slots(tr("LOAD"), resume))
    buttons = ui.Button(tr("New game"), new_game), load, LANGUAGE, ui.Button(tr("Quit"), app.quit)
    heading = ui.Label("HOLLOW WELL", scale=3)
    menu = ui.Column(heading, ui.Panel(*buttons), visible=lambda: app.world is world)
    world.spawn(ui.Menu(menu, background="#14102890"))
    app.switch(world, fade=0.6, clear=True)


LANGUAGE = ui.Button(tr("Language: English"), languages.choose_next)
app = App(
    title="Hollow Well", size=(320, 180), pixel_art=True, escape_quits=False, icon=ICONS[3],
    theme=ui.Theme(background="#221c30", muted="#7a6a8c", move_sound=TICK), settings=SETTINGS,
)  # fmt: skip
app.bind("bag", "b", "tab", "pad_y")
app.bind("pause", "escape", "p", "pad_start")
title()

if __name__ == "__main__":
    app.run()
