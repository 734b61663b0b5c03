"""hemhaw cut on sound. The speech is made of tones, and the fillers are given, so no model's accuracy matters."""

import subprocess
import sys
import tracemalloc
import wave
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest

import hemhaw
from hemhaw import Filler, HemhawError
from hemhaw.api.cut import Edit
from hemhaw.cutting.edits import pieces
from hemhaw.formats.labels import SUFFIXES, read_labels
from hemhaw.peers.clicks import hard_splice, join_clicks
from media_tools import NOISE, read, voice, write

DEMO = Path(__file__).parents[1] / "egs/demo/corpus"
WORDS = [(0.5, 1.5), (3.0, 4.0), (4.5, 5.5)]
UH = Filler(2.0, 2.5, "uh", 0.9)


def command(*arguments, cwd=None):
    program = Path(sys.executable).with_name("hemhaw")
    return subprocess.run([program, "cut", *arguments], capture_output=True, text=True, cwd=cwd)


@pytest.fixture
def talk(tmp_path):
    return write(tmp_path / "talk.wav", voice([*WORDS, UH]))


@pytest.mark.parametrize(
    ("suffix", "codec", "samples", "rate", "channels"),
    [
        (".wav", "pcm_u8", None, 8000, 1),
        (".wav", "pcm_s16le", None, 44100, 2),
        (".wav", "pcm_s24le", None, 96000, 2),
        (".wav", "pcm_s32le", None, 16000, 3),
        (".wav", "pcm_f32le", None, 48000, 1),
        (".wav", "pcm_f64le", None, 11025, 8),
        (".wav", "pcm_mulaw", None, 8000, 1),
        (".aiff", "pcm_s24be", None, 22050, 1),
        (".flac", "flac", "s16", 22050, 2),
        (".flac", "flac", "s32", 48000, 6),
        (".m4a", "alac", "s32p", 44100, 2),
    ],
)
def test_lossless_samples_away_from_joins_are_identical(tmp_path, caplog, suffix, codec, samples, rate, channels):
    sound = [voice([*WORDS, UH], rate, 6.0137, seed=seed) for seed in range(channels)]
    source = write(tmp_path / f"in{suffix}", sound, rate, codec, samples)
    hemhaw.cut(source, out := tmp_path / f"out{suffix}", cuts=[Edit(2, 2.4, "cut")])
    (before, was), (after, now) = read(source), read(out)
    start, stop, fade = 2 * rate, round(2.4 * rate), round(0.01 * rate)
    assert now == was
    assert np.array_equal(after[:, : start - fade], before[:, : start - fade])
    assert np.array_equal(after[:, start + fade :], before[:, stop + fade :])
    assert not caplog.records


@pytest.mark.parametrize(("bits", "codec"), [(24, "pcm_s24le"), (32, "pcm_s32le")])
def test_depth_survives_a_change_of_format(tmp_path, bits, codec):
    source = write(tmp_path / "in.wav", voice(WORDS), codec=codec)
    hemhaw.cut(source, tmp_path / "between.flac", cuts=[])
    hemhaw.cut(tmp_path / "between.flac", tmp_path / "out.wav", cuts=[])
    samples, (_, now, _) = read(tmp_path / "out.wav")
    assert now == codec
    assert np.array_equal(samples, read(source)[0])


@pytest.mark.parametrize(
    ("suffix", "codec", "rate"), [(".mp3", "libmp3lame", 44100), (".m4a", "aac", 22050), (".opus", "libopus", 48000)]
)
def test_lossy_formats_keep_their_rate_and_timing(tmp_path, suffix, codec, rate):
    source = write(tmp_path / f"in{suffix}", [voice([*WORDS, UH], rate)] * 2, rate, codec)
    hemhaw.cut(source, out := tmp_path / f"out{suffix}", cuts=[Edit(1.75, 2.75, "cut")])
    samples, now = read(out)
    assert (len(samples), now) == (2, read(source)[1])
    assert np.flatnonzero(abs(samples[0, round(1.6 * rate) :]) > 0.1)[0] / rate + 1.6 == pytest.approx(2, abs=0.01)


def test_a_rate_that_the_format_lacks_is_reported(tmp_path, caplog):
    hemhaw.cut(write(tmp_path / "in.wav", voice(WORDS, 44100), 44100), tmp_path / "out.opus", cuts=[])
    assert "can't hold 44100 Hz" in caplog.text
    assert read(tmp_path / "out.opus")[0].shape[1] == pytest.approx(6 * 48000, abs=48)


