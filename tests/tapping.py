"""Presses controls, one after another, in an App's top scene."""


def tap(app, names):
    for name in names.split():
        app.world.input.tap(name)
        app.step(2)
