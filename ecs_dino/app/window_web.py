"""Shows an App in a page. `shipping/web/page.js` is the other half."""

import json
from typing import Any, NoReturn

import ecs_dino_page as page
from pyodide.ffi import create_proxy

from ecs_dino.app.base_window import BaseWindow
from ecs_dino.app.page import PlaysOn
from ecs_dino.input.browser import BUTTON_BITS, PolledPads, key_of

__all__ = ["Window"]


class Window(BaseWindow):
    def __init__(self, app: Any) -> None:
        super().__init__(app)
        self._pads, self._buttons, self._pixels = PolledPads(self.report), 0, (1, 1)
        self._shown = app.title, False  # The page's title, and whether it fills the screen.
        page.show(*self._shown)

    def _size(self) -> tuple[int, int]:
        return self._pixels

    def _escape(self) -> None:
        """Players leave fullscreen by it, and leave a page by closing it."""

    def show(self) -> NoReturn:
        raise RuntimeError("A page cannot run a loop around App.show; use App.run and after_step.")

    def play(self) -> NoReturn:
        page.play(create_proxy(self._frame))
        raise PlaysOn

    def _frame(self, news: str) -> bool:
        """False once the game is over."""
        now, width, height, events, pads = json.loads(news)
        app, self._pixels = self._app, (width, height)
        for kind, *details in events:
            getattr(self, f"_on_{kind}")(*details)
        self._pads.update(pads)
        if self._shown != (wanted := (app.title, bool(app.fullscreen))):
            self._shown = wanted
            page.show(*wanted)
        try:
            app.advance(self._tick(now))
        except SystemExit as ended:
            if ended.code:
                raise
            app.quit()
        if app._is_over:
            app.close()
            return False
        self._paint(width, height, interpolated=True)
        return True

    def _on_key(self, is_down: bool, code: str, label: str, is_shifted: bool) -> None:
        (self.press_key if is_down else self.release_key)(key_of(code, label, is_shifted))
        if is_down and code == "Backspace":
            self._app.world.input.type_text("\b")

    def _on_pointer(self, x: float, y: float, buttons: int) -> None:
        self._pointer = x, 1 - y
        changed, self._buttons = self._buttons ^ buttons, buttons
        for name, bit in BUTTON_BITS.items():
            if changed & buttons & bit:
                self.press_button(name)
            elif changed & bit:
                self.report(name, 0, 0)

    def _on_fullscreen(self, is_on: bool) -> None:
        self._app.fullscreen, self._shown = is_on, (self._shown[0], is_on)

    _on_text, _on_wheel, _on_blur = BaseWindow.type_text, BaseWindow.scroll, BaseWindow.lose_focus
