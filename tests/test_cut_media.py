"""One clock for every track of a file, and an output that keeps what its input has."""

import contextlib
import struct
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from av.codec.context import Flags

import hemhaw
from hemhaw import Edit, HemhawError
from hemhaw.audio.decode import read_blocks, read_mono
from hemhaw.audio.riff import Chunk, append_chunks, read_chunks
from hemhaw.formats.labels import SUFFIXES, read_labels
from media_tools import film, read, voice, write

RATE = 16000
CUT = [Edit(1, 1.5, "cut")]


def mux(path, tracks, seconds=0, codec="pcm_s16le", frames=None, encoder="libx264", options=(), prepare=None):
    """`tracks` are lists of (second, samples). `frames` are (second, frame), by default 10 a second for `seconds`."""
    frames = frames or [(n / 10, noise_frame(n)) for n in range(10 * seconds)]
    with av.open(str(path), "w") as output:
        packets, video = [], None
        if frames:
            size = {"width": frames[0][1].width, "height": frames[0][1].height, "pix_fmt": frames[0][1].format.name}
            video = output.add_stream(encoder, 10, dict(options), time_base=Fraction(1, 1000), **size)
        streams = [output.add_stream(codec, RATE, layout="mono") for _ in tracks]
        packets += (prepare(output, video, streams) if prepare else None) or []
        for second, frame in frames:
            frame.pts, frame.time_base = round(1000 * second), Fraction(1, 1000)
            packets += video.encode(frame)
        packets += video.encode(None) if video else []
        for stream, parts in zip(streams, tracks, strict=True):
            for second, samples in parts:
                for start in range(0, len(samples), 320):
                    frame = av.AudioFrame.from_ndarray(samples[None, start : start + 320], "dbl", "mono")
                    frame.rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), round(second * RATE) + start
                    packets += stream.encode(frame)
            packets += stream.encode(None)
        output.mux(sorted(packets, key=lambda one: (one.dts or 0) * one.time_base))
    return path


def noise_frame(seed, width=64, height=48, format="yuv420p"):
    pixels = np.random.default_rng(seed).integers(60, 256, (height, width, 3), np.uint8)
    return av.VideoFrame.from_ndarray(pixels).reformat(format=format)


def beeps(*starts, seconds):
    return voice([(start, start + 0.2) for start in starts], seconds=seconds)


def beep_times(path):
    """Of each channel."""
    loud = np.abs(np.hstack(list(read_blocks(path)))) > 0.15
    return [
        [at / RATE for at in times[np.diff(times, prepend=-RATE) > RATE / 4]] for times in map(np.flatnonzero, loud)
    ]


def near(*tracks):
    return [pytest.approx(times, abs=0.015) for times in tracks]


@pytest.fixture
def late(tmp_path):
    """Its sound starts at 2 s and lacks 5 to 6 s. A player has the beeps at 3 and 7 s, and 0.1.0 at 1 and 4 s."""
    return mux(tmp_path / "late.mkv", [[(2, beeps(1, seconds=3)), (6, beeps(1, seconds=3))]], 10)


def test_every_track_is_whole_and_in_step_whichever_is_longest(tmp_path):
    short, gappy = [(0, beeps(0.5, 2, seconds=3))], [(1.8, beeps(0.2, seconds=1)), (7, beeps(1, seconds=2))]
    source = mux(tmp_path / "in.mkv", [short, gappy], 5)
    assert beep_times(source) == near([0.5, 2], [2, 8])
    assert hemhaw.cut(source, tmp_path / "out.mkv", cuts=CUT).duration == pytest.approx(9)
    assert beep_times(tmp_path / "out.mkv") == near([0.5, 1.5], [1.5, 7.5])


def test_a_picture_that_outlasts_the_sound_is_cut_too(tmp_path):
    hemhaw.cut(mux(tmp_path / "in.mkv", [[(0, beeps(seconds=2))]], 6), tmp_path / "out.mkv", cuts=[Edit(4, 5, "cut")])
    with av.open(str(tmp_path / "out.mkv")) as container:
        assert len(list(container.decode(video=0))) == 50