@pytest.mark.parametrize("found", [(2.0, 2.5), (2.05, 2.44), (1.96, 2.54)])
def test_edges_move_into_the_pauses_and_one_pause_remains(talk, found):
    (edit,) = hemhaw.cut(talk, cuts=[Filler(*found, "uh", 1)]).edits
    assert edit.action == "cut"
    assert 1.6 < edit.start < 2 and 2.5 < edit.end < 2.9
    assert 1.5 - (edit.end - edit.start) == pytest.approx(0.5, abs=0.03)


def test_pause_sets_the_least_silence_left(talk):
    (edit,) = hemhaw.cut(talk, cuts=[UH], pause=0.8).edits
    assert 1.5 - (edit.end - edit.start) == pytest.approx(0.8, abs=0.03)


def test_a_word_that_adjoins_is_not_cut_into(tmp_path):
    source = write(tmp_path / "in.wav", voice([(0.5, 2), UH, (3, 4)]))
    (edit,) = hemhaw.cut(source, cuts=[Filler(1.98, 2.5, "uh", 1)]).edits
    assert edit.action == "cut"
    assert 1.99 <= edit.start <= 2.05


def test_the_closure_of_a_stop_is_not_taken_for_the_pause(tmp_path):
    source = write(tmp_path / "in.wav", voice([(0.5, 1.88), (1.94, 2.5), (3, 4)]))
    (edit,) = hemhaw.cut(source, cuts=[UH]).edits
    assert edit.action == "cut"
    assert edit.start >= 2


@pytest.mark.parametrize("gap_level", [0, 0.2])
def test_a_sharp_onset_does_not_come_through_the_crossfade(tmp_path, gap_level):
    sound = voice([(0.5, 2.5), (3, 4)])
    sound[32000:32160] *= gap_level
    sound[32160:32170] = 0.9
    hemhaw.cut(write(tmp_path / "in.wav", sound), tmp_path / "out.wav", cuts=[UH])
    assert np.abs(np.diff(read(tmp_path / "out.wav")[0][0, 32010:32400])).max() < 0.1


def test_a_filler_with_no_gap_on_either_side_is_kept_and_listed(tmp_path):
    source = write(tmp_path / "in.wav", voice([(1, 4)]))
    (tmp_path / "in.ctm").write_text("in 1 2.0 0.5 uh\n")
    done = command(source, "-o", tmp_path / "out.wav", "--cuts", tmp_path / "in.ctm")
    assert "kept at 0:00:02.00: uh (runs into the words" in done.stderr
    assert np.array_equal(read(tmp_path / "out.wav")[0], read(source)[0])


@pytest.mark.parametrize("mute", [False, True])
@pytest.mark.parametrize("gain", [0.03, 1, 3])
@pytest.mark.parametrize("bleed", [0, 0.1])
def test_another_speakers_word_is_never_touched(tmp_path, gain, bleed, mute):
    fillers = [UH, Filler(6, 6.5, "um", 1)]
    host, guest = voice([*WORDS, *fillers], seconds=9), voice([(2.2, 2.4), (6.65, 8)], seconds=9, pitch=220, seed=1)
    source = write(tmp_path / "in.wav", [host + bleed * guest, gain * (guest + bleed * host)])
    overlapped, clear = hemhaw.cut(source, tmp_path / "out.wav", cuts=fillers, mute=mute).edits
    assert (overlapped.action, overlapped.channels) == ("mute", (1,))
    before, after = (read(path)[0][:, : 5 * 16000] for path in (source, tmp_path / "out.wav"))
    assert np.array_equal(after[1], before[1]) and after[0, 32000:40000].std() < 2 * NOISE
    assert clear.action != "keep"
    assert clear.start <= 6 and 6.5 <= clear.end < 6.65


@pytest.mark.parametrize("gain", [1, -1, 0.2, 0])
def test_a_channel_with_the_same_voice_or_none_does_not_block_a_cut(tmp_path, gain):
    left = voice([*WORDS, UH])
    source = write(tmp_path / "in.wav", [left, gain * np.roll(left, 40) + voice([], seed=1)])
    assert hemhaw.cut(source, cuts=[UH]).edits[0].action == "cut"


def test_mute_keeps_the_length_and_sounds_like_the_room(tmp_path):
    source = write(tmp_path / "in.wav", [voice([*WORDS, UH]) + 0.1, 4 * voice([], seed=1)])
    (edit,) = hemhaw.cut(source, tmp_path / "out.wav", cuts=[UH], mute=True).edits
    before, after = read(source)[0], read(tmp_path / "out.wav")[0]
    changed = np.flatnonzero((before != after).any(axis=0)) / 16000
    assert edit.start - 0.011 < changed[0] and changed[-1] < edit.end + 0.011
    assert after[:, 32000:40000].std(axis=1) == pytest.approx([NOISE, 4 * NOISE], rel=0.2)
    assert after[0, 32000:40000].mean() == pytest.approx(0.1, abs=0.001)


