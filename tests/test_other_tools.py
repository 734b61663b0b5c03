"""Our files in the field's own programs, and theirs in ours. Each test is skipped where its program is missing."""

import shutil
import subprocess
import wave

import numpy as np
import pytest

from hemhaw.audio.utterances import read_utterances
from hemhaw.corpora.data_tools import find_faults
from hemhaw.formats.datadir import read_data_dir
from hemhaw.formats.labels import Labelled, labels_text, read_labels
from hemhaw.formats.spans import Span
from hemhaw.formats.transcripts import read_transcript
from hemhaw.formats.transcripts.words import Choice, Insertion
from hemhaw.stages.runner import run_step

pytestmark = pytest.mark.slow
FILLERS = [Span(0.0, 0.5, "uh", 0.5), Span(1.25, 1.75, "um", 0.875)]
SAMPLES = np.random.default_rng(0).integers(-9000, 9000, (32000, 2), dtype="<i2")
LIST_INTERVALS = """
Read from file: "in.TextGrid"
tiers = Get number of tiers
for tier to tiers
    name$ = Get tier name: tier
    count = Get number of intervals: tier
    for n to count
        start = Get start time of interval: tier, n
        stop = Get end time of interval: tier, n
        label$ = Get label of interval: tier, n
        if label$ <> ""
            appendInfoLine: name$, tab$, start, tab$, stop, tab$, label$
        endif
    endfor
endfor
Save as text file: "long.TextGrid"
Save as short text file: "short.TextGrid"
"""


def run(folder, program, *arguments):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    return subprocess.run([program, *arguments], cwd=folder, capture_output=True, encoding="utf-8", check=True).stdout


def in_praat(folder, grid):
    (folder / "in.TextGrid").write_bytes(grid)
    (folder / "list.praat").write_text(LIST_INTERVALS)
    rows = [line.split("\t") for line in run(folder, "praat", "--no-pref-files", "--run", "list.praat").splitlines()]
    return [(tier, float(start), float(end), label) for tier, start, end, label in rows]


def test_praat_opens_our_textgrids_and_we_read_what_it_saves(tmp_path):
    spans = [*FILLERS, Span(1.5, 2.0, 'äh "呃"', 0.25)]  # overlapping, and up to the very end
    rows = in_praat(tmp_path, labels_text([Labelled("a", spans, 2.0)], "textgrid").encode())
    assert [row[1:] for row in rows if row[0] in ("fillers", "fillers 2")] == [span[:3] for span in spans]
    for form in ("long", "short"):
        assert read_labels(tmp_path / f"{form}.TextGrid") == {form: spans}
    assert in_praat(tmp_path, labels_text([Labelled("a", [], 2.0)], "textgrid").encode()) == []


@pytest.mark.parametrize("form", ["long", "short"])
def test_praat_opens_its_own_textgrid_after_restore(tmp_path, form):
    in_praat(tmp_path, labels_text([Labelled("a", [Span(0.5, 1.5, "café")], 2.0)], "textgrid").encode())
    document = read_transcript(tmp_path / f"{form}.TextGrid", Choice(tier="fillers"))
    restored = document.text_with([[Insertion(FILLERS[0], 0, False), Insertion(FILLERS[1], 0, True)]])
    rows = [row[1:] for row in in_praat(tmp_path, document.encode(restored)) if row[0] == "fillers"]
    assert rows == [(0, 0.5, "uh"), (0.5, 1.25, "café"), (1.25, 1.75, "um")]


def nist_file(path, second):
    recordings = [Labelled("talk 2", second), Labelled("quiet", []), Labelled("talk-1", FILLERS)]
    path.write_text(labels_text(recordings, path.suffix[1:]))


