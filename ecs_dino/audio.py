"""Sounds and music. They are heard while an App's window is open, and are silent otherwise."""

import contextlib
import io
import wave
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ecs_dino._checks import finite_array, fraction, positive, unknown, whole
from ecs_dino.assets.files import FilePath, find_asset
from ecs_dino.jit.records import Array

__all__ = ["Mixer", "Music", "Sound", "mixer"]

RATE = 44_100
_MAX_VOICES = 32  # One more ends the oldest.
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
# Ogg, FLAC, MP3 with and without a tag, and WAV. MP4 has its mark further in.
_SIGNATURES = (b"OggS", b"fLaC", b"ID3", b"\xff", b"RIFF")


class Mixer:
    """The volume of everything that plays. There is one: `mixer`.

    Attributes:
        volume: From 0 to 1, for sounds and music alike.
        music_volume: From 0 to 1, for music alone.
        muted: Silences both, and keeps the volumes.
    """

    presentation = True

    def __init__(self) -> None:
        self._is_open = False
        self._voices: list[tuple[Any, float]] = []  # Players, each with its own volume.
        self._music: Music | None = None
        self._music_player: Any = None
        self._sounds: weakref.WeakSet[Sound] = weakref.WeakSet()
        vars(self).update(volume=1.0, music_volume=1.0, muted=False)

    volume: float
    music_volume: float
    muted: bool

    def __setattr__(self, name: str, value: Any) -> None:
        is_volume = name in ("volume", "music_volume")
        super().__setattr__(name, fraction(f"mixer.{name}", value) if is_volume else value)
        if is_volume or name == "muted":
            self._apply_volumes()

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def _apply_volumes(self) -> None:
        level = 0.0 if self.muted else self.volume
        for player, own in self._voices:
            player.volume = level * own
        if self._music is not None and self._music_player is not None:
            self._music_player.volume = level * self.music_volume * self._music.volume

    def _open(self) -> None:
        """Start the device and decode every sound now, so that neither stalls the game later."""
        import pyglet.media

        if len(self._sounds):
            pyglet.media.get_audio_driver()  # With no device, this is pyglet's silent one.
            for sound in list(self._sounds):
                sound._decoded()
        self._is_open = True
        self._set_music(self._music)

    def _close(self) -> None:
        self._is_open = False
        self._set_music(None)
        while self._voices:
            self._voices.pop()[0].delete()

    def _start(self, source: Any, volume: float, pitch: float) -> None:
        for voice in [voice for voice in self._voices if voice[0].source is None]:
            self._voices.remove(voice)
            voice[0].delete()
        if len(self._voices) >= _MAX_VOICES:
            self._voices.pop(0)[0].delete()
        player = _player(source)
        player.pitch = pitch
        self._voices.append((player, volume))
        self._play(player)

    def _set_music(self, music: "Music | None") -> None:
        if self._music_player is not None:
            self._music_player.delete()
        self._music, self._music_player = music, None
        if music is not None and self._is_open:
            self._music_player = _player(_decode(music._path, None, streaming=True))
            self._music_player.loop = music._loops
            self._play(self._music_player)

    def _play(self, player: Any) -> None:
        self._apply_volumes()
        # Each driver has exceptions of its own for a device that is busy or has been unplugged.
        with contextlib.suppress(Exception):
            player.play()


mixer = Mixer()


def _player(source: Any) -> Any:
    import pyglet.media

    player = pyglet.media.Player()
    player.queue(source)
    return player


def _decode(name: FilePath, data: bytes | None, *, streaming: bool) -> Any:
    import pyglet.media

    try:
        return pyglet.media.load(str(name), data and io.BytesIO(data), streaming=streaming)
    except Exception as error:  # As many kinds as there are decoders.
        raise ValueError(
            f"Cannot play {name} ({error}): save it as a 16-bit WAV, or install FFmpeg."
        ) from None


