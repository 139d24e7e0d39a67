"""`capture` and `inject`."""

import contextlib
import random

import pytest

from ecs_dino import System, World

NAMES = "jump", "space", "confirm", "left", "stick_left", "mouse_left", "pad_a"


class Reader(System):
    presentation = True

    def __init__(self):
        self.seen = []

    def process(self, dt):
        actions = self.world.input
        if self.world.steps % 3 == 0:
            self.seen.append(actions.consume("confirm", None))
        for read in (
            actions.value,
            actions.held,
            actions.pressed,
            actions.released,
            actions.is_consumed,
        ):
            self.seen += [read(name, player) for name in NAMES for player in (0, 1)]
        self.seen += actions.mouse, actions.mouse_screen, actions.scroll, actions.typed
        self.seen.append(actions.pressed_controls())


def fidget(actions, rng):
    name, player = rng.choice(NAMES), rng.randrange(2)
    rng.choice([
        lambda: actions.press(name, player, value=rng.choice([0, 0, 0.45, 1, rng.random()])),
        lambda: actions.tap(name, player),
        lambda: actions.move_mouse(rng.random(), -3, scroll=rng.randrange(2)),
        lambda: actions.type_text("é\b\ud83d"),
        actions.release_all,
    ])()  # fmt: skip


@pytest.mark.parametrize("seed", range(5))
def test_an_injected_step_sees_what_the_captured_one_saw_whatever_is_really_pressed(seed):
    rng, first, second = random.Random(seed), World([Reader()]), World([Reader()])
    for _ in range(150):
        for world in rng.choices([first, second], k=3):
            fidget(world.input, rng)
        first.step()
        second.input.inject(first.input.capture())
        second.step()
        assert second.input.capture() == first.input.capture()
    assert second.systems[0].seen == first.systems[0].seen


def test_a_frame_is_small_and_real_presses_wait(world):
    world.step()
    assert world.input.capture() == b""
    world.input.tap("jump")
    world.input.inject(b"")
    world.step()
    assert not world.input.held("jump")
    world.step()
    assert world.input.pressed("jump")
    assert len(world.input.capture()) < 32


def test_no_bytes_raise_anything_but_value_error():
    rng, world = random.Random(0), World([Reader()])
    for _ in range(20):
        fidget(world.input, rng)
    world.step()
    whole, refused = world.input.capture(), 0
    scraps = (
        b"null",
        b"[",
        b"{}",
        b"1e999",
        b"NaN",
        b"-1",
        b'"x"',
        b"9" * 5000,
        b"\xff",
        b"",
        b"1.5",
    )
    for _ in range(1500):
        at = rng.randrange(len(whole))
        refused += 1
        with contextlib.suppress(ValueError):
            world.input.inject(whole[:at] + rng.choice(scraps) + whole[at + rng.randrange(4) :])
            refused -= 1
        world.step()
    assert 700 < refused < 1500
    with pytest.raises(ValueError, match="limit of 16,384"):
        world.input.inject(b" " * 20_000)