def test_joins_inside_a_loud_sound_do_not_click(tmp_path):
    source = write(tmp_path / "in.wav", voice([(0, 6)], pitch=143))
    edits = [Edit(second, second + 0.2133, "cut") for second in (1.0, 2.111, 3.3, 4.51)]
    hemhaw.cut(source, tmp_path / "out.wav", cuts=edits)
    before, kept = read(source)[0][0], pieces(edits, 6)
    assert np.abs(np.diff(hard_splice(before, kept))).max() > 0.2
    assert np.abs(np.diff(read(tmp_path / "out.wav")[0][0])).max() < 0.025


def test_the_click_measure_hears_a_hard_cut_and_not_a_crossfade(tmp_path):
    sound = voice([(0, 6)], pitch=143 + 5 * np.arange(96000) / 16000)
    edits = [Edit(2, 2.53, "cut")]
    hemhaw.cut(write(tmp_path / "in.wav", sound), tmp_path / "out.wav", cuts=edits)
    assert join_clicks(sound, hard_splice(sound, pieces(edits, 6)), pieces(edits, 6)) == [True]
    assert join_clicks(sound, read(tmp_path / "out.wav")[0][0], pieces(edits, 6)) == [False]


@pytest.mark.parametrize(
    ("edits", "seconds"),
    [
        ([(0, 1, "cut"), (5, 6.2, "cut")], 4),
        ([(0, 1, "mute"), (5, 6, "mute")], 6),
        ([(1, 2, "cut"), (1.5, 3, "cut"), (3, 4, "cut"), (2, 2.5, "keep")], 3.5),
        ([(1, 3, "mute"), (2, 4, "cut"), (4, 5, "mute")], 4),
        ([(0.001, 1, "cut"), (1.001, 1.002, "cut"), (1.003, 5.998, "cut")], 0.005),
    ],
)
def test_edits_that_touch_overlap_or_reach_an_end(talk, edits, seconds):
    result = hemhaw.cut(talk, out := talk.with_name("out.wav"), cuts=[Edit(*edit) for edit in edits])
    assert read(out)[0].shape[1] == round(seconds * 16000)
    assert result.new_duration == pytest.approx(seconds)


@pytest.mark.parametrize("suffix", SUFFIXES.values())
def test_a_cut_list_in_any_format_gives_the_same_recording(talk, suffix):
    fillers = [UH, Filler(4.8, 5.2, "um", 0.7)]
    hemhaw.cut(talk, talk.with_name("direct.wav"), cuts=fillers)
    hemhaw.cut(talk, listed := talk.with_name(f"list{suffix}"), cuts=fillers)
    again = hemhaw.cut(talk, talk.with_name("again.wav"), cuts=listed)
    assert [edit.action for edit in again.edits] == ["cut", "keep"]
    assert talk.with_name("again.wav").read_bytes() == talk.with_name("direct.wav").read_bytes()


def test_a_list_from_a_spreadsheet_is_followed_for_its_recording_alone(talk, caplog):
    rows = "File;Start;End;Type\r\nother;0;5;cut\r\ntalk;0:04,5;5,5;Cut: aside\r\ntalk;2;2,5;KEEP uh\r\n;;;\r\n"
    (listed := talk.with_name("list.csv")).write_text(rows, encoding="utf-8-sig")
    assert hemhaw.cut(talk, cuts=listed).edits == [Edit(2, 2.5, "keep", "uh"), Edit(4.5, 5.5, "cut", "aside")]
    assert hemhaw.cut(talk, cuts=listed, mute=True).new_duration == 6
    assert "not those for other" in caplog.text


@pytest.mark.parametrize("suffix", SUFFIXES.values())
def test_the_cut_lists_of_earlier_versions_still_open(talk, suffix):
    """Add a folder for each version that writes them differently, and never edit one."""
    edits = [
        Edit(0.25, 0.5, "mute", "um", 0.5),
        Edit(1.825, 2.675, "cut", "äh", 0.9),
        Edit(4.8, 5.2, "keep", "um (runs into the words on both sides)", 0.75),
    ]
    stored = sorted(Path(__file__).with_name("cut_lists").glob(f"*/talk{suffix}"))
    assert stored
    for path in stored:
        read = hemhaw.cut(talk, cuts=path).edits
        assert [(*one[:3], one.note.replace("_", " ")) for one in read] == [one[:4] for one in edits]
        assert [one.confidence for one in read] == ([1, 1, 1] if suffix == ".txt" else [0.5, 0.9, 0.75])


