import wave

import numpy as np
import pytest

from ecs_dino.audio import RATE, Music, Sound, mixer
from ecs_dino.graphics import context


@pytest.fixture
def wav(tmp_path):
    with wave.open(str(tmp_path / "beep.wav"), "wb") as file:
        file.setparams((2, 2, 22_050, 0, "NONE", ""))
        file.writeframes(bytes(4 * 22_050))
    return tmp_path / "beep.wav"


@pytest.fixture
def open_mixer(gl):
    context.window()
    import pyglet

    pyglet.options.audio = ("silent",)
    mixer._open()
    yield mixer
    mixer._close()
    mixer.volume, mixer.music_volume, mixer.muted = 1, 1, False


@pytest.mark.parametrize("shape", ["square", "sine", "triangle", "saw"])
def test_a_tone_has_its_pitch_and_length(shape):
    samples = Sound.tone(440, 1, shape)._samples
    assert len(samples) == RATE
    assert np.abs(np.fft.rfft(samples)).argmax() == 440


def test_volume_and_mute_reach_what_is_already_playing(open_mixer, wav):
    music = Music(wav, volume=0.5)
    music.play()
    Sound(wav, volume=0.5).play(volume=0.5)
    players = mixer._voices[0][0], mixer._music_player
    mixer.volume, mixer.music_volume = 0.5, 0.25
    assert [player.volume for player in players] == [0.125, 0.0625]
    assert all(player.playing for player in players)
    mixer.muted = True
    assert [player.volume for player in players] == [0, 0]
    music.stop()
    assert not music.playing


def test_voices_are_capped(open_mixer):
    sound = Sound.tone(440, 1) + Sound.tone(880, 1, "noise")
    for _ in range(50):
        sound.play()
    assert (sound.plays, len(mixer._voices)) == (50, 32)
    assert mixer._voices[0][0].source.duration == 2


@pytest.mark.parametrize("kind", [Sound, Music])
def test_a_missing_or_damaged_file_is_named_at_once(wav, kind):
    with pytest.raises(FileNotFoundError, match=r"Did you mean 'beep\.wav'"):
        kind(wav.with_name("bepe.wav"))
    for damaged in (wav.read_bytes()[:20], b"text", b""):
        wav.write_bytes(damaged)
        with pytest.raises(ValueError, match=r"Cannot read .*beep\.wav"):
            kind(wav)


def test_a_tone_with_swapped_arguments_is_refused():
    with pytest.raises(ValueError, match="frequency comes first"):
        Sound.tone(0.1, 440)
    assert len(Sound.tone(10, 0.5, "noise")._samples) == RATE / 2
