"""What reaches pyglet's players, on its silent driver."""

import time
from unittest.mock import MagicMock

import numpy as np
import pytest
import soundfile

from ecs_dino.audio import Music, Sound, mixer
from ecs_dino.graphics import context


@pytest.fixture
def wav(tmp_path):
    soundfile.write(tmp_path / "beep.wav", np.zeros((80_000, 2)), 8000)
    return tmp_path / "beep.wav"


@pytest.fixture(autouse=True)
def clean_mixer():
    mixer._close()
    yield
    mixer._close()
    mixer.volume, mixer.sound_volume, mixer.music_volume, mixer.muted = 1, 1, 1, False


@pytest.fixture
def pyglet(gl):
    context.window()
    import pyglet

    pyglet.options.audio = ("silent",)
    return pyglet


@pytest.fixture
def device(pyglet):
    mixer._open()


def player(voice):
    return voice._output._player


def volumes_after(seconds, *voices):
    mixer._advance(seconds)
    return pytest.approx([player(voice).volume for voice in voices])


def test_each_volume_reaches_what_is_already_playing(device, wav):
    voices = Sound(wav, volume=0.5).play(volume=0.5), Music(wav, volume=0.5).play()
    mixer.volume, mixer.sound_volume, mixer.music_volume = 0.5, 0.8, 0.25
    assert volumes_after(0, *voices) == [0.1, 0.0625]
    assert all(player(voice).playing for voice in voices)
    mixer.muted = True
    assert volumes_after(0, *voices) == [0, 0]


def test_a_voice_fades_in_changes_pitch_and_fades_out(device, wav):
    voice = Sound(wav).play(0.8, pitch=0.5, fade=2)
    assert (player(voice).volume, player(voice).pitch) == (0, 0.5)
    assert volumes_after(0.5, voice) == [0.2]
    assert volumes_after(9, voice) == [0.8]
    voice.pitch = 1.5
    voice.stop(fade=1)
    voice.volume = 1  # Too late.
    assert volumes_after(0.25, voice) == [0.6]
    assert (voice.playing, player(voice).pitch) == (False, 1.5)
    sounding = player(voice)
    mixer._advance(0.75)
    assert (sounding.playing, mixer._voices) == (False, [])


def test_music_cross_fades_and_pauses(device, wav):
    old, new = Music(wav), Music(wav)
    leaving, coming = old.play(), new.play(fade=4)
    assert volumes_after(1, leaving, coming) == [0.75, 0.25]
    old.stop()  # It is not the current track.
    new.pause()
    assert volumes_after(1, leaving, coming) == [0.5, 0.25]
    assert not any([new.playing, old.playing, player(coming).playing])
    new.resume()
    assert volumes_after(2, coming) == [0.75]
    assert (new.playing, player(coming).playing, mixer._voices) == (True, True, [coming])


def test_before_the_window_opens_loops_and_music_wait(pyglet, wav):
    shot, hum, stopped = Sound(wav).play(), Sound(wav).play(loop=True), Sound(wav).play(loop=True)
    track = Music(wav).play(fade=2)
    stopped.stop(fade=1)
    assert [voice.playing for voice in (shot, hum, stopped, track)] == [False, True, False, True]
    mixer._open()
    assert volumes_after(1, hum, track) == [1, 0.5]
    assert mixer._voices == [hum, track]


def test_a_voice_ends_by_itself_unless_it_loops(device, pyglet):
    sound = Sound.tone(440, 0.02)
    looping, once = sound.play(loop=True), sound.play()
    for voice in (once, looping):
        assert looping.playing
        voice.loop, deadline = False, time.monotonic() + 30
        while voice.playing:
            assert time.monotonic() < deadline
            time.sleep(0.01)
            pyglet.app.platform_event_loop.dispatch_posted_events()
            mixer._advance(0.01)
    assert mixer._voices == []


def test_a_loop_has_no_gap_and_mono_goes_out_as_stereo(device, tmp_path):
    from ecs_dino.audio.device import Feed

    ramp = np.arange(1000, dtype=np.int16)
    soundfile.write(tmp_path / "ramp.flac", ramp, 8000)
    feed = Feed(Music(tmp_path / "ramp.flac")._recording)
    feed.loop = True
    data = b"".join(feed.get_audio_data(size).data for size in (1200, 8800))
    assert np.frombuffer(data, np.int16).tolist() == np.resize(ramp, 2500).repeat(2).tolist()


def test_a_track_that_fails_while_it_plays_ends_with_a_warning(device, wav):
    music = Music(wav)
    wav.write_bytes(b"gone")
    with pytest.warns(UserWarning, match=r"Cannot read the music .*beep\.wav"):
        voice = music.play()
    mixer._advance(0)
    assert not player(voice).loop


def test_pulseaudio_is_told_to_start_and_gets_each_pitch_as_a_rate(device, wav):
    voice = Sound(wav).play()
    stream = player(voice)._audio_player.stream = MagicMock()
    for pitch, change in [(1.5, voice.pause), (1.25, voice.resume)]:
        voice.pitch = pitch
        change()
        mixer._advance(0)
    stream.trigger.assert_called_once()
    assert [call.args for call in stream.update_sample_rate.call_args_list] == [
        (12_000,),
        (10_000,),
    ]


def test_the_oldest_voice_makes_way_but_not_a_loop_or_the_music(device, wav):
    sound = Sound(wav)
    track, hum, *shots = (
        Music(wav).play(),
        sound.play(loop=True),
        *(sound.play() for _ in range(49)),
    )
    assert (sound.plays, mixer._voices) == (50, [track, hum, *shots[-31:]])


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