def test_fillers_are_found_on_a_second_track_at_the_players_times(tmp_path, speech):
    source = mux(tmp_path / "in.mkv", [[(0, np.zeros(RATE))], [(3.4, speech[0].astype(float))]], 1)
    ums = [word.middle + 3.4 for word in speech[1] if word.label == "um"]
    for found in (hemhaw.detect(source), hemhaw.detect(source, channel=2), hemhaw.cut(source).edits):
        assert all(any(one.start < middle < one.end for one in found) for middle in ums)


def test_tracks_are_mixed_for_a_format_that_holds_one(tmp_path, caplog):
    loud = 3 * beeps(2, seconds=4)
    hemhaw.cut(
        mux(tmp_path / "in.mkv", [[(0, loud[: 3 * RATE])], [(0, loud + beeps(3.5, seconds=4) * 2)]]),
        out := tmp_path / "out.wav",
        cuts=CUT,
    )
    assert beep_times(out) == near([1.5, 3]) and 0.8 < np.abs(read(out)[0]).max() < 0.99
    assert "the input's 2 are mixed" in caplog.text


@pytest.mark.parametrize(("suffix", "codec"), [(".ts", "aac"), (".mkv", "pcm_s16le")])
def test_files_joined_end_to_end_are_read_and_cut_in_step(tmp_path, suffix, codec):
    part = mux(tmp_path / f"part{suffix}", [[(0, beeps(2, seconds=3))], [(0, beeps(2, seconds=2.5))]], 3, codec)
    (source := tmp_path / f"in{suffix}").write_bytes(part.read_bytes() * 2)
    hemhaw.cut(source, tmp_path / "out.mkv", cuts=CUT)
    first, second = beep_times(tmp_path / "out.mkv")
    assert first == pytest.approx([1.5, 4.5], abs=0.4) and [second] == near(first)
    with av.open(str(tmp_path / "out.mkv")) as container:
        assert len(list(container.decode(video=0))) == 55


def test_sound_that_drifts_from_its_timestamps_follows_them_without_holes(tmp_path):
    tone = voice([(0, 60)], seconds=60)
    samples = read_mono(
        mux(tmp_path / "in.mkv", [[(second * 1.003, tone[second * RATE :][:RATE]) for second in range(60)]])
    )
    assert len(samples) / RATE == pytest.approx(60.18, abs=0.04)
    assert (
        np.abs(np.diff(samples[:-100])).max() < 0.03
        and samples[RATE : 59 * RATE].reshape(-1, 160).std(axis=1).min() > 0.15
    )


def test_an_absurd_gap_is_refused(tmp_path):
    with pytest.raises(HemhawError, match="hours without sound"):
        hemhaw.detect(mux(tmp_path / "in.mkv", [[(0, np.zeros(RATE)), (10**6, np.zeros(RATE))]]))


@pytest.mark.parametrize("suffix", SUFFIXES.values())
def test_a_list_that_may_be_from_0_1_stops_the_run_where_the_clocks_differ(late, suffix):
    stored = Path(__file__).parent / f"cut_lists/0.1/talk{suffix}"
    talk = late.rename(late.with_name("talk.mkv"))
    for attempt in (
        lambda **clock: hemhaw.cut(talk, cuts=stored, **clock),
        lambda **clock: hemhaw.report(talk, labels=stored, **clock),
    ):
        with pytest.raises(HemhawError, match=r"may be from hemhaw 0\.1\.0"):
            attempt()
        attempt(clock="0.1.0")
    assert [edit.start for edit in hemhaw.cut(talk, cuts=stored, clock="0.1.0").edits] == [2.25, 3.825, 7.8]
    assert [edit.start for edit in hemhaw.cut(talk, cuts=stored, clock="player").edits] == [0.25, 1.825, 4.8]


def test_the_command_in_the_message_converts_the_list(late, monkeypatch):
    (old := late.with_name("old list.csv")).write_text(
        "file,start,end,type,confidence\nlate,3.900,4.400,cut um,0.900\n"
    )
    with pytest.raises(HemhawError) as refusal:
        hemhaw.cut(late, cuts=old)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    subprocess.run(str(refusal.value).splitlines()[-1], shell=True, check=True)
    hemhaw.cut(late, out := late.with_name("out.mkv"), cuts=late.with_name("old list-converted.csv"))
    assert beep_times(out) == near([3])


