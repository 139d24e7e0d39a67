from ecs_dino.components import Controls, Intent
from ecs_dino.systems import ControlSystem


def test_players_share_the_keyboard_and_have_a_gamepad_each(world):
    world.systems.append(ControlSystem())
    first, second = (world.get(world.spawn(Controls(n)), Intent) for n in (0, 1))
    world.input.bind("jump", "enter", player=1)
    world.input.press("enter")
    world.input.press("left_arrow")
    world.input.press("stick_right", player=1, value=0.25)
    world.step()
    assert first == Intent(move=-1)
    assert second == Intent(move=0.25, jump=True)
