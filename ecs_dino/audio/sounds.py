"""Effects, which are held in memory, and music, which is streamed."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from ecs_dino._running import is_resimulating
from ecs_dino.assets.files import FilePath, find_asset, find_named, name_for_saves
from ecs_dino.audio import decoding
from ecs_dino.audio.mixing import Voice, mixer
from ecs_dino.audio.samples import Recording, check_length, to_samples
from ecs_dino.checks import finite_array, fraction, positive, unknown, whole
from ecs_dino.jit.records import Array

RATE = 44_100
_MAX_TONE_SECONDS = 600
_LOWEST_HEARD = 20  # Hz
_WAVES: dict[str, Callable[[Array], Array]] = {
    "square": lambda turns: np.where(turns % 1 < 0.5, 1.0, -1.0),
    "sine": lambda turns: np.sin(2 * np.pi * turns),
    "triangle": lambda turns: 4 * np.abs((turns + 0.75) % 1 - 0.5) - 1,
    "saw": lambda turns: 2 * ((turns + 0.5) % 1) - 1,
    "noise": lambda turns: (
        np.random.default_rng(0).uniform(-1, 1, 4096).take((turns * 4).astype(int), mode="wrap")
    ),
}


class Sound:
    """A short effect, held in memory. It can overlap itself.

    Args:
        path: A WAV, Ogg, MP3 or FLAC file, looked for as an image is. It may hold up to 60 million
            samples, which is ten minutes of stereo at 48 kHz.
        volume: From 0 to 1.

    Attributes:
        plays: How often `play` has been called, heard or not, for tests to check.
    """

    presentation = True
    _stays_in_systems = True  # A save embeds only those that components and resources hold.
    _group = "sound_volume"
    _file = ""

    def __init__(self, path: FilePath, volume: float = 1.0) -> None:
        self._hold(*decoding.read_sound(file := find_asset("sound", path)), volume)
        self._file = name_for_saves(file)

    def _hold(self, samples: Array, rate: int, volume: float) -> None:
        self.volume, self.plays = fraction("Sound volume", volume), 0
        self._samples, self._rate = samples, rate

    @property
    def _recording(self) -> Recording:
        return Recording(self._rate, lambda _: [self._samples])

    @classmethod
    def from_samples(cls, samples: ArrayLike, rate: int = RATE) -> Self:
        """A mono sound from numbers between -1 and 1, with `rate` of them a second."""
        levels = finite_array("samples", samples)
        if levels.ndim != 1 or not len(levels):
            raise ValueError(f"samples must be a non-empty 1D array, got shape {levels.shape}.")
        step = positive("rate", whole("rate", rate)) / RATE
        check_length(len(levels) / step)
        levels = np.interp(np.arange(0, len(levels), step), np.arange(len(levels)), levels)
        sound = cls.__new__(cls)
        sound._hold(to_samples(levels[:, None]), RATE, 1.0)
        return sound

    @classmethod
    def tone(
        cls, frequency: float, seconds: float, wave: str = "square", *, to: float | None = None,
        volume: float = 0.3,
    ) -> Self:  # fmt: skip
        """A beep that fades out, so that a prototype needs no files.

        Args:
            frequency: In Hz.
            seconds: Its length.
            wave: "square", "sine", "triangle", "saw" or "noise".
            to: A frequency to slide to.
            volume: From 0 to 1.
        """
        if wave not in _WAVES:
            raise unknown("wave", wave, _WAVES)
        if positive("seconds", seconds) > _MAX_TONE_SECONDS:
            raise ValueError(f"A tone lasts up to {_MAX_TONE_SECONDS} seconds, got {seconds}.")
        count, start = max(round(seconds * RATE), 1), positive("frequency", frequency)
        if start < _LOWEST_HEARD <= seconds:
            raise ValueError(
                f"{frequency} Hz for {seconds} seconds cannot be heard; the frequency comes first."
            )
        turns = np.cumsum(np.geomspace(start, start if to is None else positive("to", to), count))
        attack = np.minimum(np.arange(count) / 64, 1)  # A sudden start would click.
        envelope = attack * np.linspace(fraction("volume", volume), 0, count)
        return cls.from_samples(_WAVES[wave](turns / RATE) * envelope)

    @property
    def _can_join(self) -> bool:
        return self._rate == RATE and self._samples.shape[1] == 1

    def __add__(self, other: "Sound") -> "Sound":
        """One made sound, then another."""
        if not (isinstance(other, Sound) and self._can_join and other._can_join):
            raise TypeError("Only mono sounds at 44,100 Hz, as from Sound.tone, can be joined.")
        parts = [each._samples[:, 0] * (each.volume / 32767) for each in (self, other)]
        return Sound.from_samples(np.concatenate(parts))

    def play(
        self, volume: float = 1.0, pitch: float = 1.0, *, loop: bool = False, fade: float = 0.0,
        pan: float = 0.0,
    ) -> Voice:  # fmt: skip
        """Start it. Before the window opens, a loop waits, and any other is dropped.

        Args:
            volume: From 0 to 1.
            pitch: 2 is an octave up.
            loop: Repeat it until it is stopped.
            fade: The seconds that it takes to rise from silence.
            pan: From -1, for the left speaker alone, to 1.
        """
        voice = Voice(self, volume, pitch, loop, fade, pan)
        if is_resimulating():  # A loop that only the second try starts is still heard.
            loops = (v for v in mixer._voices[::-1] if v._source is self and v.loop and v.playing)
            voice._has_ended = not loop
            if not loop or (voice := next(loops, voice)) in mixer._voices:
                return voice
        self.plays += 1
        mixer._start_sound(voice)
        return voice

    @property
    def _origin(self) -> "SoundFile | None":
        return SoundFile(self._file, self.volume) if self._file else None

    def _to_save(self) -> dict[str, Any]:
        return {"samples": self._samples, "rate": self._rate, "volume": self.volume}

    @classmethod
    def _from_save(cls, samples: Array, rate: int, volume: float) -> Self:
        if samples.shape[1:] not in ((1,), (2,)) or not len(samples) or samples.dtype != np.int16:
            raise ValueError(f"A Sound cannot be {samples.dtype} of shape {samples.shape}.")
        sound = cls.__new__(cls)
        sound._hold(samples.copy(), int(positive("rate", whole("rate", rate))), volume)
        return sound

    def __deepcopy__(self, memo: Any) -> Self:
        return self


class SoundFile(NamedTuple):
    """What a save has in place of a sound that it does not embed."""

    file: str
    volume: float

    def _to_save(self) -> dict[str, Any]:
        return self._asdict()

    @classmethod
    def _from_save(cls, file: str, volume: float) -> Sound:
        return Sound(find_named("sound", file), volume)


class Music:
    """A track of any length, streamed from its file. One plays at a time.

    An Ogg or FLAC file with the comments LOOPSTART, and LOOPLENGTH or LOOPEND, plays from the top
    and then repeats that stretch. Once its voice's `loop` is False, it plays on to its end.

    Args:
        path: A WAV, Ogg, MP3 or FLAC file, looked for as an image is.
        volume: From 0 to 1.
    """

    presentation = True
    _group = "music_volume"

    def __init__(self, path: FilePath, volume: float = 1.0) -> None:
        self._recording = decoding.open_music(find_asset("music", path))
        self.volume = fraction("Music volume", volume)

    @property
    def _voice(self) -> Voice | None:
        track = mixer._track
        return track if track is not None and track._source is self else None

    @property
    def playing(self) -> bool:
        """Whether it is the current track, is not paused, and has not reached its end."""
        return self._voice is not None and self._voice.playing

    def play(self, loop: bool = True, *, fade: float = 0.0) -> Voice:
        """Start it from the top, in place of any other. Before the window opens, it waits.

        Args:
            loop: Repeat it until it is stopped.
            fade: The seconds in which it rises from silence and the last track dies away.
        """
        if is_resimulating() and self._voice is not None and self.playing:
            return self._voice
        voice = Voice(self, 1.0, 1.0, loop, fade)
        mixer._start_music(voice, fade)
        return voice

    def stop(self, fade: float = 0.0) -> None:
        """End it, if it is the current track: at once, or by fading out for some seconds."""
        if self._voice is not None:
            self._voice.stop(fade)

    def pause(self) -> None:
        """Hold it where it is, if it is the current track."""
        if self._voice is not None:
            self._voice.pause()

    def resume(self) -> None:
        """Go on from where it was paused."""
        if self._voice is not None:
            self._voice.resume()

    def __deepcopy__(self, memo: Any) -> Self:
        return self
