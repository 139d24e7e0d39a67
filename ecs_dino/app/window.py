"""Shows an App in a desktop's window. Import this only once there is a GL context."""

import contextlib
import sys
import time
from typing import Any

import pyglet
from pyglet.event import EVENT_HANDLED
from pyglet.window.key import MOTION_BACKSPACE

from ecs_dino._garbage import short_collections
from ecs_dino.app import desktop
from ecs_dino.app.base_window import BaseWindow
from ecs_dino.graphics import context
from ecs_dino.input.devices import MOUSE_NAMES, Gamepads
from ecs_dino.input.keyboard import Keyboard

__all__ = ["Window"]

_SOONEST = 1e-4  # Seconds. With no delay, pyglet would handle no events between frames.


class Window(BaseWindow):
    """The open window of an App: it handles the events until `close`."""

    def __init__(self, app: Any) -> None:
        if pyglet.options.headless:
            raise context.DisplayError(
                "No window can open: pyglet started without a display in this process."
            )
        self._window = window = context.window()
        super().__init__(app)
        self._may_have_missed_keys = False
        self._half_character = ""
        self._screen, self._has_moved = window.screen, True
        self._frame_seconds = self._period = 1 / desktop.refresh_rate(self._screen)
        self._is_playing = False
        self._error: BaseException | None = None
        pyglet.app.windows.add(window)  # On Windows, gamepads look for a window there.
        self._gamepads, self._keyboard = Gamepads(self.report), Keyboard(window)
        # While Windows drags a window, pyglet would flip a buffer that was not drawn.
        window.draw = lambda dt: None
        window.set_caption(app.title)
        self._place()
        self._dress()
        window.push_handlers(self)
        window.set_visible(True)
        self._while_open = contextlib.ExitStack()
        self._while_open.enter_context(short_collections())
        self._while_open.enter_context(desktop.dropped_errors(__name__, self._keep_error))
        self._while_open.enter_context(desktop.quitting_by(app.quit))

    def _place(self) -> None:
        scene = self._app._frames(interpolated=False)[0].view.size
        desktop.place(self._window, self._app.window_size, scene)

    def _dress(self) -> None:
        """Set what is lost on going into or out of fullscreen."""
        desktop.keep_vsync(self._window)
        if self._app._icon is not None:
            desktop.set_icon(self._window, self._app._icon)

    def close(self) -> None:
        self._while_open.close()
        self._gamepads.close()
        self._keyboard.close()
        super().close()
        self._window.remove_handlers(self)
        self._window.set_fullscreen(False)
        self._window.set_visible(False)
        pyglet.app.windows.discard(self._window)

    def play(self) -> None:
        """Until the App quits. It is then closed."""
        self._due = pyglet.clock.get_default().time()
        pyglet.clock.schedule_once(self._frame, 0)
        self._is_playing = True
        try:
            pyglet.app.run(None)
        finally:
            pyglet.clock.unschedule(self._frame)
            pyglet.app.event_loop.is_running = self._is_playing = False
            self._app.close()
        self._raise_kept_error()

    def _keep_error(self, error: BaseException) -> None:
        self._error = self._error or error
        if self._is_playing:
            pyglet.app.exit()

    def _raise_kept_error(self) -> None:
        error, self._error = self._error, None
        if error is not None:
            raise error

    def show(self) -> None:
        """One turn of pyglet's loop, for a caller that has its own."""
        pyglet.clock.tick()
        pyglet.app.platform_event_loop.step(0)
        self._window.dispatch_events()
        self._raise_kept_error()
        self._begin_frame()
        self._draw(interpolated=False)

    def _frame(self, _: float) -> None:
        self._app.advance(self._begin_frame())
        if self._app._is_over:
            pyglet.app.exit()
        else:
            self._draw(interpolated=True)
            # A hair faster than the monitor, so that vsync sets the pace wherever there is one.
            began = pyglet.clock.get_default().last_ts  # What pyglet counts a delay from.
            self._due = max(self._due + 0.99 * self._period, began + _SOONEST)
            pyglet.clock.schedule_once(self._frame, self._due - began)

    def _begin_frame(self) -> float:
        """Bring the window and the App into line, and return the seconds since the last frame."""
        app, window, now = self._app, self._window, time.perf_counter()
        app._taping.obey_workshop()
        if bool(app.fullscreen) != window.fullscreen:
            self._find_screen()  # Monitors may have come or gone.
            desktop.set_fullscreen(window, bool(app.fullscreen), self._screen)
            if sys.platform == "darwin" and not app.fullscreen:
                self._place()  # pyglet comes back with the size in pixels, taken as points.
            self._dress()
            # X11 has no window for a moment, and F11 itself often goes up just then.
            self._may_have_missed_keys = sys.platform == "linux" and bool(self._keys)
        elif self._has_moved:
            self._has_moved = False
            if not desktop.is_on(window, self._screen):
                self._find_screen()
        if self._may_have_missed_keys and not desktop.is_any_key_down(window):
            self._may_have_missed_keys = False
            self.release_all()
        if app.title != window.caption:
            window.set_caption(app.title)
        return self._tick(now)

    def _find_screen(self) -> None:
        self._screen = desktop.screen_of(self._window) or self._screen
        self._period = 1 / desktop.refresh_rate(self._screen)

    def _size(self) -> tuple[int, int]:
        width, height = self._window.get_framebuffer_size()
        return width, height

    def _escape(self) -> None:
        self._app.quit()

    def _draw(self, *, interpolated: bool) -> None:
        if min(size := self._size()) > 0:  # A minimised window may have no size.
            self._window.switch_to()
            self._paint(*size, interpolated=interpolated)
            self._window.flip()

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        self.press_key(self._keyboard.identify(symbol))
        return bool(EVENT_HANDLED)

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        self.release_key(self._keyboard.identify(symbol))

    def on_text(self, text: str) -> None:
        text, self._half_character = self._half_character + text, ""
        if "\ud800" <= text[-1] <= "\udbff":  # Windows sends an emoji in two halves.
            self._half_character = text[-1]
        self.type_text(text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore"))

    def on_text_motion(self, motion: int) -> None:
        if motion == MOTION_BACKSPACE:
            self._app.world.input.type_text("\b")

    on_text_motion_select = on_text_motion  # With Shift.

    def on_mouse_motion(self, x: float, y: float, *_: Any) -> None:
        width, height = self._window.get_size()
        self._pointer = x / max(width, 1), y / max(height, 1)

    on_mouse_drag = on_mouse_motion

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        self.on_mouse_motion(x, y)
        if button in MOUSE_NAMES:
            self.press_button(MOUSE_NAMES[button])

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        if button in MOUSE_NAMES:
            self.report(MOUSE_NAMES[button], 0, 0)

    def on_mouse_scroll(self, x: float, y: float, sideways: float, clicks: float) -> None:
        self.scroll(clicks)

    def on_move(self, *_: int) -> None:
        self._has_moved = True

    on_resize = on_move  # That too may put its middle on another monitor.

    def on_deactivate(self) -> None:
        self.lose_focus()

    def on_close(self) -> bool:
        self._app.quit()
        return bool(EVENT_HANDLED)  # pyglet would destroy the window, and our context with it.
