"""Lantern Keep: the Moth King has put out the beacon. Climb the tower and light it again.

Arrows move, Space jumps, X swings the sword and Shift dashes. Escape pauses.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ecs_dino import BadFile, CharacterEvent, ContactEvent, Settings, System, World, component, ui
from ecs_dino import components as c
from ecs_dino.app import App
from ecs_dino.audio import Music, Sound, mixer
from ecs_dino.geometry import Box
from ecs_dino.graphics import Canvas, Clip, Image
from ecs_dino.levels import LevelObject, ascii_level
from ecs_dino.systems import RenderSystem, game_systems

ROOMS = (Path(__file__).parent / "assets" / "rooms.txt").read_text().split("\n\n")
SETTINGS = Settings("Lantern Keep")
SAVE = SETTINGS.folder / "keep.save"
HEARTS, KING_HEALTH, GEMS = 5, 16, "".join(ROOMS).count("*")
MOVES = "jump", "sword", "dash"
DARKNESS = "#6a68a8", "#3a376a", "#7a74b8"  # Of each room.

ART = Image("tiles.png").split(16, 16)
KNIGHT = {
    "stand": Clip(ART[0:2], durations=[2, 0.15]),
    "run": Clip(ART[2:6], 12),
    "jump": Clip(ART[6]),
    "slide": Clip(ART[7]),
}
LANTERN = {"dark": Clip(ART[16]), "lit": Clip(ART[17:19], 6)}
SLASH = Clip(Image("slash.png").split(22, 22), 20, loop=False)
TILES = {"#": ART[20], '"': ART[21], "=": ART[22]}
JUMP, SWISH = Sound.tone(300, 0.1, to=620, volume=0.1), Sound.tone(3000, 0.1, "noise", to=600)
HIT, OUCH = Sound.tone(220, 0.09, to=90), Sound.tone(420, 0.3, "saw", to=80)
CHIME = Sound.tone(880, 0.07, "triangle") + Sound.tone(1320, 0.18, "triangle")
THUD, TICK = Sound.tone(120, 0.4, "noise", to=30, volume=0.6), Sound.tone(660, 0.03, "triangle")
SPEECHES = [
    [
        ("Owl", "Hoo! The Moth King has smothered the beacon, and ships are on their way."),
        ("Owl", "Jump, and jump again in the air. Dash over what is too wide for that."),
        ("Owl", "Swing your sword at his beetles. A lantern will heal you and keep your place."),
    ],
    [("Owl", "The stairs are long gone. Lean on a wall to slide, and jump to kick off it.")],
    [("Moth King", "Every light is mine, little lizard."), ("You", "Then come and get this one.")],
]


@dataclass
class Quest:
    room: int = 0
    gems: int = 0
    hero: int = 0
    can_dash: bool = True
    won: bool = False


@component
class Thing:
    """Something that the hero uses by touching it."""

    name: str


class King:
    """The boss."""


def thing(name: str, art: Clip | dict[str, Clip], height: int = 16) -> list[object]:
    return [Thing(name), c.Collider(Box(16, height), sensor=True), c.Static(), c.Animation(art)]


def foe(points: int, box: Box, art: Clip, *, flies: bool = False) -> list[object]:
    fights = c.Health(points, recovery=0.25), c.Damage(knock_back=190), c.Team("moths")
    looks = c.Animation(art), c.Sprite(art.frames[0], glow=0.35), c.Shadow()
    return [c.Collider(box, sensor=flies), *fights, *looks]


def flame() -> c.Light:
    return c.Light(
        140, "#ffa850", shadows=True, offset=(8, 8), strength=2.2, falloff=1.6, softness=2,
        seep=16, haze=0.1,
    )  # fmt: skip


def hero() -> list[object]:
    moves = c.Character(110, 42, air_jumps=1, duck_height=1), c.WallMoves(45, 48, 115)
    fights = c.Health(HEARTS), c.Team("lanterns")
    looks = c.Animation(KNIGHT), c.Sprite(ART[0], z=3, glow=0.5)
    return [c.Collider(Box(10, 14, offset=(3, 0))), c.Controls(), *moves, *fights, *looks]


def king() -> list[object]:
    def fly(x: float, y: float, seconds: float = 1.0) -> c.Tween:
        return c.Tween(c.Position, seconds, x=x, y=y, ease="in_out")

    volleys = fly(220, 108), "volley", 0.7, fly(50, 108, 1.4), "volley", 0.7
    slam = "aim", 0.8, c.Tween(c.Position, 0.35, y=14, ease="in"), "slam", 1.5
    swoop = fly(256, 100), fly(256, 18, 0.6), 0.5, fly(16, 18, 1.3), 0.6
    art = Clip(Image("moth.png").split(48, 34), 7)
    body = foe(KING_HEALTH, Box(26, 26, offset=(11, 2)), art, flies=True)
    return [King(), *body, c.Script(*volleys, *slam, *swoop, loop=True)]


def cast(world: World, item: LevelObject) -> int:
    x, y, path = item.x, item.y, [(item.x - 28, item.y), (item.x + 28, item.y - 24)]
    beetle, bat = Clip(ART[8:10], 8), Clip(ART[10:12], 7)
    parts: dict[str, Callable[[], list[object]]] = {
        "@": hero,
        "M": king,
        "b": lambda: [*foe(2, Box(12, 8, offset=(2, 0)), beetle), c.Character(28), c.Patrol()],
        "v": lambda: [*foe(1, Box(12, 8, offset=(2, 1)), bat, flies=True), c.FollowPath(path, 35)],
        "^": lambda: [c.Collider(Box(16, 5), sensor=True), c.Damage(), c.Sprite(ART[19])],
        "O": lambda: thing("owl", Clip(ART[12:14], durations=[3, 0.2]), height=90),
        "*": lambda: [
            *thing("gem", Clip(ART[14:16], 3)),
            c.Light(40, "#59e3d8", shadows=True, offset=(8, 8), haze=0.2),
        ],
        "t": lambda: [c.Animation(LANTERN["lit"]), c.Sprite(ART[17], glow=1), flame()],
        "L": lambda: thing("lantern", LANTERN, height=48),
        "B": lambda: thing("beacon", LANTERN),
        "D": lambda: thing("door", Clip("door.png")),
    }
    return world.spawn(c.Position(x, y), *parts[item.class_name]())


class Keep(System):
    """The rules. All that they remember is in the world, so a save has it all."""

    def __init__(self) -> None:
        world = World(game_systems(gravity=(0, -900)))
        world.add_system(self, after="ControlSystem")
        world.on("enter", self.touch, between=(c.Controls, Thing))
        world.on("jumped", lambda _: JUMP.play())
        world.on("retry", lambda _: resume())
        for name in ("hurt", "died", "talk", "volley", "aim", "slam", "dawn"):
            world.on(name, getattr(self, name))

    @property
    def quest(self) -> Quest:
        return self.world.resources[Quest]

    def build(self, room: int, gems: int) -> World:
        world, spawn = self.world, dict.fromkeys("@Mbv^O*tLBD", cast)
        level = ascii_level(
            world, ROOMS[room], tile_size=16, spawn=spawn, art=TILES, collision={'"': "solid"}
        )
        world.resources[Quest] = quest = Quest(room, gems, world.single(c.Controls)[0])
        world.spawn(c.Camera(follow=quest.hero, smoothing=0.12, bounds=level.bounds))
        scenery(world, is_indoors=room == 1)
        if world.query(King):
            world.spawn(c.Script(0.4, "talk"))
        return world

    def show(self) -> None:
        RenderSystem.of(self.world).ambient = DARKNESS[self.quest.room]
        self.world.add(
            self.quest.hero, c.Light(72, "#8c86a8", shadows=True, offset=(8, 9), seep=16)
        )
        health = self.world.get(self.quest.hero, c.Health)
        hearts = ui.Bar(lambda: health.points, HEARTS, color="#e8484f")
        gems = ui.Label(lambda: f"Gems {self.quest.gems}/{GEMS}")
        self.world.spawn(ui.Menu(ui.Row(hearts, gems), anchor=(0, 1)), c.Decoration())
        if kings := self.world.query(King, c.Health):
            bar = ui.Bar(lambda: kings[0][2].points, KING_HEALTH, width=140, color="#a565d8")
            hint = ui.Label("Light the beacon!", visible=lambda: not (bar.share or self.quest.won))
            self.world.spawn(ui.Menu(bar, hint, anchor=(1, 1)), c.Decoration())
        app.switch(self.world, fade=0.7)

    def process(self, dt: float) -> None:
        world, quest, hero = self.world, self.quest, self.quest.hero
        knight, walls = world.get(hero, c.Character), world.get(hero, c.WallMoves)
        quest.can_dash |= (knight.grounded or walls.sliding) and not world.has(hero, c.Dash)
        if world.input.pressed("dash") and quest.can_dash and not knight.stunned:
            world.add(hero, c.Dash(320 * knight.facing, seconds=0.18))
            self.sparks(hero, "#f4f0c8")
            quest.can_dash = False
            SWISH.play(pitch=0.5)
        if world.input.pressed("sword") and not world.query(c.Parent):
            blade = c.Collider(Box(22, 22), sensor=True), c.Animation(SLASH), c.Lifetime(0.18)
            edge = c.Damage(knock_back=150, owner=hero, once=True)
            world.spawn(c.Parent(hero, (11, -2)), *blade, edge, c.Team("lanterns"))
            SWISH.play()
        if world.input.pressed("pause"):
            pause()
        on_foot = "run" if world.get(hero, c.Intent).move else "stand"
        in_air = "slide" if walls.sliding else "jump"
        world.get(hero, c.Animation).play(on_foot if knight.grounded else in_air)
        for _, character, sprite in world.query(c.Character, c.Sprite):
            sprite.flip_x = character.facing < 0

    def draw(self, canvas: Canvas) -> None:
        for entity, light, _ in self.world.query(c.Light, c.Static, without=Thing):
            light.offset = 8 + 0.6 * math.sin(5 * self.world.time + entity), 8

    def sparks(self, entity: int, color: str, count: int = 10) -> None:
        (x, y), sparks = (
            self.world.get(entity, c.Position),
            c.Particles(color=color, size=2, z=5, glow=1),
        )
        half = self.world.get(entity, c.Sprite).image.width / 2
        self.world.spawn(c.Position(x + half, y + half), sparks, c.Lifetime(0.1), c.Decoration())
        sparks.burst(count)

    def touch(self, event: ContactEvent) -> None:
        world, quest, name = self.world, self.quest, self.world.get(event.b, Thing).name
        if name == "owl":
            world.remove(event.b, Thing)
            world.emit("talk")
        elif name == "gem":
            quest.gems += 1
            CHIME.play()
            self.sparks(event.b, "#59e3d8")
            world.despawn(event.b)
        elif name == "door":
            enter(quest.room + 1, quest.gems)
        elif name == "lantern" or not world.query(King):  # The beacon waits for the King to go.
            world.get(event.b, c.Animation).play("lit")
            world.add(event.b, flame())
            world.get(quest.hero, c.Health).points = HEARTS
            CHIME.play(pitch=0.75)
            self.sparks(event.b, "#ffd24d", 30)
            if name == "lantern":
                world.save(SAVE)
            else:
                self.light_the_beacon(event.b)

    def light_the_beacon(self, beacon: int) -> None:
        world, self.quest.won = self.world, True
        world.remove(beacon, Thing)
        embers = c.Particles(rate=90, color="#ffb13d", offset=(8, 10), speed=90, glow=1)
        world.add(beacon, embers, c.Tween(c.Light, 2, radius=420, haze=0.26, ease="out"))
        for side in (-1, 1):
            beam = c.Light(500, "#ffe2b0", angle=90, spread=16, haze=0.35)
            sweep = [c.Tween(c.Light, 3, angle=90 + side * to, ease="in_out") for to in (62, 12)]
            world.spawn(
                c.Parent(beacon, (8, 10)), beam, c.Script(*sweep, loop=True), c.Decoration()
            )
        world.spawn(c.Script(c.Tween(RenderSystem, 2, ambient="#b89ab0"), 1.5, "dawn"))

    def hurt(self, event: CharacterEvent) -> None:
        world, is_hero = self.world, event.entity == self.quest.hero
        (OUCH if is_hero else HIT).play()
        world.hit_stop(0.12 if is_hero else 0.05)
        world.single(c.Camera)[1].shake(4 if is_hero else 2, 0.2)
        world.get(event.entity, c.Sprite).flash = 1
        world.add(event.entity, c.Tween(c.Sprite, 1 if is_hero else 0.25, flash=0, ease="out"))

    def died(self, event: CharacterEvent) -> None:
        world, entity = self.world, event.entity
        is_king = world.has(entity, King)
        self.sparks(entity, "#d9b3ff", 120 if is_king else 16)
        if is_king or entity == self.quest.hero:
            world.slow_motion(0.25, 1.2)
            THUD.play()
        if entity == self.quest.hero:
            world.get(entity, c.Character).stunned = 9
            world.add(entity, c.Script(c.Tween(c.Sprite, 0.4, opacity=0), "retry"))
        else:
            world.despawn(entity)

    def talk(self, cue: object) -> None:
        speech = ui.Dialogue(*SPEECHES[self.quest.room], on_done=app.pop, lines=2)
        app.push(ui.Menu(speech, anchor=(0.5, 0.8)), overlay=True)

    def volley(self, cue: c.Cue) -> None:
        x, y = self.world.get(cue.entity, c.Position)
        to_x, to_y = self.world.get(self.quest.hero, c.Position)
        is_angry = self.world.get(cue.entity, c.Health).points <= KING_HEALTH / 2
        for spread in (-0.8, -0.4, 0, 0.4, 0.8) if is_angry else (-0.5, 0, 0.5):
            self.orb(x + 21, y + 8, math.atan2(to_y - y, to_x - x - 16) + spread)

    def aim(self, cue: c.Cue) -> None:
        x = self.world.get(self.quest.hero, c.Position).x - 16
        self.world.spawn(c.Tween(c.Position, 0.5, of=cue.entity, x=x, y=122, ease="back"))

    def slam(self, cue: c.Cue) -> None:
        self.world.single(c.Camera)[1].shake(6, 0.4)
        THUD.play()
        for angle in (0, math.pi):
            self.orb(self.world.get(cue.entity, c.Position).x + 21, 18, angle)

    def orb(self, x: float, y: float, angle: float) -> None:
        flight = c.Kinematic(95 * math.cos(angle), 95 * math.sin(angle)), c.Lifetime(3.5)
        sting = c.Collider(Box(6, 6), sensor=True), c.Damage(knock_back=160), c.Team("moths")
        self.world.spawn(
            c.Position(x, y),
            *flight,
            *sting,
            c.Sprite(ART[23], z=4, glow=1),
            c.Light(40, "#c070ff", offset=(3, 3), haze=0.3),
        )

    def dawn(self, cue: c.Cue) -> None:
        found = f"The ships are safe.\nYou found {self.quest.gems} of {GEMS} gems."
        notice(ui.Label("THE BEACON BURNS", scale=2), found, ui.Button("The end", leave))


def scenery(world: World, *, is_indoors: bool = False) -> None:
    world.spawn(c.Position(0, 0), c.Backdrop("sky.png", parallax=0, z=-9, glow=0.85))
    if is_indoors:
        world.spawn(c.Position(16, 0), c.Backdrop("wall.png", repeat_y=True, parallax=0.6, z=-8))
    else:
        world.spawn(c.Position(0, 0), c.Backdrop("far.png", parallax=(0.25, 0), z=-8))


def enter(room: int, gems: int) -> None:
    keep = Keep()
    keep.build(room, gems).save(SAVE)
    keep.show()


def resume() -> None:
    keep = Keep()
    try:
        keep.world.load(SAVE)
    except (BadFile, OSError) as error:
        notice(str(error), ui.Button("Back", leave))
    else:
        keep.show()


def notice(*widgets: ui.Widget | str, on_back: Callable[[], None] | None = None) -> None:
    app.push(ui.Menu(ui.Panel(*widgets), background="#0b0a18c8", on_back=on_back), overlay=True)


def options() -> None:
    volumes = ui.Slider("Music", mixer, "music_volume"), ui.Slider("Sound", mixer, "sound_volume")
    screen = ui.Toggle("Fullscreen", app, "fullscreen")
    keys = [ui.KeyBinding(action.title(), action) for action in MOVES]
    last = ui.Row(ui.Button("Reset keys", app.reset_bindings), ui.Button("Back", app.pop))
    notice(ui.Label("OPTIONS", scale=2), *volumes, screen, *keys, last, on_back=app.pop)


def pause() -> None:
    choices = ui.Button("Resume", app.pop), ui.Button("Options", options)
    notice(ui.Label("PAUSED", scale=2), *choices, ui.Button("Leave", leave), on_back=app.pop)


def leave() -> None:
    app.pop()
    app.switch(title(), fade=0.7)


def title() -> World:
    scenery(world := World(game_systems()))
    choices = ui.Panel(
        ui.Button("Continue", resume, visible=SAVE.exists()),
        ui.Button("New game", lambda: enter(0, 0)),
        ui.Button("Options", options),
        ui.Button("Quit", app.quit),
    )
    hint = ui.Label(lambda: "    ".join(f"{world.input.bindings()[m][0]}: {m}" for m in MOVES))
    world.spawn(ui.Menu(ui.Label("LANTERN KEEP", scale=3), choices, offset=(0, -10)))
    world.spawn(ui.Menu(hint, anchor=(0.5, 0)))
    flies = c.Particles(rate=7, lifetime=6, speed=14, area=(320, 60), size=1, color="#ffd24d")
    world.spawn(c.Position(160, 20), flies)
    return world


app = App(
    title="Lantern Keep", size=(320, 180), pixel_art=True, escape_quits=False, icon=ART[17],
    theme=ui.Theme(move_sound=TICK, choose_sound=CHIME), settings=SETTINGS,
)  # fmt: skip
app.bind("sword", "x", "j", "pad_x")
app.bind("dash", "shift", "k", "pad_b")
app.bind("pause", "escape", "p", "pad_start")
app.push(title(), fade=1)

if __name__ == "__main__":
    Music("theme.ogg").play()
    app.run()
