"""hemhaw detect with the shipped model, on the demo's speech as users would really have it."""

import itertools
import json
import shutil
import subprocess
import sys
import wave

import av
import numpy as np
import pytest

import hemhaw
from hemhaw.audio.decode import resample_blocks
from hemhaw.detector.events import Calibration, EventStream
from hemhaw.detector.loading import load_detector
from hemhaw.detector.windows import CHUNK, LIVE_CHUNK
from hemhaw.formats.labels import FORMATS, SUFFIXES, read_labels
from hemhaw.packs import SHIPPED

HEMHAW = [sys.executable, "-c", "from hemhaw.cli.main import main; main()"]


def command(*arguments, **options):
    return subprocess.run(
        [*HEMHAW, "detect", *map(str, arguments)], capture_output=True, text=True, check=False, **options
    )


def save(path, samples, codec="pcm_s16le", rate=16000, format=None):
    samples = np.ascontiguousarray(np.atleast_2d(samples), np.float32)
    layout = "mono" if len(samples) == 1 else "stereo"
    with path.open("wb") as file, av.open(file, "w", format) as container:
        stream = container.add_stream(codec, rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(samples, "fltp", layout)
        frame.sample_rate, frame.pts = 16000, 0
        container.mux(stream.encode(frame) + stream.encode(None))
    return path


@pytest.fixture(scope="module")
def samples(talk):
    return talk[0]


@pytest.fixture(scope="module")
def clean(samples):
    return hemhaw.detect(samples)


def assert_same(found, expected, tolerance=0.08):
    assert expected
    assert len(found) == len(expected)
    np.testing.assert_allclose([one[:2] for one in found], [one[:2] for one in expected], atol=tolerance + 1e-6)


def test_the_fillers_are_found_with_their_types(talk, clean):
    true = talk[1]
    assert_same(clean, true, tolerance=0.15)
    assert [filler.type for filler in clean] == [word.label for word in true]
    assert all(0.5 < filler.confidence <= 1 for filler in clean)


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [
        ("a.wav", "pcm_u8", 16000),
        ("a.wav", "pcm_s16le", 8000),
        ("a.wav", "pcm_s24le", 96000),
        ("a.wav", "pcm_f32le", 44100),
        ("a.flac", "flac", 22050),
        ("a.mp3", "libmp3lame", 44100),
        ("a.opus", "libopus", 48000),
        ("a.m4a", "aac", 48000),
    ],
)
def test_every_format_gives_the_same_fillers(tmp_path, samples, clean, name, codec, rate):
    tolerance = 0.25 if codec == "pcm_u8" else 0.08  # the soft end of an "um" sinks into eight bits' noise
    assert_same(hemhaw.detect(save(tmp_path / name, samples, codec, rate)), clean, tolerance)


def test_sphere_and_a_wav_from_a_pipe_are_read_to_the_end(tmp_path, samples, clean):
    wav = save(tmp_path / "a.wav", samples).read_bytes()
    data = wav.index(b"data") + 8
    fields = "channel_count -i 1\nsample_rate -i 16000\nsample_n_bytes -i 2\nsample_byte_format -s2 01\nend_head\n"
    (tmp_path / "a.sph").write_bytes(f"NIST_1A\n   1024\n{fields}".encode().ljust(1024) + wav[data:])
    assert_same(hemhaw.detect(tmp_path / "a.sph"), clean)
    for size in (b"\xff" * 4, bytes(4), b"\x00\xf0\xff\x7f"):
        (tmp_path / "piped.wav").write_bytes(wav[:4] + size + wav[8 : data - 4] + size + wav[data:])
        assert_same(hemhaw.detect(tmp_path / "piped.wav"), clean)


@pytest.mark.parametrize(
    "change",
    [
        lambda x: x / 1000,
        lambda x: x + 0.3,
        lambda x: np.clip(x, -0.4 * x.max(), 0.4 * x.max()),
        lambda x: (x * 20000).astype(np.int16),
        lambda x: np.stack([x, -x]),
        lambda x: np.stack([0 * x, x], axis=1),
    ],
    ids=["quiet", "offset", "clipped", "integers", "opposite phase", "one dead channel"],
)
def test_level_and_channels_change_nothing(samples, clean, change):
    assert_same(hemhaw.detect(change(samples)), clean)


