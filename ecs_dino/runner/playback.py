"""Showing a replay: in a window, as a GIF or as a still.

The dino follows its recorded path, so none of these depends on the physics that made it.
"""

import itertools
from collections.abc import Iterator
from pathlib import Path

from ecs_dino import Settings, System
from ecs_dino.app import App
from ecs_dino.graphics import save_gif, save_png
from ecs_dino.runner.game import Array, Game
from ecs_dino.runner.layout import HEIGHT, WIDTH
from ecs_dino.runner.replay import Replay
from ecs_dino.runner.stage import Stage, theme
from ecs_dino.ui import languages, tr

TITLE = "ecs-dino"
LINGER = 90  # Steps for which a death stays on screen when nobody is playing.
_RUN_UP = 30  # Steps that are acted unseen before the first frame, to raise the dust.
_STEPS_A_FRAME = 2


def window(stage: Stage) -> App:
    size, settings = (WIDTH, HEIGHT), Settings("ecs_dino")
    if (folder := settings.folder / "locale").is_dir():
        languages.load(folder)
    return App(
        stage.world, title=TITLE, window_size=size, theme=theme(), settings=settings,
        precompile_all=False,
    )  # fmt: skip


def perform(replay: Replay, stage: Stage, start: int = 0) -> Iterator[bool]:
    """Put each step of a replay on a stage in turn, from step `start` of all its runs."""
    for run in replay.runs:
        steps, game = run.result.steps, Game(run.result.seed, replay.tuning, dinos=0)
        stage.caption = tr("COURSE {seed}", seed=run.result.seed)
        for step in range(steps + 1 + LINGER * (not run.result.alive) if start <= steps else 0):
            if 0 < step <= steps:
                game.step()
            if step >= start - _RUN_UP:
                stage.show(game, [run.pose(step)])
                if step >= start:
                    yield True
                else:
                    stage.world.step()
        start = max(start - steps, 0)


def watch(replay: Replay, *, start: int = 0, steps: int | None = None) -> None:
    """Show a replay in a window, from step `start`, for `steps` steps or to its end."""
    stage = Stage()
    scenes, app = perform(replay, stage, start), window(stage)
    next(scenes)

    class Projector(System):
        def process(self, dt: float) -> None:
            if not next(scenes, False):
                app.quit()

    Game(dinos=0).step()  # Compiles before the window opens.
    stage.world.systems.insert(0, Projector())
    app.run(steps=steps)


def export_gif(
    replay: Replay, path: Path, *, start: int = 0, steps: int | None = None, scale: int = 2
) -> None:
    """Save the steps that `watch` would show as a GIF of 320 by 180 times `scale`."""
    stage = Stage()

    def frames() -> Iterator[Array]:
        most = None if steps is None else steps or 1
        for step, _ in enumerate(itertools.islice(perform(replay, stage, start), most)):
            stage.world.step()
            if step % _STEPS_A_FRAME == 0:
                yield stage.picture(scale)

    save_gif(frames(), path, fps=round(1 / stage.world.dt / _STEPS_A_FRAME))


def save_last_frame(replay: Replay, path: Path) -> None:
    """Save the last step of a replay as a PNG."""
    stage = Stage()
    next(perform(replay, stage, replay.result.steps))
    stage.world.step()
    save_png(stage.picture(), path)