@pytest.mark.parametrize("suffix", SUFFIXES.values())
def test_todays_lists_say_whose_clock_they_are_on(late, suffix):
    hemhaw.cut(late, listed := late.with_suffix(suffix), cuts=[Edit(6.9, 7.4, "cut", "um")])
    assert hemhaw.cut(late, cuts=listed).edits == [Edit(6.9, 7.4, "cut", "um")]
    assert [span[:3] for span in read_labels(listed)["late"]] == [(6.9, 7.4, "um")]


def test_detect_and_the_page_mark_their_lists_and_a_typed_one_needs_no_mark(late):
    (typed := late.with_name("typed.csv")).write_text("file,start,end,type\nlate,6.9,7.4,um\n")
    hemhaw.report(late, page := late.with_name("a.html"), labels=typed)
    assert r"late,6.900,7.400,um,1.000,player\u0027s clock" in page.read_text("utf-8")
    assert next(hemhaw.detect_all(late)).labelled.marks_clock


def first_frame(path):
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        frame = next(container.decode(stream))
        side_data = {kind.name: bytes(frame.side_data[kind]) for kind in frame.side_data}
        return frame, side_data, stream.codec_context.field_order, stream.sample_aspect_ratio


@pytest.mark.parametrize(("parameter", "order"), [("tff=1", 2), ("bff=1", 3)])
def test_field_order_and_aspect_ratio_stay(tmp_path, parameter, order):
    def interlace(output, video, _):
        video.codec_context.flags |= Flags.interlaced_dct
        video.codec_context.sample_aspect_ratio = Fraction(4, 3)

    fields = av.filter.Graph()
    frames = [(n / 10, noise_frame(n)) for n in range(30)]
    fields.link_nodes(
        fields.add_buffer(frames[0][1], time_base=Fraction(1, 10)),
        fields.add("setfield", parameter[:3]),
        fields.add("buffersink"),
    ).configure()
    frames = [(second, fields.push(frame) or fields.pull()) for second, frame in frames]
    source = mux(
        tmp_path / "in.ts",
        [[(0, beeps(seconds=3))]],
        0,
        "aac",
        frames,
        options={"x264-params": parameter},
        prepare=interlace,
    )
    hemhaw.cut(source, tmp_path / "out.mp4", cuts=CUT)
    frame, _, field_order, shape = first_frame(tmp_path / "out.mp4")
    assert (frame.interlaced_frame, field_order, shape) == (True, order, Fraction(4, 3))


def test_hdr_data_stays_or_its_loss_is_named(tmp_path, caplog):
    display = "master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,50)"
    options = {"x265-params": f"log-level=error:{display}:max-cll=1000,400:transfer=smpte2084:colorprim=bt2020"}
    frames = [(n / 10, noise_frame(n, 64, 64, "yuv420p10le")) for n in range(20)]
    source = mux(tmp_path / "in.mkv", [[(0, beeps(seconds=2))]], 0, "aac", frames, "libx265", options)
    hemhaw.cut(source, tmp_path / "out.mp4", cuts=CUT)
    (_, before, *_), (frame, after, *_) = first_frame(source), first_frame(tmp_path / "out.mp4")
    assert (frame.format.name, frame.color_trc, frame.color_primaries) == ("yuv420p10le", 16, 9) and not caplog.text
    assert all(after[kind] == before[kind] for kind in ("MASTERING_DISPLAY_METADATA", "CONTENT_LIGHT_LEVEL"))
    hemhaw.cut(source, tmp_path / "out.webm", cuts=CUT)
    assert "HDR mastering data, 10-bit colour" in caplog.text


