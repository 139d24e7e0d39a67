"""The game in a window: title, running, paused and game over."""

import contextlib
from collections.abc import Callable
from typing import Literal

from ecs_dino import System, precompile
from ecs_dino.app import fresh_seed, has_display
from ecs_dino.graphics import save_png
from ecs_dino.lookahead import try_plans
from ecs_dino.runner.game import Game, load_kernels
from ecs_dino.runner.high_score import BestRun
from ecs_dino.runner.layout import DOWN, JUMP
from ecs_dino.runner.options import show_options
from ecs_dino.runner.playback import LINGER, TITLE, window
from ecs_dino.runner.policies import BUILT_IN, Policy, pilot
from ecs_dino.runner.replay import Recorder, Replay, Run
from ecs_dino.runner.stage import Stage, prepare
from ecs_dino.runner.tuning import Tuning
from ecs_dino.ui import tr

RESTART_DELAY = 30  # Steps in which a press meant for the last obstacle cannot restart the game.
_DEATHS = {
    "cactus": tr("Prickled by a cactus"),
    "flyer": tr("Met a flyer head on"),
    "walker": tr("Tripped over a beetle"),
    "pit": tr("Fell into a pit"),
    "wall": tr("Ran into a wall"),
}


def new_seed() -> int:
    """One that is short enough to tell a friend."""
    return fresh_seed() % 100_000


