"""Media as users really have it, where it enters: hemhaw.audio. test_detect.py checks the fillers found in it."""

import contextlib
import io
import os
import random
import struct
import subprocess
import sys
import threading
import tracemalloc
import wave
from pathlib import Path

import av
import numpy as np
import pytest

import hemhaw
from hemhaw.audio.decode import RATE, read_blocks, read_mono, seconds_in
from hemhaw.audio.utterances import read_utterances, recording_blocks
from hemhaw.corpora.recordings import media_duration
from hemhaw.errors import HemhawError
from hemhaw.formats.datadir import DataDir, Utterance

HEMHAW = Path(sys.executable).with_name("hemhaw")
TIME = np.arange(3 * RATE) / RATE
SOUND = (0.5 * np.sin(2 * np.pi * (200 + 100 * TIME) * TIME) * (TIME > 1)).astype(np.float32)
PCM = (SOUND * 32767).astype("<i2").tobytes()


def encoded(format, codec="pcm_s16le", samples=SOUND, rate=RATE, video=False, bit_rate=0, **options):
    file = io.BytesIO()
    with av.open(file, "w", format, container_options=options) as container:
        picture = container.add_stream("mpeg4", 1, width=16, height=16) if video else None
        stream = container.add_stream(codec, rate, layout="mono", bit_rate=bit_rate)
        frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
        frame.sample_rate, frame.pts = RATE, 0
        container.mux(stream.encode(frame) + stream.encode(None))
        if picture:
            container.mux(picture.encode(av.VideoFrame(16, 16)) + picture.encode(None))
    return file.getvalue()


def wav(promised, data=PCM, rate=RATE, channels=1):
    """With a header that promises so many bytes of samples."""
    layout = struct.pack("<HHIIHH", 1, channels, rate, 2 * rate * channels, 2 * channels, 16)
    sizes = min(promised + 36, 2**32 - 1), promised
    return struct.pack("<4sI8sI16s4sI", b"RIFF", sizes[0], b"WAVEfmt ", 16, layout, b"data", sizes[1]) + data


def sphere():
    fields = f"sample_count -i {len(SOUND)}\nchannel_count -i 1\nsample_rate -i 16000\nsample_n_bytes -i 2\n"
    return f"NIST_1A\n   1024\n{fields}sample_byte_format -s2 01\nend_head\n".encode().ljust(1024) + PCM


FILES = {
    "a.wav": lambda: encoded("wav"),
    "rf64.wav": lambda: encoded("wav", rf64="always"),
    "a.w64": lambda: encoded("w64"),
    "a.aiff": lambda: encoded("aiff", "pcm_s16be"),
    "a.au": lambda: encoded("au", "pcm_s16be"),
    "a.sph": sphere,
    "a.flac": lambda: encoded("flac", "flac"),
    "a.mp3": lambda: encoded("mp3", "libmp3lame"),
    "a.opus": lambda: encoded("opus", "libopus"),
    "a.webm": lambda: encoded("webm", "libopus"),
    "a.m4a": lambda: encoded("mp4", "aac"),
    "video.mp4": lambda: encoded("mp4", "aac", rate=48000, video=True),
}


