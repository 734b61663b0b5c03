"""Several tracks, in one file or in many: what is cut, muted or kept, and that they stay in step."""

import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import fftconvolve

import hemhaw
from hemhaw import Edit, Filler, HemhawError
from hemhaw.audio.decode import read_mono
from hemhaw.config import RECIPE_ROOT
from hemhaw.cutting.edits import EditBatch, pieces
from hemhaw.cutting.render.splice import Splicer
from media_tools import NOISE, read, voice, write

HOST, GUEST = [(0.5, 1.5), (3, 4), (7, 7.5), (11, 12)], [(4.2, 5.3), (5.6, 6.6), (9.5, 10.5)]
CLEAR, OVERLAPPED = Filler(2, 2.5, "uh", 1), Filler(5.2, 5.7, "um", 1)
SRT = "1\n00:00:00,500 --> 00:00:01,500\nHello\n\n2\n00:00:03,000 --> 00:00:04,000\nthere\n"


def chords(seconds, rate=16000):
    time = np.arange(round(seconds * rate)) / rate
    root = 220 * 2 ** (np.array([0, 5, 7, 2])[(time // 1.5).astype(int) % 4] / 12)
    return 0.05 * sum(np.sin(2 * np.pi * np.cumsum(root * 2 ** (step / 12)) / rate) for step in (0, 4, 7, 12))


def command(*arguments, cwd):
    return subprocess.run(
        [Path(sys.executable).with_name("hemhaw"), "cut", *arguments], capture_output=True, text=True, cwd=cwd
    )


@pytest.fixture
def show(tmp_path):
    host = write(tmp_path / "host.flac", voice([*HOST, CLEAR, OVERLAPPED], 48000, 14), 48000, "flac", "s16")
    return host, write(tmp_path / "guest.wav", voice(GUEST, 44100, 14, pitch=220, seed=1), 44100)


@pytest.fixture(scope="module")
def speech_and_ums():
    """The demo's speech three times over, and the middle of each "um"."""
    once = np.pad(read_mono(RECIPE_ROOT / "egs/demo/corpus/test/john-test01.opus"), (0, 16000))[: 12 * 16000]
    samples = np.tile(once, 3) + np.random.default_rng(0).normal(0, 1e-4, 36 * 16000)
    return samples, [start + 12 * number for number in range(3) for start in (0.45, 5.35)]


def actions_at(result, times):
    return [
        next(((one.action, one.channels) for one in result.edits if one.start < time < one.end), None) for time in times
    ]


def test_a_filler_is_cut_from_all_when_the_others_are_quiet_and_muted_on_its_own_when_not(show, tmp_path):
    cut, muted = hemhaw.cut(show, tmp_path / "out", together=True, cuts=[CLEAR, OVERLAPPED]).edits
    assert (cut.action, muted.action, muted.recording) == ("cut", "mute", "host")
    (host,), (guest,) = (read(tmp_path / "out" / path.name)[0] for path in show)
    removed = cut.end - cut.start
    assert (len(host), len(guest)) == (round((14 - removed) * 48000), round((14 - removed) * 44100))
    assert host[round((5.2 - removed) * 48000) : round((5.7 - removed) * 48000)].std() < 2 * NOISE
    assert np.array_equal(guest[round((3 - removed) * 44100) :], read(show[1])[0][0, 3 * 44100 :])


def test_lengths_and_times_agree_to_the_sample_at_any_mix_of_rates(tmp_path):
    rates, random = (8000, 11025, 22050, 44100, 96000), np.random.default_rng(0)
    paths = [write(tmp_path / f"{rate}.wav", np.arange(30 * rate) / rate / 32, rate, "pcm_f64le") for rate in rates]
    edits = [
        Edit(start, start + random.uniform(0.01, 0.1), "cut")
        for start in np.arange(200) / 8 + random.uniform(0, 0.01, 200)
    ]
    result = hemhaw.cut(paths, tmp_path / "out", together=True, cuts=edits)
    for rate in rates:
        (ramp,) = read(tmp_path / f"out/{rate}.wav")[0]
        assert len(ramp) == round(result.new_duration * rate)
        assert 32 * ramp[16 * rate] == pytest.approx(16 + 30 - result.new_duration, abs=0.5 / rate)


def test_a_shorter_file_keeps_its_own_end(show, tmp_path):
    jingle = write(tmp_path / "jingle.wav", voice([(0, 3)], seconds=3))
    hemhaw.cut(
        [*show, jingle],
        tmp_path / "out",
        together=True,
        cuts=[Edit(1, 1.5, "cut"), Edit(2.8, 4, "cut"), Edit(8, 9, "cut")],
    )
    assert read(tmp_path / "out/jingle.wav")[0].shape[1] == round(2.3 * 16000)


@pytest.mark.parametrize("suffix", [".csv", ".ctm", ".json", ".rttm"])
@pytest.mark.parametrize("mute", [False, True])
def test_the_list_of_a_production_gives_the_same_files_in_any_order(show, tmp_path, suffix, mute):
    options = {"together": True, "cuts": [CLEAR, OVERLAPPED], "mute": mute}
    hemhaw.cut(show, tmp_path / "direct", **options)
    hemhaw.cut(show, listed := tmp_path / f"list{suffix}", **options)
    hemhaw.cut(show[::-1], tmp_path / "again", together=True, cuts=listed)
    for path in show:
        assert (tmp_path / "again" / path.name).read_bytes() == (tmp_path / "direct" / path.name).read_bytes()


def test_one_files_list_keeps_the_others_in_step(show, tmp_path):
    (tmp_path / "show.srt").write_text(SRT)
    (tmp_path / "host.csv").write_text("file,start,end,type\nhost,2,2.5,cut uh\nhost,5.2,5.7,mute um\n")
    done = command(
        "--together", "host.flac", "guest.wav", "show.srt", "--cuts", "host.csv", "-o", "new/out", cwd=tmp_path
    )
    assert done.returncode == 0, done.stderr
    assert np.array_equal(read(tmp_path / "new/out/guest.wav")[0][0, 3 * 44100 :], read(show[1])[0][0, 7 * 22050 :])
    assert "00:00:02,500 --> 00:00:03,500" in (tmp_path / "new/out/show.srt").read_text()


@pytest.mark.parametrize("suffix", [".csv", ".ctm", ".txt", ".TextGrid", ".eaf"])
def test_a_mute_on_one_channel_survives_a_list(tmp_path, suffix):
    source = write(tmp_path / "in.wav", [voice(GUEST, seconds=14, pitch=220), voice([*HOST, OVERLAPPED], seconds=14)])
    (edit,) = hemhaw.cut(
        source, listed := tmp_path / f"list{suffix}", cuts=[Edit(5.2, 5.7, "mute", "um", channels=(2,))]
    ).edits
    assert hemhaw.cut(source, cuts=listed).edits == [edit]


@pytest.mark.parametrize(
    ("label", "message"),
    [
        ("mute (channel 3)", "lacks"),
        ("mute left", "should end like"),
        ("mute track 2", "should end like"),
        ("mute (channel two)", "should end like"),
        ("cut (channel 1)", "all of them"),
    ],
)
def test_a_faulty_channel_is_refused(tmp_path, label, message):
    (tmp_path / "list.txt").write_text(f"1\t2\t{label}\n")
    with pytest.raises(HemhawError, match=message):
        hemhaw.cut(write(tmp_path / "in.wav", [voice(HOST)] * 2), cuts=tmp_path / "list.txt")


def test_a_listed_filler_that_could_be_either_speakers_is_kept(tmp_path):
    source = write(
        tmp_path / "in.wav",
        [voice([*HOST, OVERLAPPED], seconds=14), 2 * voice([(5, 6), (8, 9)], seconds=14, pitch=220)],
    )
    assert hemhaw.cut(source, cuts=[OVERLAPPED]).edits[0].note == "um (speech on another channel)"


@pytest.mark.parametrize("is_listed", [False, True])
@pytest.mark.parametrize("gain", [0.1, 4])
def test_beside_music_on_another_channel_the_speaker_is_muted(tmp_path, speech_and_ums, gain, is_listed):
    speech, ums = speech_and_ums
    source = write(tmp_path / "in.wav", [gain * chords(36), speech / 4])
    cuts = hemhaw.detect(speech) if is_listed else None
    result = hemhaw.cut(source, tmp_path / "out.wav", cuts=cuts)
    assert actions_at(result, ums) == [("mute", (2,))] * 6
    assert np.array_equal(read(tmp_path / "out.wav")[0][0], read(source)[0][0])


@pytest.mark.parametrize("is_listed", [False, True])
def test_under_a_louder_talker_the_filler_goes_from_its_own_track(tmp_path, speech_and_ums, is_listed):
    speech, ums = speech_and_ums
    talker = np.resize(speech[round(1.2 * 16000) : round(2.7 * 16000)], len(speech))
    paths = [write(tmp_path / "guest.wav", talker), write(tmp_path / "host.wav", speech / 4)]
    result = hemhaw.cut(paths, together=True, cuts=hemhaw.detect(speech) if is_listed else None)
    assert actions_at(result, ums) == [("mute", ())] * 6
    assert {edit.recording for edit in result.edits} == {"host"}


@pytest.mark.parametrize("bleed", [0, 0.03, 0.3, 1])
def test_a_microphone_that_only_hears_the_speaker_does_not_stop_a_cut(tmp_path, speech_and_ums, bleed):
    speech, ums = speech_and_ums
    guest = bleed * np.roll(speech, 120) + np.random.default_rng(1).normal(0, 1e-4, len(speech))
    result = hemhaw.cut([write(tmp_path / "guest.wav", guest), write(tmp_path / "host.wav", speech)], together=True)
    assert actions_at(result, ums) == [("cut", ())] * 6
    assert all(one.end <= following.start for one, following in pairwise(result.edits))


@pytest.mark.parametrize("mute", [False, True])
@pytest.mark.parametrize("is_stereo", [False, True])
def test_on_a_finished_mix_a_filler_over_music_is_kept_unless_asked(tmp_path, speech_and_ums, is_stereo, mute):
    speech, ums = speech_and_ums
    beds = [chords(36), np.roll(chords(36), 24000)][: 1 + is_stereo]
    source = write(tmp_path / "in.wav", [speech / 2 + 0.08 * bed for bed in beds])
    result = hemhaw.cut(source, tmp_path / "out.wav", mute=mute)
    assert len(result.edits) >= 6 and all(edit.note.endswith("(over music)") for edit in result.edits)
    assert np.array_equal(read(tmp_path / "out.wav")[0], read(source)[0])
    assert actions_at(hemhaw.cut(source, mute=mute, over_music=True), ums) == [("mute" if mute else "cut", ())] * 6


def test_writing_while_listening_gives_what_the_finished_list_gives(tmp_path, speech_and_ums):
    source = write(tmp_path / "in.wav", np.tile(speech_and_ums[0], 3))
    direct = hemhaw.cut(source, tmp_path / "direct.flac")
    assert len(direct.edits) >= 18 and direct.edits == hemhaw.cut(source, cuts=hemhaw.detect(source)).edits
    hemhaw.cut(source, tmp_path / "again.flac", cuts=direct.edits)
    assert (tmp_path / "again.flac").read_bytes() == (tmp_path / "direct.flac").read_bytes()


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("notes.txt", "Thanks to all", "no times"),
        ("other.srt", SRT.replace("00:00:0", "00:10:0"), "runs to 603 s"),
        ("broken.wav", "not audio", "not audio"),
        ("sub/guest.wav", None, "rename one"),
    ],
)
def test_a_production_with_a_bad_file_writes_nothing(show, tmp_path, name, contents, message):
    (path := tmp_path / name).parent.mkdir(exist_ok=True)
    path.write_bytes(contents.encode() if contents else show[1].read_bytes())
    with pytest.raises(HemhawError, match=message):
        hemhaw.cut([*show, path], tmp_path / "out", together=True)
    assert not (tmp_path / "out").exists()


def test_the_inputs_own_folder_is_refused_and_a_folder_can_be_the_input(show, tmp_path):
    with pytest.raises(HemhawError, match="never overwrites"):
        hemhaw.cut(show, tmp_path, together=True, force=True)
    (tmp_path / "show.srt").write_text(SRT)
    (tmp_path / "notes.txt").write_text("Thanks to all")
    for _ in range(2):
        hemhaw.cut(tmp_path, tmp_path / "out", together=True, force=True)
        assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["guest.wav", "host.flac", "show.srt"]


def test_without_together_each_file_is_cut_alone_and_a_bad_one_stops_no_other(tmp_path, speech_and_ums):
    (tmp_path / "in/day 2").mkdir(parents=True)
    write(tmp_path / "in/a.wav", speech_and_ums[0][: 12 * 16000])
    write(tmp_path / "in/day 2/a.wav", voice([], seconds=2))
    (tmp_path / "in/broken.mp3").write_text("no sound")
    (tmp_path / "in/b.sph").write_bytes((tmp_path / "in/day 2/a.wav").read_bytes())
    for force in ([], ["--force"]):
        done = command("in", "-o", "in/cut", *force, cwd=tmp_path)
        assert done.returncode == 1 and done.stderr.count("error") == 1 and "broken.mp3" in done.stderr
    written = {
        str(path.relative_to(tmp_path / "in/cut")): len(read_mono(path)) for path in tmp_path.glob("in/cut/**/*.*")
    }
    assert written.pop("a.wav") < 11.5 * 16000 and written == {"b.wav": 32000, "day 2/a.wav": 32000}


def test_a_batch_writes_one_list_and_follows_it(show, tmp_path):
    assert command("host.flac", "guest.wav", "-o", "all.csv", cwd=tmp_path).returncode == 0
    with (tmp_path / "all.csv").open("a") as file:
        file.write("guest,13,14,cut,\n")
    third = write(tmp_path / "third.wav", voice([]))
    host, guest, unlisted = hemhaw.cut_all([*show, third], tmp_path / "out", cuts=tmp_path / "all.csv")
    assert Edit(13, 14, "cut") in guest.edits and Edit(13, 14, "cut") not in host.edits
    assert "no rows for third" in unlisted.error


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("host.flac guest.wav -o out.wav", "--together"),
        ("host.flac a.srt -o out", "--together"),
        ("--together host.flac guest.wav -o out.wav", "not mixed"),
        ("--together host.flac guest.wav -o out.txt", "holds one recording"),
    ],
)
def test_misuse_gets_a_message(show, tmp_path, arguments, message):
    done = command(*arguments.split(), cwd=tmp_path)
    assert done.returncode == 1 and message in done.stderr


