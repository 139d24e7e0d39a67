"""A program of that release, with a scene for its features. Never edit it.

Run under 16fffcf, `tour.py FOLDER` wrote hashes.json, the saves and settings.json.
"""

import json
import math
import random
import shutil
import sys
from pathlib import Path

from ecs_dino import Settings, System, World
from ecs_dino import components as c
from ecs_dino import systems as s
from ecs_dino.geometry import Box, Circle, Polygon
from ecs_dino.graphics import Image
from ecs_dino.levels import ascii_level

BLADE = Image.from_text(["######"], {"#": "white"})
HILLS = """
#                                      #
#                                      #
#            ===                       #
#                        #             #
#      #         /##    ##        ===  #
###########  ###########################
########################################
"""
MAZE = """
############
#          #
# ####  ## #
#    #   # #
#### # # # #
#      #   #
############
"""


class Player(System):
    """Presses keys by the clock, so that a loaded game goes on as the saved one did."""

    def process(self, dt):
        world, dice = self.world, random.Random(self.world.steps // 20)
        for action in ("left", "right", "up", "down", "jump"):
            world.input.press(action, value=float(dice.random() < 0.4))
        for hero, _ in world.query(c.Controls) if world.steps % 70 == 35 else ():
            world.add(hero, c.Dash(dice.uniform(-400, 400), dice.uniform(0, 90)))
            edge = c.Damage(0.25, owner=hero, once=True), c.Team("us"), c.Lifetime(0.4)
            # That release never mirrored a TopDown's child, which was a fault.
            hold = c.Parent(hero, (12, 3), flips=world.has(hero, c.Character))
            world.spawn(hold, c.Collider(Box(30, 9), sensor=True), *edge)


def side_view(world):
    ascii_level(world, HILLS, tile_size=20)
    walker = c.Collider(Box(12, 18)), c.Character(130, 60, 1), c.WallMoves(), c.Controls()
    hero = world.spawn(c.Position(330, 70), *walker, c.Health(50, recovery=0.1), c.Team("us"))
    foe = c.Health(2), c.Damage(0.5), c.Team("them")
    hunter = c.Collider(Box(14, 14)), c.Character(110, 50), c.Patrol(pace=0.5), c.Chase(hero)
    world.spawn(c.Position(60, 50), *hunter, *foe)
    for n in range(9):
        parts = c.Collider(Circle(6) if n % 3 else Box(9, 9)), c.Character(30 + 9 * n, max_slope=47)
        patrol = c.Patrol((-1) ** n, pace=1 - n / 20, turn_at_ledges=n != 4)
        world.spawn(c.Position(90 + 70 * n, 110), *parts, patrol, c.Stompable(300), c.Damage(0.1))
    for n in range(3):
        path = c.FollowPath([(250, 60 + n), (330.5, 90), (400, 70)], 70, loop=n == 1, wait=n / 7)
        world.spawn(path, c.Collider(Box(20, 4), one_way=True, sensor=n == 2), c.Damage(0.1))
    for n in range(4):
        world.spawn(*c.body(300 + 20 * n, 100, Box(8, 8)), c.Health(1, recovery=0), c.Damage(0.1))


def top_down(world):
    ascii_level(world, MAZE, tile_size=32)
    parts = c.Collider(Circle(7)), c.TopDown(150), c.Controls(), c.Health(50, recovery=0.3)
    hero = world.spawn(c.Position(48, 176), *parts)
    for n in range(12):
        route = c.FollowRoute(hero if n % 4 else (330.0, 48.0), 60 + n)
        moves = c.body(48 + 12 * n, 48, Circle(4)) if n % 2 else [c.Position(48 + 12 * n, 48)]
        sting = [c.Collider(Box(9, 5), sensor=True)] if n % 4 == 2 else []
        world.spawn(*moves, *sting, route, c.Damage(0.1, knock_back=200))


def rigs(world):
    hull = world.spawn(*c.body(0, 0, Polygon([(0, 0), (30, 0), (9, 17)])), c.Spin(77))
    turret = world.spawn(c.Parent(hull, (10, 2), rotation=20), c.Collider(Box(9, 2), sensor=True))
    world.spawn(c.Parent(turret, (6, 1)), c.Sprite(BLADE, rotation=5), c.Timer(0.37, repeat=True))
    world.spawn(c.Parent(hull, (3, 4), turns=False), c.Lifetime(2.5))
    ship = world.spawn(c.Position(200, 0), c.Sprite(BLADE, flip_x=True, rotation=30), c.Timer(1))
    world.spawn(c.Parent(ship, (4, 7), rotation=-15), c.Collider(Box(5, 3), sensor=True))
    there, back = (c.Tween(c.Position, 0.7, x=x, ease="back") for x in (260, 200))
    world.add(ship, c.Script(there, 0.2, "turn", [back, c.Tween(c.Timer, 1, seconds=3)], loop=True))
    world.spawn(c.Tween(c.Spin, 4, of=hull, speed=-math.tau * 9, delay=0.5, ease="bounce"))


def course(world):
    view = world.spawn(c.View(speed=200, acceleration=30), c.Terrain(seed=4))
    for lead in (100, 180):
        parts = c.Collider(Box(20, 30)), c.Character(jump_height=120), c.JumpAI()
        world.spawn(c.Position(lead, 130), *parts, c.AutoRun(view, lead))
    world.spawn(c.Scrolling(view, 300))


SCENES = {
    side_view: lambda: [Player(), *s.game_systems((0, -900))],
    top_down: lambda: [Player(), *s.game_systems((0, 0))],
    rigs: lambda: s.game_systems((0, 0)),
    course: lambda: [s.ScrollSystem(), s.TerrainSystem(), s.JumpAISystem(), *s.game_systems()],
}
SAVED_AT, LAPS, LAP = 100, 12, 50


def hashes(world, laps=LAPS):
    return [world.step(LAP) or world.state_hash() for _ in range(laps)]


def built(scene):
    scene(world := World(SCENES[scene]()))
    return world


def loaded(scene, folder):
    (world := World(SCENES[scene]())).load(folder / f"{scene.__name__}.save")
    return world


if __name__ == "__main__":
    out, found = Path(sys.argv[1]), {}
    for each in SCENES:
        (saved := built(each)).step(SAVED_AT)
        saved.save(out / f"{each.__name__}.save")
        found[each.__name__] = {"built": hashes(built(each)), "loaded": hashes(loaded(each, out))}
    (out / "hashes.json").write_text(json.dumps(found, indent=1) + "\n")
    settings = Settings("Tour", volume=1.0, player="")
    settings.update(volume=0.25, player="Zoë", keys={"jump": ["space", "w"]})
    shutil.copy(settings.folder / "settings.json", out)
