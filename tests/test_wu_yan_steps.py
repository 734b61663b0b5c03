"""Stages 3 to 6 and the pack, on a corpus of synthetic vowels in which fillers are the long ones."""

import contextlib
import json
import shutil
import subprocess
import sys
import tracemalloc
import wave
from pathlib import Path

import numpy as np
import pytest

from hemhaw.errors import HemhawError
from hemhaw.features.framing import Framing
from hemhaw.formats.alignment import FLUENT, Alignment, Token, read_alignments, write_alignments
from hemhaw.formats.datadir import DataDir, Utterance, read_data_dir, write_data_dir
from hemhaw.formats.kaldi import read_matrix, read_scp_entry
from hemhaw.formats.results import read_results
from hemhaw.formats.spans import Span
from hemhaw.gmm import detector, frame_set
from hemhaw.gmm.detector import GmmDetector
from hemhaw.gmm.frame_set import Frames, FrameSet, write_frame_set
from hemhaw.packs import open_pack
from hemhaw.peers.vowels import VOWELS, vowel
from hemhaw.stages.runner import run_step

SETS = ("train", "dev", "test")
PHONES = {"i": "IY", "e": "EH", "ae": "AE", "a": "AA", "o": "OW", "u": "UW"}
FILLERS = {"uh": VOWELS["uh"], "um": (280, 1300, 2400)}
SCORED = "exp/frames_train exp/frames_dev {} exp/klt exp/gmm exp/weights"


