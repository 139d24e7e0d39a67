"""What is playing, and how loudly. Nothing here needs a device.

The game's thread and the device's share the voices. Neither waits for the other: the game's alone
changes the list and the settings, and the device's alone moves the playheads and their clocks.
"""

import math
import threading
import warnings
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from ecs_dino.audio.playhead import OUTPUT_RATE, Playhead
from ecs_dino.audio.samples import Recording
from ecs_dino.checks import between, fraction, non_negative, positive
from ecs_dino.jit.records import Array

if TYPE_CHECKING:
    from ecs_dino.audio.device import Stream

_MAX_VOICES = 32
_MAX_GAIN = 100.0  # A Sound's `volume` can be set to anything.
_PATIENCE = 0.25  # Seconds for which voices wait for the device, before they go on unheard.
_PAN = between(-1, 1)
_LONGEST_SKIP = 1.0  # Seconds that unheard voices move on in one frame.


class _Fade(NamedTuple):
    """Its times are on a voice's own clock."""

    start: float
    seconds: float
    first: float
    last: float

    def is_over(self, time: float) -> bool:
        return time >= self.start + self.seconds

    def volume(self, time: float) -> float:
        if self.is_over(time):
            return self.last
        return self.first + (self.last - self.first) * (time - self.start) / self.seconds


class Voice:
    """One playing of a Sound or of Music: what `play` returns. Once it has ended, it does nothing.

    Attributes:
        loop: Whether it starts again at its end. It can be set, as can `volume`, `pitch` and `pan`.
    """

    presentation = True

    def __init__(
        self, source: Any, volume: float, pitch: float, loop: bool, fade: float, pan: float = 0.0
    ) -> None:
        self._source = source  # The Sound or the Music.
        self._playhead: Playhead | None = None  # While the mixer has it.
        self._is_paused = self._is_stopped = self._has_ended = False
        self._time = 0.0  # Seconds that have been mixed.
        self._fade = _Fade(0, 0, 0, 0)
        self._scale = 0.0  # The source's volume times the mixer's.
        self._gain: float | None = None  # As it was last mixed.
        self._deadline = math.inf
        self.pitch, self.loop, self.pan = pitch, bool(loop), pan
        self._mixed_pan = self.pan
        self.fade(volume, fade)

    @property
    def volume(self) -> float:
        """From 0 to 1. In a fade, it is where that is heading."""
        return self._fade.last

    @volume.setter
    def volume(self, volume: float) -> None:
        self.fade(volume, 0)

    @property
    def pitch(self) -> float:
        """2 is an octave up and twice as fast."""
        return self._pitch

    @pitch.setter
    def pitch(self, pitch: float) -> None:
        self._pitch = positive("pitch", pitch)

    @property
    def pan(self) -> float:
        """From -1, for the left speaker alone, to 1. At 0 both have its full volume."""
        return self._pan

    @pan.setter
    def pan(self, pan: float) -> None:
        self._pan = float(_PAN("pan", pan))

    @property
    def playing(self) -> bool:
        """False while it is paused, and once it has been stopped or has reached its end."""
        return not (self._is_paused or self._is_stopped or self._has_ended)

    def fade(self, volume: float, seconds: float) -> None:
        """Move to a volume gradually. The seconds are real ones, and not the game's."""
        volume, seconds = fraction("volume", volume), non_negative("fade", seconds)
        if not (self._is_stopped or self._has_ended):
            time = self._time
            self._fade = _Fade(time, seconds, self._fade.volume(time), volume)

    def stop(self, fade: float = 0.0) -> None:
        """End it, at once or by fading out for some seconds."""
        fade = non_negative("fade", fade)
        if not fade or self._is_paused or mixer._stream is None:
            self._fade = _Fade(0, 0, 0, 0)
            if not self._gain:  # Otherwise it dies away in one more mix, so as not to click.
                self._has_ended = True
        else:
            self.fade(0, fade)
        self._is_stopped = True

    def keep_for(self, seconds: float) -> None:
        """End it after so many real seconds, unless this is called again before then."""
        self._deadline = self._time + non_negative("seconds", seconds)

    def pause(self) -> None:
        """Hold it where it is."""
        if not self._is_stopped:
            self._is_paused = True

    def resume(self) -> None:
        """Go on from where it was paused."""
        self._is_paused = False

    @property
    def _is_spent(self) -> bool:
        return self._has_ended or (self._is_stopped and self._fade.is_over(self._time))

    def _read_volumes(self) -> None:
        scale = self._source.volume * getattr(mixer, self._source._group) * mixer.volume
        self._scale = 0.0 if mixer.muted else min(max(0.0, float(scale)), _MAX_GAIN)

    def _add_to(self, mix: Array) -> None:
        """Each change of loudness, a pause too, is spread over the mix, since a jump clicks."""
        playhead, fade, is_paused = self._playhead, self._fade, self._is_paused
        if playhead is None or self._has_ended:
            return
        if not is_paused or self._gain:
            first = fade.volume(self._time) * self._scale if self._gain is None else self._gain
            self._time += len(mix) / OUTPUT_RATE
            self._gain = 0.0 if is_paused else fade.volume(self._time) * self._scale
            self._gain *= not (is_overdue := self._time > self._deadline)
            pans = self._mixed_pan, (pan := self.pan)
            playhead.add_to(mix, (first, self._gain), pans, self.pitch, bool(self.loop))
            self._mixed_pan, self._has_ended = pan, self._has_ended or is_overdue
        if playhead.has_ended or (self._is_spent and not self._gain):
            self._has_ended = True

    def __deepcopy__(self, memo: Any) -> Self:
        return self


