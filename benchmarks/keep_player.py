"""Plays Lantern Keep with the keys that a player has."""

import runpy
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ecs_dino
from ecs_dino import World
from ecs_dino.components import Character, Damage, Health, Kinematic, Position, WallMoves
from ecs_dino.ui import Menu

GAME = Path(ecs_dino.__file__).parents[1] / "examples" / "lantern_keep" / "main.py"
# Cells to stand in, in turn, from the bottom left of each room.
ROUTES = [
    [(21, 5), (32, 3), (38, 6), (44, 3), (52, 3), (60, 3), (71, 3), (81, 3), (85, 6), (101, 3)],
    [(3, 1), (4, 11), (15, 11), (12, 21), (3, 21), (4, 31), (17, 33), (17, 36), (14, 38), (2, 38)],
    [],
]


class Player:
    def __init__(self) -> None:
        self.game = runpy.run_path(str(GAME))
        self.app, self.held, self.route = self.game["app"], set[str](), list[tuple[int, int]]()
        self.level: World | None = None
        self.talks = self.wall = 0

    @property
    def quest(self) -> Any:
        return self.app.world.resources.get(self.game["Quest"])

    def hold(self, *wanted: Any) -> None:
        actions, keys = self.app.world.input, set(filter(None, wanted))
        for key in sorted(keys ^ self.held):
            actions.press(key, value=key in keys)
        self.held = keys
        self.app.step()

    def play_until(self, is_done: Callable[[], object], limit: int = 12_000) -> None:
        for _ in range(limit):
            if is_done():
                return
            if self.quest is None:  # Someone is talking.
                self.talks += 1
                self.app.world.input.tap("enter")
                self.app.step(2)
                self.held = set()
            else:
                self.act(self.app.world)
        raise AssertionError(f"Stuck in {self.quest} on the way to {self.route[:1]}.")

    def act(self, world: World) -> None:
        hero = self.quest.hero
        (x, y), knight = world.get(hero, Position), world.get(hero, Character)
        if world is not self.level:
            route = [(16 * column, 16 * row) for column, row in ROUTES[self.quest.room]]
            left = [
                place for place in route if (place[1] >= y - 1 if self.quest.room else place[0] > x)
            ]
            self.level, self.route, self.held = world, left, set()
        foes = [place for _, _, _, place in world.query(Damage, Health, Position)]
        if not self.route:
            self.duel(world, x, y, knight, foes)
            return
        goal_x, goal_y = self.route[0]
        if abs(goal_x - x) < 5 and -1 < y - goal_y < 40 and len(self.route) > 1:
            self.wall = {3: -1, 15: 1}.get(self.route.pop(0)[0] // 16, 0)  # At the foot of a shaft.
        walls, falls = world.get(hero, WallMoves), world.velocity(hero)[1] <= 0
        way = goal_x - x if abs(goal_x - x) > 3 else 0
        if self.quest.room == 1 and goal_y > y and self.wall:
            way = self.wall
        ahead = x + 8 + 12 * knight.facing
        floor = world.raycast((ahead, y + 12), (ahead, y - 8), sensors=True, ignore=hero)
        is_risky = floor is None or world.has(floor.entity, Damage)
        if knight.grounded:
            jumps = knight.blocked or (way and is_risky) or (goal_y > y + 2 and abs(way) < 40)
        else:
            jumps = not falls or (y < goal_y + 10 and (walls.side or way or y < goal_y))
        dashes = falls and not knight.grounded and y < goal_y + 12 and abs(way) > 45 and y > goal_y
        swings = any(0 < (f.x - x) * knight.facing < 34 and abs(f.y - y) < 22 for f in foes)
        self.hold(
            steer(way),
            jumps and not (falls and "space" in self.held) and "space",
            dashes and "shift",
            swings and "x" not in self.held and "x",
        )

    def duel(self, world: World, x: float, y: float, knight: Character, kings: list[Any]) -> None:
        """Stand back and hop over orbs, strike when he is low, and then light the beacon."""
        if not kings:
            self.hold(steer(100 + world.steps % 120 - x))
            return
        gap, is_low = kings[0].x + 16 - x, kings[0].y < 50
        if is_low:
            way = gap if abs(gap) > 36 or gap * knight.facing < 0 else 0
        else:
            way = (-gap if 30 < x < 270 else 150 - x) if abs(gap) < 50 else 0
        orbs = world.query(Kinematic, Position)
        soon = [(orb.x + 0.3 * v.vx - x - 5, orb.y + 0.3 * v.vy - y - 5) for _, v, orb in orbs]
        dodges = any(abs(dx) < 12 and abs(dy) < 14 for dx, dy in soon)
        jumps = dodges and "space" not in self.held if knight.grounded else True
        swings = is_low and abs(gap) < 46 and "x" not in self.held
        self.hold(steer(way), jumps and "space", swings and "x")

    def shows(self, text: str) -> Any:
        menus = self.app.world.query(Menu)
        try:
            return menus[-1][1].find(text)
        except ValueError:
            return None


def steer(way: float) -> str | None:
    return ("right_arrow" if way > 0 else "left_arrow") if way else None
