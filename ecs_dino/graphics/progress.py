"""The window with a progress bar that a first start shows. It uses no kernel."""

import contextlib
from typing import Any

from ecs_dino.assets.rich_text import tr
from ecs_dino.graphics import context
from ecs_dino.jit.progress import Progress

_SIZE, _BAR = (480, 160), (40, 52, 400, 10)
_BACKGROUND, _TRACK, _DONE, _INK = (0.1, 0.11, 0.15, 1), (52, 57, 74), (125, 223, 138), (225,) * 3


def show_in_window(progress: Progress, title: str) -> None:
    """Closing the window, or Escape, ends the program."""
    context.require_display()
    with context.current(), contextlib.ExitStack() as undo:
        from pyglet import gl, shapes, text

        window = context.window()
        window.set_caption(title)
        window.set_size(*_SIZE)
        window.push_handlers(on_close=_leave)
        undo.callback(window.pop_handlers)
        window.set_visible(True)
        undo.callback(window.set_visible, False)
        bar = shapes.Rectangle(*_BAR, _DONE)
        parts: list[Any] = [
            shapes.Rectangle(*_BAR, _TRACK),
            bar,
            text.Label(tr("Getting ready")[:], _BAR[0], 100, font_size=17, color=_INK),
            text.Label(tr("Only the first start takes this long.")[:], _BAR[0], 76, color=_INK),
        ]
        for part in parts:
            undo.callback(part.delete)
        for share in progress:
            window.switch_to()
            window.dispatch_events()
            bar.width = _BAR[2] * max(share, 0.02)
            gl.glViewport(0, 0, *window.get_framebuffer_size())
            gl.glClearColor(*_BACKGROUND)
            window.clear()
            for part in parts:
                part.draw()
            window.flip()


def _leave() -> None:
    raise SystemExit
