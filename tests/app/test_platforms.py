"""Windows and macOS, through stand-ins that behave as pyglet 2.1's source says that they do."""

import ctypes
import runpy
import signal
import sys
from types import SimpleNamespace
from unittest.mock import MagicMock, Mock

import numpy as np
import pytest
from scripts import ROOT

from ecs_dino import System, World
from ecs_dino.app import App
from ecs_dino.graphics import Image, context


@pytest.fixture
def pyglet(gl):
    context.window()
    import pyglet

    return pyglet


@pytest.fixture
def open_on(pyglet, monkeypatch):
    """Opens an App on a stand-in for a platform's window, which it returns."""
    from ecs_dino.app import desktop, window
    from ecs_dino.input import keyboard

    opened = []
    monkeypatch.setattr(pyglet, "input", MagicMock())
    monkeypatch.setattr("ecs_dino.app.base_window.mixer", Mock())

    def open_on(platform, app, screen=(1440, 900), scale=2):
        native = MagicMock(fullscreen=False, vsync=True, scale=scale, caption=app.title)
        native.screen = SimpleNamespace(x=0, y=0, width=screen[0], height=screen[1])
        native.get_framebuffer_size.return_value = 0, 0
        native.draw = native.flip  # With nothing drawn before it.
        native.set_fullscreen.side_effect = lambda on, *_: setattr(native, "fullscreen", on)
        native.screen.get_nsscreen = native._nswindow.screen
        native.get_location.return_value = 0, 0
        native._event_handlers = {message: Mock() for message in (0x100, 0x101, 0x104, 0x105)}
        for module in (desktop, window, keyboard):
            monkeypatch.setattr(module, "sys", Platform(platform))
        monkeypatch.setattr(window, "context", SimpleNamespace(window=lambda: native))
        monkeypatch.setattr(pyglet.options, "headless", False)
        monkeypatch.setitem(sys.modules, "pyglet.app.cocoa", native.cocoa)
        monkeypatch.setitem(sys.modules, "pyglet.libs.darwin.cocoapy", native.cocoapy)
        app._window = window.Window(app)
        opened.append(app)
        return native

    yield open_on
    for app in opened:
        app.close()


class Platform:
    """`sys`, as it is on another platform."""

    def __init__(self, name):
        vars(self)["platform"] = name

    def __getattr__(self, name):
        return getattr(sys, name)

    def __setattr__(self, name, value):
        setattr(sys, name, value)


def from_c(function):
    """Calls it as Cocoa and Win32 do, through ctypes, which drops exceptions."""
    ctypes.CFUNCTYPE(None)(function)()


def test_windows_gamepads_find_our_window(open_on, pyglet, monkeypatch):
    pad, found = Mock(), []
    pad.open.side_effect = lambda: found.extend(pyglet.app.windows)  # As DirectInput does.
    monkeypatch.setattr(
        pyglet.input, "ControllerManager", lambda: Mock(get_controllers=lambda: [pad])
    )
    assert [open_on("win32", App(World()))] == found


def test_windows_gets_vsync_and_its_icon_again_after_fullscreen(open_on):
    app = App(World(), icon=Image.from_text(["r", "b"], {"r": "#ff0000", "b": "#0000ff"}))
    native = open_on("win32", app)
    for app.fullscreen in (True, False):
        app.show()
    assert [call.args for call in native.context.set_vsync.call_args_list] == [(True,)] * 3
    assert native.set_icon.call_count == 3
    wanted = np.zeros((16, 16, 4), np.uint8)  # pyglet's rows run upwards.
    wanted[:8, 4:12], wanted[8:, 4:12] = (0, 0, 255, 255), (255, 0, 0, 255)
    assert native.set_icon.call_args.args[0].get_bytes("RGBA", 64) == wanted.tobytes()


def test_dragging_on_windows_flips_no_undrawn_buffer(open_on, pyglet, monkeypatch):
    native = open_on("win32", App(World()))
    monkeypatch.setattr(pyglet.app.platform_event_loop, "set_timer", Mock())
    pyglet.app.base.EventLoop()._blocking_timer()
    native.flip.assert_not_called()