@pytest.mark.parametrize("label", ["keep.", "(keep)", "Keep!", "keep\u00a0uh", "ｋｅｅｐ"])
def test_keep_as_people_type_it(talk, label):
    (listed := talk.with_name("list.txt")).write_text(f"2\t2.5\t{label}\n", encoding="utf-8")
    assert [edit.action for edit in hemhaw.cut(talk, cuts=listed).edits] == ["keep"]


def test_a_transcript_is_not_taken_for_a_list_of_fillers(talk):
    (words := talk.with_name("talk.ctm")).write_text("".join(f"talk 1 {n / 10} 0.1 word{n}\n" for n in range(40)))
    for attempt in (lambda: hemhaw.cut(talk, cuts=words), lambda: hemhaw.report(talk, labels=words)):
        with pytest.raises(HemhawError, match="'word0', which is not clearly a filler"):
            attempt()


def test_an_unclear_tier_can_be_named(talk):
    hemhaw.cut(talk, grid := talk.with_name("a.TextGrid"), cuts=[Edit(2, 2.5, "cut")])
    grid.write_text(grid.read_text().replace('"fillers"', '"mine"'))
    assert "--tier (its tiers: 'mine', " in command(talk, "--dry-run", "--cuts", grid).stderr
    assert "2.000,2.500,cut" in command(talk, "--dry-run", "--cuts", grid, "--tier", "mine").stdout
    assert hemhaw.report(talk, labels=grid, tier="mine").rows[0].fillers == 1


def test_a_bare_word_among_orders_stops_the_run(talk):
    (listed := talk.with_name("list.txt")).write_text("2\t2.5\tleave\n4.5\t5\tcut\n")
    with pytest.raises(HemhawError, match=r"list\.txt:1: .* 'leave'"):
        hemhaw.cut(talk, cuts=listed)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("talk,2,9,cut", "past the end"),
        ("talk,2,2,cut", "end after it starts"),
        ("talk,2,3,kep uh", "should start with cut, mute or keep"),
        ("a,2,3,uh\nb,2,3,uh", "no rows for talk"),
        ("talk,0,6,cut", "leave nothing"),
    ],
)
def test_a_faulty_list_is_refused_and_nothing_is_written(talk, rows, message):
    (listed := talk.with_name("list.csv")).write_text(f"file,start,end,type\n{rows}\n")
    with pytest.raises(HemhawError, match=message):
        hemhaw.cut(talk, talk.with_name("out.wav"), cuts=listed)
    assert sorted(talk.parent.iterdir()) == [listed, talk]


def test_nothing_of_the_users_is_overwritten(talk):
    original = talk.read_bytes()
    (link := talk.with_name("link.wav")).symlink_to(talk)
    for output in (talk, link):
        with pytest.raises(HemhawError, match="never overwrites"):
            hemhaw.cut(talk, output, cuts=[UH], force=True)
    (other := talk.with_name("other.wav")).write_text("precious")
    with pytest.raises(HemhawError, match="--force"):
        hemhaw.cut(talk, other, cuts=[UH])
    assert (talk.read_bytes(), other.read_text()) == (original, "precious")
    hemhaw.cut(talk, other, cuts=[UH], force=True)
    assert read(other)[0].shape[1] < 6 * 16000


@pytest.mark.parametrize(("size", "message"), [(0, "empty"), (44, "cut short"), (50000, "cut short")])
def test_broken_media_is_named_and_leaves_no_output(talk, size, message):
    talk.write_bytes(talk.read_bytes()[:size])
    with pytest.raises(HemhawError, match=f"talk.wav: .*{message}"):
        hemhaw.cut(talk, talk.with_name("out.wav"))
    assert list(talk.parent.iterdir()) == [talk]


def test_a_format_that_cannot_hold_the_sound_is_an_error(tmp_path):
    source = write(tmp_path / "in.wav", [voice(WORDS)] * 6)
    with pytest.raises(HemhawError, match=r"can't write .*out\.mp3"):
        hemhaw.cut(source, tmp_path / "out.mp3", cuts=[])
    assert list(tmp_path.iterdir()) == [source]


