"""The game as text, for a machine with no display."""

import math
import os
import shutil
import sys
import time

from ecs_dino.components import Collider, Position, View
from ecs_dino.runner.course import Piece
from ecs_dino.runner.game import Game, Result
from ecs_dino.runner.layout import DINO_HEIGHT, DINO_WIDTH, DUCK_HEIGHT, WIDTH
from ecs_dino.runner.policies import pilot
from ecs_dino.runner.session import new_seed

COLUMNS, ROWS = 78, 18
_CELL_WIDTH, _CELL_HEIGHT = WIDTH / COLUMNS, 24
_MARKS = {"ground": "#", "platform": "=", "cactus": "Y", "flyer": "<", "walker": "m"}
_STEPS, _STEPS_A_FRAME = 3600, 3
_HIDE_CURSOR, _SHOW_CURSOR = "\x1b[?25l", "\x1b[?25h"
_CLEAR_RIGHT, _CLEAR_BELOW = "\x1b[K", "\x1b[J"


def play_in_terminal() -> Result:
    """Let the reflex AI play a new course for up to a minute, drawn as text on standard output."""
    game = Game(new_seed())
    buttons = pilot(game, "reflex")
    # Where the cursor cannot move, as in a pipe, only the last frame is printed, and at once.
    is_live = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    if is_live and os.name == "nt":
        os.system("")  # This has an older console obey escape codes.
    try:
        while game.alive[0] and game.world.steps < _STEPS:
            game.step(buttons())
            if is_live and game.world.steps % _STEPS_A_FRAME == 0:
                _draw(text_frame(game))
                time.sleep(_STEPS_A_FRAME * game.world.dt)
    finally:
        if is_live:
            print(f"\r{_CLEAR_BELOW}{_SHOW_CURSOR}", end="", flush=True)
    print(text_frame(game))
    return game.result()


def _draw(frame: str) -> None:
    """Cropped, since a line that wraps or scrolls off would spoil the way back to the top."""
    columns, rows = shutil.get_terminal_size()
    lines = [f"{line[: columns - 1]}{_CLEAR_RIGHT}\n" for line in frame.split("\n")[: rows - 1]]
    print(f"{_HIDE_CURSOR}{''.join(lines)}\x1b[{len(lines)}A", end="", flush=True)


def text_frame(game: Game) -> str:
    """The first course of a game, in ASCII."""
    view, pose = game.world.get(int(game.views[0]), View), game.pose()
    cells = [[" "] * COLUMNS for _ in range(ROWS)]

    def fill(
        mark: str, left: float, bottom: float, width: float, top: float, rise: float = 0
    ) -> None:
        first = round((left - view.x) / _CELL_WIDTH)
        end = round((left + width - view.x) / _CELL_WIDTH)
        for column in range(max(first, 0), min(end, COLUMNS)):
            high = round((top + rise * (column + 0.5 - first) / (end - first)) / _CELL_HEIGHT)
            low = min(math.floor(bottom / _CELL_HEIGHT + 0.5), high - 1)
            for row in range(max(low, 0), min(high, ROWS)):
                cells[row][column] = mark

    for _, piece, place, collider in game.world.query(Piece, Position, Collider):
        left, bottom, right, top = collider.shape.bounds
        if piece.kind in _MARKS:
            y, top = place.y - view.y, 0 if piece.kind == "ground" else top
            fill(_MARKS[piece.kind], place.x + left, y + bottom, right - left, y + top, piece.rise)
    height = DUCK_HEIGHT if pose.ducking else DINO_HEIGHT
    fill("X" if pose.cause else "D", pose.x, pose.y, DINO_WIDTH, pose.y + height)
    heading = f"course {game.seed()}".ljust(COLUMNS - 11) + f"score {pose.score:05}"
    return "\n".join([heading, *("".join(row).rstrip() for row in reversed(cells))])
