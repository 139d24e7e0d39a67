"""The options screen."""

from ecs_dino.app import App
from ecs_dino.audio import mixer
from ecs_dino.ui import Button, KeyBinding, Label, Menu, Panel, Row, Slider, Toggle, languages, tr


def show_options(app: App) -> None:
    panel = Panel(
        Label(tr("OPTIONS"), scale=2),
        Slider(tr("Volume"), mixer, "volume"),
        Toggle(tr("Fullscreen"), app, "fullscreen"),
        KeyBinding(tr("Jump"), "jump"),
        KeyBinding(tr("Duck"), "down"),
        KeyBinding(tr("Pause"), "pause"),
        Button(
            tr("Language: English"), languages.choose_next, visible=len(languages.available) > 1
        ),
        Row(Button(tr("Reset keys"), app.reset_bindings), Button(tr("Back"), app.pop)),
    )
    app.push(Menu(panel, background="#1a102870", on_back=app.pop), overlay=True)
