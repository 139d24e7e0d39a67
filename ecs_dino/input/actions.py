"""Turns what happens between steps into what each step sees."""

from collections.abc import Iterable
from typing import Any, Self

from ecs_dino.checks import Point, finite, fraction, whole
from ecs_dino.input.bindings import KNOWN, Bindings, Source, unknown_name
from ecs_dino.input.frames import Frame, decoded, encoded
from ecs_dino.input.names import CONTROLS, DEFAULT_BINDINGS, DIRECTIONS, PAD_CONTROLS
from ecs_dino.input.presses import Presses

_ON_PAD = frozenset(PAD_CONTROLS)
_SHARED = frozenset(KNOWN - _ON_PAD)


class Input:
    """The state of the controls, as of the start of this step: `world.input`.

    Wherever a name is wanted, give an action or a control from `CONTROLS`. Player 0 starts with
    the actions left, right, up, down, jump, fire, confirm and pause, on the keyboard, the mouse
    and the first gamepad. Player 1 has them on the second gamepad, and so on.

    A tap shorter than a step is held for one step. Each press is seen by exactly one step.
    A stick or a trigger goes down at a `value` of 0.5, and comes up below 0.4.

    Attributes:
        mouse_screen: The pointer, in screen pixels from the bottom left.
        scroll: The wheel's clicks in this step; positive is away from the player.
        typed: The text that was typed in this step, in any language, with "\\b" for Backspace.
    """

    presentation = True

    def __init__(self) -> None:
        self._mouse: Point = (0.0, 0.0)
        self._is_mouse_read = False
        self.mouse_screen: Point = (0.0, 0.0)
        self.scroll, self.typed = 0.0, ""
        # The player's, this world's and the App's. Each outranks the next.
        self._chosen, self._own, self._shared = Bindings(), Bindings(), Bindings()
        self._looked_up_at = 0
        self._sources: dict[Source, tuple[Source, ...]] = {}
        self._asked: set[str] = set()  # The names that the game has read.
        self._presses = self._real = Presses()  # The first is another in a step that is injected.
        self._scrolled, self._typing = 0.0, ""
        self._injected: Frame | None = None
        self._seen: tuple[Any, ...] = Frame({}, set(), set(), set())
        self._captured: tuple[tuple[Any, ...], bytes] = self._seen, b""

    @property
    def mouse(self) -> Point:
        """The pointer, in world coordinates."""
        self._is_mouse_read = True
        return self._mouse

    @mouse.setter
    def mouse(self, place: Point) -> None:
        self._mouse = place

    def capture(self) -> bytes:
        """All that the last step saw, as a few bytes. With nothing pressed, there are none."""
        return self._encoded(self._seen)

    def inject(self, frame: bytes) -> None:
        """Make the next step see exactly what `capture` gave. Real presses wait for a later one."""
        self._injected = decoded(frame)

    def _capture_what_is_read(self) -> bytes:
        """A camera moves the pointer in every step, and most games never look at it."""
        seen = self._seen
        return self._encoded(seen if self._is_mouse_read else (*seen[:4], (0.0, 0.0), *seen[5:]))

    def _encoded(self, seen: tuple[Any, ...]) -> bytes:
        if seen != self._captured[0]:
            self._captured = seen, encoded(Frame(*seen))
        return self._captured[1]

    def bind(self, action: str, *controls: str, player: int = 0) -> None:
        """Make these controls, and no others, trigger an action. The action may be a new one."""
        self._own.bind(action, controls, player)
        self._sources.clear()

    def rebind(self, action: str, *controls: str, player: int = 0) -> None:
        """The player's own choice for an action. It outranks `bind`, in every scene of the App."""
        if action not in self._actions:
            raise unknown_name("action", action, tuple(self._actions))
        self._chosen.bind(action, controls, player)
        self._sources.clear()

    def bindings(self, player: int = 0) -> dict[str, tuple[str, ...]]:
        """A player's controls for each action, as a new dict."""
        return {action: self._controls(action, player) for action in self._actions}

    def value(self, name: str, player: int = 0) -> float:
        """From 0 to 1: how far a stick or a trigger is pushed. A button gives 0 or 1."""
        sources, levels = self._sources_of(name, player), self._presses.levels
        return max([levels.get(source, 0.0) for source in sources]) if levels else 0.0

    def axis(self, negative: str, positive: str, player: int = 0) -> float:
        """From -1 to 1, as in `axis("left", "right")`."""
        return self.value(positive, player) - self.value(negative, player)

    def held(self, name: str, player: int = 0) -> bool:
        """Whether it is down."""
        return not self._presses.held.isdisjoint(self._sources_of(name, player))

    def pressed(self, name: str, player: int = 0) -> bool:
        """Whether it went down since the step before."""
        presses, sources = self._presses, self._sources_of(name, player)
        if presses.held.isdisjoint(sources) or not presses.held_before.isdisjoint(sources):
            return False
        presses.noticed.update(sources)
        return True

    def released(self, name: str, player: int = 0) -> bool:
        """Whether it came up since the step before."""
        presses, sources = self._presses, self._sources_of(name, player)
        return presses.held.isdisjoint(sources) and not presses.held_before.isdisjoint(sources)

    def pressed_controls(self) -> list[str]:
        """The controls that went down since the step before, for a screen that rebinds them."""
        self._presses.noticed |= (new := self._presses.new)
        return sorted({name for name, _ in new} & KNOWN)

    def consume(self, name: str, player: int | None = 0) -> bool:
        """Take a press of this step for yourself, and return whether there was one.

        Until it is let go, its control reads as up under every name and in every scene.
        A `player` of None is any player.
        """
        return self._presses.consume(self._sources_among(self._presses.held, name, player))

    def is_consumed(self, name: str, player: int | None = 0) -> bool:
        """Whether a press that was consumed is still down, for dragging or repeating."""
        consumed = self._presses.consumed
        return not consumed.isdisjoint(self._sources_among(consumed, name, player))

    def edited(self, text: str) -> str:
        """The text after this step's typing and Backspaces: `name = world.input.edited(name)`."""
        for character in self.typed:
            text = text[:-1] if character == "\b" else text + character
        return text

    def type_text(self, text: str) -> None:
        """Add to the next step's `typed`, as a test or a window does. It presses no key."""
        if not isinstance(text, str):
            raise TypeError(f"text must be a str, got {text!r}.")
        self._typing += text

    def press(self, name: str, player: int = 0, *, value: float = 1.0) -> None:
        """Hold an action or a control from the next step on, as a test or a window does."""
        self._real.push(self._look_up(name, player)[0], fraction("value", value))

    def release(self, name: str, player: int = 0) -> None:
        """Let go of what `press` held under this name."""
        self.press(name, player, value=0.0)

    def tap(self, name: str, player: int = 0) -> None:
        """Hold something for one step."""
        self._real.tap(self._look_up(name, player)[0])

    def release_all(self) -> None:
        """Let go of everything, except what `press` holds again before the next step."""
        self._real.release_all()

    def move_mouse(self, x: float, y: float, *, scroll: float = 0.0) -> None:
        """Put the pointer at a point of the world, and turn the wheel by `scroll` clicks."""
        self.mouse = finite("x", x), finite("y", y)
        self._scrolled += finite("scroll", scroll)

    def _join(self, chosen: Bindings, shared: Bindings) -> None:
        """Become a scene of an App."""
        if chosen is not self._chosen:
            for (action, player), controls in self._chosen.items():
                chosen.bind(action, controls, player)
        self._chosen, self._shared = chosen, shared
        self._sources.clear()

    @property
    def _actions(self) -> list[str]:
        return sorted({*DEFAULT_BINDINGS, *(action for action, _ in (*self._own, *self._shared))})

    def _controls(self, action: str, player: int) -> tuple[str, ...]:
        for bindings in (self._chosen, self._own, self._shared):
            if (action, player) in bindings:
                return bindings[action, player]
        usual = DEFAULT_BINDINGS.get(action, ())
        return tuple(control for control in usual if not player or control in _ON_PAD)

    def _look_up(self, name: str, player: int) -> tuple[Source, ...]:
        if name not in KNOWN and name not in self._actions:
            raise unknown_name("action or control", name, (*self._actions, *CONTROLS))
        names = (name, *self._controls(name, whole("player", player)))
        return tuple((each, 0 if each in _SHARED else player) for each in names)

    def _uses(self, control: str) -> bool:
        """Whether the game has bound this control, or has read it by name."""
        bound = *self._chosen.values(), *self._own.values(), *self._shared.values()
        return control in self._asked or any(control in each for each in bound)

    def _sources_of(self, name: str, player: int) -> tuple[Source, ...]:
        sources = self._sources.get((name, player))
        if sources is None:
            sources = self._sources[name, player] = self._look_up(name, player)
            self._asked.add(name)
        return sources

    def _sources_among(self, among: Iterable[Source], name: str, player: int | None) -> set[Source]:
        """With no player, those of everyone who has a binding or is among those sources."""
        if player is not None:
            return set(self._sources_of(name, player))
        players = {0, *(each for _, each in (*among, *self._chosen, *self._own, *self._shared))}
        return {source for each in players for source in self._sources_of(name, each)}

    def _begin_step(self) -> None:
        if self._looked_up_at != (version := self._chosen.version + self._shared.version):
            self._sources, self._looked_up_at = {}, version
        if (frame := self._injected) is not None:
            self._injected, self._seen, self._presses = None, frame, Presses.seen_in(frame)
            self._mouse, self.mouse_screen, self.scroll, self.typed = frame[4:]
            return
        self.scroll, self._scrolled = self._scrolled, 0.0
        self.typed, self._typing = self._typing, ""
        presses = self._presses = self._real
        presses.begin_step()
        self._seen = (
            presses.levels, presses.held, presses.held_before,
            presses._consumed and presses.consumed,
            self._mouse, self.mouse_screen, self.scroll, self.typed,
        )  # fmt: skip

    def _skip_queued(self) -> None:
        """Consume what has come since the last step. A direction that stays down still steers."""
        queued = dict(self._real.queue)
        ways = {each for way in DIRECTIONS for each in self._sources_among(queued, way, None)}
        self._real.skip_queued(still_held=ways)
        self._scrolled, self._typing = 0.0, ""

    def _consume_noticed(self) -> None:
        """Consume each press of this step for which `pressed` has said yes."""
        self._presses.consume(self._presses.noticed)

    def _take_over(self, old: "Input", down: dict[Source, float]) -> None:
        """Start afresh after another scene, with these real controls already down."""
        self._presses = self._real = old._real.handed_on(down)
        self.typed = self._typing = ""

    def __deepcopy__(self, memo: Any) -> Self:
        return self
