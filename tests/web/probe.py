"""A game that prints all that reaches it, as JSON."""

import dataclasses
import json
import math
import warnings

from sortedcontainers import SortedList

from ecs_dino import World, component, read_slot, system
from ecs_dino.app import App
from ecs_dino.audio import Music, Sound
from ecs_dino.components import Fill, Position, Sprite, Text, Velocity, body
from ecs_dino.geometry import Box
from ecs_dino.graphics import render_image
from ecs_dino.input import CONTROLS
from ecs_dino.systems import RenderSystem, physics_systems

warnings.simplefilter("error")
SOUND, MUSIC = Sound("left.wav"), Music("right.ogg")


@component
class Fuel:
    burns: int = 2**40


@dataclasses.dataclass
class Burnt:
    burns: int
    is_hot: bool
    what: str


def say(*facts):
    print(json.dumps(facts))


@system(compiled=True)
def steer(entity: int, fuel: Fuel, velocity: Velocity, world: World):
    fuel.burns += len(world.query_point((2, 202))) + entity
    velocity.x = math.sqrt(world.steps)
    if world.steps == 2:
        world.emit(Burnt(fuel.burns, True, "fuel"))


@system
def listen(world: World):
    actions = world.input
    for name in CONTROLS:
        if name != "f11" and actions.pressed(name):  # A key that is read is the game's.
            say("pressed", name, [round(each) for each in actions.mouse_screen])
            world.get(mover, Fuel).burns += len(name)
    if actions.typed or actions.scroll:
        say("typed", actions.typed, actions.scroll)
    if actions.pressed("f1"):
        SOUND.play(loop=True)
        MUSIC.play()
    if actions.pressed("f2"):
        raise ValueError("<img src=x onerror=alert(1)> & more")
    if actions.pressed("f4"):
        app.quit()


def keep():
    if world.input.pressed("f5"):
        world.save("slot", caption="kept", picture=render_image(world))
    if world.input.pressed("f9"):
        slot = read_slot("slot")
        world.load("slot")
        say("loaded", slot.caption, slot.picture.size)


world = World([steer, listen, *physics_systems((0, 0)), RenderSystem((160, 90), background="navy")])
mover = world.spawn(*body(0, 200, Box(4, 4)), Fuel())
world.spawn(Position(0, 0), Fill("lime", Box(40, 45)))
world.spawn(Position(120, 50), Sprite("red.jpg"))
world.on(Burnt, lambda event: say("burnt", *dataclasses.astuple(event)))
app = App(world, title="Probe </title>")
app.after_step, app.on_focus_lost = keep, lambda: say("left")
say("ready", SortedList([2, 1])[0], Text("\u0628\u0628", size=10, font="arabic.ttf").measure()[0])
app.run()
