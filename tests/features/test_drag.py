import pytest
from mechanics import G, centre, ground, spinner

from ecs_dino import World
from ecs_dino.components import DragJoint
from ecs_dino.geometry import Box
from ecs_dino.systems import DragSystem, physics_systems


def test_the_mouse_drags_a_body_and_lets_go():
    world = World([DragSystem(), *physics_systems((0, -G))])
    ground(world)
    box = spinner(world, 0, 0, Box(20, 20))
    world.input.mouse = 10, 18
    world.input.press("mouse_left")
    world.step()
    world.input.mouse = 200, 100
    world.step(90)
    [(_, hand)] = world.query(DragJoint)
    assert hand.anchors[0] == pytest.approx((200, 100), abs=1.5)
    world.input.release("mouse_left")
    world.step(240)
    assert (world.query(DragJoint), centre(world, box)[1]) == ([], pytest.approx(10, abs=0.05))
