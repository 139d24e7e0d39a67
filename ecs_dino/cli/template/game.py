"""Collect the coins. Left and right run; Space jumps, twice if you like."""

from ecs_dino import Settings, World, component, system
from ecs_dino.app import run
from ecs_dino.audio import Sound
from ecs_dino.components import Character, Collider, Controls, Fill, Position, Static, Text
from ecs_dino.geometry import Box, Circle
from ecs_dino.systems import RenderSystem, platformer_systems

# x, y, width, height. The screen is 640 x 360, and y points up.
WALLS = [(0, 0, 640, 32), (-20, 0, 20, 900), (640, 0, 20, 900)]
LEDGES = [(150, 100, 110, 10), (320, 170, 110, 10), (490, 240, 110, 10)]
COINS = [(200, 50), (205, 130), (375, 200), (545, 270), (580, 50)]
DING = Sound.tone(990, 0.06) + Sound.tone(1320, 0.2)


@component
class Coin:
    """A component is plain data."""

    value: int = 1


@component
class Wallet:
    coins: int = 0


@system
def collect(entity: int, wallet: Wallet, world: World) -> None:
    """A system is behaviour. This one runs for each entity that has a Wallet."""
    for other in world.touching(entity):
        if world.has(other, Coin):
            wallet.coins += world.get(other, Coin).value
            world.despawn(other)
            DING.play()


@system
def show_score(label: Text, world: World) -> None:
    coins = sum(wallet.coins for _, wallet in world.query(Wallet))
    label.text = f"Coins: {coins}" if world.query(Coin) else "You win!"


def spawn_coin(world: World, x: float, y: float, value: int = 1) -> int:
    shape = Collider(Circle(7), sensor=True)
    return world.spawn(Position(x, y), shape, Static(), Fill("gold"), Coin(value))


def spawn_player(world: World, x: float, y: float) -> int:
    moves = Character(run_speed=220, jump_height=84, air_jumps=1)
    shape = Collider(Box(20, 28))
    return world.spawn(Position(x, y), shape, moves, Controls(), Fill("tomato"), Wallet())


def build_world() -> World:
    world = World([*platformer_systems(), collect, show_score, RenderSystem()])
    for x, y, width, height in WALLS + LEDGES:
        shape = Collider(Box(width, height), one_way=(x, y, width, height) in LEDGES)
        world.spawn(Position(x, y), shape, Static(), Fill("seagreen"))
    for x, y in COINS:
        spawn_coin(world, x, y)
    spawn_player(world, 40, 32)
    world.spawn(Position(12, 330), Text("", hud=True))
    return world


def play() -> None:
    world, settings = build_world(), Settings("Coins", best=0)  # They outlast the game.

    @system
    def keep_best(wallet: Wallet) -> None:
        if wallet.coins > settings.best:
            settings.best = wallet.coins

    world.systems.append(keep_best)
    run(world, title=f"Coins (best: {settings.best})")


if __name__ == "__main__":
    play()