@pytest.mark.parametrize(
    ("platform", "screen", "scale", "asked", "size", "corner"),
    [
        ("win32", (3840, 2160), 2, (960, 540), (1920, 1080), (960, 540)),
        ("win32", (1920, 1080), 1, (960, 540), (960, 540), (480, 270)),
        ("win32", (1920, 1080), 1.5, (1280, 720), (1632, 918), (144, 81)),  # It must still fit.
        ("win32", (3840, 2160), 2, None, (3200, 1800), (320, 180)),
        ("darwin", (1440, 900), 2, (960, 540), (960, 540), (240, 180)),  # In points.
    ],
)
def test_the_window_has_its_usual_size_and_is_centred(
    open_on, platform, screen, scale, asked, size, corner
):
    native = open_on(platform, App(World(), window_size=asked), screen, scale)
    native.set_size.assert_called_once_with(*size)
    native.set_location.assert_called_once_with(*corner)


def test_a_retina_window_comes_back_from_fullscreen_at_its_size(open_on):
    app = App(World(), window_size=(960, 540), fullscreen=True)
    native = open_on("darwin", app)
    app.show()
    app.fullscreen = False
    app.show()
    assert [call.args for call in native.set_size.call_args_list] == [(960, 540)] * 2


@pytest.mark.parametrize(("vsync", "frames"), [(False, 606), (True, 600)])
def test_frames_keep_the_monitors_pace(open_on, pyglet, monkeypatch, vsync, frames):
    now = [0.0]
    clock = pyglet.clock.Clock(lambda: now[0])
    monkeypatch.setattr(pyglet.clock, "_default", clock)

    def flip():
        now[0] = (int(now[0] * 60) + 1.001) / 60 if vsync else now[0] + 0.002

    def run(interval):
        while now[0] < 10:
            clock.tick()
            now[0] += clock.get_sleep_time(True) + 0.001  # A sleep always runs over.

    open_on("win32", app := App(World()))
    app._window._draw = draw = Mock(side_effect=lambda interpolated: flip())
    monkeypatch.setattr(pyglet.app, "run", run)
    app.run()
    assert draw.call_count == pytest.approx(frames, abs=1)


def monitor(x, y, width, height, rate):
    mode = SimpleNamespace(rate=rate)
    return SimpleNamespace(x=x, y=y, width=width, height=height, get_mode=lambda: mode)


def test_the_pace_and_fullscreen_follow_the_windows_middle(open_on, monkeypatch):
    #          [ 240 Hz ]
    # [ 144 Hz ][ 60 Hz ]
    monkeypatch.setattr("ecs_dino.app.base_window.to_window", Mock())
    native = open_on("win32", app := App(World()))
    native.get_framebuffer_size.return_value = 400, 200
    first, left, above = native.display.get_screens.return_value = [
        monitor(0, 0, 1440, 900, 60),
        monitor(-1920, 0, 1920, 1080, 144),
        monitor(0, -720, 1280, 720, 240),
    ]
    for corner, screen in [
        ((-200, 0), first),
        ((-201, 0), left),
        ((5000, 0), left),  # On none.
        ((0, -101), above),
        ((0, -100), first),
    ]:
        native.get_location.return_value = corner
        app._window.on_move(*corner)
        app.show()
        assert app._window._period == 1 / screen.get_mode().rate
        for app.fullscreen in (True, False):
            app.show()
        assert native.set_fullscreen.call_args_list[-2].args == (True, screen)
    native.display.get_screens.reset_mock()
    app._window.on_move(0, -100)
    app.show()
    native.display.get_screens.assert_not_called()  # It would stall each frame of a drag.


@pytest.fixture
def m1_loop(pyglet, monkeypatch):
    """Cocoa's timer calls `idle` until the loop is told to exit. Returns more for it to call."""
    callbacks = [pyglet.app.event_loop.idle]

    def run(interval):
        loop = pyglet.app.event_loop
        loop.has_exit = False
        for _ in range(2000):
            for callback in callbacks:
                from_c(callback)
            if loop.sleep(0.005):
                return
        pytest.fail("The window froze.")

    monkeypatch.setattr(pyglet.app, "run", run)
    return callbacks


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt, SystemExit])
def test_on_an_m1_an_error_in_a_frame_comes_out_of_run(open_on, m1_loop, error):
    class Failing(System):
        def process(self, dt):
            raise error

    app, hook = App(World([Failing()])), sys.unraisablehook
    open_on("darwin", app)
    with pytest.raises(error):
        app.run()
    assert sys.unraisablehook is hook


def test_on_an_m1_ctrl_c_between_frames_comes_out_of_run(open_on, m1_loop):
    open_on("darwin", app := App(World()))
    m1_loop.append(lambda: signal.default_int_handler(signal.SIGINT, None))
    with pytest.raises(KeyboardInterrupt):
        app.run()