@pytest.mark.parametrize("samples", [np.zeros(32000), np.zeros(80), voice([], seconds=0.05)])
def test_silence_and_tiny_clips_come_out_as_they_were(tmp_path, samples):
    source = write(tmp_path / "in.wav", samples)
    assert not hemhaw.cut(source, tmp_path / "out.wav").edits
    assert np.array_equal(read(tmp_path / "out.wav")[0], read(source)[0])


def test_a_wav_without_a_true_length_is_read_to_the_end(talk):
    data, size = bytearray(talk.read_bytes()), talk.read_bytes().index(b"data") + 4
    data[4:8] = data[size : size + 4] = b"\xff" * 4
    talk.write_bytes(data)
    hemhaw.cut(talk, talk.with_name("out.wav"), cuts=[Edit(1, 2, "cut")])
    assert read(talk.with_name("out.wav"))[0].shape[1] == 5 * 16000


def test_tags_cover_and_chapters_carry_over(tmp_path):
    def decorate(output):
        output.metadata["title"] = "Épisode 1"
        chapter = {"id": 0, "start": 3000, "end": 6000, "time_base": Fraction(1, 1000), "metadata": {"title": "Two"}}
        output.set_chapters([chapter | {"start": 0, "end": 3000, "metadata": {"title": "One"}}, chapter | {"id": 1}])
        cover = output.add_stream("png", width=8, height=8, pix_fmt="rgb24")
        cover.disposition = av.stream.Disposition.attached_pic
        output.mux(cover.encode(av.VideoFrame.from_ndarray(np.full((8, 8, 3), 77, np.uint8))) + cover.encode(None))

    source = write(tmp_path / "in.mp3", voice(WORDS), codec="libmp3lame", prepare=decorate)
    for name in ("out.mp3", "out.m4a"):
        hemhaw.cut(source, tmp_path / name, cuts=[Edit(1, 2, "cut")])
        with av.open(str(tmp_path / name)) as container:
            assert container.metadata["title"] == "Épisode 1"
            assert (next(container.decode(video=0)).to_ndarray() == 77).all()
            chapter = container.chapters()[-1]
            assert (chapter["start"] * chapter["time_base"], chapter["metadata"]["title"]) == (2, "Two")


def test_odd_names_are_only_names_and_a_dry_run_writes_no_recording(tmp_path):
    name = '-=é, "a" pipe:0|.wav'
    write(tmp_path / name, voice([*WORDS, UH]))
    (tmp_path / "labels.txt").write_text("2\t2.5\tuh\n")
    plan = command("--dry-run", "--cuts", "labels.txt", "-o", "concat:out.wav", "--", name, cwd=tmp_path)
    assert not (tmp_path / "concat:out.wav").exists()
    (tmp_path / "list.csv").write_text(plan.stdout)
    done = command("--cuts", "list.csv", "-o", "concat:out.wav", "--", name, cwd=tmp_path)
    assert done.stderr.startswith("hemhaw: cut 1, muted 0 and kept 0")
    assert read(tmp_path / "concat:out.wav")[0].shape[1] < 5.5 * 16000


def test_the_shipped_detector_removes_fillers_from_the_demo_and_spares_its_words(tmp_path):
    labels, gone = read_labels(DEMO / "words.ctm"), {True: [], False: []}
    for path in sorted((DEMO / "test").iterdir()):
        result = hemhaw.cut(path, out := tmp_path / f"{path.stem}.wav")
        assert read(out)[0].shape[1] / 48000 == pytest.approx(result.new_duration, abs=0.001)
        for start, end, word, _ in labels[path.stem]:
            is_gone = any(one.start < (start + end) / 2 < one.end for one in result.edits if one.action == "cut")
            gone[word in ("uh", "um")].append(is_gone)
    assert sum(gone[True]) >= 12  # of 39, of which 22 are an "uh" that these voices say like "are"
    assert np.mean(gone[False]) < 0.03


@pytest.mark.slow
def test_memory_hardly_grows_with_length(tmp_path):
    peaks = []
    for minutes in (10, 120):
        with wave.open(str(source := tmp_path / "in.wav"), "wb") as file:
            file.setparams((1, 2, 16000, 0, "NONE", ""))
            block = (voice([*WORDS, UH]) * 32767).astype("<i2").tobytes()
            for _ in range(10 * minutes):
                file.writeframes(block)
        fillers = [UH._replace(start=at + 2, end=at + 2.5) for at in range(0, 60 * minutes, 6)]
        tracemalloc.start()
        result = hemhaw.cut(source, tmp_path / "out.wav", cuts=fillers, force=True)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert result.new_duration == pytest.approx(50 * minutes, rel=0.01)
    assert peaks[1] < peaks[0] + 5e6
