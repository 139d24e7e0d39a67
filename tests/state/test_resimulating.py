"""Steps that are run again show and sound once."""

import ctypes

import pytest

from ecs_dino import System, World
from ecs_dino import components as c
from ecs_dino.app.history import History
from ecs_dino.audio import Sound, mixer
from ecs_dino.geometry import Circle
from ecs_dino.graphics import Clip, Image
from ecs_dino.systems import RenderSystem, game_systems

DOT = Image.from_text("x", {"x": "red"})


class Show(System):
    def __init__(self):
        self.beep, self.hum = Sound.tone(440, 0.1), Sound.tone(50, 1)

    def process(self, dt):
        world = self.world
        _, animation, sparks = world.single(c.Animation, c.Particles)
        animation.play("run" if world.steps >= 3 else "stand", restart=world.steps == 5)
        if world.steps == 4:
            self.beep.play()
            self.hum.play(loop=True)
            sparks.burst(7)
            world.hit_stop(0.2)
            RenderSystem.of(world).camera.shake(6, 1)
            world.spawn(c.Position(0, 0), c.Velocity(60, 0), c.Decoration(), c.Lifetime(7 * dt))


def stage():
    world = World([show := Show(), *game_systems((0, 0)), view := RenderSystem()])
    clips = {name: Clip([DOT] * 9) for name in ("stand", "run")}
    world.spawn(c.Position(0, 0), c.Animation(clips), c.Particles(rate=60))

    def shown():
        puffs = [(p.x, life.seconds) for _, p, life in world.query(c.Position, c.Lifetime)]
        effects = len(view._particles.alive), view.camera._shake, world._pace.stopped_for
        return show.beep.plays, show.hum.plays, world.get(1, c.Animation).elapsed, puffs, effects

    return world, shown


@pytest.mark.parametrize("end", [6, 9, 14])
@pytest.mark.parametrize("start", [0, 4, 5])
def test_going_over_the_same_steps_changes_nothing_that_shows(start, end):
    (world, shown), (straight, expected) = stage(), stage()
    world.step(start)
    saved = world.snapshot()
    world.step(end - start)
    straight.step(end)
    world._pace.stopped_for = straight._pace.stopped_for = 0
    with world.resimulating():
        assert world.is_resimulating
        world.restore(saved)
        world.step(end - start)
    assert not world.is_resimulating
    for _ in range(6):
        assert (shown(), world.state_hash()) == (expected(), straight.state_hash())
        world.step()
        straight.step()
    mixer._close()


def test_history_steps_back_through_each_state_whatever_changed_it():
    world, history, hashes = World(game_systems()), History(), []
    world.spawn(*c.body(0, 0, Circle(4)), c.Character(air_jumps=99), c.Controls(), c.Health(1))
    for forwards, backwards in ((130, 75), (10, 3), (1, 63)):
        for _ in range(forwards):
            hashes.append(world.state_hash())
            if world.steps % 7 == 0:
                world.input.tap("jump")
            history.keep(world, is_hurried=False)
            world.step()
            world.get(1, c.Health).points += 1  # As `after_step` might.
        for _ in range(backwards):
            assert history.step_back(world)
            assert world.state_hash() == hashes.pop()
    assert (world.steps, history.step_back(world)) == (0, False)


def test_a_game_that_holds_what_cannot_be_copied_just_has_no_history():
    world, history = World(), History()
    world.spawn(ctypes.pointer(ctypes.c_int()))
    history.keep(world, is_hurried=True)
    assert (history.step_back(world), "pointers" in history.obstacle) == (False, True)
