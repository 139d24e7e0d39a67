"""Every format gives back the tone that it was made from, and a bad file is refused by name."""

import struct

import numpy as np
import pytest
import soundfile

from ecs_dino.audio import RATE, Music, Sound

# Two seconds at 48 kHz: 440 Hz on the left, and 660 Hz on the right.
TONE = np.sin(2 * np.pi * np.arange(96_000)[:, None] / 48_000 * [440, 660]) / 2
each_kind = pytest.mark.parametrize("kind", [Sound, Music])


def decoded(source):
    return np.concatenate(list(source._recording.blocks(0))) / 32767


def wav(data, bits=16, tag=1, channels=2, rate=48_000, extensible=False, size=None):
    """Made by hand, so that the decoder is not checked against itself."""
    width = channels * bits // 8
    form = struct.pack("<HIIHH", channels, rate, rate * width, width, bits)
    if extensible:
        form += struct.pack("<HHIH", 22, bits, 3, tag) + bytes.fromhex(
            "000000001000800000aa00389b71"
        )
    form = struct.pack("<H", 0xFFFE if extensible else tag) + form
    size = len(data) if size is None else size
    body = b"WAVEfmt " + struct.pack("<I", len(form)) + form + b"data" + struct.pack("<I", size)
    return b"RIFF" + struct.pack("<I", len(body) + size) + body + data


@each_kind
@pytest.mark.parametrize("extensible", [False, True])
@pytest.mark.parametrize(
    ("bits", "tag", "data"),
    [
        (8, 1, np.rint(TONE * 128 + 128).astype("u1")),
        (16, 1, np.rint(TONE * 2**15).astype("<i2")),
        (24, 1, np.rint(TONE * 2**23).astype("<i4").view("u1").reshape(-1, 4)[:, :3]),
        (32, 1, np.rint(TONE * 2**31).astype("<i4")),
        (32, 3, TONE.astype("<f4")),
        (64, 3, TONE.astype("<f8")),
    ],
)
def test_a_wav_of_any_depth_is_its_tone(tmp_path, kind, extensible, bits, tag, data):
    (path := tmp_path / "звук.wav").write_bytes(
        wav(data.tobytes(), bits, tag, extensible=extensible)
    )
    source = kind(path)
    assert source._recording.rate == 48_000
    assert np.abs(decoded(source) - TONE).max() <= 2 / 2 ** min(bits - 1, 15)


@each_kind
@pytest.mark.parametrize(
    ("name", "codec", "error"),
    [
        ("a.flac", None, 1e-4),
        ("a.ogg", "VORBIS", 0.04),
        ("a.ogg", "OPUS", 0.04),
        ("a.mp3", None, 0.04),
    ],
)
def test_a_compressed_file_is_its_tone_with_no_click_between_blocks(
    tmp_path, kind, name, codec, error
):
    soundfile.write(tmp_path / name, TONE, 48_000, codec)
    samples = decoded(kind(tmp_path / name))
    assert samples.shape == TONE.shape
    assert np.abs(samples - TONE)[2000:-2000].max() < error


def test_wild_floats_are_clipped_and_surround_becomes_mono(tmp_path):
    path = tmp_path / "a.wav"
    path.write_bytes(wav(np.array([3, -3, np.nan, np.inf], "<f4").tobytes(), 32, 3, channels=1))
    assert decoded(Sound(path)).tolist() == [[1], [-1], [0], [1]]
    path.write_bytes(wav(np.array([0.6, 0.6, 0, 0, 0, 0], "<f4").tobytes(), 32, 3, channels=6))
    assert decoded(Sound(path)) == pytest.approx(np.array([[0.2]]), abs=1e-4)


@each_kind
@pytest.mark.parametrize("suffix", ["wav", "ogg", "mp3", "flac"])
def test_a_missing_or_damaged_file_is_named_at_once(tmp_path, kind, suffix):
    soundfile.write(path := tmp_path / f"beep.{suffix}", TONE, 48_000)
    with pytest.raises(FileNotFoundError, match=f"Did you mean 'beep.{suffix}'"):
        kind(path.with_stem("bepe"))
    unknown = "not WAV, Ogg, MP3 or FLAC"
    for data, cause in [
        (path.read_bytes()[:30], f"damaged|{unknown}"),
        (b"text" * 9, unknown),
        (b"", unknown),
    ]:
        path.write_bytes(data)
        with pytest.raises(ValueError, match=rf"Cannot read .*beep\.{suffix}: .*({cause})"):
            kind(path)


@each_kind
def test_a_file_that_opens_and_cannot_play_is_refused(tmp_path, kind):
    soundfile.write(flac := tmp_path / "a.flac", TONE, 48_000)
    for data, cause in [
        (flac.read_bytes()[:-5000], "damaged"),
        (wav(b""), "holds no sound"),
        (wav(bytes(40), rate=5), "rate of 5 Hz"),
    ]:
        flac.write_bytes(data)
        with pytest.raises(ValueError, match=rf"a\.flac: .*{cause}"):
            kind(flac)


def test_an_ogg_with_a_hole_is_refused(tmp_path):
    soundfile.write(path := tmp_path / "a.ogg", np.tile(TONE, (3, 1)), 48_000)
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 2] + bytes(100) + data[len(data) // 2 + 100 :])
    with pytest.raises(ValueError, match=r"a\.ogg: part of it is damaged"):
        Sound(path)


def test_a_long_file_is_refused_by_its_header_and_streams_as_music(tmp_path, monkeypatch):
    with (path := tmp_path / "long.wav").open("wb") as file:
        file.write(wav(b"", bits=8, size=60_000_002))
        file.truncate(44 + 60_000_002)
    assert len(next(iter(Music(path)._recording.blocks(0)))) < 48_000
    monkeypatch.delattr(soundfile.SoundFile, "read")
    with pytest.raises(ValueError, match=r"long\.wav: .*60,000,000 samples, got 60,000,002.*Music"):
        Sound(path)
    with pytest.raises(ValueError, match="60,000,000 samples"):
        Sound.from_samples(np.zeros(10**6), rate=1)


@pytest.mark.parametrize("shape", ["square", "sine", "triangle", "saw"])
def test_a_tone_has_its_pitch_and_length(shape):
    samples = decoded(Sound.tone(440, 1, shape))[:, 0]
    assert len(samples) == RATE
    assert np.abs(np.fft.rfft(samples)).argmax() == 440


def test_joined_sounds_keep_their_volumes():
    loud, quiet = Sound.from_samples([0.5]), Sound.from_samples([-0.5])
    quiet.volume = 0.5
    assert decoded(loud + quiet)[:, 0] == pytest.approx([0.5, -0.25], abs=1e-4)


def test_a_tone_with_swapped_arguments_is_refused():
    with pytest.raises(ValueError, match="frequency comes first"):
        Sound.tone(0.1, 440)
    assert len(decoded(Sound.tone(10, 0.5, "noise"))) == RATE / 2
