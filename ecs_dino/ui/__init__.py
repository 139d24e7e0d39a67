"""Menus, HUDs and dialogue, for keyboard, gamepad and mouse. Nothing here needs a window."""

from ecs_dino.ui.controls import Button, Slider, Toggle
from ecs_dino.ui.dialogue import Dialogue
from ecs_dino.ui.groups import Column, Panel, Row
from ecs_dino.ui.key_binding import KeyBinding
from ecs_dino.ui.menu import Menu
from ecs_dino.ui.readouts import Bar, Label
from ecs_dino.ui.theme import Theme
from ecs_dino.ui.widget import Widget

__all__ = [
    "Bar",
    "Button",
    "Column",
    "Dialogue",
    "KeyBinding",
    "Label",
    "Menu",
    "Panel",
    "Row",
    "Slider",
    "Theme",
    "Toggle",
    "Widget",
]
