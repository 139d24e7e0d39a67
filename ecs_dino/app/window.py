"""Shows an App in the window. Import this only once there is a GL context."""

import contextlib
import sys
import time
import unicodedata
from typing import Any

import pyglet
from pyglet.event import EVENT_HANDLED
from pyglet.window.key import MOTION_BACKSPACE

from ecs_dino._garbage import short_collections
from ecs_dino.app import desktop
from ecs_dino.audio import mixer
from ecs_dino.graphics import context
from ecs_dino.graphics.inspector import entity_at
from ecs_dino.graphics.screen import letterbox, to_window
from ecs_dino.input.devices import MOUSE_NAMES, Gamepads
from ecs_dino.input.keyboard import Key, Keyboard
from ecs_dino.input.names import STEERING_KEYS
from ecs_dino.systems import RenderSystem

_SOONEST = 1e-4  # Seconds. With no delay, pyglet would handle no events between frames.


class Window:
    """The open window of an App: it handles the events until `close`."""

    def __init__(self, app: Any) -> None:  # The App, which imports this module.
        if pyglet.options.headless:
            raise context.DisplayError(
                "No window can open: pyglet started without a display in this process."
            )
        self._app, self._window = app, (window := context.window())
        self._keys: dict[str | int, set[str]] = {}  # Each that is down, with what it holds.
        self._may_have_missed_keys = False
        self._half_character = ""
        self._pointer: tuple[float, float] | None = None  # As shares of the window's size.
        self._then: float | None = None
        self._screen, self._has_moved = window.screen, True
        self._frame_seconds = self._period = 1 / desktop.refresh_rate(self._screen)
        self._is_playing = False
        self._error: BaseException | None = None
        app.render()  # Compiles and uploads before the player is looking.
        mixer._open(app.title)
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
        mixer._close()
        self.release_all()
        self._window.remove_handlers(self)
        self._window.set_fullscreen(False)
        self._window.set_visible(False)
        pyglet.app.windows.discard(self._window)

    def play(self) -> None:
        self._due = pyglet.clock.get_default().time()
        pyglet.clock.schedule_once(self._frame, 0)
        self._is_playing = True
        try:
            pyglet.app.run(None)
        finally:
            pyglet.clock.unschedule(self._frame)
            pyglet.app.event_loop.is_running = self._is_playing = False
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
        seconds, self._then = now - (self._then or now), now
        self._frame_seconds += (seconds - self._frame_seconds) / 20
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
        self._aim_mouse()
        mixer._advance(seconds)
        if RenderSystem.of(app.world).debug and app.world.timings is None:
            app.world.timings = {}
        return seconds

    def _find_screen(self) -> None:
        self._screen = desktop.screen_of(self._window) or self._screen
        self._period = 1 / desktop.refresh_rate(self._screen)

    def _draw(self, *, interpolated: bool) -> None:
        width, height = self._window.get_framebuffer_size()
        if width > 0 and height > 0:  # A minimised window may have no size.
            rate = f"{1 / self._frame_seconds:.0f} fps"
            status = "paused: F4 back, F6 on" if self._app.paused else rate
            self._window.switch_to()
            to_window(self._app._frames(interpolated=interpolated), width, height, status)
            self._window.flip()

    def _aim_mouse(self) -> None:
        """The camera may have moved under a pointer that has not."""
        if self._pointer is None:
            return
        frames = self._app._frames(interpolated=False)
        width, height = self._window.get_framebuffer_size()
        left, bottom, wide, high = letterbox(frames[0].view, width, height)
        view, actions = frames[-1].view, self._app.world.input
        actions.mouse_screen = (
            (self._pointer[0] * width - left) / wide * view.size[0],
            (self._pointer[1] * height - bottom) / high * view.size[1],
        )
        actions.mouse = view.to_world(*actions.mouse_screen)

    def report(self, control: str, player: int, value: float) -> None:
        down = self._app._scenes.down
        if down.get((control, player), 0) != value:
            down[control, player] = value
            if not value:
                del down[control, player]
            self._app.world.input.press(control, player, value=value)

    def release_all(self) -> None:
        self._keys.clear()
        for control, player in list(self._app._scenes.down):
            self.report(control, player, 0)

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        key = self._keyboard.identify(symbol)
        if key.identity not in self._keys:  # Otherwise it is repeating.
            self._keys[key.identity] = held = self._held_by(key)
            self._obey(key.name)
            for name in sorted(held):
                self.report(name, 0, 1)
        return bool(EVENT_HANDLED)

    def _held_by(self, key: Key) -> set[str]:
        if key.name is None or (key.name == "f5" and self._app.paused and self._app.debug_keys):
            return set()  # Resuming must not also do what the game has on F5.
        way = STEERING_KEYS.get(str(key.identity))
        # Where WASD are labelled otherwise, as ZQSD in France, they steer all the same.
        is_spare = key.name not in STEERING_KEYS and not self._is_the_games(key.name)
        if way and is_spare and key.identity in self._app.world.input.bindings()[way]:
            return {key.name, way}
        return {key.name}

    def _is_the_games(self, name: str) -> bool:
        return any(world.input._uses(name) for world in self._app._scenes.worlds)

    def _obey(self, name: str | None) -> None:
        """The window's own keys."""
        app = self._app
        if name == "escape" and app.escape_quits and not app._scenes.take_escape:
            app.quit()
        elif name == "f5" and app.debug_keys and app.paused:
            app.paused = False  # Even if the game has F5, or there would be no way back from F6.
        elif name is None or self._is_the_games(name):
            pass
        elif name == "f11":
            app.fullscreen = not app.fullscreen
        elif name == "f3" and app.debug_keys:
            view = RenderSystem.of(app.world)
            view.debug = not view.debug
        elif name == "f4" and app.debug_keys and app.paused:
            app._step_back()
        elif name == "f5" and app.debug_keys:
            app.paused = True
        elif name == "f6" and app.debug_keys:
            app.paused = True
            app.step()

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        held = self._keys.pop(self._keyboard.identify(symbol).identity, set())
        for name in sorted(held.difference(*self._keys.values())):  # The other Shift may be down.
            self.report(name, 0, 0)

    def on_text(self, text: str) -> None:
        text, self._half_character = self._half_character + text, ""
        if "\ud800" <= text[-1] <= "\udbff":  # Windows sends an emoji in two halves.
            self._half_character = text[-1]
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        printable = [each for each in text if unicodedata.category(each) != "Cc"]
        self._app.world.input.type_text("".join(printable))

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
        if RenderSystem.of(self._app.world).debug and MOUSE_NAMES.get(button) == "mouse_left":
            self._inspect()
            if self._app.paused:  # The click was not meant for the game.
                return
        if button in MOUSE_NAMES:
            self.report(MOUSE_NAMES[button], 0, 1)

    def _inspect(self) -> None:
        self._aim_mouse()
        view = RenderSystem.of(world := self._app.world)
        zoom = view._lens(view.camera_at(*world.input.mouse_screen))[2]
        view._inspected = entity_at(world, world.input._mouse, zoom, view._inspected)
        view._lines_scrolled = 0

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        if button in MOUSE_NAMES:
            self.report(MOUSE_NAMES[button], 0, 0)

    def on_mouse_scroll(self, x: float, y: float, sideways: float, clicks: float) -> None:
        actions, view = self._app.world.input, RenderSystem.of(self._app.world)
        if view.debug and view._inspected is not None:
            view._lines_scrolled = max(view._lines_scrolled - round(3 * clicks), 0)
        else:
            actions.move_mouse(*actions._mouse, scroll=clicks)

    def on_move(self, *_: int) -> None:
        self._has_moved = True

    on_resize = on_move  # That too may put its middle on another monitor.

    def on_deactivate(self) -> None:
        self.release_all()
        self._app._lose_focus()

    def on_close(self) -> bool:
        self._app.quit()
        return bool(EVENT_HANDLED)  # pyglet would destroy the window, and our context with it.
