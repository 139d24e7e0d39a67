"""What is playing, and how loudly. Nothing here needs a device."""

from typing import Any, Self

from ecs_dino.checks import fraction, non_negative, positive

_MAX_VOICES = 32


class Voice:
    """One playing of a Sound or of Music: what `play` returns. Once it has ended, it does nothing.

    Attributes:
        loop: Whether it starts again at its end. It can be set, as can `volume` and `pitch`.
    """

    presentation = True

    def __init__(self, source: Any, volume: float, pitch: float, loop: bool, fade: float) -> None:
        self._source = source  # The Sound or the Music.
        self._output: Any = None
        self._is_paused = self._is_stopped = False
        self._volume = self._heard = self._fade_left = 0.0
        self.pitch, self.loop = pitch, bool(loop)
        self.fade(volume, fade)

    @property
    def volume(self) -> float:
        """From 0 to 1. In a fade, it is where that is heading."""
        return self._volume

    @volume.setter
    def volume(self, volume: float) -> None:
        self.fade(volume, 0)

    @property
    def pitch(self) -> float:
        """2 is an octave up and twice as fast, and is the most that Windows plays."""
        return self._pitch

    @pitch.setter
    def pitch(self, pitch: float) -> None:
        self._pitch = positive("pitch", pitch)

    @property
    def playing(self) -> bool:
        """False while it is paused, and once it has been stopped or has reached its end."""
        return not (self._is_paused or self._is_stopped)

    def fade(self, volume: float, seconds: float) -> None:
        """Move to a volume gradually. The seconds are real ones, and not the game's."""
        volume, seconds = fraction("volume", volume), non_negative("fade", seconds)
        if not self._is_stopped:
            self._volume, self._fade_left = volume, seconds
            if not seconds:
                self._heard = volume

    def stop(self, fade: float = 0.0) -> None:
        """End it, at once or by fading out for some seconds."""
        self.fade(0, fade)
        self._is_stopped = True
        if not fade or self._is_paused or self._output is None:
            self._end()

    def pause(self) -> None:
        """Hold it where it is."""
        if not self._is_stopped:
            self._is_paused = True

    def resume(self) -> None:
        """Go on from where it was paused."""
        self._is_paused = False

    def _advance(self, seconds: float) -> None:
        """Move the fade on, and bring the device into line."""
        seconds = 0 if self._is_paused else seconds
        if seconds < self._fade_left:
            self._heard += (self._volume - self._heard) * seconds / self._fade_left
            self._fade_left -= seconds
        else:
            self._heard, self._fade_left = self._volume, 0
        if self._output is None:
            from ecs_dino.audio.device import Output

            self._output = Output(self._source._recording)
        level = self._heard * self._source.volume * getattr(mixer, self._source._group)
        level *= 0 if mixer.muted else mixer.volume
        self._output.update(level, self.pitch, loop=self.loop, paused=self._is_paused)
        if self._output.has_ended or (self._is_stopped and not self._fade_left):
            self._end()

    def _end(self) -> None:
        self._is_stopped = True
        if self._output is not None:
            self._output.close()
            self._output = None
        if self in mixer._voices:
            mixer._voices.remove(self)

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
        self._is_open = False
        self._voices: list[Voice] = []  # The oldest first.
        self._track: Voice | None = None

    def __setattr__(self, name: str, value: Any) -> None:
        is_volume = name in ("volume", "sound_volume", "music_volume")
        super().__setattr__(name, fraction(f"mixer.{name}", value) if is_volume else value)

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def _open(self) -> None:
        """Start the device now, so that the first sound does not stall the game."""
        import ecs_dino.audio.device  # noqa: F401

        self._is_open = True

    def _close(self) -> None:
        self._is_open = False
        for voice in list(self._voices):
            voice._end()

    def _advance(self, seconds: float) -> None:
        """The window calls this on every frame."""
        for voice in list(self._voices):
            voice._advance(seconds)

    def _start_sound(self, voice: Voice) -> None:
        if not voice.loop and (self.muted or not self._is_open):
            voice._end()
            return
        sounds = [each for each in self._voices if each._source._group == "sound_volume"]
        if len(sounds) >= _MAX_VOICES:
            min(sounds, key=lambda each: each.loop)._end()  # The oldest, but loops last.
        self._start(voice)

    def _start_music(self, voice: Voice, fade: float) -> None:
        if self._track is not None:
            self._track.stop(fade)
        self._track = voice
        self._start(voice)

    def _start(self, voice: Voice) -> None:
        self._voices.append(voice)
        if self._is_open:
            voice._advance(0)


mixer = Mixer()