def test_the_largest_size_stays_and_other_shapes_get_bars(tmp_path):
    sizes = [(32, 24), (128, 96), (48, 96)]
    parts = [
        mux(
            tmp_path / "part.ts",
            [[(0, beeps(seconds=2))]],
            0,
            "aac",
            [(n / 10, noise_frame(n, *size)) for n in range(20)],
        ).read_bytes()
        for size in sizes
    ]
    (tmp_path / "in.ts").write_bytes(b"".join(parts))
    hemhaw.cut(tmp_path / "in.ts", tmp_path / "out.mp4", cuts=CUT)
    with av.open(str(tmp_path / "out.mp4")) as container:
        frames = [frame.to_ndarray(format="gray") for frame in container.decode(video=0)]
    assert {frame.shape for frame in frames} == {(96, 128)} and len(frames) >= 55
    assert frames[0].min() > 30 and frames[-1][:, :36].max() < 10 < frames[-1][:, 44:84].min()


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_uneven_frames_keep_their_times_and_the_last_is_held(tmp_path, suffix):
    times = [0, 0.013, 0.5, 2.207, 2.23, 3.911]
    source = mux(
        tmp_path / "made.mkv",
        [[(0, beeps(seconds=9))]],
        0,
        "aac",
        [(t, noise_frame(0)) for t in times],
        options={"bf": "0"},
    )
    with av.open(str(source)) as made, av.open(str(tmp_path / "in.mp4"), "w") as held:
        streams = [held.add_stream_from_template(one, opaque=True) for one in made.streams]
        for packet in (one for one in made.demux() if one.size):
            packet.duration = 5089 if packet.stream.type == "video" and packet.pts == 3911 else packet.duration
            packet.stream = streams[packet.stream.index]
            held.mux(packet)
    hemhaw.cut(tmp_path / "in.mp4", out := tmp_path / f"out{suffix}", cuts=CUT)
    with av.open(str(out)) as container:
        shown = [(frame.time, float(frame.duration * frame.time_base)) for frame in container.decode(video=0)]
    assert [time for time, _ in shown[:6]] == pytest.approx([0, 0.013, 0.5, 1.707, 1.73, 3.411], abs=0.002)
    assert sum(shown[-1]) == pytest.approx(8.5, abs=0.01)


def bit_rate(path, kind):
    with av.open(str(path)) as container:
        return 8 * sum(packet.size for packet in container.demux(**{kind: 0})) / (container.duration / av.time_base)


@pytest.mark.parametrize(
    ("suffix", "codec", "given"),
    [
        (".mp3", "libmp3lame", 64000),
        (".mp3", "libmp3lame", 256000),
        (".mka", "aac", 192000),
        (".opus", "libopus", 200000),
    ],
)
def test_the_sounds_bit_rate_stays(tmp_path, suffix, codec, given):
    noise = np.random.default_rng(0).normal(0, 0.1, 6 * 48000)
    source = write(tmp_path / f"in{suffix}", noise, 48000, codec, options={"b": str(given)})
    hemhaw.cut(source, out := tmp_path / f"out{suffix}", cuts=CUT)
    assert bit_rate(out, "audio") == pytest.approx(bit_rate(source, "audio"), rel=0.12)


def test_a_cameras_bit_rate_stays(tmp_path):
    source = mux(tmp_path / "in.mkv", [[(0, beeps(seconds=10))]], 10, options={"crf": "2"})
    hemhaw.cut(source, tmp_path / "out.mkv", cuts=CUT)
    assert bit_rate(tmp_path / "out.mkv", "video") == pytest.approx(bit_rate(source, "video"), rel=0.15)


