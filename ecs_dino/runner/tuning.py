"""The numbers that shape the game, and the arithmetic of a jump that follows from them."""

import dataclasses
import difflib
import math
import os
import tomllib
from dataclasses import dataclass
from typing import Any, Self

from ecs_dino.files import BadFile
from ecs_dino.runner.files import read_text
from ecs_dino.runner.layout import DINO_WIDTH, DT, SIGHT
from ecs_dino.runner.sprites import size_of

CONFIG_VERSION = 1
_MAX_CONFIG_BYTES = 64 * 1024
_STEEPEST = 0.16  # Rise over run.


def _number(default: float, low: float, high: float) -> Any:
    return dataclasses.field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True)
class Tuning:
    """How the runner plays. A course depends on its seed and on this alone.

    Args:
        gravity: In px/s².
        jump_height: Of a held jump, in px.
        air_jumps: 1 is a double jump. No course needs one.
        start_speed: In px/s.
        top_speed: In px/s.
        acceleration: In px/s².
        slack: The least time, in seconds, within which each press may fall.
        rest: Seconds of bare ground between obstacles at the start. It shrinks as the game goes on.
        hills: From the lowest ground to the highest, in px.
        cacti: How often cacti come, relative to the four weights that follow.
        flyers: Likewise. 0 leaves them out.
        walkers: Likewise.
        pits: Likewise.
        platforms: Likewise.

    Raises:
        ValueError: A value is out of range, or no course could be passed.
    """

    gravity: float = _number(3000.0, 100, 20_000)
    jump_height: float = _number(135.0, 0, 240)
    air_jumps: int = _number(1, 0, 2)
    start_speed: float = _number(420.0, 60, 3000)
    top_speed: float = _number(840.0, 60, 3000)
    acceleration: float = _number(3.5, 0, 100)
    slack: float = _number(0.1, 0.1, 1)
    rest: float = _number(0.9, 0, 10)
    hills: float = _number(150.0, 0, 150)
    cacti: float = _number(5.0, 0, 1000)
    flyers: float = _number(2.0, 0, 1000)
    walkers: float = _number(1.2, 0, 1000)
    pits: float = _number(1.6, 0, 1000)
    platforms: float = _number(1.0, 0, 1000)

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            object.__setattr__(self, field.name, _checked(field, getattr(self, field.name)))
        if self.top_speed < self.start_speed:
            raise ValueError(
                f"top_speed ({self.top_speed:g}) is below start_speed ({self.start_speed:g}); "
                "raise the one or lower the other."
            )
        self._refuse_impassable()

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        """The default tuning with some values changed. An unknown key is a ValueError."""
        names = [field.name for field in dataclasses.fields(cls)]
        for key in values:
            if key not in names:
                nearest = difflib.get_close_matches(key.lower(), names, n=1)
                hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Use {', '.join(names)}."
                raise ValueError(f"Unknown key {key!r}. {hint}")
        return cls(**values)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a TOML file of `key = value` lines. A fault is a ValueError that names the file."""
        text = read_text(path, "config", _MAX_CONFIG_BYTES)
        try:
            values = {key: _unquoted(value) for key, value in tomllib.loads(text).items()}
        except (ValueError, RecursionError) as error:
            raise BadFile(f"The config {os.fspath(path)} is not valid TOML: {error}.") from None
        try:
            if (version := values.pop("version", CONFIG_VERSION)) != CONFIG_VERSION:
                raise ValueError(
                    f"it has version {version!r}, and this release reads version "
                    f"{CONFIG_VERSION}. Upgrade ecs-dino if the file is newer."
                )
            return cls.from_dict(values)
        except ValueError as error:
            raise BadFile(f"In the config {os.fspath(path)}: {error}") from None

    @property
    def _window(self) -> float:
        """The slack, and what whole steps may take from either end of it."""
        return self.slack + 3 * DT

    @property
    def _rise_time(self) -> float:
        return math.sqrt(2 * self.jump_height / self.gravity)

    @property
    def _steepest(self) -> float:
        """A slope that the rising half of a jump always outclimbs."""
        return min(_STEEPEST, 0.6 * self.jump_height / (self.top_speed * self._rise_time))

    def _half_time_above(self, height: float) -> float:
        """Seconds from the top of a jump until it is down to this height over its start."""
        drop = self.jump_height - height
        return math.sqrt(2 * drop / self.gravity) if drop > 0 else -math.inf

    @property
    def _ramp_time(self) -> float:
        gain = self.top_speed - self.start_speed
        return gain / self.acceleration if self.acceleration else math.inf

    def _speed_at(self, time: float) -> float:
        return min(self.start_speed + self.acceleration * time, self.top_speed)

    def _distance_at(self, time: float) -> float:
        ramp = min(time, self._ramp_time)
        return (self.start_speed + self._speed_at(ramp)) / 2 * ramp + self.top_speed * (time - ramp)

    def _time_at(self, distance: float) -> float:
        start = self.start_speed
        reached = math.sqrt(max(start * start + 2 * self.acceleration * distance, 0.0))
        if reached <= self.top_speed:
            return 2 * distance / (start + reached)
        return self._ramp_time + (distance - self._distance_at(self._ramp_time)) / self.top_speed

    def _refuse_impassable(self) -> None:
        width, height = size_of("cactus_small_0")
        cause = None
        aloft = 2 * self._half_time_above(height + 1)
        needed = (width + DINO_WIDTH) / self.start_speed + self._window
        fastest = self.top_speed if self.acceleration else self.start_speed
        if aloft <= 0:
            cause = (
                f"jump_height is {self.jump_height:g} px, and the smallest cactus is {height} px "
                "high. Raise jump_height"
            )
        elif aloft < needed:
            cause = (
                f"a jump stays above the smallest cactus for {aloft:.2f} s, and crossing it with "
                f"slack takes {needed:.2f} s. Raise jump_height ({self.jump_height:g}) or "
                f"start_speed ({self.start_speed:g}), or lower gravity ({self.gravity:g}) or "
                f"slack ({self.slack:g})"
            )
        elif fastest * (self._rise_time + self._window / 2) > SIGHT:
            cause = (
                f"at {fastest:g} px/s a jump must begin before its obstacle is on screen. Lower "
                f"top_speed or jump_height ({self.jump_height:g}), or raise gravity "
                f"({self.gravity:g})"
            )
        if cause:
            raise ValueError(f"No course is passable with this tuning: {cause}.")


def _unquoted(value: Any) -> Any:
    try:
        return float(value) if isinstance(value, str) else value
    except ValueError:
        return value


def _checked(field: dataclasses.Field[Any], value: Any) -> float:
    low, high = field.metadata["range"]
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise ValueError(f"{field.name} must be a number, got {value!r}.")
    if not low <= value <= high:
        raise ValueError(f"{field.name} must be from {low} to {high}, got {value!r}.")
    if field.type is int and value != int(value):
        raise ValueError(f"{field.name} must be a whole number, got {value!r}.")
    return int(value) if field.type is int else float(value) + 0.0