def recording(seed):
    random, parts, tokens, phones = np.random.default_rng(seed), [np.zeros(4000)], [], []
    for number in range(32):
        start, pitch = sum(map(len, parts)) / 16000, random.uniform(110, 140)
        if number % 4 == 2:
            name = list(FILLERS)[number // 4 % 2]
            parts += [vowel(np.multiply(FILLERS[name], random.uniform(0.97, 1.03)), pitch, seconds=0.4), np.zeros(4000)]
            tokens.append(Token(start, start + 0.4, name, "filler"))
        else:
            name = random.choice(list(PHONES))
            parts.append(vowel(VOWELS[name], pitch, seconds=0.15))
            tokens.append(Token(start, start + 0.15, "word", "word"))
            phones.append(Span(start, start + 0.15, PHONES[name]))
    samples = np.concatenate(parts)
    samples += 3e-4 * random.standard_normal(len(samples))
    return samples.astype(np.float32), Alignment(len(samples) / 16000, tokens, phones)


def step(line):
    name, *arguments = line.split()
    run_step(name, arguments)


def relabel(source, target, change):
    Path(target).mkdir()
    write_alignments(Path(target), {key: change(item) for key, item in read_alignments(Path(source)).items()})


def without_fillers(alignment):
    return Alignment(alignment.duration, [token for token in alignment.tokens if token.kind != "filler"])


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wu yan")
    with contextlib.chdir(folder):
        for name, seeds in zip(SETS, ([0, 1, 2, 3], [4], [5]), strict=True):
            alignments = {}
            for seed in seeds:
                samples, alignments[f"r{seed}"] = recording(seed)
                with wave.open(f"r{seed}.wav", "wb") as file:
                    file.setparams((1, 2, 16000, 0, "NONE", ""))
                    file.writeframes((samples * 32767).astype("<i2").tobytes())
            audio = {key: str(folder / f"{key}.wav") for key in alignments}
            write_data_dir(Path("data", name), DataDir({key: Utterance(key, key, key) for key in audio}, audio))
            Path(f"exp/ali_{name}").mkdir(parents=True)
            write_alignments(Path(f"exp/ali_{name}"), alignments)
            step(f"make_feats data/{name} data/{name}_feats")
            step(f"label_frames data/{name}_feats exp/ali_{name} exp/frames_{name}")
        step("train_klt exp/frames_train exp/klt")
        step("train_lda exp/frames_train exp/lda")
        step("train_gmm --components 4 --iterations 2 --passes 1 exp/frames_train exp/klt exp/lda exp/gmm")
        step("train_weights --etas 0.01,1 --checkpoints 2,4 exp/frames_train exp/frames_dev exp/gmm exp/weights")
        step(f"score_wu_yan {SCORED.format('exp/frames_test')} exp/score")
        step("pack_wu_yan --smoothings 13 data/dev exp/ali_dev exp/weights exp/pack")
    return folder


@pytest.fixture
def work(recipe):
    with contextlib.chdir(recipe):
        yield recipe


@pytest.fixture
def packed(recipe):
    return GmmDetector.load(open_pack(recipe / "exp/pack"))


def test_features_and_transforms_have_kaldis_shapes(work):
    features = read_scp_entry(read_data_dir(Path("data/dev_feats")).feats["r4"])
    assert features.shape == (Framing().count(len(recording(4)[0])), 48)
    assert read_matrix(Path("exp/klt/final.mat")).shape == read_matrix(Path("exp/lda/final.mat")).shape == (26, 49)


def test_every_table_and_figure_of_the_paper_is_made(work):
    results = read_results(Path("exp/score"))
    tables = {table.name.removeprefix("wu_yan_"): table for table in results.tables}
    assert {f"table_{number}" for number in range(1, 5)} <= set(tables)
    assert [int(figure.name.split("_")[-1]) for figure in results.figures] == [4, 5, 6, 7, 9, 10, 11, 12, 13, 14]
    assert all(figure.panels and all(panel.series for panel in figure.panels) for figure in results.figures)
    assert tables["table_1"].rows[0][2:] == pytest.approx(VOWELS["uh"], 0.05)
    assert ["test", "um", 1, 1, 4, 160] in tables["table_3"].rows
    assert [row[1] for row in tables["discriminative"].rows if row[1]] == [84.4, 86.8]
    for _, _, best, at_dev_threshold, _, _, alarms, fluent, rejections, filler in tables["verification"].rows:
        assert best >= at_dev_threshold > 80
        assert at_dev_threshold == pytest.approx(100 * (1 - alarms / fluent - rejections / filler), abs=0.051)
    assert any("as clusters, since the alignment has 6 phones" in note for note in results.notes)


def test_lda_uses_phones_when_there_are_enough(work):
    step("train_lda --dim 6 exp/frames_train exp/lda_phones")
    assert read_matrix(Path("exp/lda_phones/full.mat")).shape == (6 + 2 - 1, 49)


def test_shards_and_jobs_do_not_change_the_models(work, monkeypatch):
    monkeypatch.setattr(frame_set, "SHARD_FRAMES", 1000)
    step("label_frames data/train_feats exp/ali_train exp/frames_small")
    assert FrameSet(Path("exp/frames_small")).shards == 3
    step("train_gmm --nj 2 --components 4 --iterations 2 --passes 1 exp/frames_small exp/klt exp/lda exp/gmm_small")
    with np.load("exp/gmm/lda26.npz") as one, np.load("exp/gmm_small/lda26.npz") as other:
        assert other["means"] == pytest.approx(one["means"], abs=1e-3)


@pytest.mark.slow
def test_one_job_and_eight_write_the_same_bytes(work, monkeypatch):
    monkeypatch.setattr(frame_set, "SHARD_FRAMES", 300)  # so that eight jobs all have work
    for nj in (1, 8):
        for line in (
            "make_feats data/train {0}/feats",
            "make_pitch data/train {0}/pitch",
            "label_frames {0}/feats exp/ali_train {0}/frames",
            "train_klt {0}/frames {0}/klt",
            "train_lda {0}/frames {0}/lda",
            "train_gmm --components 4 --iterations 2 --passes 1 {0}/frames {0}/klt {0}/lda {0}/gmm",
            "train_weights --checkpoints 2 {0}/frames exp/frames_dev {0}/gmm {0}/weights",
            "train_prosody --classifiers j48,cart,mlp exp/ali_train {0}/pitch {0}/prosody",
        ):
            step(line.format(f"jobs{nj}").replace(" ", f" --nj {nj} ", 1))
    one, eight = (
        {
            path.relative_to(top): path.read_bytes()
            for path in top.glob("*/*")
            if path.suffix in (".ark", ".mat", ".npz")
        }
        for top in (Path("jobs1"), Path("jobs8"))
    )
    assert {path.parts[0] for path in one} == {"feats", "pitch", "klt", "lda", "gmm", "weights", "prosody"}
    assert Path("jobs8/gmm/log/pass1.8.log").exists()
    assert one == eight


def test_silence_and_unlabelled_sound_are_left_out(tmp_path):
    kinds = ("word", "unexplained", "neutral", "filler")
    tokens = [Token(number / 10, (number + 1) / 10, "um", kind) for number, kind in enumerate(kinds, 1)]
    alignments = {"a": Alignment(1, tokens), "b": Alignment(1, [Token(0, 1, "", "unexplained")])}
    numbered = np.arange(98, dtype=np.float32)[:, None]
    write_frame_set(tmp_path, ["a", "b"], lambda key: numbered, alignments, Framing(), ["n"], ["uh", "um"])
    frames = Frames.join(FrameSet(tmp_path))
    assert frames.features[:, 0].tolist() == [*range(9, 19), *range(39, 49)]
    assert frames.labels.tolist() == [FLUENT] * 10 + [1] * 10
    assert np.flatnonzero(~frames.follows).tolist() == [0, 10]
    assert FrameSet(tmp_path).unused == ["b"]


def test_no_fillers_in_train_is_an_error_and_none_in_test_a_note(work):
    relabel("exp/ali_test", "exp/ali_fluent", without_fillers)
    step("label_frames data/test_feats exp/ali_fluent exp/frames_fluent")
    with pytest.raises(HemhawError, match=r"no fillers \(uh, um\) in exp/frames_fluent"):
        step("train_klt exp/frames_fluent exp/klt_fluent")
    step(f"score_wu_yan --vowels a:zz {SCORED.format('exp/frames_fluent')} exp/score_fluent")
    notes = " ".join(read_results(Path("exp/score_fluent")).notes)
    assert "are skipped: there are no fillers" in notes
    assert "Table 2 is skipped" in notes


def test_inputs_that_do_not_belong_together_are_refused(work):
    with pytest.raises(HemhawError, match=r"exp/ali_dev lacks 1 of the utterances.*r5"):
        step("label_frames data/test_feats exp/ali_dev exp/frames_wrong")
    with pytest.raises(HemhawError, match=r"exp/lda: expected the output of steps/train_klt\.sh"):
        step("train_gmm exp/frames_train exp/lda exp/klt exp/gmm_wrong")
    step("make_feats --poles 10 data/dev data/other_feats")
    step("label_frames data/other_feats exp/ali_dev exp/frames_other")
    with pytest.raises(HemhawError, match="features with different settings"):
        step("train_weights exp/frames_train exp/frames_other exp/gmm exp/weights_wrong")


@pytest.mark.parametrize("gain", [1, 0.05])
def test_the_pack_finds_the_fillers_of_a_new_recording_with_their_types(packed, gain):
    samples, alignment = recording(6)
    found, expected = packed.detect([samples * gain]), alignment.spans("filler")
    assert [span.label for span in found] == [span.label for span in expected]
    assert np.array([span[:2] for span in found]) == pytest.approx(np.array([span[:2] for span in expected]), abs=0.08)
    assert all(0 < span.confidence <= 1 for span in found)


def test_no_filler_is_lost_or_doubled_at_the_edge_of_a_block_or_window(packed, monkeypatch):
    samples, alignment = recording(6)
    whole = packed.detect([samples])
    window = round(100 * alignment.spans("filler")[1].start) + 20
    monkeypatch.setattr(detector, "WINDOW", window)
    assert window * 1.5 < alignment.duration * 100
    cut = packed.detect(np.array_split(samples, 77))
    assert [span[:3] for span in cut] == [span[:3] for span in whole]


def test_the_pack_finds_nothing_in_what_is_not_speech(packed):
    tone, hiss = np.sin(np.arange(32000) / 6), np.random.default_rng(0).normal(size=32000) / 10
    for samples in (np.zeros(0), np.zeros(32000), tone, hiss, vowel(FILLERS["uh"], 120)[:800]):
        assert packed.detect([samples.astype(np.float32)]) == []


def test_memory_does_not_grow_with_the_recording(packed, monkeypatch):
    monkeypatch.setattr(detector, "WINDOW", 400)
    samples, peaks = recording(6)[0], []
    for repeats in (2, 10):
        tracemalloc.start()
        packed.detect(samples for _ in range(repeats))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 2 * samples.nbytes


def test_the_pack_needs_nothing_from_the_recipe_extra():
    code = "import sys, hemhaw.gmm.detector; sys.exit(bool({'scipy', 'kaldi_native_io', 'sklearn'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_damaged_pack_is_named(recipe, tmp_path):
    folder = shutil.copytree(recipe / "exp/pack", tmp_path / "pack")
    manifest = json.loads((folder / "pack.json").read_bytes())
    manifest["settings"]["features"]["groups"] = "mfcc"
    (folder / "pack.json").write_text(json.dumps(manifest))
    with pytest.raises(HemhawError, match="damaged pack"):
        GmmDetector.load(open_pack(folder))