@pytest.mark.parametrize("suffix", [".mkv", ".mp4", ".webm"])
def test_subtitle_tracks_are_retimed_and_attachments_stay_or_are_named(tmp_path, caplog, suffix):
    cues = [("0,200", "1,200", "One"), ("1,200", "1,400", "um"), ("2,000", "2,800", "Twö")]
    blocks = (f"{n}\n00:00:0{start} --> 00:00:0{end}\n{text}\n\n" for n, (start, end, text) in enumerate(cues, 1))
    (tmp_path / "a.srt").write_text("".join(blocks), "utf-8")
    with av.open(str(tmp_path / "a.srt")) as subtitles:

        def add_extras(output, *_):
            stream = output.add_stream_from_template(subtitles.streams[0])
            stream.metadata["language"] = "deu"
            output.add_attachment("font.ttf", "font/ttf", b"letters")
            packets = [packet for packet in subtitles.demux() if packet.size]
            for packet in packets:
                packet.stream = stream
            return packets

        source = mux(tmp_path / "in.mkv", [[(0, beeps(seconds=3))]], 3, prepare=add_extras)
    hemhaw.cut(source, out := tmp_path / f"out{suffix}", cuts=CUT)
    with av.open(str(out)) as container:
        packets = [one for one in container.demux(subtitles=0) if one.size > 2]
        cues = [
            (one.pts * one.time_base, (one.pts + one.duration) * one.time_base, one.decode()[0].dialogue.decode())
            for one in packets
        ]
        assert [(float(start), float(end), text) for start, end, text in cues] == [(0.2, 1, "One"), (1.5, 2.3, "Twö")]
        assert container.streams.subtitles[0].language == "deu"
        assert [one.data for one in container.streams.attachments] == [b"letters"] * (suffix == ".mkv")
    assert ("1 attachments" in caplog.text) == (suffix != ".mkv")


def test_the_timecode_stays(tmp_path, caplog):
    source = film(tmp_path / "in.mov", 3, prepare=lambda output, _: output.metadata.update(timecode="01:08:58;00"))
    hemhaw.cut(source, tmp_path / "out.mov", cuts=CUT)
    with av.open(str(tmp_path / "out.mov")) as container:
        assert container.streams.video[0].metadata["timecode"] == "01:08:58;00" and not caplog.text