def test_a_speaker_on_each_channel(samples, clean):
    silence = np.zeros(len(samples) // 3200 * 3200 + 3200, np.float32)
    stereo = np.stack([np.r_[samples, silence], np.r_[silence, samples / 10]])
    assert len(hemhaw.detect(stereo)) == 2 * len(clean)
    assert_same(hemhaw.detect(stereo, channel=1), clean)
    with pytest.raises(hemhaw.HemhawError, match="has no channel 3"):
        hemhaw.detect(stereo, channel=3)


TIME = np.arange(160000) / 16000


@pytest.mark.parametrize(
    "sound",
    [
        0 * TIME,
        np.sin(2 * np.pi * 440 * TIME),
        np.sin(2 * np.pi * 150 * TIME) * (TIME % 1 < 0.5),
        (TIME * 130 * 2 ** (TIME // 0.5 % 5 / 6) % 1) * np.exp(-3 * (TIME % 0.5)),
        np.random.default_rng(0).normal(size=len(TIME)),
        np.sin(2 * np.pi * 200 * TIME[:800]),
        TIME[:1],
    ],
    ids=["silence", "tone", "beeps", "tune", "noise", "50 ms", "one sample"],
)
def test_what_is_not_speech_has_no_fillers(sound):
    assert hemhaw.detect(sound) == []


@pytest.mark.parametrize("seed", range(12))
def test_blocks_of_any_size_give_the_scores_of_the_whole(samples, seed):
    random, network = np.random.default_rng(seed), load_detector().neural.network
    # Lengths close to where one window ends and the next begins, and any others.
    length = 160 * random.choice([40, 320, 360, 680, random.integers(2, 700)]) + random.integers(-200, 400)
    audio, chunk = np.resize(samples, (1, length)), random.choice([CHUNK, LIVE_CHUNK])
    whole = np.concatenate(list(network.scores([audio], chunk)))
    assert len(whole) == length // 320
    blocks = np.array_split(audio, np.sort(random.integers(length, size=50)), axis=1)
    np.testing.assert_array_equal(np.concatenate(list(network.scores(blocks, chunk))), whole)


def test_threads_change_nothing(samples, monkeypatch):
    found = []
    for threads in "13":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        found.append(hemhaw.detect(np.tile(samples, 4)))
    assert found[0] == found[1] != []


def test_no_filler_is_lost_or_doubled_wherever_the_windows_fall(samples, clean):
    for delay in np.arange(0.1, CHUNK / 100, 0.15):
        found = hemhaw.detect(np.pad(samples, (round(delay * 16000), 0)))
        assert_same(found, [(one.start + delay, one.end + delay) for one in clean])


def test_events_do_not_depend_on_how_scores_arrive():
    random, calibration = np.random.default_rng(0), Calibration(["uh", "um"], [1, 0], 0)
    logits = np.repeat(random.normal(-2, 3, 900), random.integers(1, 9, 900))
    logits[1000:1700] = 5  # too long to be a filler
    scores = np.column_stack([logits, random.random((len(logits), 2))])
    whole, stream = EventStream(calibration).push(scores, last=True), EventStream(calibration)
    pieces = [span for piece in np.array_split(scores, 700) for span in stream.push(piece)]
    assert pieces + stream.push(scores[:0], last=True) == whole
    assert len(whole) > 50
    assert not [span for span in whole if 20 < span.end < 34.5]


def test_a_stream_gives_the_same_fillers_within_the_delay(samples, clean):
    heard = 0

    def blocks():
        nonlocal heard
        for size in itertools.cycle([1, 0, 333, 800]):
            if heard >= len(samples):
                return
            heard += size
            yield samples[heard - size : heard]

    found = [(filler, heard / 16000) for filler in hemhaw.detect_stream(blocks())]
    assert_same([filler for filler, _ in found], clean, tolerance=0.02)
    assert max(when - filler.end for filler, when in found) < 1.5


@pytest.mark.parametrize("raw", [False, True])
def test_the_stream_command_answers_before_stdin_ends(tmp_path, samples, clean, raw):
    wav = save(tmp_path / "a.wav", samples).read_bytes()
    start = wav.index(b"data") + 8
    enough = start + 2 * int((clean[0].end + 1.5) * 16000)
    arguments = [*HEMHAW, "detect", "--stream", *["--raw-rate", "16000"] * raw]
    with subprocess.Popen(
        ["timeout", "60", *arguments] if shutil.which("timeout") else arguments,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:
        process.stdin.write(wav[start * raw : enough])
        process.stdin.flush()
        lines = [process.stdout.readline()]
        process.stdin.write(wav[enough:])
        process.stdin.close()
        lines += process.stdout.readlines()
    assert_same([tuple(json.loads(line).values()) for line in lines], clean, tolerance=0.02)


def test_samples_at_another_rate(samples, clean):
    doubled = np.concatenate(list(resample_blocks([samples[None]], 8000)), axis=1)
    assert_same(hemhaw.detect(doubled, rate=32000), clean)


@pytest.mark.parametrize("format", FORMATS)
def test_every_output_format_reads_back(tmp_path, samples, clean, format):
    output = tmp_path / f"talk{SUFFIXES[format]}"
    assert command(save(tmp_path / "talk.wav", samples), "-o", output).returncode == 0
    assert_same(read_labels(output)["talk"], clean, tolerance=0.02)


def test_bad_files_are_named_and_the_rest_finish(tmp_path, samples, clean):
    causes = {"empty.wav": "empty", "text.mp3": "not audio", "nan.wav": "NaN", "gone.wav": "No such file"}
    (tmp_path / "empty.wav").touch()
    (tmp_path / "text.mp3").write_text("hello")
    save(tmp_path / "nan.wav", np.r_[samples, np.nan], "pcm_f32le")
    for name, codec in {"short.wav": "pcm_s16le", "short.flac": "flac", "short.mp3": "libmp3lame"}.items():
        whole = save(tmp_path / name, samples, codec).read_bytes()
        (tmp_path / name).write_bytes(whole[: len(whole) // 2])
        causes[name] = "cut short"
    with av.open(tmp_path / "silent.mp4", "w") as container:
        stream = container.add_stream("mpeg4", 1, width=16, height=16)
        container.mux(stream.encode(av.VideoFrame(16, 16)) + stream.encode(None))
    causes["silent.mp4"] = "no audio track"
    result = command(*causes, save(tmp_path / "good.wav", samples), cwd=tmp_path)
    assert result.returncode == 1
    assert [line.split()[0] for line in result.stdout.splitlines()] == ["good"] * len(clean)
    for line, (name, cause) in zip(result.stderr.splitlines(), causes.items(), strict=True):
        assert name in line
        assert cause in line


def test_a_playlist_does_not_lead_to_other_files(tmp_path, samples):
    save(tmp_path / "private.wav", samples)
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile private.wav\n")
    with pytest.raises(hemhaw.HemhawError, match=r"list\.wav"):
        hemhaw.detect(tmp_path / "list.wav")


def test_names_are_only_names_and_stay_unique(tmp_path, samples):
    (tmp_path / "in/b").mkdir(parents=True)
    names = ['a, "é" JOB.wav', "-dash.wav", "touch x |.wav", "pipe:0.wav", "same.wav", "b/same.wav"]
    for name in names:
        save(tmp_path / "in" / name, samples[:16000], format="wav")
    result = command("in", "--format", "textgrid", "-o", "out", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert len(list((tmp_path / "out").iterdir())) == len(names)
    assert "give a folder with -o" in command("in", "--format", "eaf", cwd=tmp_path).stderr


def test_nothing_is_overwritten_without_force(tmp_path, samples):
    audio, output = save(tmp_path / "a.wav", samples), tmp_path / "a.ctm"
    output.write_text("mine")
    assert "exists" in command(audio, "-o", output).stderr
    assert "is an input" in command(audio, "-o", audio).stderr
    assert output.read_text() == "mine"
    assert command(audio, "-o", output, "--force").returncode == 0
    assert output.read_text().startswith("a 1 ")


def test_a_data_directory_gives_times_within_each_utterance(tmp_path, samples, clean):
    cut = round(clean[0].end + 0.1, 2)
    (tmp_path / "wav.scp").write_text(f"r cat '{save(tmp_path / 'a.wav', samples)}' |\n")
    (tmp_path / "segments").write_text(f"u1 r 0 {cut}\nu2 r {cut} -1\n")
    (tmp_path / "utt2spk").write_text("u1 ann\nu2 bob\n")
    first, second = hemhaw.detect_all(tmp_path, run_commands=True)
    assert (first.name, first.speaker, second.name) == ("u1", "ann", "u2")
    assert_same(first.fillers + [(one.start + cut, one.end + cut) for one in second.fillers], clean, tolerance=0.02)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, "newer than this hemhaw"),
        ({"files": ["../x"]}, "outside the pack"),
        ({"settings": {}}, "damaged"),
    ],
)
def test_a_bad_pack_is_refused(tmp_path, samples, change, message):
    pack = shutil.copytree(SHIPPED / "detector", tmp_path / "pack")
    (pack / "pack.json").write_text(json.dumps(json.loads((pack / "pack.json").read_text()) | change))
    with pytest.raises(hemhaw.HemhawError, match=message):
        hemhaw.detect(samples, model=pack)


@pytest.mark.slow
def test_hours_in_one_file_lose_and_double_nothing(tmp_path, samples, clean):
    piece = (np.pad(samples, (0, 64000 - len(samples) % 3200)) * 30000).astype("<i2")
    repeats = 3 * 3600 * 16000 // len(piece)
    with wave.open(str(tmp_path / "long.wav"), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        for _ in range(repeats):
            file.writeframes(piece.tobytes())
    expected = [
        (one.start + n * len(piece) / 16000, one.end + n * len(piece) / 16000) for n in range(repeats) for one in clean
    ]
    assert_same(hemhaw.detect(tmp_path / "long.wav"), expected)
