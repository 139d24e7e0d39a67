"""Real keys in a real window, under real keyboard layouts. A number is X's code for a key."""

import json

import pytest
from scripts import python

GAME = """
import json, subprocess, sys, time
from ecs_dino import World
from ecs_dino.app import App
from ecs_dino.systems import RenderSystem

world = World([RenderSystem((64, 48))])

def play(keys, layout=None):
    "What the steps saw, up to an F12 that marks the end."
    if layout:
        subprocess.run(["setxkbmap", layout], check=True)
    app.show()
    focus = "search --onlyvisible --name ecs-dino windowfocus --sync"
    for command in (focus, *keys.split(","), "key F12"):
        subprocess.run(["xdotool", *command.split()], check=True)
    seen, deadline = {"keys": [], "ways": [], "text": ""}, time.monotonic() + 30
    while "f12" not in seen["keys"] or world.input._presses.queue:
        assert time.monotonic() < deadline
        app.show()
        app.step()
        seen["keys"] += world.input.pressed_controls()
        seen["ways"] += filter(world.input.pressed, ["up", "left", "down", "right"])
        seen["text"] = world.input.edited(seen["text"])
    assert {name for name, _ in world.input._presses.levels} <= {"f12"}, "A key is stuck."
    seen["keys"].remove("f12")
    return {"text": seen["text"], **{k: " ".join(sorted(seen[k])) for k in ("keys", "ways")}}

app = App(world, window_size=(320, 240))
subprocess.run(["xdotool", "key", "space"])  # The first key would reset the layout.
"""
WASD, EVERY_WAY = "key 25 38 39 40", "down left right up"


@pytest.fixture
def run(display, tmp_path):
    def run(code, locale="C.UTF-8"):
        env = display | {"LC_ALL": locale}
        start = "import ecs_dino.app; ecs_dino.app.has_display()"  # Keeps the X server awake.
        done = python("-c", f"{start}\n{GAME}\n{code}", cwd=tmp_path, env=env)
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run


def test_every_layout_steers_counts_and_types(run):
    cases = [
        (WASD, "us", "a d s w", EVERY_WAY, "wasd"),
        (WASD, "ru", "a d s w", EVERY_WAY, "цфыв"),
        (WASD + " 24", "gr", "a d q s w", EVERY_WAY, "ςασδ;"),
        (WASD, "il", "a d s w", EVERY_WAY, "'שדג"),
        (WASD, "fr", "d q s z", EVERY_WAY, "zqsd"),
        (WASD, "us(dvorak)", "a comma e o", EVERY_WAY, ",aoe"),
        ("key 10 11 15 19", "fr", "0 1 2 6", "", "&é-à"),
        ("key 34 24", "fr", "a bracket_left", "left", "â"),  # A dead key.
        ("key 29 35", "de", "plus z", "", "z+"),
        ("key 56", "ara", "b", "", "لا"),
        ("key 38 56 22 54", "us", "a b backspace c", "left", "ac"),
    ]
    plays = [(keys, layout) for keys, layout, *_ in cases]
    seen = run(f"for case in {plays!r}: print(json.dumps(play(*case)))")
    assert seen == [{"keys": keys, "ways": ways, "text": text} for *_, keys, ways, text in cases]


def test_shift_in_mid_press_leaves_no_key_stuck_or_deaf(run):
    keys = "keydown 59, keydown 50, keyup 59, keyup 50, key 59, key 50+10"
    [seen] = run(f"print(json.dumps(play({keys!r})))")
    assert seen == {"keys": "1 comma comma shift shift", "ways": "", "text": ",,!"}


def test_a_french_key_that_the_game_uses_does_not_also_steer(run):
    [seen] = run(f"world.input.bind('zap', 'z'); print(json.dumps(play({WASD!r}, 'fr')))")
    assert seen["ways"] == "down left right"


def test_typing_goes_on_in_fullscreen(run):
    [seen] = run("play('key F11', 'ru'); print(json.dumps(play('key 25')))")
    assert seen == {"keys": "w", "ways": "up", "text": "ц"}


def test_an_accent_is_typed_in_a_locale_without_utf8(run):
    [seen] = run("print(json.dumps(play('key 11', 'fr')))", locale="C")
    assert seen == {"keys": "2", "ways": "", "text": "é"}


def test_the_windows_own_keys_yield_to_the_game_and_can_be_turned_off(run):
    states = run("""
def state(keys):
    seen = play(keys)["keys"]
    print(json.dumps([seen, world.systems[0].debug, app.paused, app.fullscreen]))

app.debug_keys = False
state("key F3 F5 F6")
app.debug_keys = True
world.input.bind("save", "f5", "f11")
world.input.held("f3")
state("key F3 F5 F11")
app.paused = True
state("key F5")
""")
    assert states == [[keys, False, False, False] for keys in ("f3 f5 f6", "f11 f3 f5", "")]


def test_a_paused_game_steps_back_and_a_click_describes_an_entity(run):
    code = """
from ecs_dino.components import Collider, Health, Kinematic, Position
from ecs_dino.geometry import Box
from ecs_dino.graphics.inspector import described
from ecs_dino.systems import VerletSystem

world.systems.insert(0, VerletSystem())
hall = world.spawn(Position(0, 0), Collider(Box(64, 48)))
crate = world.spawn(Position(0, 20), Collider(Box(8, 8)), Kinematic(60, 0), Health(3))
app.show()
app.step(30)

def press(commands, until):
    for command in ("search --onlyvisible --name ecs-dino windowfocus --sync", commands):
        subprocess.run(["xdotool", *command.split()], check=True)
    deadline = time.monotonic() + 30
    while not until() and time.monotonic() < deadline:
        app.show()

view, click = RenderSystem.of(world), "getwindowfocus mousemove --window %1 155 120 click 1"
press("key F5 F4 F4 F3", lambda: view.debug)
print(json.dumps([world.steps, round(world.get(crate, Position).x)]))
for wanted in (crate, hall):
    press(click, lambda: view._inspected == wanted)
    print(json.dumps([line for line, _ in described(world, view._inspected)]))
"""
    back, crate, hall = run(code)
    assert back == [28, 28]
    assert crate[:5] == ["entity 2", "Position", " x=28  y=20", "Velocity", " x=60  y=0"]
    assert crate[crate.index("Health") + 1].startswith(" points=3")
    assert hall[0] == "entity 1"