@pytest.fixture
def take(tmp_path):
    """A field recorder's WAV, with a marker at 3 s and a region from 0.5 to 2.5 s."""
    bext = (
        b"Scene 4".ljust(338, b"\0") + struct.pack("<QH", 36000 * RATE, 2) + bytes(64) + b"\x04\xf7".ljust(190, b"\0")
    )
    points = [struct.pack("<II4sIII", number, at, b"data", 0, 0, at) for number, at in ((1, 3 * RATE), (2, RATE // 2))]
    notes = (
        Chunk(b"labl", b"\1\0\0\0Advert\0").packed()
        + Chunk(b"ltxt", struct.pack("<II4s8x", 2, 2 * RATE, b"rgn ")).packed()
    )
    chunks = {
        b"bext": bext,
        b"cue ": b"\2\0\0\0" + b"".join(points),
        b"LIST": b"adtl" + notes,
        b"iXML": b"<BWFXML/>",
        b"smpl": bytes(60),
    }
    with write(tmp_path / "take.wav", voice([])).open("r+b") as file:
        append_chunks(file, [Chunk(*item) for item in chunks.items()])
    return tmp_path / "take.wav", chunks


def test_a_broadcast_wav_keeps_its_start_time_and_notes_and_its_markers_move(take, caplog):
    hemhaw.cut(take[0], out := take[0].with_name("out.wav"), cuts=CUT)
    with out.open("rb") as file:
        chunks = {chunk.name if chunk.body[:4] != b"INFO" else b"INFO": chunk.body for chunk in read_chunks(file)}
    assert (chunks[b"bext"][:602], chunks[b"iXML"]) == (take[1][b"bext"], b"<BWFXML/>")
    assert struct.pack("<4sIII", b"ltxt", 20, 2, round(1.5 * RATE)) in chunks[b"LIST"]
    with av.open(str(out)) as container:
        assert (2.5, "Advert") in [
            (one["start"] * one["time_base"], one["metadata"].get("title")) for one in container.chapters()
        ]
    assert read(out)[0].shape[1] == 5.5 * RATE and "leaves out `smpl` chunk" in caplog.text


@pytest.mark.parametrize("suffix", [".flac", ".opus", ".mp3"])
def test_markers_become_chapters_and_markers_again(take, suffix):
    hemhaw.cut(take[0], between := take[0].with_suffix(suffix), cuts=CUT)
    hemhaw.cut(between, out := take[0].with_name("out.wav"), cuts=[])
    with av.open(str(out)) as container:
        assert (2.5, "Advert") in [
            (one["start"] * one["time_base"], one["metadata"].get("title")) for one in container.chapters()
        ]
        assert int(container.metadata["time_reference"]) == 36000 * container.streams.audio[0].rate


def test_damaged_chunks_give_a_whole_recording_or_our_error(take):
    whole, rng = take[0].read_bytes(), np.random.default_rng(0)
    for _ in range(30):
        data = bytearray(whole[: -rng.choice([1, 40, 150])])
        for place in len(data) - rng.integers(1, 120, 3):
            data[place] = rng.choice([0, 1, 127, 255])
        take[0].write_bytes(data)
        with contextlib.suppress(HemhawError):
            hemhaw.cut(take[0], out := take[0].with_name("out.wav"), cuts=CUT, force=True)
            assert read(out)[0].shape[1] == 5.5 * RATE


def test_short_dropouts_are_filled_and_jitter_changes_nothing_audible(tmp_path):
    parts = [(second * 1.04, beeps(0.5, seconds=1)) for second in range(6)]
    assert beep_times(mux(tmp_path / "in.mkv", [parts], 6)) == near([0.5 + second * 1.04 for second in range(6)])
    tone, random = voice([(0, 6)]), np.random.default_rng(0)
    parts = [(at / RATE + random.uniform(0, 0.019) * bool(at), tone[at : at + 320]) for at in range(0, len(tone), 320)]
    samples = read_mono(mux(tmp_path / "in.mkv", [parts], 6))
    assert samples[RATE : 5 * RATE].reshape(-1, 160).std(axis=1).min() > 0.15


def test_a_camera_without_sound_is_cut_with_the_others(tmp_path):
    files = [write(tmp_path / "mic.wav", voice([])), mux(tmp_path / "screen.mp4", [], 6)]
    hemhaw.cut(files, tmp_path / "out", together=True, cuts=CUT)
    with av.open(str(tmp_path / "out/screen.mp4")) as container:
        assert len(list(container.decode(video=0))) == 55
    for suffix in (".xml", ".fcpxml", ".rpp", ".edl"):
        hemhaw.cut(files, timeline := tmp_path / f"show{suffix}", together=True, cuts=CUT)
        assert "screen.mp4" in timeline.read_text() and "None" not in timeline.read_text()


def test_the_markers_in_ixml_move_too(take):
    def notes(sample):
        point = b"<SYNC_POINT><SYNC_POINT_TYPE>%s</SYNC_POINT_TYPE><SYNC_POINT_LOW>%d</SYNC_POINT_LOW></SYNC_POINT>"
        return point % (b"RELATIVE", sample) + point % (b"ABSOLUTE", 3 * RATE)

    with take[0].open("r+b") as file:
        append_chunks(file, [Chunk(b"iXML", notes(3 * RATE))])
    hemhaw.cut(take[0], out := take[0].with_name("out.wav"), cuts=CUT)
    assert notes(round(2.5 * RATE)) in out.read_bytes()


def test_the_markers_of_an_aiff_are_named_as_lost(tmp_path, caplog):
    data = write(tmp_path / "in.aiff", voice([]), codec="pcm_s16be").read_bytes()
    data += b"MARK" + struct.pack(">IHHI2s", 10, 1, 1, RATE, b"\1A")
    (tmp_path / "in.aiff").write_bytes(data[:4] + struct.pack(">I", len(data) - 8) + data[8:])
    hemhaw.cut(tmp_path / "in.aiff", tmp_path / "out.aiff", cuts=CUT)
    assert "leaves out the AIFF file's markers" in caplog.text


@pytest.mark.parametrize("shift", [0, 2])
def test_restore_follows_a_transcript_on_a_players_clock_or_on_whispers(tmp_path, speech, shift):
    source = mux(tmp_path / "in.mkv", [[(2, speech[0].astype(float))]], 1)
    spoken = [word for word in speech[1] if word.label != "um"]
    (words := tmp_path / "in.ctm").write_text(
        "".join(f"in 1 {one.start + shift} {one.duration} {one.label}\n" for one in spoken)
    )
    added = [filler.start - shift for filler in hemhaw.restore(source, words).added if filler.type == "um"]
    assert added == pytest.approx([word.start for word in speech[1] if word.label == "um"], abs=0.1)
