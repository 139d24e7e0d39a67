"""A stack of scenes, and the clock that steps the top one."""

import os
import sys
from collections.abc import Callable
from typing import Any, Self

from ecs_dino.app.fade import Fade
from ecs_dino.app.history import History
from ecs_dino.app.missing_systems import warn_of_missing_systems
from ecs_dino.app.preferences import Preferences
from ecs_dino.app.scenes import Entry, Scene, Scenes
from ecs_dino.app.taping import Taping
from ecs_dino.assets.effects import Effect
from ecs_dino.assets.files import FilePath, built_icon
from ecs_dino.assets.images import ImageSource, optional_image
from ecs_dino.checks import non_negative, point, positive, whole
from ecs_dino.files.recording import FOCUS_LOST, STEPPED_BACK
from ecs_dino.graphics import context, save_png
from ecs_dino.graphics.screen import SceneFrame, letterbox, to_array
from ecs_dino.jit.records import Array
from ecs_dino.settings import Settings
from ecs_dino.ui import Theme
from ecs_dino.warm_up.precompiling import precompile_game
from ecs_dino.world.world import World

MAX_CATCH_UP = 0.1  # Seconds. After a longer stall the game resumes; it does not race ahead.
_EARLY = 1e-6  # Of a step. Frame times that add up to a whole step must not fall just short.
_CHORES_EVERY = 15  # Steps.


