"""The stream to the system: on miniaudio's own silent device, and on a private PulseAudio."""

import gc
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time

import miniaudio
import numpy as np
import pytest

from ecs_dino.audio import Sound, device, mixer

HUM = Sound.from_samples(0.5 * np.sin(2 * np.pi * np.arange(100) / 100))  # 441 Hz.


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        mixer._advance(0.01)
        time.sleep(0.01)
    return result


@pytest.fixture(autouse=True)
def closed_afterwards(monkeypatch):
    monkeypatch.setattr(device, "_RETRY_AFTER", 2)
    yield
    stream = mixer._stream
    mixer._close()
    if stream is not None:
        stream._thread.join(60)
        assert not stream._thread.is_alive()


@pytest.fixture
def silent(monkeypatch):
    """A device that opens while it `is_plugged_in`, and only once it `answers`."""

    class Silent(miniaudio.PlaybackDevice):
        is_plugged_in, answers, tried, opened = True, threading.Event(), [], []

        def __init__(self, *arguments, backends, **options):
            super().__init__(*arguments, backends=[miniaudio.Backend.NULL], **options)
            self.tried.extend(backends)
            assert self.answers.wait(60)
            if not self.is_plugged_in:
                raise miniaudio.MiniaudioError("failed to init device")
            self.opened.append(self)

    Silent.answers.set()
    monkeypatch.setattr(miniaudio, "PlaybackDevice", Silent)
    monkeypatch.setattr(device, "_backends", lambda: ["best", "other"])
    return Silent


def test_a_device_that_stops_asking_is_replaced_when_there_is_one_again(silent):
    mixer._open("test")
    voice = HUM.play(loop=True)
    [first] = wait_for(lambda: [each for each in silent.opened if each.running])
    silent.is_plugged_in = False
    first.stop()
    wait_for(lambda: len(silent.tried) > 3)
    silent.is_plugged_in = True
    wait_for(lambda: silent.opened[-1].running)
    before = voice._time
    wait_for(lambda: mixer._unheard_for < 0.1 and voice._time > before)
    assert (voice.playing, set(silent.tried)) == (True, {"best"})


def test_the_other_backends_are_tried_once(silent):
    silent.is_plugged_in = False
    mixer._open("test")
    wait_for(lambda: len(silent.tried) >= 4)
    assert silent.tried[:4] == ["best", "other", "best", "best"]


def test_nothing_waits_for_a_device_that_hangs(silent):
    silent.answers.clear()
    mixer._open("test")
    wait_for(lambda: silent.tried)
    shot, stream = HUM.play(), mixer._stream
    wait_for(lambda: not shot.playing)
    mixer._close()
    assert silent.opened == []
    silent.answers.set()
    stream._thread.join(60)
    assert not silent.opened[0].running


class Server:
    SINK = "module-null-sink", "sink_name=speakers", "rate=48000", "norewinds=1"

    def __init__(self, folder):
        self.folder = folder

    def start(self, *, has_sink=True):
        command = ["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", "--realtime=no"]
        command += ["--high-priority=no", "-L", "module-stream-restore"]
        command += ["-L", " ".join(self.SINK)] * has_sink
        command += ["-L", f"module-native-protocol-unix auth-anonymous=1 socket={self.folder}/s"]
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        wait_for(lambda: not subprocess.run(["pactl", "info"], capture_output=True).returncode)

    def stop(self, how=signal.SIGKILL):
        self.process.send_signal(how)
        self.process.wait()

    def do(self, *words):
        return subprocess.check_output(["pactl", *map(str, words)], text=True, timeout=60)

    def listed(self, kind):
        return json.loads(self.do("--format=json", "list", kind))

    def wait_for_hum(self, level):
        """Until a tenth of a second out of the sink is 441 Hz, at that level."""

        def is_heard():
            left = np.frombuffer(recorder.stdout.read(8 * 4800), np.float32)[::2]
            is_in_tune = abs(np.fft.rfft(left)).argmax() == 44
            return is_in_tune and left.std() * 2**0.5 == pytest.approx(level, rel=0.02)

        command = ["parec", "-d", "speakers.monitor", "--format=float32le", "--rate=48000"]
        with subprocess.Popen([*command, "--latency-msec=50"], stdout=subprocess.PIPE) as recorder:
            try:
                wait_for(is_heard)
            finally:
                recorder.kill()


@pytest.fixture
def server(monkeypatch):
    if sys.platform != "linux" or not all(map(shutil.which, ["pulseaudio", "pactl", "parec"])):
        pytest.skip("a real sound server needs pulseaudio and pulseaudio-utils")
    with tempfile.TemporaryDirectory() as folder:  # A socket's path has to be short.
        for name in ("HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"):
            monkeypatch.setenv(name, folder)
        monkeypatch.setenv("PULSE_SERVER", f"unix:{folder}/s")
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={folder}/none")
        monkeypatch.delenv("DISPLAY", raising=False)
        monkeypatch.setattr(device, "_backends", lambda: [miniaudio.Backend.PULSEAUDIO])
        yield (server := Server(folder))
        server.stop()


def test_the_desktops_mixer_has_one_stream_and_the_next_sound_obeys_it(server):
    server.start()
    mixer._open("Coins")
    voices = [HUM.play(volume, loop=True) for volume in (1, 0, 0)]
    server.wait_for_hum(0.5)
    [stream] = server.listed("sink-inputs")
    assert stream["properties"]["application.name"] == "Coins"
    server.do("set-sink-input-volume", stream["index"], "50%")
    for voice in voices:
        voice.stop()
    HUM.play(0.8, loop=True)
    server.wait_for_hum(0.5 * 0.8 * 0.5**3)  # PulseAudio's volumes are cubic.


def test_the_server_holds_enough_sound_for_two_slow_frames(server, monkeypatch):
    monkeypatch.delenv("PULSE_LATENCY_MSEC", raising=False)
    server.start()
    mixer._open("Coins")
    wait_for(lambda: any(s["buffer_latency_usec"] > 2e6 / 60 for s in server.listed("sink-inputs")))


@pytest.mark.parametrize("how", ["SIGTERM", "SIGKILL"])
def test_sound_comes_with_a_late_server_and_back_after_a_restart(server, how):
    mixer._open("Coins")
    HUM.play(loop=True)
    server.start()
    server.wait_for_hum(0.5)
    server.stop(getattr(signal, how))
    shot = HUM.play()
    wait_for(lambda: not shot.playing)
    server.start()
    server.wait_for_hum(0.5)
    assert len(server.listed("sink-inputs")) == 1


def test_play_does_not_wait_for_a_frozen_server(server):
    server.start()
    mixer._open("Coins")
    HUM.play(loop=True)
    server.wait_for_hum(0.5)
    os.kill(server.process.pid, signal.SIGSTOP)
    shot = Sound.tone(100, 2).play()
    wait_for(lambda: not shot.playing)
    os.kill(server.process.pid, signal.SIGCONT)
    server.wait_for_hum(0.5)


def test_sound_comes_back_to_a_replugged_device_and_leaves_no_connections(server):
    server.start(has_sink=False)
    gc.disable()
    try:
        mixer._open("Coins")
        HUM.play(loop=True)
        for _ in range(2):
            newest = server.listed("clients")[-1]["index"]
            wait_for(lambda: server.listed("clients")[-1]["index"] > newest + 60)  # noqa: B023
            assert len(server.listed("clients")) <= 3
            sink = server.do("load-module", *server.SINK)
            server.wait_for_hum(0.5)
            server.do("unload-module", sink.strip())
    finally:
        gc.enable()
