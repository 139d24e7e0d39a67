"""What the mixer gives to the device. Here the test asks for the samples, as a device would."""

import mutagen
import numpy as np
import pytest
import soundfile
from listening import RATE, Listener, hear

from ecs_dino.audio import Music, Sound, device, mixer

LEVEL = 0.5  # Of every sample in `wav`.


@pytest.fixture
def wav(tmp_path):
    soundfile.write(tmp_path / "beep.wav", np.full((160_000, 2), LEVEL), 8000)
    return tmp_path / "beep.wav"


@pytest.fixture(autouse=True)
def clean_mixer(monkeypatch):
    monkeypatch.setattr(device, "Stream", Listener)
    mixer._close()
    yield
    mixer._close()
    mixer.muted = False


@pytest.fixture
def opened():
    mixer._open("test")


def gain_after(seconds):
    return pytest.approx(hear(seconds)[-1, 0] / LEVEL, abs=1e-3)


def test_each_volume_reaches_what_is_already_playing(opened, wav):
    sound, _ = Sound(wav, volume=0.5).play(volume=0.5), Music(wav, volume=0.5).play()
    assert gain_after(0.02) == 0.25 + 0.5
    mixer.volume, mixer.sound_volume, mixer.music_volume = 0.5, 0.8, 0.25
    assert gain_after(0.02) == 0.1 + 0.0625
    mixer.muted = True
    assert gain_after(0.02) == 0
    mixer.muted = False
    sound.stop()
    assert gain_after(0.02) == 0.0625


def test_a_voice_fades_in_and_out(opened, wav):
    voice = Sound(wav).play(0.8, pitch=0.5, fade=2)
    assert gain_after(0.5) == 0.2
    assert gain_after(2) == 0.8
    voice.stop(fade=1)
    voice.volume = 1  # Too late.
    assert gain_after(0.25) == 0.6
    assert not voice.playing
    assert (gain_after(0.76), mixer._voices) == (0, [])


def test_music_cross_fades_and_pauses(opened, wav):
    old, new = Music(wav, volume=0.5), Music(wav)
    old.play()
    coming = new.play(fade=4)
    assert gain_after(1) == 0.5 * 0.75 + 0.25
    old.stop()  # It is not the current track.
    new.pause()
    assert gain_after(1) == 0.5 * 0.5
    assert (new.playing, old.playing) == (False, False)
    new.resume()
    assert gain_after(2.01) == 3.02 / 4  # It had 0.01 s to fall silent in.
    assert (new.playing, mixer._voices) == (True, [coming])


@pytest.mark.parametrize("change", ["stop", "pause", "mute", "volume"])
def test_no_change_of_loudness_clicks(opened, wav, change):
    voice = Sound(wav).play()
    before = hear(0.02)[-10:]
    {
        "stop": voice.stop,
        "pause": voice.pause,
        "mute": lambda: setattr(mixer, "muted", True),
        "volume": lambda: setattr(voice, "volume", 0),
    }[change]()
    heard = np.concatenate([before, hear(0.02)])[:, 0]
    assert heard[-1] == 0
    assert abs(np.diff(heard)).max() == pytest.approx(LEVEL / 480, rel=0.01)


@pytest.mark.parametrize("kind", [Sound, Music])
@pytest.mark.parametrize(
    ("rate", "pitch", "frames"),
    [(8000, 1, 480), (22_050, 0.5, 100), (44_100, 3, 1200), (192_000, 1.5, 480)],
)
def test_any_rate_and_pitch_give_the_right_wave_on_each_side(
    opened, tmp_path, kind, rate, pitch, frames
):
    def waves(times):
        return 0.5 * np.sin(2 * np.pi * np.outer(times, [200, 310]))

    soundfile.write(tmp_path / "waves.wav", waves(np.arange(rate) / rate), rate)
    voice = kind(tmp_path / "waves.wav").play(loop=True)
    voice.pitch = pitch
    heard = hear(2.5, frames)  # It wraps at least once.
    np.testing.assert_allclose(
        heard[20:], waves(np.arange(20, len(heard)) * pitch / RATE), atol=5e-4
    )


