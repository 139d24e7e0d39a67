import math
from unittest.mock import Mock

import pytest

from ecs_dino.graphics import context


def test_gamepads_take_the_lowest_free_player_and_let_go_when_unplugged(gl):
    context.window()
    from pyglet.math import Vec2

    from ecs_dino.input.devices import Gamepads

    state = {}
    pads = Gamepads(lambda control, player, value: state.update({(control, player): value}))
    for real in list(pads._players):
        pads.on_disconnect(real)
    first, second, third, busy = Mock(), Mock(), Mock(), Mock(**{"open.side_effect": OSError})
    for pad in (first, busy, second):
        pads.on_connect(pad)
    pads.on_button_press(first, "a")
    pads.on_button_press(first, "guide")
    pads.on_stick_motion(second, "leftstick", Vec2(-0.6, 0))
    assert {key: value for key, value in state.items() if value} == pytest.approx(
        {("pad_a", 0): 1, ("stick_left", 1): 0.5}
    )
    pads.on_disconnect(first)
    pads.on_connect(third)
    pads.on_dpad_motion(third, Vec2(0, 1))
    assert {key for key, value in state.items() if value} == {("pad_up", 0), ("stick_left", 1)}
    pads.close()
    assert not any(state.values())


@pytest.mark.parametrize("degrees", [0, 10, 45, 100, 200, 315])
@pytest.mark.parametrize(
    ("reach", "length"), [(0.19, 0), (0.24, 0.05), (0.6, 0.5), (1, 1), (1.4, 1)]
)
@pytest.mark.parametrize(("stick", "part"), [("leftstick", "stick"), ("rightstick", "right_stick")])
def test_a_stick_keeps_its_angle_outside_a_round_dead_zone(gl, stick, part, reach, length, degrees):
    context.window()
    from ecs_dino.input.devices import Gamepads

    state = {}
    pads = Gamepads(lambda control, _, value: state.update({control: value}))
    pads.on_connect(pad := Mock())
    x, y = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    pads.on_stick_motion(pad, stick, (reach * x, reach * y))
    left, right, up, down = (state[f"{part}_{way}"] for way in ("left", "right", "up", "down"))
    pads.close()
    assert (right - left, up - down) == pytest.approx((length * x, length * y))