def test_sctk_validates_and_scores_our_ctm(tmp_path):
    nist_file(tmp_path / "a.ctm", FILLERS[:1])
    assert "Validated" in run(tmp_path, "sctk", "ctmValidator", "-i", "a.ctm")
    (tmp_path / "a.stm").write_text("quiet 1 a 0 2 uh\ntalk-1 1 a 0 2 uh um\ntalk_2 1 a 0 2 uh um\n")
    table = run(tmp_path, "sctk", "sclite", "-r", "a.stm", "stm", "-h", "a.ctm", "ctm", "-o", "rsum", "stdout")
    total = next(line for line in table.splitlines() if "Sum" in line).replace("|", "").split()
    assert total[2:7] == ["5", "3", "0", "2", "0"]  # words, correct, substituted, deleted, inserted


def test_sctk_validates_and_scores_our_rttm(tmp_path):
    nist_file(tmp_path / "ref.rttm", FILLERS)
    nist_file(tmp_path / "hyp.rttm", [FILLERS[0], FILLERS[1]._replace(end=1.5)])
    report = run(tmp_path, "sctk", "rttmValidator", "-f", "-i", "hyp.rttm")
    assert "ERROR" not in report and "WARNING" not in report
    assert "ERROR = 12.50 percent" in run(tmp_path, "sctk", "md-eval", "-r", "ref.rttm", "-s", "hyp.rttm")


def write_wav(path, samples):
    with wave.open(str(path), "wb") as file:
        file.setparams((samples.shape[1], 2, 16000, 0, "NONE", ""))
        file.writeframes(samples.tobytes())
    return path


@pytest.mark.parametrize(
    ("label", "supervisions"),
    [
        ("Um, hello there.", [(0, 2, "um hello there")]),
        ("0.25\t1.0\tum hello there\n1.0\t1.75\tso I said\n", [(0.25, 1, "um hello there"), (1, 1.75, "so i said")]),
        ("0.25\t1.0\tum\n", [(0, 2, None)]),
    ],
    ids=["transcripts", "segments", "filler labels alone"],
)
def test_lhotse_imports_what_stage_1_writes(tmp_path, label, supervisions):
    kaldi = pytest.importorskip("lhotse.kaldi")
    (tmp_path / "my corpus").mkdir()
    for name in "abc":
        write_wav(tmp_path / f"my corpus/{name}.wav", SAMPLES[:, :1])
        (tmp_path / f"my corpus/{name}.txt").write_text(label)
    run_step("prepare_data", [str(tmp_path / "my corpus"), str(tmp_path / "data")])
    recordings, imported, _ = kaldi.load_kaldi_data_dir(tmp_path / "data/train", 16000)
    assert [(one.start, one.end, one.text) for one in imported] == supervisions
    np.testing.assert_array_equal(recordings["c"].load_audio()[0], SAMPLES[:, 0] / 32768)


@pytest.mark.parametrize("channels", [1, 2])
def test_we_read_what_lhotse_exports(tmp_path, channels):
    lhotse, kaldi = pytest.importorskip("lhotse"), pytest.importorskip("lhotse.kaldi")
    if channels > 1:
        run(tmp_path, "ffmpeg", "-version")  # Lhotse picks the channel with a command in wav.scp
    recording = lhotse.Recording.from_file(write_wav(tmp_path / "r.wav", SAMPLES[:, :channels]))
    turns = [
        lhotse.SupervisionSegment(f"u{n}", "r", n, 1, n % channels, text=f"um é{n}", speaker=f"s{n}") for n in range(2)
    ]
    kaldi.export_to_kaldi(lhotse.RecordingSet([recording]), lhotse.SupervisionSet(turns), tmp_path / "data")
    data = read_data_dir(tmp_path / "data", check_files=True)
    read = list(read_utterances(data, data.utterances))
    assert [(one.speaker, one.words) for one, _ in read] == [("s0", ("um", "é0")), ("s1", ("um", "é1"))]
    for n, (_, samples) in enumerate(read):
        np.testing.assert_array_equal(samples, SAMPLES[16000 * n : 16000 * (n + 1), n % channels] / 32768)
    assert all("spk2utt" in fault for fault in find_faults(tmp_path / "data", read_audio=True)[1])
