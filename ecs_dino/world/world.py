"""The World that games use. To bodies and queries it adds input, pace, and saved state."""

import contextlib
import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Literal, TypeVar, overload

import esper

# A load imports nothing, so these must be here for a save that holds their classes.
import ecs_dino.assets.sheets
import ecs_dino.audio.sounds
import ecs_dino.components.level_part  # noqa: F401
from ecs_dino._garbage import without_collection
from ecs_dino.assets.images import ImageSource
from ecs_dino.checks import non_negative, positive
from ecs_dino.components.sprite import Animation
from ecs_dino.ecs.core import Core
from ecs_dino.ecs.pace import Pace
from ecs_dino.input import Input
from ecs_dino.jit.user_code.uncompiled import uncompiled
from ecs_dino.physics.character_events import CHARACTER_KINDS, CharacterEvent
from ecs_dino.physics.collision.events import CONTACT_KINDS, ContactEvent
from ecs_dino.state.census import Census
from ecs_dino.state.checksum import checksum
from ecs_dino.state.hashing import digest_parts, state_hash
from ecs_dino.state.saves.loading import load
from ecs_dino.state.saves.saving import save
from ecs_dino.state.snapshot import Snapshot, decorations_held, restore, take_snapshot
from ecs_dino.world.queries import QueryWorld
from ecs_dino.world.slots import head_of

_Handler = TypeVar("_Handler", bound=Callable[[Any], object])
_Event = TypeVar("_Event")
_Between = tuple[Any, Any] | None
_KINDS = CONTACT_KINDS + CHARACTER_KINDS