def test_an_error_in_an_event_handler_comes_out_of_show_and_a_strangers_does_not(
    open_on, monkeypatch
):
    monkeypatch.setattr(sys, "unraisablehook", usual := Mock())
    open_on("win32", app := App(World()))
    from_c(lambda: 1 / 0)
    assert app.show()
    usual.assert_called_once()
    app.on_focus_lost = lambda: 1 / 0
    from_c(app._window.on_deactivate)
    with pytest.raises(ZeroDivisionError):
        app.show()
    app.close()


def test_cmd_q_ends_run_and_not_the_process(open_on, m1_loop):
    native = open_on("darwin", app := App(World()))
    method = native.cocoa._AppDelegate_Implementation._AppDelegate.method
    [should_terminate] = method.return_value.call_args.args
    assert should_terminate.__name__.replace("_", ":") == "applicationShouldTerminate:"
    replies = set()
    m1_loop.append(lambda: replies.add(should_terminate(None, None)))
    app.run()
    assert (replies, should_terminate(None, None)) == ({0}, 1)  # Cancel; with no window, go ahead.


def test_a_window_leaves_the_signals_alone(pyglet, monkeypatch):
    numbers = signal.SIGINT, signal.SIGTERM

    def window(*args, **options):
        for number in numbers:
            signal.signal(number, Mock())  # As CocoaPlatformEventLoop does.
        return Mock()

    before = list(map(signal.getsignal, numbers))
    monkeypatch.setattr(pyglet.window, "Window", window)
    context._open_window.__wrapped__()
    assert list(map(signal.getsignal, numbers)) == before


def held_after(app):
    app.step()
    return app.world.input.pressed_controls(), app.world.input.held("up")


@pytest.mark.parametrize(
    ("code", "symbol", "name", "is_up"),
    [
        (0x0D, None, "w", True),  # Russian.
        (0x0D, "Z", "z", True),  # French.
        (0x12, "AMPERSAND", "1", False),
        (0x15, "APOSTROPHE", "4", False),
        (0x1D, None, "0", False),
        (0x32, None, "grave", False),
        (0x3A, "LOPTION", "alt", False),
    ],
)
def test_mac_keys(open_on, pyglet, code, symbol, name, is_up):
    native = open_on("darwin", app := App(World()))
    native.cocoapy.ObjCClass().sharedApplication().currentEvent().keyCode.return_value = code
    app._window.on_key_press(symbol and getattr(pyglet.window.key, symbol), 0)
    assert held_after(app) == ([name], is_up)
    app._window.on_key_release(None if symbol != "LOPTION" else pyglet.window.key.LOPTION, 0)
    app.step()
    assert not any(map(app.world.input.held, [name, "up"]))


@pytest.mark.parametrize(
    ("scan_code", "symbol", "names", "is_up"),
    [
        (0x11, ord("z"), ["z"], True),  # French.
        (0x11, 0xE5 << 32, ["w"], True),  # Any key is VK_PROCESSKEY while Chinese is being typed.
        (0x1A, 0xDB << 32, ["bracket_left"], False),  # Russian.
        (0x135, 0xFFAF, [], False),  # The keypad's slash.
        (0x110, 0xB1 << 32, [], False),  # "Previous track" has the scan code of Q, extended.
    ],
)
def test_windows_keys(open_on, scan_code, symbol, names, is_up):
    native = open_on("win32", app := App(World()))
    key_down = native._event_handlers[0x100]
    key_down.args[0].side_effect = lambda *message: app._window.on_key_press(symbol, 0)
    key_down(0x100, 0, scan_code << 16 | 1)
    assert held_after(app) == (names, is_up)


def test_windows_text_joins_the_halves_of_an_emoji_and_drops_enter(open_on):
    open_on("win32", app := App(World()))
    for text in ("a", "\ud83e", "\udd96", "\r", "\udd96"):
        app._window.on_text(text)
    app.step()
    assert app.world.input.typed == "a🦖"


def test_debug_keys_are_off_in_a_frozen_program(monkeypatch):
    assert App().debug_keys
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    assert (App().debug_keys, App(debug_keys=True).debug_keys) == (False, True)


def test_a_bad_icon_fails_with_no_window():
    with pytest.raises(FileNotFoundError, match=r"absent\.png"):
        App(icon="absent.png")


def test_an_intel_mac_is_told_so_before_pip_starts():
    main = runpy.run_path(str(ROOT / "start.py"))["main"]
    main.__globals__.update(
        sys=Platform("darwin"), platform=Mock(machine=lambda: "x86_64"), install=pytest.fail
    )
    with pytest.raises(SystemExit, match="Apple Silicon"):
        main(["play"])
