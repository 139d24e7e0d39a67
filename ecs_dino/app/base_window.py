"""What a window does with frames and with the player's input, on a desktop and in a page."""

import unicodedata
from abc import ABC, abstractmethod
from typing import Any

from ecs_dino.audio import mixer
from ecs_dino.graphics.inspector import entity_at
from ecs_dino.graphics.screen import letterbox, to_window
from ecs_dino.input.names import STEERING_KEYS, Key
from ecs_dino.systems import RenderSystem


class BaseWindow(ABC):
    def __init__(self, app: Any) -> None:  # The App, which imports the window's module.
        self._app = app
        self._keys: dict[str | int, set[str]] = {}  # Each that is down, with what it holds.
        self._pointer: tuple[float, float] | None = None  # As shares of the window's size.
        self._then: float | None = None
        self._frame_seconds = 1 / 60
        app.render()  # Compiles and uploads before the player is looking.
        mixer._open(app.title)

    @abstractmethod
    def _size(self) -> tuple[int, int]:
        """In pixels."""

    @abstractmethod
    def _escape(self) -> None:
        """The player has pressed Escape, and the game has no use for it."""

    def close(self) -> None:
        mixer._close()
        self.release_all()

    def _tick(self, now: float) -> float:
        """Begin a frame, and return the seconds since the last."""
        seconds, self._then = now - (self._then or now), now
        self._frame_seconds += (seconds - self._frame_seconds) / 20
        self._aim_mouse()
        mixer._advance(seconds)
        if RenderSystem.of(world := self._app.world).debug and world.timings is None:
            world.timings = {}
        return seconds

    def _paint(self, width: int, height: int, *, interpolated: bool) -> None:
        rate = f"{1 / self._frame_seconds:.0f} fps"
        status = "paused: F4 back, F6 on" if self._app.paused else rate
        to_window(self._app._frames(interpolated=interpolated), width, height, status)

    def _aim_mouse(self) -> None:
        """The camera may have moved under a pointer that has not."""
        if self._pointer is None:
            return
        frames = self._app._frames(interpolated=False)
        width, height = self._size()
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

    def lose_focus(self) -> None:
        self.release_all()
        self._app._lose_focus()

    def press_key(self, key: Key) -> None:
        if key.identity not in self._keys:  # Otherwise it is repeating.
            self._keys[key.identity] = held = self._held_by(key)
            self._obey(key.name)
            for name in sorted(held):
                self.report(name, 0, 1)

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
            self._escape()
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

    def release_key(self, key: Key) -> None:
        held = self._keys.pop(key.identity, set())
        for name in sorted(held.difference(*self._keys.values())):  # The other Shift may be down.
            self.report(name, 0, 0)

    def type_text(self, text: str) -> None:
        printable = [each for each in text if unicodedata.category(each) != "Cc"]
        self._app.world.input.type_text("".join(printable))

    def press_button(self, name: str) -> None:
        if name == "mouse_left" and RenderSystem.of(self._app.world).debug:
            self._inspect()
            if self._app.paused:  # The click was not meant for the game.
                return
        self.report(name, 0, 1)

    def _inspect(self) -> None:
        self._aim_mouse()
        view = RenderSystem.of(world := self._app.world)
        zoom = view._lens(view.camera_at(*world.input.mouse_screen))[2]
        view._inspected = entity_at(world, world.input._mouse, zoom, view._inspected)
        view._lines_scrolled = 0

    def scroll(self, clicks: float) -> None:
        actions, view = self._app.world.input, RenderSystem.of(self._app.world)
        if view.debug and view._inspected is not None:
            view._lines_scrolled = max(view._lines_scrolled - round(3 * clicks), 0)
        else:
            actions.move_mouse(*actions._mouse, scroll=clicks)
