import pytest


def watch(world, name, steps, player=0):
    """A letter a step: Pressed, Held, Released, or a dot."""
    seen = ""
    for _ in range(steps):
        world.step()
        state = [
            ask(name, player)
            for ask in (world.input.pressed, world.input.held, world.input.released)
        ]
        seen += {(1, 1, 0): "P", (0, 1, 0): "H", (0, 0, 1): "R", (0, 0, 0): "."}[tuple(state)]
    return seen


def test_a_tap_shorter_than_a_step_is_held_for_one(world):
    world.input.tap("space")
    assert watch(world, "jump", 3) == "PR."


def test_two_taps_within_a_step_are_both_seen(world):
    world.input.tap("space")
    world.input.tap("space")
    assert watch(world, "jump", 5) == "PRPR."


def test_a_press_fires_once_and_a_second_key_does_not_fire_it_again(world):
    world.input.press("a")
    assert watch(world, "left", 2) == "PH"
    world.input.press("left_arrow")
    world.input.release("a")
    assert watch(world, "left", 2) == "HH"
    world.input.release_all()
    assert watch(world, "left", 2) == "R."


def test_binding_replaces_the_controls_and_can_add_an_action(world):
    world.input.bind("jump", "w")
    world.input.bind("dash", "shift", "mouse_right")
    world.input.press("space")
    world.input.press("mouse_right")
    assert watch(world, "jump", 1) == "."
    assert world.input.held("dash")
    assert world.input.pressed_controls() == ["mouse_right", "space"]
    assert world.input.bindings()["jump"] == ("w",)


def test_the_wheel_counts_for_one_step(world):
    world.input.move_mouse(3, 4, scroll=1)
    world.input.move_mouse(5, 6, scroll=1)
    world.step()
    assert (world.input.mouse, world.input.scroll) == ((5, 6), 2)
    world.step()
    assert world.input.scroll == 0


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda keys: keys.held("jmup"), "'jmup'. Did you mean 'jump'"),
        (lambda keys: keys.press("SPACE"), "'SPACE'. Did you mean 'space'"),
        (lambda keys: keys.bind("jump", "spcae"), "'spcae'. Did you mean 'space'"),
        (lambda keys: keys.bind("jump", "up"), "up_arrow"),
        (lambda keys: keys.bind("space", "jump"), "not a control's"),
        (lambda keys: keys.held("jump", player=-1), "player"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(world, mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake(world.input)
    assert world.input.bindings()["jump"] == ("space", "pad_a")


def test_a_list_of_controls_gets_the_right_form(world):
    with pytest.raises(TypeError, match=r"bind\('dash', \*\['q', 'e'\]\)"):
        world.input.bind("dash", ["q", "e"])


def test_typed_text_is_seen_by_exactly_one_step(world):
    world.input.type_text("Zoë")
    world.input.type_text("y\b!")
    assert world.input.typed == ""
    world.step()
    assert (world.input.typed, world.input.edited("Hi ")) == ("Zoëy\b!", "Hi Zoë!")
    assert world.input.pressed_controls() == []
    world.input.type_text("\b\b\b")
    world.step()
    assert world.input.edited("ab") == ""
    world.step()
    assert (world.input.typed, world.input.edited("ab")) == ("", "ab")