class App:
    """Runs worlds in a window. Each scene is a World, a `Menu` or a `net.Session`.

    Only the top scene steps and gets input. Systems and handlers may hold the App and call it.
    In the window, F3 shows the overlay, F5 pauses, F4 and F6 go one step back and on, and F11 goes
    fullscreen, except for any of those keys that the game binds or reads.

    Args:
        world: The first scene. It can also be pushed later, for scenes that need the App.
        title: The window's caption.
        window_size: At 100% desktop scaling. By default, the largest whole multiple of the scene's
            size that fits well.
        fullscreen: Also an attribute, which can change at any time.
        escape_quits: False leaves the Escape key to the game. A Menu that uses it always gets it.
        debug_keys: Whether F3 to F6 work. By default they do, except in a frozen program.
        icon: The window's icon: an Image or a file. By default, that of `ecs-dino build --icon`.
        size: As for `RenderSystem`, for each scene that has no size of its own.
        pixel_art: Likewise.
        theme: For every Menu.
        settings: Where to keep the mixer's volumes, `fullscreen`, the language and the player's
            keys. The App reads them now, and stores each change.
        precompile_all: On a first start with no prebuilt kernels, compile the whole engine, so that
            nothing compiles in mid-game. False takes what `precompile` would for the first scenes.

    Attributes:
        steps: How many steps it has run, in all scenes.
        paused: Stops the clock. `step` still works.
        effects: A list of `Effect`s, applied in order to the whole window at its own resolution.
        speed: Game seconds for each real one.
        after_step: None, or a function to call after each step, outside any world's step.
        on_focus_lost: None, or a function to call when the player leaves the window.
    """

    presentation = True

    def __init__(
        self,
        world: Scene | None = None,
        *,
        title: str = "ecs-dino",
        window_size: tuple[int, int] | None = None,
        fullscreen: bool = False,
        escape_quits: bool = True,
        debug_keys: bool | None = None,
        icon: ImageSource | None = None,
        size: tuple[int, int] | None = None,
        pixel_art: bool = False,
        theme: Theme | None = None,
        settings: Settings | None = None,
        precompile_all: bool = True,
    ) -> None:
        if window_size is not None:
            positive("window_size", min(point("window_size", window_size)))
        self.title, self.window_size = str(title), window_size
        self.fullscreen, self.escape_quits = fullscreen, escape_quits
        self.debug_keys = not getattr(sys, "frozen", False) if debug_keys is None else debug_keys
        self._icon = optional_image("icon", built_icon() if icon is None else icon)
        self.steps, self.paused, self.speed = 0, False, 1.0
        self.effects: list[Effect] = []
        self._time = 0.0  # Of all scenes.
        self.after_step: Callable[[], object] | None = None
        self.on_focus_lost: Callable[[], object] | None = None
        self._scenes = Scenes(size, pixel_art, theme)
        self._preferences = settings and Preferences(settings, self, self._scenes.chosen)
        self._precompiles_all = precompile_all
        self._warned_of: set[type] = set()
        self._owed = 0.0  # Seconds that have passed and have not been stepped.
        self._top_steps = 0  # Of the top scene, since it came to the top.
        self._last_step: int | None = None
        self._is_over = False
        self._window: Any = None
        self._frames_unseen = 0  # Those that `show` has been asked for with no window.
        self._taping, self._history = Taping(self), History()
        if world is not None:
            self.push(world)

    @property
    def world(self) -> World:
        """The top scene."""
        if not self._scenes.stack:
            raise RuntimeError("The App has no scene: give it a World, as in app.push(world).")
        return self._scenes.stack[-1].world

    def push(self, world: Scene, *, overlay: bool = False, fade: float = 0.0) -> None:
        """Put a scene on top. With `overlay`, the one below still shows, frozen.

        `fade` is the seconds of a fade through black, here and in `pop` and `switch`. The new
        scene is `app.world` at once, and in the window it starts once the old one is dark.
        It gets no presses until it is half bright.
        """
        self._restack([*self._scenes.stack, self._scenes.adopted(world, overlay)], fade)

    def pop(self, *, fade: float = 0.0, to: World | None = None) -> None:
        """Leave the top scene, or all that are above `to`, and resume. Leaving the last quits."""
        worlds = self._scenes.worlds
        if to is not None and to not in worlds:
            raise ValueError(f"pop takes a World of scene_stack() for `to`, got {to!r:.60}.")
        kept = len(worlds) - (1 if to is None else worlds[::-1].index(to))
        if kept <= 0:
            self.quit()
        elif kept < len(worlds):
            self._restack(self._scenes.stack[:kept], fade)

    def switch(self, world: Scene, *, fade: float = 0.0, clear: bool = False) -> None:
        """Replace the top scene, or with `clear`, every scene."""
        below = [] if clear else self._scenes.stack[:-1]
        self._restack([*below, self._scenes.adopted(world, False)], fade)

    def scene_stack(self) -> list[World]:
        """The world of each scene, from the bottom up, as a new list."""
        return self._scenes.worlds

    def quit(self) -> None:
        """End `run` after this step."""
        self._is_over = True

    def _restack(self, stack: list[Entry], fade: float) -> None:
        if non_negative("fade", fade):
            shown = self._frames(interpolated=False) if self._scenes.stack else []
            self._scenes.fade = Fade(shown, fade, self._scenes.fade.darkness)
        self._scenes.restack(stack)
        self._top_steps, self._history = 0, History()
        self._remember()

    def bind(self, action: str, *controls: str, player: int = 0) -> None:
        """As `world.input.bind`, for every scene that does not bind the action itself."""
        self._scenes.bindings.bind(action, controls, player)

    def reset_bindings(self) -> None:
        """Forget the controls that the player has chosen, and go back to the game's."""
        self._scenes.chosen.clear()

    def _remember(self, *, retry: bool = True) -> None:
        if self._preferences is not None:
            self._preferences.keep(retry=retry)

    def step(self, n: int = 1) -> None:
        """Run `n` steps, each in whichever scene is then on top. It stops early at `quit`."""
        for _ in range(whole("n", n)):
            if self._is_over:
                return
            if self._window is not None:  # A test's presses are meant, seen or not.
                self._give_presses_to_fade()
            self._scenes.fade.spend(self.world.dt)
            self._step_once()

    def _give_presses_to_fade(self) -> None:
        if self._scenes.fade.hides_new_scene:
            self.world.input._skip_queued()

    def _step_once(self) -> None:
        if not self._taping.cue():
            self.quit()
            return
        world, _, session = (
            self._scenes.stack[-1] if self._scenes.stack else Entry(self.world, False)
        )
        if not self._top_steps % _CHORES_EVERY:
            warn_of_missing_systems(world, self._warned_of)
            self._remember(retry=False)  # A write that fails can take a second.
        self._top_steps += 1
        if session is not None:
            self._taping.cut()
            session.step()
        else:
            self._step_world(world)
        self.steps, self._time = self.steps + 1, self._time + world.dt
        if self.after_step is not None:
            self.after_step()
        self._taping.check(world)
        if self.steps == self._last_step:
            self.quit()

    def _step_world(self, world: World) -> None:
        is_shown = self._window is not None and self.debug_keys
        if is_shown or self._taping.steps_back:
            self._history.keep(world, is_hurried=is_shown)
        try:
            world.step()
        finally:
            self._taping.stepped(world)

    def _step_back(self) -> None:
        if self._history.step_back(self.world):
            self.steps -= 1
            self._taping.note(STEPPED_BACK)
        elif self._history.obstacle:
            print(f"F4 cannot step back. {self._history.obstacle}", file=sys.stderr)

    def _lose_focus(self) -> None:
        if self.on_focus_lost is not None:
            self._taping.note(FOCUS_LOST)
            self.on_focus_lost()

    def advance(self, seconds: float) -> None:
        """Let the real time of one frame pass, and run the steps that fall due."""
        seconds = min(non_negative("seconds", seconds), max(MAX_CATCH_UP, self.world.dt))
        self._give_presses_to_fade()
        if self.paused:
            return
        seconds = self._scenes.fade.spend(seconds) * non_negative("speed", self.speed)
        self._owed += self.world._pace.spend(seconds)
        while self._is_running and self._owed >= self.world.dt * (1 - _EARLY):
            self._owed -= self.world.dt
            self._step_once()
            if self.world._pace.stopped_for:  # Show the blow itself, and not the way to it.
                self._owed = self.world.dt

    @property
    def _is_running(self) -> bool:
        is_held = self._scenes.fade.is_leaving or self.world._pace.stopped_for > 0
        return not (self.paused or self._is_over or is_held)

    def render(self, scale: float = 1) -> Array:
        """The scenes on show, as of their last step, as an array like that of `render`."""
        return to_array(self._frames(interpolated=False), positive("scale", scale))

    def _frames(self, *, interpolated: bool) -> list[SceneFrame]:
        top, frames = self.world, self._scenes.on_show()
        if interpolated and self._top_steps and not self.paused:
            frames[-1] = frames[-1]._replace(alpha=min(max(self._owed / top.dt, 0), 1))
        time = max(self._time - top.dt * (1 - frames[-1].alpha), 0)
        *below, last = self._scenes.fade.shown(frames)
        return [*below, last._replace(effects=self.effects, time=time)]

    def run(self, steps: int | None = None, screenshot: FilePath | None = None) -> None:
        """Open the window and play until it is closed or `quit` is called.

        With ECS_DINO_HEADLESS_STEPS=N in the environment, it opens no window, runs at most N
        steps at full speed and draws the last frame, to the file ECS_DINO_SCREENSHOT if set.
        ECS_DINO_RECORD=FILE records the player's input. ECS_DINO_REPLAY=FILE plays that with no
        window, and returns at its end.

        In a browser it does not return: the script ends here, and the game plays on.

        Args:
            steps: Stop after this many.
            screenshot: A PNG file for the last frame, enlarged to `window_size` if there is one.

        Raises:
            DisplayError: There is no display, or no OpenGL.
        """
        limit = None if steps is None else whole("steps", steps)
        self._last_step = None if limit is None else self.steps + limit
        self._is_over = limit == 0
        if self._taping.deck.replayed is not None:
            self._replay()
        if self._taping.is_replay or (self._is_over and limit != 0):
            screenshot = screenshot or os.environ.get("ECS_DINO_SCREENSHOT")
        elif (headless := _headless_steps()) is not None:
            self._precompile(None)
            self.step(headless)
            screenshot = screenshot or os.environ.get("ECS_DINO_SCREENSHOT")
            self.render()
        else:
            self._opened().play()
        self._last_step, self._is_over = None, False
        self._taping.end_run()
        if screenshot:
            self._save(screenshot)

    def _replay(self) -> None:
        self._precompile(None)
        while self._taping.deck.is_replaying and not self._is_over:
            self.step()
        self._scenes.fade = Fade([], 0, 0)

    def _save(self, screenshot: FilePath) -> None:
        view = self._frames(interpolated=False)[0].view
        width = letterbox(view, *(self.window_size or view.size))[2]
        save_png(self.render(width / view.size[0]), screenshot)

    def show(self) -> bool:
        """Draw one frame in the window, opening it if need be, for a loop of your own.

        It gathers input and runs no step. Returns False once the player has quit.

        With ECS_DINO_HEADLESS_STEPS=N it opens no window, and quits after N frames, as `run` does.
        """
        if self._is_over or self._taping.is_replay:
            return self._taping.deck.is_replaying and not self._is_over
        if (headless := _headless_steps()) is None:
            self._opened().show()
        else:
            self._show_unseen(headless)
        return not self._is_over

    def _show_unseen(self, most: int) -> None:
        if not self._frames_unseen:
            self._precompile(None)
        self._frames_unseen += 1
        if self._frames_unseen > most:
            self.quit()
            self.render()
            if screenshot := os.environ.get("ECS_DINO_SCREENSHOT"):
                self._save(screenshot)

    def close(self) -> None:
        """Close the window that `show` opened."""
        window, self._window = self._window, None
        if window is not None:
            window.close()
        self._remember()

    def _opened(self) -> Any:
        if self._window is None:
            context.require_display()
            with context.current():
                from ecs_dino.app.window import Window

                self._precompile(self.title)
                self._window = Window(self)
        return self._window

    def _precompile(self, window: str | None) -> None:
        precompile_game(self._scenes.worlds, window, everything=self._precompiles_all)

    def __deepcopy__(self, memo: Any) -> Self:
        return self


def _headless_steps() -> int | None:
    count = os.environ.get("ECS_DINO_HEADLESS_STEPS")
    if count and not count.isdecimal():
        raise ValueError(f"ECS_DINO_HEADLESS_STEPS must be a count, got {count!r}.")
    return int(count) if count else None


def run(
    world: Scene,
    title: str = "ecs-dino",
    *,
    steps: int | None = None,
    screenshot: FilePath | None = None,
) -> None:
    """Play one world in a window: short for `App(world, title=title).run(steps, screenshot)`.

    With no display or no OpenGL, it ends the program with a one-line message.
    """
    try:
        App(world, title=title).run(steps, screenshot)
    except context.DisplayError as error:
        if getattr(sys, "frozen", False):  # A built game writes a crash log.
            raise
        raise SystemExit(str(error)) from None
