"""hemhaw cut on video. Each tiny frame shows its own number, and each sample tells its own time."""

from fractions import Fraction

import av
import numpy as np
import pytest

import hemhaw
from hemhaw.api.cut import Edit
from media_tools import BITS, NTSC, RATE, SCALE, film


def pictures(path):
    """The time of each frame, and the number that it shows."""
    with av.open(str(path)) as container:
        frames = container.decode(video=0)
        return np.array([(one.time, (one.to_ndarray()[4:24:8, 4::8].ravel() > 128) @ BITS) for one in frames]).T


def sync_errors(path, fps):
    """In frames, for each picture but those at a join: how far it is from the sound that plays with it."""
    times, numbers = pictures(path)
    with av.open(str(path)) as container:
        blocks = [(frame.time, frame.to_ndarray()[0]) for frame in container.decode(audio=0)]
    ramp = np.concatenate([samples for _, samples in blocks])
    at, reach = np.round((times - blocks[0][0]) * RATE).astype(int), round(RATE / fps) + RATE // 100
    inside = (at >= reach) & (at < len(ramp) - reach)
    before, heard, after = (ramp[at[inside] + shift] / 2**31 * SCALE for shift in (-reach, 0, reach))
    is_steady = abs(after - before - 2 * reach / RATE) < 0.001
    assert is_steady.mean() > 0.6
    return (heard * float(fps) - numbers[inside])[is_steady]


def random_cuts(count, seconds):
    random = np.random.default_rng(0)
    starts = (np.arange(count) + random.uniform(0.1, 0.4, count)) * seconds / count
    return [Edit(round(start, 3), round(start + random.uniform(0.1, 0.6), 3), "cut") for start in starts]


@pytest.mark.parametrize(
    ("suffix", "fps", "sound_start"), [(".mov", NTSC, 0), (".mkv", NTSC, 0.25), (".mkv", 25, 0), (".mov", 60, 0.11)]
)
def test_picture_follows_sound_without_repeats(tmp_path, suffix, fps, sound_start):
    source = film(tmp_path / f"in{suffix}", 20, fps, sound_start)
    result = hemhaw.cut(source, out := tmp_path / f"out{suffix}", cuts=random_cuts(15, 20))
    times, numbers = pictures(out)
    assert abs(sync_errors(out, fps)).max() < 0.6
    assert np.diff(times) == pytest.approx(float(1 / fps), abs=0.001)
    assert (np.diff(numbers) > 0).all() and (np.diff(numbers) > 1).sum() == 15
    assert len(times) == pytest.approx((result.new_duration - sound_start) * fps, abs=1.5)


@pytest.mark.slow
def test_sync_holds_over_an_hour_and_500_cuts(tmp_path):
    hemhaw.cut(film(tmp_path / "in.mov", 3600), tmp_path / "out.mov", cuts=random_cuts(500, 3600))
    errors = abs(sync_errors(tmp_path / "out.mov", NTSC))
    print(f"largest error in {len(errors)} frames: {errors.max():.2f} of a frame")
    assert len(errors) > 100_000
    assert errors.max() < 0.6


def test_picture_that_starts_late_stays_late(tmp_path):
    source = film(tmp_path / "in.mkv", 8, 25, numbers=range(50, 200))
    hemhaw.cut(source, tmp_path / "out.mkv", cuts=[Edit(0.5, 1, "cut"), Edit(4, 4.5, "cut")])
    assert abs(sync_errors(tmp_path / "out.mkv", 25)).max() < 0.6


def test_a_slide_that_appears_during_a_cut_is_still_shown(tmp_path):
    source = film(tmp_path / "in.mkv", 8, 25, numbers=[*range(50), 80, *range(150, 200)])
    hemhaw.cut(source, tmp_path / "out.mkv", cuts=[Edit(3, 4, "cut")])
    times, numbers = pictures(tmp_path / "out.mkv")
    assert times[numbers == 80] == pytest.approx([3])
    assert times[numbers == 150] == pytest.approx([5])


def test_a_gap_in_the_sound_track_is_reported_and_does_not_break_sync(tmp_path, caplog):
    hemhaw.cut(film(tmp_path / "in.mkv", 10, 25, gap=[3]), tmp_path / "out.mkv", cuts=[Edit(6, 6.5, "cut")])
    assert abs(sync_errors(tmp_path / "out.mkv", 25)).max() < 0.6
    assert "1.0 s of gaps" in caplog.text


@pytest.mark.parametrize("suffix", [".mov", ".mkv"])
def test_mute_copies_the_picture(tmp_path, suffix):
    def packets(path):
        with av.open(str(path)) as container:
            return [bytes(packet) for packet in container.demux(video=0)]

    source = film(tmp_path / f"in{suffix}", 6, sound_start=0.2)
    hemhaw.cut(source, out := tmp_path / f"out{suffix}", cuts=[Edit(2, 2.5, "cut")], mute=True)
    assert packets(out) == packets(source)
    assert np.median(abs(sync_errors(out, NTSC))) < 0.1


@pytest.mark.parametrize("action", ["cut", "mute"])
@pytest.mark.parametrize("suffix", [".mp4", ".webm"])
def test_a_phones_video_stays_upright(tmp_path, suffix, action):
    source = film(tmp_path / "in.mp4", 3, sound="aac", prepare=lambda _, video: video.set_display_rotation(90))
    result = hemhaw.cut(source, out := tmp_path / f"out{suffix}", cuts=[Edit(1, 2, action)])
    with av.open(str(out)) as container:
        assert next(container.decode(video=0)).rotation == 90
        assert container.duration / av.time_base == pytest.approx(result.new_duration, abs=0.2)


def test_a_track_that_is_left_out_is_named(tmp_path, caplog):
    hemhaw.cut(film(tmp_path / "in.mov", 2), tmp_path / "out.wav", cuts=[])
    assert "leaves out 1 of the input's 1 video tracks" in caplog.text


def test_every_sound_track_is_cut_alike_and_guards_its_speech(tmp_path):
    def tones(spans, start, seconds):
        time = start + np.arange(seconds * RATE) / RATE
        return 0.3 * np.sin(900 * time) * sum((first <= time) & (time < last) for first, last in spans)

    host, guest = [(0.5, 1.5), (2, 2.5), (4, 4.5), (5, 7)], [(2.1, 2.9), (6, 6.5)]
    with av.open(str(tmp_path / "in.mkv"), "w") as output:
        streams = [output.add_stream("pcm_s16le", RATE, layout="mono") for _ in range(2)]
        for stream, spans, start, seconds in zip(streams, (host, guest), (0, 1), (8, 6), strict=True):
            frame = av.AudioFrame.from_ndarray(tones(spans, start, seconds)[None], "dbl", "mono")
            frame.rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), start * RATE
            output.mux(stream.encode(frame) + stream.encode(None))
    fillers = [hemhaw.Filler(*span, "uh", 1) for span in host[1:3]]
    kept, removed = hemhaw.cut(tmp_path / "in.mkv", tmp_path / "out.mkv", cuts=fillers).edits
    assert (kept.action, removed.action) == ("keep", "cut")
    with av.open(str(tmp_path / "out.mkv")) as container:
        samples = np.concatenate([frame.to_ndarray()[0] for frame in container.decode(audio=1)])
    assert np.flatnonzero(samples)[[0, -1]] / RATE == pytest.approx([2.1, 6.5 - removed.end + removed.start], abs=0.002)
