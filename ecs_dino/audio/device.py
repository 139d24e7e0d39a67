"""Plays samples through pyglet. Importing this loads GL and opens the audio device, if any."""

import contextlib
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyglet.media
from pyglet.media.codecs import AudioData, AudioFormat

from ecs_dino.audio.decoding import Recording
from ecs_dino.jit.records import Array


class Feed(pyglet.media.Source):  # type: ignore[misc]
    """Hands a recording to pyglet's audio thread. It loops by itself, since pyglet leaves a gap."""

    def __init__(self, recording: Recording) -> None:
        # Always stereo: drivers place mono in 3D, which is quieter, and on Windows has no pitch.
        self.audio_format = AudioFormat(2, 16, recording.rate)
        self.loop = self.has_failed = False
        self._recording = recording
        self.seek(0)

    def seek(self, timestamp: float) -> None:
        """pyglet only ever asks for the start."""
        self._blocks, self._rest = self._passes(), np.empty((0, 2), np.int16)

    def _passes(self) -> Iterator[Array]:
        try:
            yield from self._recording.blocks()
            while self.loop:
                yield from self._recording.blocks()
        except ValueError as error:  # Raising would end the thread, and all sound with it.
            warnings.warn(str(error), stacklevel=1)
            self.has_failed = True

    def get_audio_data(self, num_bytes: int, compensation_time: float = 0.0) -> Any:
        frames, count = np.empty((num_bytes // 4, 2), np.int16), 0
        while count < len(frames):
            if not len(self._rest):
                if (block := next(self._blocks, None)) is None:
                    break
                self._rest = block
            part, self._rest = np.split(self._rest, [len(frames) - count])
            frames[count : count + len(part)] = part
            count += len(part)
        return AudioData(frames[:count].tobytes(), 4 * count) if count else None

    def is_precise(self) -> bool:
        return True


class Output:
    """One recording on the device. It starts at the first `update`."""

    def __init__(self, recording: Recording) -> None:
        self._feed, self._player = Feed(recording), pyglet.media.Player()
        self._player.queue(self._feed)
        self._pitch, self._has_failed = 1.0, False

    @property
    def has_ended(self) -> bool:
        return self._has_failed or self._player.source is None

    def update(self, volume: float, pitch: float, *, loop: bool, paused: bool) -> None:
        if self.has_ended:
            return
        player = self._player
        self._feed.loop = loop
        player.loop = loop and not self._feed.has_failed  # For when it has been read to its end.
        try:
            if volume != player.volume:
                player.volume = volume
            if pitch != self._pitch:
                self._set_pitch(pitch)
            if paused and player.playing:
                player.pause()
            elif not (paused or player.playing):
                self._play()
        except Exception:  # Each driver has its own for a device that is busy or unplugged.
            self._has_failed = True

    @property
    def _pulse_stream(self) -> Any:
        """None on any other driver than PulseAudio."""
        return getattr(self._player._audio_player, "stream", None)

    def _play(self) -> None:
        self._player.play()
        # pyglet keeps audio in step with a clock by cutting and padding it, as if the pitch were 1.
        self._player._audio_player.get_audio_time_diff = lambda audio_time: (0, False)
        if (stream := self._pulse_stream) is not None:
            with stream.mainloop.lock:  # It would wait for ever for 0.3 s of a shorter sound.
                stream.trigger().wait().delete()

    def _set_pitch(self, pitch: float) -> None:
        self._pitch = pitch
        if (stream := self._pulse_stream) is None:
            self._player.pitch = pitch
        else:  # Here pyglet would multiply each new pitch by the last.
            with stream.mainloop.lock:
                rate = round(pitch * self._feed.audio_format.sample_rate)
                stream.update_sample_rate(rate).wait().delete()

    def close(self) -> None:
        with contextlib.suppress(Exception):
            self._player.pause()
            self._player.delete()
        self._feed.seek(0)  # Closes a streamed file.
