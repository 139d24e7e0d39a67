"""The one stream to the system's sound. Every call that may wait is made in a thread of its own."""

import atexit
import contextlib
import os
import sys
import threading
from collections.abc import Callable, Generator, Iterator
from typing import Any

import miniaudio

from ecs_dino.jit.records import Array

__all__ = ["Stream"]

_PERIOD_MS, _PERIODS = 15, 5  # The device's buffer. Longer lags; shorter crackles in a busy game.
_TICK = 0.02  # Seconds.
_LOST_AFTER = 75  # Ticks in which the device has asked for nothing. Bluetooth wakes in fewer.
_RETRY_AFTER = 50  # Ticks.
_EXIT_WAIT = 0.3  # Seconds. A server that hangs must not keep the program alive.


class Stream:
    """Stereo sound, on whatever device there is now or comes later.

    Args:
        name: For the desktop's mixer.
        rate: In Hz.
        mix: Gives that many (left, right) float32 frames. It is called in the device's thread.
        prepare: Is called many times a second, in another thread, for work that may be slow.
    """

    def __init__(
        self, name: str, rate: int, mix: Callable[[int], Array], prepare: Callable[[], None]
    ) -> None:
        self._name, self._rate, self._mix, self._prepare = name, rate, mix, prepare
        # miniaudio would ask PulseAudio to buffer only one period.
        os.environ.setdefault("PULSE_LATENCY_MSEC", str(_PERIOD_MS * _PERIODS))
        self._idle_ticks = 0
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_open, name="ecs_dino sound", daemon=True)
        self._thread.start()
        atexit.register(self._finish)

    def close(self) -> None:
        """It does not wait for the device."""
        self._closing.set()

    def _finish(self) -> None:
        self.close()
        self._thread.join(_EXIT_WAIT)

    def _keep_open(self) -> None:
        backends = _backends()
        while not self._closing.is_set():
            # The others get one chance: ALSA would take the card from a server that is restarting.
            to_try, backends = backends, backends[:1]
            for backend in to_try:
                with contextlib.suppress(miniaudio.MiniaudioError), self._device(backend) as device:
                    backends = [backend]
                    self._play_until_lost(device)
                    break
            else:
                self._closing.wait(_RETRY_AFTER * _TICK)
        atexit.unregister(self._finish)

    @contextlib.contextmanager
    def _device(self, backend: Any) -> Iterator[Any]:
        # One that fails to open is closed too. It has a connection to the server by then, which the
        # garbage collector would end much later, and in the game's thread.
        with miniaudio.PlaybackDevice.__new__(miniaudio.PlaybackDevice) as device:
            device.__init__(
                miniaudio.SampleFormat.FLOAT32,
                nchannels=2,
                sample_rate=self._rate,
                buffersize_msec=_PERIOD_MS,
                callback_periods=_PERIODS,
                backends=[backend],
                app_name=self._name,
            )
            yield device

    def _play_until_lost(self, device: Any) -> None:
        """Not every backend reports a loss, but each stops asking for sound."""
        next(frames := self._frames())
        device.start(frames)
        self._idle_ticks = 0
        while self._idle_ticks < _LOST_AFTER and not self._closing.wait(_TICK):
            self._idle_ticks += 1
            self._prepare()

    def _frames(self) -> Generator[Array | bytes, int, None]:
        count = yield b""
        while True:
            self._idle_ticks = 0
            count = yield b"" if self._closing.is_set() else self._mix(count)


def _backends() -> list[Any]:
    """The best first. PipeWire answers as PulseAudio."""
    names = {"win32": ["WASAPI", "DSOUND"], "darwin": ["COREAUDIO"]}.get(sys.platform)
    if names is None:  # With no card, ALSA would print a page of errors.
        names = ["PULSEAUDIO", "ALSA"] if os.path.isdir("/dev/snd") else ["PULSEAUDIO"]
    return [miniaudio.Backend[name] for name in names]