def _audio_file(kind: str, name: FilePath) -> Path:
    path = find_asset(kind, name)
    with path.open("rb") as file:
        start = file.read(16)
    if not (start.startswith(_SIGNATURES) or start[4:8] == b"ftyp"):
        raise ValueError(f"Cannot read the {kind} {path}: it is not WAV, Ogg, FLAC, MP3 or M4A.")
    if start.startswith(b"RIFF"):
        try:
            wave.open(str(path)).close()
        except (wave.Error, EOFError, RuntimeError) as error:
            if not str(error).startswith("unknown"):  # An encoding that FFmpeg may know.
                raise ValueError(f"Cannot read the {kind} {path}: the WAV is damaged.") from None
    return path


class Sound:
    """A short effect, held in memory. It can overlap itself.

    Args:
        path: A file, looked for as an image is. WAV works everywhere; other formats need a decoder
            that pyglet can find, such as FFmpeg.
        volume: From 0 to 1.

    Attributes:
        plays: How often `play` has been called, heard or not, for tests to check.
    """

    presentation = True

    def __init__(self, path: FilePath, volume: float = 1.0) -> None:
        found = _audio_file("sound", path)
        self._hold(str(found), found.read_bytes(), volume, None)

    def _hold(self, name: str, data: bytes, volume: float, samples: Any) -> None:
        self.volume, self.plays = fraction("Sound volume", volume), 0
        self._name, self._data, self._samples = name, data, samples
        self._source: Any = None
        mixer._sounds.add(self)

    @classmethod
    def from_samples(cls, samples: ArrayLike, rate: int = RATE) -> Self:
        """A mono sound from numbers between -1 and 1, with `rate` of them a second."""
        levels = finite_array("samples", samples)
        if levels.ndim != 1 or not len(levels):
            raise ValueError(f"samples must be a non-empty 1D array, got shape {levels.shape}.")
        step = positive("rate", whole("rate", rate)) / RATE
        levels = np.interp(np.arange(0, len(levels), step), np.arange(len(levels)), levels)
        data = io.BytesIO()
        with wave.open(data, "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes((levels.clip(-1, 1) * 32767).astype(np.int16).tobytes())
        sound = cls.__new__(cls)
        sound._hold("samples.wav", data.getvalue(), 1.0, levels)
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

    def __add__(self, other: "Sound") -> "Sound":
        """One made sound, then another."""
        if self._samples is None or getattr(other, "_samples", None) is None:
            raise TypeError("Only sounds from Sound.tone and Sound.from_samples can be joined.")
        return Sound.from_samples(np.concatenate([s._samples * s.volume for s in (self, other)]))

    def play(self, volume: float = 1.0, pitch: float = 1.0) -> None:
        """Start it. A pitch of 2 is an octave up, on drivers that can change it."""
        volume, pitch = fraction("volume", volume), positive("pitch", pitch)
        self.plays += 1
        if mixer._is_open and not mixer.muted:
            mixer._start(self._decoded(), volume * self.volume, pitch)

    def _decoded(self) -> Any:
        if self._source is None:
            self._source = _decode(self._name, self._data, streaming=False)
        return self._source

    def __deepcopy__(self, memo: Any) -> Self:
        return self


class Music:
    """A long track, streamed from its file. One plays at a time.

    Args:
        path: As for `Sound`.
        volume: From 0 to 1.
    """

    presentation = True

    def __init__(self, path: FilePath, volume: float = 1.0) -> None:
        self._path, self.volume = _audio_file("music", path), fraction("Music volume", volume)
        self._loops = True

    @property
    def playing(self) -> bool:
        """Whether it is the current track, and has not reached its end."""
        player = mixer._music_player
        return mixer._music is self and (player is None or player.source is not None)

    def play(self, loop: bool = True) -> None:
        """Start it from the top, in place of any other. Before the window opens, it waits."""
        self._loops = bool(loop)
        mixer._set_music(self)

    def stop(self) -> None:
        """End it, if it is the current track."""
        if mixer._music is self:
            mixer._set_music(None)

    def __deepcopy__(self, memo: Any) -> Self:
        return self