def test_a_new_pitch_replaces_the_last(opened):
    voice = Sound.from_samples(np.sin(2 * np.pi * np.arange(441) / 441)).play(loop=True)
    for voice.pitch in (1.5, 1.25, 4):
        assert abs(np.fft.rfft(hear(1)[:, 0])).argmax() == 100 * voice.pitch


@pytest.mark.parametrize("kind", [Sound, Music])
@pytest.mark.parametrize("length", [1000, 16_384, 20_000])
def test_a_loop_has_no_gap_plays_to_its_end_and_mono_goes_out_as_stereo(
    opened, tmp_path, kind, length
):
    ramp = np.arange(1, length + 1, dtype=np.int16)
    soundfile.write(tmp_path / "ramp.flac", ramp, RATE)
    voice = kind(tmp_path / "ramp.flac").play(loop=True)
    heard = hear(2.5 * length / RATE, length // 2)
    assert voice.playing
    voice.loop = False
    heard = np.concatenate([heard, hear(1.5 * length / RATE, length // 2)])
    wanted = np.pad(np.tile(ramp, 3), (0, length))
    np.testing.assert_allclose(heard * 32767, np.stack([wanted, wanted], 1), atol=1.01)
    assert (voice.playing, mixer._voices) == (False, [])


def test_a_track_waits_for_a_slow_disk_and_loses_nothing(opened, tmp_path):
    soundfile.write(tmp_path / "ramp.wav", ramp := np.arange(960, dtype=np.int16), RATE)
    Music(tmp_path / "ramp.wav").play()
    assert not mixer._stream.mix(480).any()
    np.testing.assert_allclose(hear(0.02)[:, 0] * 32767, ramp, atol=0.1)


def test_before_the_window_opens_loops_and_music_wait(wav):
    shot, hum, stopped = Sound(wav).play(), Sound(wav).play(loop=True), Sound(wav).play(loop=True)
    track = Music(wav).play(fade=2)
    stopped.stop(fade=1)
    assert [voice.playing for voice in (shot, hum, stopped, track)] == [False, True, False, True]
    mixer._open("test")
    assert gain_after(1) == 1 + 0.5
    assert mixer._voices == [hum, track]
    mixer._close()
    assert (hum.playing, track.playing) == (False, False)


def test_with_no_device_voices_go_on_unheard_and_do_not_pile_up(opened, wav):
    shot, track = Sound.tone(440, 0.5).play(), Music(wav).play(fade=4)
    for _ in range(8 + 64):  # They wait for a quarter of a second.
        mixer._advance(1 / 32)
    assert (shot.playing, mixer._voices) == (False, [track])
    assert mixer._stream.mix(48)[-1, 0] / LEVEL == pytest.approx(2 / 4, abs=1e-3)


def test_one_long_frame_skips_no_sound(opened, wav):
    Sound(wav).play(fade=1)
    mixer._advance(5)
    assert gain_after(0.1) == 0.1


def test_a_track_that_fails_while_it_plays_ends_with_a_warning(opened, wav):
    music = Music(wav)
    Sound(wav).play(0.5)
    wav.write_bytes(b"gone")
    music.play()
    with pytest.warns(UserWarning, match=r"Cannot read the music .*beep\.wav"):
        assert gain_after(0.02) == 0.5
    assert not music.playing


def test_the_oldest_voice_makes_way_but_not_a_loop_or_the_music(opened, wav):
    sound = Sound(wav)
    track, hum, *shots = (
        Music(wav).play(),
        sound.play(loop=True),
        *(sound.play() for _ in range(49)),
    )
    assert (sound.plays, mixer._voices) == (50, [track, hum, *shots[-31:]])


def test_a_sound_from_a_save_plays_in_any_layout_and_a_bad_one_is_refused(opened):
    samples = np.full((2, 960), 16_384, np.int16).T
    Sound._from_save(samples, RATE, 0.5).play()
    assert gain_after(0.01) == 0.5
    for bad, rate in [(samples[:0], RATE), (samples[:, :0], RATE), (samples, 0)]:
        with pytest.raises(ValueError, match=r"Sound cannot be|rate must be"):
            Sound._from_save(bad, rate, 1)


def test_a_bad_argument_changes_nothing(wav):
    music = Music(wav)
    voice = music.play()
    for wrong in (
        lambda: music.play(fade=-1),
        lambda: voice.fade(2, 1),
        lambda: voice.stop(np.nan),
    ):
        with pytest.raises(ValueError, match=r"(fade|volume) must be"):
            wrong()
    assert (voice.playing, voice.volume) == (True, 1)


@pytest.mark.parametrize(("pan", "gains"), [(-1, (1, 0)), (-0.25, (1, 0.75)), (0.5, (0.5, 1))])
def test_a_pan_turns_one_side_down_and_slides_there(opened, wav, pan, gains):
    voice = Sound(wav).play(pan=pan)
    assert hear(0.02)[-1] / LEVEL == pytest.approx(gains, abs=1e-3)
    voice.pan = -pan
    heard = hear(0.02)
    assert heard[-1] / LEVEL == pytest.approx(gains[::-1], abs=1e-3)
    assert abs(np.diff(heard, axis=0)).max() < 1.01 * 2 * LEVEL / 480
    with pytest.raises(ValueError, match="pan must be from -1 to 1"):
        voice.pan = 2


def write_track(path, subtype, comments):
    """Two seconds of a rising note. Returns what it decodes to."""
    soundfile.write(path, 0.5 * np.sin(np.linspace(0, 70, 2 * RATE) ** 2), RATE, subtype)
    tagged = mutagen.File(path)
    tagged.update({name: str(value) for name, value in comments.items()})
    tagged.save()
    return soundfile.read(path)[0]


@pytest.mark.parametrize(
    ("name", "subtype"), [("a.ogg", "VORBIS"), ("a.ogg", "OPUS"), ("a.flac", None)]
)
@pytest.mark.parametrize(
    ("comments", "start", "end"),
    [
        ({"LOOPSTART": 20_001, "LOOPLENGTH": 30_000}, 20_001, 50_001),
        ({"LoopStart": 777, "LOOP_END": 2 * 16_384}, 777, 2 * 16_384),
        ({"LOOPSTART": 60_000}, 60_000, 2 * RATE),
        ({"LOOPSTART": 60_000, "LOOPLENGTH": 10**9}, 60_000, 2 * RATE),
    ],
)
def test_music_repeats_between_its_loop_points_and_then_plays_out(
    opened, tmp_path, name, subtype, comments, start, end
):
    track = write_track(tmp_path / name, subtype, comments)
    voice = Music(tmp_path / name).play()
    heard = hear(3)[:, 0]
    voice.loop = False
    heard = np.concatenate([heard, hear(3)[:, 0]])
    passes = (3 * RATE - start) // (end - start)
    wanted = np.concatenate(
        [track[:end], *[track[start:end]] * passes, track[end:], np.zeros(3 * RATE)]
    )
    assert abs(heard - wanted[: len(heard)]).max() < 1e-4
    assert not voice.playing


@pytest.mark.parametrize(
    "comments", [{"LOOPSTART": "0:01"}, {"LOOPSTART": 9000, "LOOPEND": 50}, {"LOOPSTART": -5}]
)
def test_loop_points_that_make_no_sense_are_named_and_the_whole_track_loops(
    opened, tmp_path, comments
):
    track = write_track(tmp_path / "a.ogg", "VORBIS", comments)
    with pytest.warns(UserWarning, match=r"a\.ogg loops as a whole"):
        Music(tmp_path / "a.ogg").play()
    assert abs(hear(4)[:, 0] - np.tile(track, 2)).max() < 1e-4