def test_compressed_files_keep_the_length_of_the_others(tmp_path):
    codecs = {"a.wav": "pcm_s16le", "b.mp3": "libmp3lame", "c.m4a": "aac", "d.opus": "libopus"}
    paths = [write(tmp_path / name, voice(HOST, 48000, 6), 48000, codec) for name, codec in codecs.items()]
    hemhaw.cut(paths, tmp_path / "out", together=True, cuts=[Edit(1, 1.37, "cut")])
    assert {len(read_mono(tmp_path / "out" / name)) for name in codecs} == {round((6 - 0.37) * 16000)}


@pytest.mark.parametrize("seed", range(20))
def test_any_edits_leave_the_right_samples(seed):
    random, rate = np.random.default_rng(seed), 8000
    ramp = np.tile(np.arange(12 * rate, dtype=float)[:, None], 2)
    starts, lengths = random.uniform(0, 12, 25).round(3), random.choice([0.001, 0.004, 0.02, 0.3, 1.5], 25)
    edits = [
        Edit(start, start + length, *random.choice([["cut"], ["mute"]]), channels=(1,))
        for start, length in zip(starts, lengths, strict=True)
    ]
    blocks = np.split(ramp, np.sort(random.integers(len(ramp), size=30)))
    out = np.concatenate(list(Splicer(blocks, ramp[:0], rate, "", 0).splice([EditBatch(edits)], lambda: None)))
    kept = np.concatenate([np.arange(round(start * rate), round(end * rate)) for start, end in pieces(edits, 12)])
    edges = np.r_[starts, starts + lengths] * rate
    is_far = np.abs(kept[:, None] - edges).min(axis=1) > 0.031 * rate
    is_muted = np.any(
        [(edit.start * rate < kept) & (kept < edit.end * rate) for edit in edits if edit.action == "mute"], axis=0
    )
    assert len(out) == len(kept) and np.array_equal(out[is_far, 1], kept[is_far])
    assert np.mean((out[is_far, 0] != kept[is_far]) == is_muted[is_far]) == 1


