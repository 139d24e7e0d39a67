"""The options screen."""

from ecs_dino.app import App
from ecs_dino.audio import mixer
from ecs_dino.ui import Button, KeyBinding, Label, Menu, Panel, Row, Slider, Toggle


def show_options(app: App) -> None:
    panel = Panel(
        Label("OPTIONS", scale=2),
        Slider("Volume", mixer, "volume"),
        Toggle("Fullscreen", app, "fullscreen"),
        KeyBinding("Jump", "jump"),
        KeyBinding("Duck", "down"),
        KeyBinding("Pause", "pause"),
        Row(Button("Reset keys", app.reset_bindings), Button("Back", app.pop)),
    )
    app.push(Menu(panel, background="#1a102870", on_back=app.pop), overlay=True)