class Mixer:
    """The volume of everything that plays. There is one: `mixer`.

    Attributes:
        volume: From 0 to 1, for sounds and music alike.
        sound_volume: From 0 to 1, for sounds alone.
        music_volume: From 0 to 1, for music alone.
        muted: Silences both, and keeps the volumes.
    """

    presentation = True

    def __init__(self) -> None:
        self.volume, self.sound_volume, self.music_volume, self.muted = 1.0, 1.0, 1.0, False
        self._stream: Stream | None = None
        self._mixing = threading.Lock()
        self._unheard_for = 0.0  # Seconds of frames since the device last asked for sound.
        self._voices: list[Voice] = []  # The oldest first.
        self._track: Voice | None = None

    def __setattr__(self, name: str, value: Any) -> None:
        is_volume = name in ("volume", "sound_volume", "music_volume")
        super().__setattr__(name, fraction(f"mixer.{name}", value) if is_volume else value)

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def _open(self, name: str) -> None:
        from ecs_dino.audio.device import Stream

        self._close_stream()
        # Load the kernel now, and not in the device's thread.
        silence = Recording(OUTPUT_RATE, lambda _: [np.zeros((1, 1), np.int16)])
        Playhead(silence, is_streamed=False).add_to(
            self._mix(0), (0.0, 0.0), (0.0, 0.0), 1.0, False
        )
        self._unheard_for = 0.0
        self._update()
        self._stream = Stream(name, OUTPUT_RATE, self._mix_for_device, self._read_ahead)

    def _close_stream(self) -> None:
        if self._stream is not None:
            self._stream.close()
            self._stream = None

    def _close(self) -> None:
        self._close_stream()
        for voice in self._voices:
            voice._has_ended = True
        self._drop_ended()

    def _advance(self, seconds: float) -> None:
        """The window calls this on every frame."""
        self._update()
        self._unheard_for += min(seconds, _PATIENCE / 4)  # One long frame is no sign of a loss.
        if self._unheard_for > _PATIENCE and self._voices:
            self._read_ahead()
            self._mix(round(min(seconds, _LONGEST_SKIP) * OUTPUT_RATE))

    def _update(self) -> None:
        self._drop_ended()
        for voice in self._voices:
            voice._read_volumes()

    def _drop_ended(self) -> None:
        for voice in [each for each in self._voices if each._has_ended]:
            playhead, voice._playhead = voice._playhead, None  # This closes a streamed file.
            self._voices.remove(voice)
            if playhead is not None and playhead.failure:
                warnings.warn(playhead.failure, stacklevel=1)

    def _read_ahead(self) -> None:
        for voice in tuple(self._voices):
            if (playhead := voice._playhead) is not None:
                playhead.read_ahead()

    def _mix_for_device(self, frames: int) -> Array:
        self._unheard_for = 0.0
        return self._mix(frames)

    def _mix(self, frames: int) -> Array:
        mix: Array = np.ndarray((frames, 2), np.float32, bytearray(8 * frames))  # Keeps the GIL.
        # A device may come back in the midst of a frame's own mix.
        if frames and self._mixing.acquire(blocking=False):
            try:
                for voice in tuple(self._voices):
                    voice._add_to(mix)
            finally:
                self._mixing.release()
        return mix

    def _start_sound(self, voice: Voice) -> None:
        if not voice.loop and (self.muted or self._stream is None):
            voice._has_ended = True
            return
        sounds = [
            each
            for each in self._voices
            if each._source._group == "sound_volume" and not each._is_spent
        ]
        if len(sounds) >= _MAX_VOICES:
            min(sounds, key=lambda each: each.loop).stop()  # The oldest, but loops last.
        self._start(voice, is_streamed=False)

    def _start_music(self, voice: Voice, fade: float) -> None:
        if self._track is not None:
            self._track.stop(fade)
        self._track = voice
        self._start(voice, is_streamed=True)

    def _start(self, voice: Voice, *, is_streamed: bool) -> None:
        voice._read_volumes()
        voice._playhead = Playhead(voice._source._recording, is_streamed=is_streamed)
        self._voices.append(voice)
        self._drop_ended()


mixer = Mixer()
