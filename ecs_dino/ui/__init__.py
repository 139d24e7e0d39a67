"""Menus, HUDs and dialogue, for keyboard, gamepad and mouse. Nothing here needs a window."""

from typing import TYPE_CHECKING, Any

from ecs_dino.assets.languages import Languages, languages
from ecs_dino.assets.rich_text import markup, tr, trn
from ecs_dino.ui.controls import Button, Slider, Toggle
from ecs_dino.ui.dialogue import Dialogue
from ecs_dino.ui.groups import Column, Panel, Row
from ecs_dino.ui.items import ItemGrid, ItemList
from ecs_dino.ui.key_binding import KeyBinding
from ecs_dino.ui.readouts import Bar, Label
from ecs_dino.ui.text_field import TextField
from ecs_dino.ui.theme import Theme
from ecs_dino.ui.widget import Control, Look, Rect, Widget, current

if TYPE_CHECKING:
    from ecs_dino.components.menu import Menu

__all__ = [
    "Bar",
    "Button",
    "Column",
    "Control",
    "Dialogue",
    "ItemGrid",
    "ItemList",
    "KeyBinding",
    "Label",
    "Languages",
    "Look",
    "Menu",
    "Panel",
    "Rect",
    "Row",
    "Slider",
    "TextField",
    "Theme",
    "Toggle",
    "Widget",
    "current",
    "languages",
    "markup",
    "tr",
    "trn",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        # Menu is written on this package, so it is loaded on first use.
        if name != "Menu":
            raise AttributeError(f"module 'ecs_dino.ui' has no attribute {name!r}")
        from ecs_dino.components.menu import Menu

        return Menu


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