class World(QueryWorld):
    """A simulation. Inside `with world:` and inside its systems, plain esper calls address it.

    Each query sees colliders where they are now, and takes four filters. `layers` is a mask that a
    collider's layer must match, `sensors` says whether those count, `ignore` is an entity to leave
    out, and `dynamic=False` leaves out dynamic bodies and characters.

    Args:
        systems: Run in order on every step. Each is a `System` or any `esper.Processor`.
        dt: The length of a step, in seconds.
        seed: Seeds `random`.

    Attributes:
        systems: An ordinary list; change it at any time.
        input: Keys, mouse and gamepads, as named actions.
        steps: How many steps have run.
        is_resimulating: True while steps are run again. Sounds, particles, shakes and animations
            then do not repeat, and nor should effects of your own.
        timings: None, or a dict in which each step stores each system's seconds, by class name,
            and those of the event handlers as "handlers".
    """

    def __init__(
        self, systems: Iterable[esper.Processor] = (), dt: float = 1 / 60, seed: int = 0
    ) -> None:
        super().__init__(systems, dt, seed)
        self.input, self._pace = Input(), Pace()
        self.resources._install(Census())

    def _begin_step(self) -> None:
        Core._begin_step(self)
        self.input._begin_step()

    def hurt(
        self, victim: int, amount: float = 1.0, *,
        by: int | None = None, knock_back: float = 0.0, stun: float | None = None,
    ) -> bool:  # fmt: skip
        """Deal damage as a touch of `Damage` does, with the same events. True if it was dealt.

        It is dealt by the victim's `Health`, or by any component with a `__hurt__` like that one's.

        Args:
            victim: It is spared if it has no Health, is dead or recovering, or is on `by`'s Team.
            amount: The points to take.
            by: Who did it.
            knock_back: The speed at which it is thrown away from `by`, in px/s.
            stun: Seconds for which it cannot steer: by default 0.25 with a knock-back, else 0.
        """
        takes_hit = (each.__hurt__ for each in self.components(victim) if hasattr(each, "__hurt__"))
        return any(hurt(self, int(victim), amount, by, knock_back, stun) for hurt in takes_hit)

    @uncompiled
    def hit_stop(self, seconds: float) -> None:
        """Freeze the game for so many real seconds, once this step ends. Presses wait for it."""
        if non_negative("seconds", seconds) and not self.is_resimulating:
            self._pace.stopped_for = max(self._pace.stopped_for, float(seconds))

    def hit_stop_left(self) -> float:
        """The real seconds for which the game is still frozen. Use it only for drawing."""
        return self._pace.stopped_for

    @uncompiled
    def slow_motion(self, speed: float, seconds: float) -> None:
        """Run the game at a share of its speed for so many real seconds. It changes no result."""
        slowed = positive("speed", speed), non_negative("seconds", seconds)
        if not self.is_resimulating:
            self._pace.speed, self._pace.slowed_for = slowed

    @overload
    def on(
        self, kind: Literal["enter", "exit"], handler: Callable[[ContactEvent], object], *,
        between: _Between = None,
    ) -> Callable[[ContactEvent], object]: ...  # fmt: skip
    @overload
    def on(
        self, kind: Literal["jumped", "landed", "crushed", "hurt", "stomped", "died"],
        handler: Callable[[CharacterEvent], object], *, between: _Between = None,
    ) -> Callable[[CharacterEvent], object]: ...  # fmt: skip
    @overload
    def on(
        self, kind: type[_Event], handler: Callable[[_Event], object], *, between: _Between = None
    ) -> Callable[[_Event], object]: ...
    @overload
    def on(self, kind: str, handler: _Handler, *, between: _Between = None) -> _Handler: ...
    def on(self, kind: type | str, handler: Any, *, between: _Between = None) -> Any:
        """Call `handler(event)` after each step for each event of a kind. It may spawn and despawn.

        Args:
            kind: A class of event, or a name: the `kind` of a `ContactEvent` or a `CharacterEvent`,
                or one that the game emits.
            handler: Held strongly, so a lambda works.
            between: Two filters, each an entity, a component type or None for anything. The
                first selects `event.a` (or `entity`) and the second `event.b` (or `other`).
        """
        if isinstance(kind, str) and kind not in _KINDS and (ours := _BY_STEM.get(_stem(kind))):
            message = f"Only the game itself can emit {kind!r}. Did you mean the built-in {ours!r}?"
            warnings.warn(message, stacklevel=2)
        self._handlers.add(kind, handler, between)
        return handler

    def state_hash(self) -> str:
        """A digest of the simulation: equal for equal runs, in any process."""
        return state_hash(digest_parts(self))

    def checksum(self) -> int:
        """The fast twin of `state_hash`: 64 bits, equal on any platform, within one release."""
        return checksum(self)

    def snapshot(self) -> Snapshot:
        """A copy of the simulation in memory, for `restore`."""
        with without_collection():  # It makes many objects, and no garbage.
            return take_snapshot(self)

    def restore(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot of this world, or of one with the same systems. It stays usable."""
        restore(self, snapshot)

    @contextlib.contextmanager
    def resimulating(self) -> Iterator[None]:
        """Round a restore and the steps that are run again. It sets `is_resimulating`.

        Afterwards the Decorations are as they were, and a clip that still plays has kept its place.
        """
        before, clips = (
            self.is_resimulating,
            self._tables.rows(Animation)[["entity", "_clip", "elapsed"]].tolist(),
        )
        with decorations_held(self):
            self.is_resimulating = True
            try:
                yield
            finally:
                self.is_resimulating = before
        for entity, clip, elapsed in clips:
            animation: Any = self._tables.held.get(entity, {}).get(Animation._layout)
            if animation is not None and animation._clip == clip:
                animation.elapsed = elapsed

    def save(
        self, path: str | os.PathLike[str], *, caption: str = "",
        picture: ImageSource | None = None, embed: bool = True,
    ) -> None:  # fmt: skip
        """Write the game, with its art, to a file. The old file stays until the new one is whole.

        From a system or a handler, it happens when that step ends.

        Args:
            path: The file.
            caption: Words for `read_slot`, up to 1,000 characters.
            picture: Likewise, up to 512 px a side: `render_image(world, 0.25)`.
            embed: False names the files of images, clips and sounds, and a `MapSystem`'s map, in
                place of copying them. A load then has them as they are by that time.

        Raises:
            TypeError: Something is not data, such as a function in a component.
        """
        save(self, path, head_of(caption, picture), embed=embed)

    def load(
        self,
        path: str | os.PathLike[str],
        *,
        dropped: Iterable[str] = (),
        renamed: Mapping[str, str | type] | None = None,
    ) -> None:
        """Become the game that `save` wrote, in any process, from a world with the same systems.

        From a system or a handler, the file is checked at once and loaded when that step ends.

        Args:
            path: The file.
            dropped: The names of components, resources and systems that the game no longer has.
            renamed: For each class that has a new name, its old name and the class or its name.

        Raises:
            FileNotFoundError: There is no such file.
            BadFile: It is damaged, foreign or newer, or does not fit. The world is as it was.
        """
        load(self, path, dropped, renamed or {}, World(dt=self.dt))


def _stem(name: str) -> str:
    """A game may name its own events, but "entered" or "Jump" may be a slip for one of ours."""
    return re.sub("(ed|ing|s)$", "", name.lower())


_BY_STEM = {_stem(kind): kind for kind in _KINDS}
