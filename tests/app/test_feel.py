"""Hit-stop, slow motion, fades, and what scenes share."""

import warnings

import pytest

from ecs_dino import System, World, system
from ecs_dino.app import App
from ecs_dino.components import Fill, Lifetime, Position, Timer
from ecs_dino.geometry import Box
from ecs_dino.systems import RenderSystem, game_systems
from ecs_dino.ui import Menu


class Presses(System):
    count = 0

    def process(self, dt):
        self.count += self.world.input.pressed("jump")


def frames(app, count, rate=60):
    for _ in range(count):
        app.advance(1 / rate)


@pytest.mark.parametrize("rate", [20, 60, 140])
def test_hit_stop_freezes_at_once_and_loses_no_press(rate):
    app = App(world := World([presses := Presses()]))
    app.after_step = lambda: world.steps == 1 and world.hit_stop(0.5)
    frames(app, rate // 4, rate)
    for _ in range(3):
        world.input.tap("jump")
    frames(app, rate // 4, rate)
    assert world.steps == 1
    frames(app, rate, rate)
    assert presses.count == 3
    assert world.steps == pytest.approx(60, abs=3)


def test_slow_motion_spaces_the_steps_and_then_ends():
    app = App(world := World([presses := Presses()]))
    world.slow_motion(0.25, 1)
    world.input.tap("jump")
    frames(app, 60)
    assert (world.steps, presses.count) == (15, 1)
    frames(app, 60)
    assert world.steps == 75


def plain(color):
    world = World([RenderSystem((8, 8))])
    world.spawn(Position(0, 0), Fill(color, Box(8, 8), hud=True))
    return world


def test_a_fade_darkens_the_old_hud_and_brightens_the_new(gl):
    app = App(plain((200, 0, 0)))
    app.switch(new := plain((0, 200, 0)), fade=0.4)
    seen = []
    for _ in range(5):
        seen += [*app.render()[4, 4, :2], new.steps]
        app.advance(0.1)
    assert seen == pytest.approx([200, 0, 0, 100, 0, 0, 0, 0, 0, 0, 100, 6, 0, 200, 12], abs=1)


def test_the_first_scene_fades_in_and_steps_move_a_fade_on(gl):
    app = App()
    app.push(plain("white"), fade=1)
    assert app.render().max() == 0
    app.step(30)
    assert app.render().min() == 255


def test_scenes_share_the_apps_size_and_bindings_unless_they_have_their_own():
    app = App(size=(320, 180), pixel_art=True)
    app.push(level := World([RenderSystem(background="black")]))
    app.push(chart := World([RenderSystem((640, 360))]))
    app.push(Menu("About the chart"))
    app.bind("dash", "shift")
    chart.input.bind("dash", "d")
    views = [RenderSystem.of(each) for each in (level, chart, app.world)]
    assert [(view.size, view.pixel_art) for view in views] == [
        *[((320, 180), True), ((640, 360), False), ((640, 360), False)]
    ]
    assert [each.input.bindings()["dash"] for each in (level, chart)] == [("shift",), ("d",)]


def test_a_component_with_no_system_warns_once():
    app = App(world := World())
    app.step(40)
    world.spawn(Lifetime(1))
    with pytest.warns(UserWarning, match="Entity 1 has a Lifetime.* without LifetimeSystem") as got:
        app.step(100)
    assert len(got) == 1


def test_a_games_own_systems_can_declare_what_they_run():
    class Fuse: ...

    class Burn(System):
        runs = (Fuse, Timer)

        def process(self, dt): ...

    with warnings.catch_warnings(action="error"):
        for systems in ([Burn()], [Burn(), *game_systems()]):
            (world := World(systems)).spawn(Fuse(), Timer(1))
            App(world).step()
    (world := World(game_systems())).spawn(Fuse())
    with pytest.warns(UserWarning, match="Fuse, which does nothing without Burn"):
        App(world).step()


def test_a_function_can_declare_what_it_runs():
    class Wick: ...

    @system(runs=Wick)
    def smoulder(): ...

    (world := World([smoulder])).spawn(Wick())
    with warnings.catch_warnings(action="error"):
        App(world).step()
    (world := World(game_systems())).spawn(Wick())
    with pytest.warns(UserWarning, match="Wick, which does nothing without smoulder"):
        App(world).step()


def test_a_system_may_use_the_name_runs_for_something_else():
    class Counter(System):
        runs = 0

        def process(self, dt):
            self.runs += 1

    (world := World([counter := Counter(), *game_systems()])).spawn(Timer(1))
    App(world).step(20)
    assert counter.runs == 20
