"""Plays the slingshot and the car to their ends."""

import runpy

import numpy as np
import pytest
from scripts import ROOT

from ecs_dino.app import App
from ecs_dino.components import Collider, Position, Spin, Text
from ecs_dino.testing import assert_deterministic, script


def start(name):
    game, app = runpy.run_path(str(ROOT / "examples" / f"{name}.py")), App()
    app.push(game["build"](app))
    return game, app, app.world


def words(world):
    [(_, label)] = world.query(Text)
    return label.text


def shoot(game, world, velocity):
    world.input.move_mouse(*game["SLING"] - np.divide(velocity, game["POWER"]))
    script(world, [(2, "mouse_left"), (180, "")])


def aim(game, target):
    """The velocity of the flattest shot at full power that passes through a point."""
    angles = np.radians(np.arange(-10, 45, 0.25))
    ways = np.stack([np.cos(angles), np.sin(angles)])
    velocities = ways * game["REACH"] * game["POWER"]
    x, y = game["SLING"][:, None] - ways * game["REACH"]
    t = (target[0] - x) / velocities[0]
    misses = y + velocities[1] * t + game["GRAVITY"] * t**2 / 2 - target[1]
    return velocities[:, np.abs(misses).argmin()]


def test_the_towers_stand_until_they_are_hit_and_missing_them_loses():
    game, _, world = start("slingshot")
    before = {entity: tuple(position) for entity, _, position in world.query(Spin, Position)}
    for _ in range(game["STONES"] + 1):
        shoot(game, world, (-300, 0))
    assert len(world.query(Spin)) == len(before) + game["STONES"]
    for entity, place in before.items():
        assert tuple(world.get(entity, Position)) == pytest.approx(place, abs=1)
        assert world.is_asleep(entity)
    assert words(world).startswith("OUT OF STONES")


def test_shooting_at_the_imps_wins_within_a_few_tries():
    game, app, _ = start("slingshot")
    for above in (12, 30, 50, 0, 70):
        world = app.world
        for _ in range(game["STONES"]):
            if imps := [tuple(place) for *_, place in world.query(game["Imp"], Position)]:
                shoot(game, world, aim(game, np.add(imps[0], (12, above))))
        if words(world).startswith("YOU WIN"):
            break
        world.input.tap("r")
        app.step()
    assert (words(world)[:7], world.query(game["Imp"])) == ("YOU WIN", [])


def test_imps_that_are_knocked_off_the_screen_count():
    game, _, world = start("slingshot")
    for imp, _ in world.query(game["Imp"]):
        world.teleport(imp, 1000 + imp, 110)
    world.step()
    assert words(world).startswith("YOU WIN")


def test_a_driver_who_keeps_the_car_level_crosses_the_bridge_and_wins():
    game, _, world = start("car")
    car, on_the_bridge = world.systems[0].car, []
    while "WIN" not in words(world):
        tilt = world.get(car, Collider).rotation + world.get(car, Spin).speed / 4
        script(world, [(3, "right" + " down" * (tilt > 25) + " up" * (tilt < -25))])
        x, y = world.get(car, Position)
        on_the_bridge += [y] * (game["GAP_START"] < x < game["GAP_END"])
        assert world.time < 30, words(world)
    assert -60 < min(on_the_bridge) < 25  # On level ground it rides at about 33.
    world.step(420)
    assert world.velocity(car) == pytest.approx((0, 0), abs=5)


def test_a_car_on_its_roof_is_told_to_try_again():
    _, _, world = start("car")
    car = world.systems[0].car
    world.get(car, Collider).rotation = 180
    world.step()
    assert words(world) == "R tries again"


@pytest.mark.parametrize("name", ["slingshot", "car"])
def test_r_starts_again_and_every_start_is_the_same(name):
    _, app, world = start(name)
    app.step(10)
    world.input.tap("r")
    app.step(3)
    assert (world.steps, app.world.steps) == (11, 2)
    assert_deterministic(lambda: start(name)[2], steps=12)