@pytest.mark.parametrize("seed", range(3))
def test_the_echo_of_the_speaker_in_another_microphone_is_no_other_person(tmp_path, speech_and_ums, seed):
    speech, ums = speech_and_ums
    room = np.random.default_rng(seed).normal(size=12000) * 10 ** (-3 * np.arange(12000) / 12000)
    heard = 0.1 * fftconvolve(speech, room / np.linalg.norm(room))[: len(speech)]
    paths = [write(tmp_path / "host.wav", speech), write(tmp_path / "guest.wav", heard)]
    assert actions_at(hemhaw.cut(paths, together=True, channel=1), ums) == [("cut", ())] * 6


def test_a_track_that_is_the_mix_of_the_others_never_loses_the_second_speaker(tmp_path, speech_and_ums):
    speech, ums = speech_and_ums
    time = np.arange(len(speech)) / 16000
    host = speech * ((time < 19) | (time > 23.5))
    is_guests_turn = ((time > 4.8) & (time < 6.2)) | ((time > 19) & (time < 23.5))
    guest = 0.3 * is_guests_turn * np.roll(speech, round(3.6 * 16000))
    source = write(tmp_path / "in.wav", [(host + guest) / 1.2, host / 1.25, guest])
    result = hemhaw.cut(source, tmp_path / "out.wav", mute=True)
    before, after = (
        read(path)[0][:, round(4.8 * 16000) : round(6.2 * 16000)] for path in (source, tmp_path / "out.wav")
    )
    assert np.array_equal(after[[0, 2]], before[[0, 2]])
    assert ("mute", (2,)) in [(one.action, one.channels) for one in result.edits if one.start < ums[1] < one.end]
    assert actions_at(hemhaw.cut(source), ums[:1] + ums[2:]) == [("cut", ())] * 5


