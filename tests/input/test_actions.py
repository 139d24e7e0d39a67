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


def push(world, name, levels, player=0):
    seen = ""
    for level in levels:
        world.input.press(name, player, value=level)
        seen += watch(world, name, 1, player)
    return seen


@pytest.mark.parametrize("name", ["stick_down", "pad_right_trigger"])
def test_an_unsteady_push_is_one_press(world, name):
    levels = 0.45, 0.5, 0.49, 0.52, 0.41, 1, 0.39, 0.45, 0.49, 0.6, 0
    assert push(world, name, levels, player=1) == ".PHHHHR..PR"


def test_what_is_pressed_again_after_release_all_stays_held(world):
    seen = ""
    for wanted in ["right", "right jump", "right jump", "jump", "", "right"]:
        world.input.release_all()
        world.input.release_all()
        for name in wanted.split():
            world.input.press(name)
        seen += watch(world, "right", 1)
    assert seen == "PHHR.P"


def test_a_release_or_a_tap_still_makes_a_new_press(world):
    world.input.press("space")
    world.input.release_all()
    assert watch(world, "jump", 2) == "PR"
    world.input.press("space")
    world.step()
    world.input.release("space")
    world.input.press("space")
    assert watch(world, "jump", 3) == "RPH"
    world.input.release_all()
    world.input.tap("space")
    assert watch(world, "jump", 3) == "RPR"


def test_a_consumed_press_is_up_under_every_name_until_it_is_let_go(world):
    keys = world.input
    keys.press("space")
    world.step()
    assert [keys.consume("confirm"), keys.consume("confirm")] == [True, False]
    assert (keys.pressed("jump"), keys.value("space"), keys.pressed_controls()) == (False, 0, [])
    assert (watch(world, "jump", 2), keys.is_consumed("jump")) == ("..", True)
    keys.tap("pad_a")  # Another control of the same action.
    assert watch(world, "jump", 2) == "PR"
    keys.release("space")
    assert (watch(world, "jump", 1), keys.is_consumed("jump")) == (".", False)
    keys.press("space")
    assert watch(world, "jump", 1) == "P"


def test_only_a_new_press_of_the_given_player_is_consumed(world):
    keys = world.input
    keys.press("pad_a", 0)
    world.step()
    keys.press("pad_a", 1)
    keys.press("pad_a", 2)
    world.step()
    assert [keys.consume("jump"), keys.consume("jump", 1)] == [False, True]
    assert [keys.held("jump", player) for player in range(3)] == [True, False, True]
    assert keys.consume("jump", None)
    assert [keys.held("jump", player) for player in range(3)] == [True, False, False]
    with pytest.raises(ValueError, match="Did you mean 'jump'"):
        keys.consume("jmup", None)


def test_a_consumed_stick_steers_nothing_on_its_way_back(world):
    push(world, "stick_left", [0.8])
    world.input.consume("left")
    assert (push(world, "stick_left", [0.45, 0.3]), world.input.value("left")) == ("..", 0)
    assert push(world, "stick_left", [0.7]) == "P"
