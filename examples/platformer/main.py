"""A platformer drawn in Tiled. Arrows or WASD move and climb, and Space jumps. Reach the flag."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ecs_dino import CharacterEvent, ContactEvent, System, World
from ecs_dino import components as c
from ecs_dino.app import run
from ecs_dino.graphics import Clip, Image
from ecs_dino.levels import LevelObject, load_level
from ecs_dino.systems import RenderSystem, platformer_systems

HERE = Path(__file__).parent
DINO = Image(HERE / "tiles.png").split(16, 16)[24:28]
CLIPS = {"stand": Clip(DINO[:1]), "run": Clip(DINO[1:3]), "jump": Clip(DINO[3:])}


class Coin:
    """The player collects it by touch."""


def enemy(*behaviour: object) -> list[object]:
    return [*behaviour, c.Damage(knock_back=180), c.Stompable(bounce=220)]


# What each class in the map is made of, given its custom properties.
PARTS: dict[str, Callable[[dict[str, Any]], list[object]]] = {
    "player": lambda _: [c.Character(120, 54), c.Controls(), c.Health(3), c.Animation(CLIPS)],
    "beetle": lambda _: enemy(c.Character(30), c.Patrol()),
    "fox": lambda own: enemy(c.Character(70, 30), c.Chase(own["target"].entity, range=140)),
    "bat": lambda own: enemy(c.FollowPath(own["path"].points, speed=40)),
    "lift": lambda own: [c.FollowPath(own["path"].points, speed=40, wait=0.8)],
    "hazard": lambda own: [c.Damage(own["damage"], knock_back=180)],
    "coin": lambda _: [Coin()],
    "goal": lambda _: [],
}


def spawn(world: World, item: LevelObject) -> int:
    """The place, the shape and the art come from Tiled."""
    return world.spawn(*item.components(), *PARTS[item.class_name](item.properties))


class Game(System):
    """The rules, and what the player sees of them."""

    def __init__(self) -> None:
        view = RenderSystem((400, 225), pixel_art=True)
        world = World([*platformer_systems(gravity=(0, -900)), self, view])
        level = load_level(world, HERE / "level.tmx", spawn=dict.fromkeys(PARTS, spawn))
        self.player, self.start = world.single(c.Controls)[0], level.start or (0, 0)
        self.coins, self.won = 0, False
        self.label = world.spawn(c.Position(6, 210), c.Text("", size=8, shadow=True, hud=True))
        world.spawn(c.Camera(follow=self.player, dead_zone=(32, 64), bounds=level.bounds))
        world.on("enter", self.collect, between=(self.player, Coin))
        world.on("enter", self.win, between=(self.player, level.find("goal").entity))
        world.on("died", self.die)

    def collect(self, event: ContactEvent) -> None:
        self.coins += 1
        self.world.despawn(event.b)

    def win(self, event: ContactEvent) -> None:
        self.won = True
        self.world.off("enter", self.win)
        banner = c.Text("YOU MADE IT!", size=24, shadow=True, anchor=(0.5, 0.5), hud=True)
        self.world.spawn(c.Position(200, 160), banner)

    def die(self, event: CharacterEvent) -> None:
        if event.entity == self.player:
            self.world.teleport(self.player, *self.start)
            self.world.set_velocity(self.player, 0, 0)
            self.world.get(self.player, c.Health).points = 3
        else:
            self.world.despawn(event.entity)

    def process(self, dt: float) -> None:
        world, player = self.world, self.player
        for entity, character, sprite in world.query(c.Character, c.Sprite):
            sprite.flip_x = character.facing < 0
            sprite.opacity = 0.5 if world.get(entity, c.Health).invulnerable else 1
        on_foot = "run" if world.get(player, c.Intent).move else "stand"
        grounded = world.get(player, c.Character).grounded
        world.get(player, c.Animation).play(on_foot if grounded else "jump")
        health = world.get(player, c.Health).points
        world.get(self.label, c.Text).text = f"HEALTH {health:g}   COINS {self.coins}"


if __name__ == "__main__":
    run(Game().world, title="Dino Hills")
