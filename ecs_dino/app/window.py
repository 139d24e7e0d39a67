"""Shows an App in the window. Import this only once there is a GL context."""

import contextlib
import time
from typing import TYPE_CHECKING, Any

import pyglet
from pyglet.event import EVENT_HANDLED

from ecs_dino._garbage import short_collections
from ecs_dino.audio import mixer
from ecs_dino.graphics import context
from ecs_dino.graphics.screen import letterbox, to_window
from ecs_dino.input.devices import KEY_NAMES, MOUSE_NAMES, Gamepads
from ecs_dino.systems import RenderSystem

if TYPE_CHECKING:
    from ecs_dino.app.app import App

_SCREEN_SHARE = 0.85  # The most of the desktop that a new window takes.
_USUAL_RATE = 60


def _fitting_size(app: "App", screen: Any) -> tuple[float, float]:
    width, height = app._frames(interpolated=False)[0].view.size
    scale = min(screen.width / width, screen.height / height) * _SCREEN_SHARE
    scale = int(scale) or scale
    return width * scale, height * scale


def _refresh_rate(screen: Any) -> float:
    try:
        return max(float(screen.get_mode().rate), _USUAL_RATE)
    except Exception:  # Virtual and remote displays have no mode, and each fails in its own way.
        return _USUAL_RATE


class Window:
    """The open window of an App: it handles the events until `close`."""

    def __init__(self, app: "App") -> None:
        if pyglet.options.headless:
            raise context.DisplayError(
                "No window can open: pyglet started without a display in this process."
            )
        self._app, self._window = app, (window := context.window())
        self._keys: set[int] = set()
        self._pointer: tuple[float, float] | None = None  # As shares of the window's size.
        self._then: float | None = None
        self._frame_seconds = 1 / _USUAL_RATE
        app.render()  # Compiles and uploads before the player is looking.
        mixer._open()
        self._gamepads = Gamepads(self.report)
        window.set_caption(app.title)
        window.set_size(*map(round, app.window_size or _fitting_size(app, window.screen)))
        window.push_handlers(self)
        pyglet.app.windows.add(window)
        window.set_visible(True)
        self._while_open = contextlib.ExitStack()
        self._while_open.enter_context(short_collections())

    def close(self) -> None:
        self._while_open.close()
        self._gamepads.close()
        mixer._close()
        self.release_all()
        self._window.remove_handlers(self)
        self._window.set_fullscreen(False)
        self._window.set_visible(False)
        pyglet.app.windows.discard(self._window)

    def play(self) -> None:
        # A little faster than the monitor, so that vsync sets the pace wherever there is one.
        pyglet.clock.schedule_interval(self._frame, 0.9 / _refresh_rate(self._window.screen))
        try:
            pyglet.app.run(None)
        finally:
            pyglet.clock.unschedule(self._frame)
            pyglet.app.event_loop.is_running = False

    def show(self) -> None:
        """One turn of pyglet's loop, for a caller that has its own."""
        pyglet.clock.tick()
        pyglet.app.platform_event_loop.step(0)
        self._window.dispatch_events()
        self._begin_frame()
        self._draw(interpolated=False)

    def _frame(self, _: float) -> None:
        self._app.advance(self._begin_frame())
        if self._app._is_over:
            pyglet.app.exit()
        else:
            self._draw(interpolated=True)

    def _begin_frame(self) -> float:
        """Bring the window and the App into line, and return the seconds since the last frame."""
        app, window, now = self._app, self._window, time.perf_counter()
        seconds, self._then = now - (self._then or now), now
        self._frame_seconds += (seconds - self._frame_seconds) / 20
        if bool(app.fullscreen) != window.fullscreen:
            window.set_fullscreen(bool(app.fullscreen))
        if app.title != window.caption:
            window.set_caption(app.title)
        self._aim_mouse()
        if RenderSystem.of(app.world).debug and app.world.timings is None:
            app.world.timings = {}
        return seconds

    def _draw(self, *, interpolated: bool) -> None:
        width, height = self._window.get_framebuffer_size()
        if width > 0 and height > 0:  # A minimised window may have no size.
            status = (
                "paused: F6 steps" if self._app.paused else f"{1 / self._frame_seconds:.0f} fps"
            )
            self._window.switch_to()
            to_window(self._app._frames(interpolated=interpolated), width, height, status)
            self._window.flip()

    def _aim_mouse(self) -> None:
        """The camera may have moved under a pointer that has not."""
        if self._pointer is None:
            return
        frames, (width, height) = (
            self._app._frames(interpolated=False),
            self._window.get_framebuffer_size(),
        )
        left, bottom, wide, high = letterbox(frames[0].view, width, height)
        view, actions = frames[-1].view, self._app.world.input
        actions.mouse_screen = (
            (self._pointer[0] * width - left) / wide * view.size[0],
            (self._pointer[1] * height - bottom) / high * view.size[1],
        )
        actions.mouse = view.to_world(*actions.mouse_screen)

    def report(self, control: str, player: int, value: float) -> None:
        down = self._app._down
        if down.get((control, player), 0) != value:
            down[control, player] = value
            if not value:
                del down[control, player]
            self._app.world.input.press(control, player, value=value)

    def release_all(self) -> None:
        self._keys.clear()
        for control, player in list(self._app._down):
            self.report(control, player, 0)

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        app, name = self._app, KEY_NAMES.get(symbol)
        if name == "escape" and app.escape_quits:
            app.quit()
        elif name == "f3":
            view = RenderSystem.of(app.world)
            view.debug = not view.debug
        elif name == "f5":
            app.paused = not app.paused
        elif name == "f6":
            app.paused = True
            app.step()
        elif name == "f11":
            app.fullscreen = not app.fullscreen
        if name is not None:
            self._keys.add(symbol)
            self.report(name, 0, 1)
        return bool(EVENT_HANDLED)

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        self._keys.discard(symbol)
        name = KEY_NAMES.get(symbol)
        if name is not None and name not in map(KEY_NAMES.get, self._keys):  # The other Shift.
            self.report(name, 0, 0)

    def on_mouse_motion(self, x: float, y: float, *_: Any) -> None:
        width, height = self._window.get_size()
        self._pointer = x / max(width, 1), y / max(height, 1)

    on_mouse_drag = on_mouse_motion

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        self.on_mouse_motion(x, y)
        if button in MOUSE_NAMES:
            self.report(MOUSE_NAMES[button], 0, 1)

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        if button in MOUSE_NAMES:
            self.report(MOUSE_NAMES[button], 0, 0)

    def on_mouse_scroll(self, x: float, y: float, sideways: float, clicks: float) -> None:
        actions = self._app.world.input
        actions.move_mouse(*actions.mouse, scroll=clicks)

    def on_deactivate(self) -> None:
        self.release_all()
        if self._app.on_focus_lost is not None:
            self._app.on_focus_lost()

    def on_close(self) -> bool:
        self._app.quit()
        return bool(EVENT_HANDLED)  # pyglet would destroy the window, and our context with it.
