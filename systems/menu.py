"""Menus get their input, and are drawn."""

from typing import TYPE_CHECKING

from ecs_dino.ecs.system import System
from ecs_dino.systems.render import RenderSystem
from ecs_dino.ui import Menu, Theme
from ecs_dino.ui.widget import Look

if TYPE_CHECKING:
    from ecs_dino.graphics import Canvas

_PLAIN = Theme()


class MenuSystem(System):
    """Gives the input to the newest `Menu` that has any use for it, and draws them all on the HUD.

    Args:
        theme: By default the App's, or else a plain dark one.
    """

    runs = (Menu,)
    presentation = True

    def __init__(self, theme: Theme | None = None) -> None:
        if not isinstance(theme, Theme | None):
            raise TypeError(f"theme must be a Theme(...), got {theme!r}.")
        self.theme = theme

    def process(self, dt: float) -> None:
        if (menu := self._active()) is not None:
            menu._lay_out(look := self._look(), self.world.input)
            menu._respond(look, self.world.input, dt)

    def draw(self, canvas: "Canvas") -> None:
        """Called once a frame."""
        for _, menu in self.world.query(Menu):
            menu._lay_out(look := self._look(), self.world.input)
            menu._draw(canvas.hud, look, has_input=menu is self._active())

    def _active(self) -> Menu | None:
        for _, menu in reversed(self.world.query(Menu)):
            if menu.on_back is not None or menu._choices():
                return menu
        return None

    def _look(self) -> Look:
        return Look(self.theme or _PLAIN, RenderSystem.of(self.world).size)