def save(folder, data, name="a.wav"):
    (folder / name).write_bytes(data)
    return folder / name


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_sound_at_its_time_and_a_cut_is_noticed(tmp_path, name, caplog):
    data = FILES[name]()
    samples = read_mono(path := save(tmp_path, data, name))
    assert np.corrcoef(samples[: len(SOUND)], SOUND)[0, 1] > 0.95
    assert media_duration(path) == pytest.approx(3, abs=0.1)
    assert not caplog.text
    with pytest.raises(HemhawError, match=f"{name}: .*cut short"):
        read_mono(save(tmp_path, data[: len(data) // 2], name))


@pytest.mark.parametrize("promised", [0, 3200, 0x7FFFF000, 0x80000000, 0xFFFFFFFF])
def test_a_wav_without_its_true_length_is_read_to_the_end(tmp_path, promised):
    path = save(tmp_path, wav(promised))
    assert seconds_in(read_blocks(path)) == seconds_in(recording_blocks("r", f"cat '{path}' |")) == 3
    assert hemhaw.cut(path, tmp_path / "out.wav", cuts=[hemhaw.Edit(0.5, 1, "cut")]).duration == 3
    assert seconds_in(read_blocks(tmp_path / "out.wav")) == 2.5


def test_a_tag_after_a_wav_is_not_sound(tmp_path):
    assert seconds_in(read_blocks(save(tmp_path, wav(len(PCM)) + b"ID3\3" + bytes(9000)))) == 3


def test_a_named_pipe_is_read_to_the_end_but_not_twice(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.wav")
    with pytest.raises(HemhawError, match="is a pipe"):
        hemhaw.report(pipe, tmp_path / "a.html")
    threading.Thread(target=pipe.write_bytes, args=[wav(0xFFFFFFFF)], daemon=True).start()
    assert seconds_in(read_blocks(pipe)) == 3


def test_a_command_may_give_a_format_that_needs_seeking(tmp_path):
    path = save(tmp_path, FILES["a.m4a"]())
    assert seconds_in(recording_blocks("r", f"cat '{path}' |")) == seconds_in(read_blocks(path))


def test_mp3_files_joined_end_to_end_are_read_with_a_warning(tmp_path, caplog):
    path = save(tmp_path, FILES["a.mp3"]() * 2, "a.mp3")
    assert hemhaw.cut(path, tmp_path / "out.wav", cuts=[]).duration == pytest.approx(6, abs=0.3)
    assert seconds_in(read_blocks(tmp_path / "out.wav")) == pytest.approx(6, abs=0.3)
    assert "a.mp3: skipped damaged packets (1, from 3." in caplog.text


def test_sound_that_is_lost_inside_a_file_is_reported(tmp_path, caplog):
    data = encoded("opus", "libopus", np.tile(SOUND, 2))
    middle = len(data) // 2
    read_mono(save(tmp_path, data[:middle] + bytes(99) + data[middle + 99 :], "a.opus"))
    assert "a.opus: the sound has 1.0 s of gaps" in caplog.text


@pytest.mark.parametrize(("rate", "channels"), [(1, 1), (10**6, 1), (RATE, 100)])
def test_absurd_rates_and_channels_are_refused(tmp_path, rate, channels):
    with pytest.raises(HemhawError, match=r"a\.wav: .*the limits are"):
        read_mono(save(tmp_path, wav(len(PCM), rate=rate, channels=channels)))


@pytest.mark.parametrize("function", [hemhaw.detect, hemhaw.cut, hemhaw.report])
def test_a_missing_file_is_our_error(tmp_path, function):
    with pytest.raises(HemhawError, match=r"gone\.wav"):
        function(tmp_path / "gone.wav")


@pytest.mark.parametrize("rounds", [10, pytest.param(200, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", FILES)
def test_damaged_headers_give_samples_or_our_error(tmp_path, name, rounds):
    rng, whole = random.Random(rounds), FILES[name]()
    for _ in range(rounds):
        data = bytearray(whole[: rng.choice([rng.randrange(1, 200), None, None])])
        for _ in range(3):
            data[rng.randrange(min(len(data), 120))] = rng.choice([0, 1, 127, 255])
        with contextlib.suppress(HemhawError):
            assert np.isfinite(read_mono(save(tmp_path, data, name))).all()


def test_names_are_only_names_for_every_command(tmp_path):
    names = ["-v", 'a, "é" JOB', "$(touch x) |", "=1+1", "<b>"]
    for name in names:
        save(tmp_path, wav(len(PCM)), f"{name}.wav")
    command = [HEMHAW, "report", "-o", "a.html", "--csv", "a.csv", "--", *(f"{name}.wav" for name in names)]
    subprocess.run(command, cwd=tmp_path, check=True)
    rows = (tmp_path / "a.csv").read_text(encoding="utf-8").splitlines()[1:]
    assert [row.partition(",3.0,")[0] for row in rows] == ["'-v", '"a,_""é""_JOB"', "$(touch_x)_|", "'=1+1", "<b>"]
    assert "<b>" not in (tmp_path / "a.html").read_text(encoding="utf-8").partition("<script")[0]
    assert not (tmp_path / "x").exists()


def test_channels_in_opposite_phase_do_not_cancel_in_the_recipe(tmp_path):
    mono = np.frombuffer(PCM, "<i2")
    path = save(tmp_path, wav(2 * len(PCM), np.column_stack([mono, -mono]).tobytes(), channels=2))
    data = DataDir({"u": Utterance("u", "s", "r", 1.5, 2.0)}, {"r": str(path)})
    [(_, samples)] = read_utterances(data, ["u"])
    np.testing.assert_allclose(samples, SOUND[24000:32000], atol=1e-4)


def test_the_segments_of_a_long_recording_do_not_hold_it_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr("hemhaw.audio.utterances.HELD_BYTES", 2**20)
    path = save(tmp_path, wav(200 * len(PCM), 200 * PCM))
    utterances = {f"u{n}": Utterance(f"u{n}", "s", "r", 3.0 * n, 3.0 * n + 3) for n in (199, 0, 70)}
    tracemalloc.start()
    read = [samples for _, samples in read_utterances(DataDir(utterances, {"r": f"cat '{path}' |"}), utterances)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_allclose(read, [SOUND] * 3, atol=1e-4)
    assert peak < path.stat().st_size / 3


@pytest.mark.slow
def test_ten_hours_take_the_memory_of_ten_minutes(tmp_path, talk):
    """Also, no stretch is skipped: the speech at the very end has its fillers at the right times."""
    spoken = (np.pad(talk[0], (0, 20 * RATE - len(talk[0]))) * 30000).astype("<i2").tobytes()
    program = "import sys, resource, hemhaw; found = hemhaw.detect(sys.argv[1])"
    program += "; print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, *(one.start for one in found))"
    results = []
    for minutes in (10, 600):
        with wave.open(str(tmp_path / "a.wav"), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            for _ in range(minutes):
                file.writeframes(bytes(80 * RATE) + spoken)
        memory, *starts = subprocess.check_output([sys.executable, "-c", program, tmp_path / "a.wav"]).split()
        results.append((int(memory), np.reshape([float(start) % 60 for start in starts], (minutes, -1))))
    (tmp_path / "a.wav").unlink()
    (short_memory, expected), (long_memory, found) = results
    assert expected.size
    np.testing.assert_allclose(found, np.tile(expected[-1], (600, 1)), atol=0.1)
    assert long_memory < 1.15 * short_memory


@pytest.mark.parametrize("bit_rates", [(64000, 128000), (128000, 64000), (32000, 160000, 64000)])
def test_mp3_files_of_different_bit_rates_are_read_to_the_end(tmp_path, bit_rates):
    parts = [encoded("mp3", "libmp3lame", np.tile(SOUND, 3), bit_rate=rate) for rate in bit_rates]
    assert seconds_in(read_blocks(save(tmp_path, b"".join(parts), "a.mp3"))) == pytest.approx(9 * len(parts), abs=0.4)