def test_a_codecs_noise_on_an_empty_channel_is_no_other_person(tmp_path):
    noise = 1e-6 * voice([(1.9, 2.3), (5, 5.5)], pitch=220) / 0.3
    source = write(tmp_path / "in.wav", [voice([*HOST, CLEAR]), noise], codec="pcm_f32le")
    assert [edit.action for edit in hemhaw.cut(source, cuts=[CLEAR]).edits] == ["cut"]


def test_files_with_one_stem_keep_their_own_rows_and_outputs(tmp_path):
    (folder := tmp_path / "in").mkdir()
    wav, flac = write(folder / "a.wav", voice([], seconds=3)), write(folder / "a.flac", voice([]), codec="flac")
    (folder / "a.sph").write_bytes(wav.read_bytes())
    assert command("in", "-o", "all.csv", cwd=tmp_path).returncode == 0
    with (listed := tmp_path / "all.csv").open("a") as file:
        file.write("a.flac,1,2,cut,\n")
    assert [hemhaw.cut(path, cuts=listed).new_duration for path in (wav, flac)] == [3, 5]
    hemhaw.cut_all(folder, tmp_path / "out", cuts=listed, force=True)
    assert {path.name: len(read_mono(path)) / 16000 for path in tmp_path.glob("out/*")} == {
        "a.wav": 3,
        "a.flac": 5,
        "a.sph.wav": 3,
    }
    listed.write_text("file,start,end,type\nin_a,1,2,cut\nin_a_2,2,3,cut\n")
    with pytest.raises(HemhawError, match="does not say which"):
        hemhaw.cut(wav, cuts=listed)


@pytest.mark.parametrize("label", ["mute (ch 2)", "mute channel 2", "Mute: um, ch2"])
def test_a_channel_as_people_type_it(tmp_path, label):
    (tmp_path / "list.txt").write_text(f"1\t2\t{label}\n")
    (edit,) = hemhaw.cut(write(tmp_path / "in.wav", [voice(HOST)] * 2), cuts=tmp_path / "list.txt").edits
    assert edit.channels == (2,)


@pytest.mark.parametrize("cuts", [[(1, 2)], [(1, 2, "cut")], 5])
def test_cuts_of_another_type_get_a_message(show, cuts):
    with pytest.raises(HemhawError, match="cuts must be"):
        hemhaw.cut(show[0], cuts=cuts)