class Session(System):
    """Runs one game after another on a stage, from the input of the stage's world.

    Args:
        seed: The first course; None picks one.
        tuning: None is the default.
        ai: As for `pilot`. With "none" the player plays, and the high score is read and kept.
        title: Whether to wait on the title screen.
        ai_restarts: Whether an AI begins a new course when it dies.
    """

    presentation = True

    @property
    def precompiles(self) -> tuple[object, ...]:  # type: ignore[override]
        return (try_plans,) if self._ai == "planner" else ()

    def __init__(
        self, seed: int | None = None, tuning: Tuning | None = None, ai: str | Policy = "none", *,
        title: bool = True, ai_restarts: bool = True,
    ) -> None:  # fmt: skip
        self.stage, self._tuning = Stage(), tuning or Tuning()
        self._ai, self._ai_restarts = ai, ai_restarts
        self._best = BestRun(self._tuning) if ai == "none" else None
        self._runs: list[Run] = []
        self._preparing = prepare(self._tuning)
        next(self._preparing)
        self._input = self.stage.world.input
        self._input.bind("jump", "space", "up_arrow", "w", "mouse_left", "pad_a", "pad_up")
        self._input.bind(
            "down", "down_arrow", "s", "mouse_right", "pad_b", "pad_down", "stick_down"
        )
        self._input.bind("new", "n", "pad_y")
        self._input.bind("best", "b", "pad_x")
        self._input.bind("options", "o", "pad_back")
        self._show_options: Callable[[], None] | None = None
        self._verdict = "", ""  # On the last run: a heading, and the cause of death.
        self.stage.world.systems.insert(0, self)
        self.screen: Literal["title", "running", "paused", "over"] = "running"
        self._begin(new_seed() if seed is None else seed, waits=title and ai == "none")

    @property
    def game(self) -> Game:
        return self._recorder.game

    def _begin(self, seed: int, *, waits: bool = False) -> None:
        self._recorder = Recorder(Game(seed, self._tuning))
        self._pilot = pilot(self.game, self._ai)
        self._since_death, self._is_kept = 0, False
        rivals = [*self._runs, *([self._best.run] if self._best and self._best.run else [])]
        rivals = [run for run in rivals if run.result.seed == seed and self._best]
        self._ghost = max(rivals, key=lambda run: run.result.score, default=None)
        self.screen = "title" if waits else "running"
        self.stage.caption = tr("COURSE {seed}", seed=seed)
        self.stage.best = self._best.score if self._best else 0
        self._show()

    def _announce(self) -> None:
        """Afresh on each step, since the keys that it names may have changed."""
        if self.screen == "running":
            self.stage.announce()
            return
        keys = {
            action: tr((*controls, "-")[0].removesuffix("_arrow").replace("_", " ").upper())
            for action, controls in self._input.bindings().items()
        }
        choices = f"{tr('ESC quits')}" if self.screen == "paused" else self._choices()
        choices += f"    {tr('O options')}" if self._show_options else ""
        hint = tr("{jump} jump, again in the air    {down} duck    {pause} pause", **keys)
        if self.screen == "over":
            heading, cause = self._verdict
            message = f"{cause}\n{tr('Press {jump} to try again', **keys)}"
            self.stage.announce(heading, message, choices.replace("\n", "    "))
        elif self.screen == "paused":
            message = f"{tr('Press {jump} to go on', **keys)}\n\n{choices}"
            self.stage.announce(tr("PAUSED"), message, hint)
        else:
            message = f"{tr('Press {jump} to run', **keys)}\n\n{choices}"
            self.stage.announce(tr("ECS DINO"), message, hint)

    def _choices(self) -> str:
        best = self._best.run if self._best else None
        can_race = best is not None and best.result.seed != self.game.seed()
        return f"{tr('B race your best')}\n" * can_race + f"{tr('N new course')}"

    def pause(self) -> None:
        """Stop a player's run until the next press."""
        if self.screen == "running" and self._ai == "none":
            self._pause()

    def _pause(self) -> None:
        self.screen = "paused"
        self._announce()

    def process(self, dt: float) -> None:
        next(self._preparing, None)
        pressed = self._input.pressed
        if self.screen == "running":
            if pressed("pause"):
                self._pause()
        elif pressed("options") and self._show_options and not pressed("jump"):
            self.stage.announce()
            self._show_options()
            return
        elif self.screen == "paused":
            if self._input.consume("jump") or pressed("pause"):  # Going on is not a jump.
                self.screen = "running"
        else:
            self._since_death += 1
            if self.screen == "title" or self._since_death > RESTART_DELAY:
                self._choose()
        if self.screen == "running":
            self._recorder.step(self._pilot() if self._ai != "none" else self._buttons())
            if cause := self._recorder.pose.cause:
                self._end(cause)
        self._show()

    def _choose(self) -> None:
        pressed, best = self._input.pressed, self._best.run if self._best else None
        is_bored = self._ai != "none" and self._ai_restarts and self._since_death > LINGER
        if pressed("new") or is_bored:
            self._begin(new_seed(), waits=self.screen == "title")
        elif pressed("best") and best:
            self._begin(best.result.seed)
        elif pressed("jump") or pressed("confirm") or pressed("pause"):
            self._begin(self.game.seed())

    def _buttons(self) -> int:
        return JUMP * self._input.held("jump") + DOWN * self._input.held("down")

    def _end(self, cause: str) -> None:
        before = self.stage.best
        self._keep()
        self.screen = "over"
        heading = tr("NEW BEST!") if 0 < before < self.stage.best else tr("GAME OVER")
        self._verdict = heading, _DEATHS[cause]

    def _keep(self) -> None:
        self._runs.append(self._recorder.run())
        self._is_kept = True
        if self._best:
            self._best.offer(self._runs[-1])
            self.stage.best = self._best.score

    def _show(self) -> None:
        steps = self.game.world.steps
        ghost = self._ghost.pose(steps) if self._ghost and steps else None
        is_running = self.screen == "running"
        self.stage.show(self.game, [self._recorder.pose], ghost=ghost, is_running=is_running)
        self._announce()

    def finish(self) -> Replay:
        """End the session, and return all its runs."""
        if not self._is_kept and (self.game.world.steps or not self._runs):
            self._keep()
        return Replay(self._tuning, self._runs)


def play(
    seed: int | None = None, tuning: Tuning | None = None, ai: str | Policy = "none", *,
    steps: int | None = None, screenshot: str | None = None,
) -> Replay:  # fmt: skip
    """Open the game's window, and return what was played when it closes.

    Args:
        seed: The first course; None picks one.
        tuning: None is the default.
        ai: Who plays, as for `pilot`.
        steps: Skip the title, and close after this many steps on any screen.
        screenshot: Where to save the last frame.
    """
    if ai in BUILT_IN:
        load_kernels(window=TITLE if has_display() else None, reflex=ai == "reflex")
    else:  # It may use anything.
        precompile(window=TITLE if has_display() else None)
        Game().observe()
    session = Session(seed, tuning, ai, title=steps is None, ai_restarts=steps is None)
    app = window(session.stage)
    app.on_focus_lost, session._show_options = session.pause, lambda: show_options(app)
    # Ctrl+C is like Escape: the score and the recording are worth keeping.
    with contextlib.suppress(KeyboardInterrupt):
        app.run(steps=steps)
    played = session.finish()
    if screenshot:
        save_png(session.stage.picture(), screenshot)
    return played
