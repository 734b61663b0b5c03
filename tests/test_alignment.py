"""Stage 2. The CTC model is stood in for by letter probabilities made from the demo's true word times."""

import json
import string

import numpy as np
import pytest

from hemhaw.alignment.aligner import Emissions, MismatchError
from hemhaw.alignment.anchors import anchor_words, heard_words
from hemhaw.alignment.given import with_marked_fillers, with_remaining_sound
from hemhaw.alignment.pauses import shorten_pauses
from hemhaw.alignment.setup import AlignerSettings, load_aligner
from hemhaw.alignment.summary import summarise
from hemhaw.audio.activity import runs, sound_mask
from hemhaw.config import RECIPE_ROOT
from hemhaw.formats.alignment import (
    FLUENT,
    UNLABELLED,
    Alignment,
    AlignmentFolder,
    Token,
    read_alignments,
    write_alignments,
)
from hemhaw.formats.datadir import DataDir, Utterance, write_data_dir
from hemhaw.formats.fillers import language_fillers
from hemhaw.formats.spans import Span
from hemhaw.stages.runner import run_step

ENGLISH = language_fillers("en")
LETTERS = {"": 0, " ": 1} | {letter: index for index, letter in enumerate(string.ascii_lowercase + "'", 2)}


def emissions(words, seconds):
    """Each word's letters, spread over the inside of its span."""
    best = np.zeros(int(seconds * 50), int)
    for word in words:
        if ENGLISH.role(word.label) == "word":
            first = int(word.start * 50) + 1
            last = max(int(word.end * 50) - 2, first + len(word.label) - 1)
            best[np.linspace(first, last, len(word.label)).round().astype(int)] = [LETTERS[c] for c in word.label]
            best[last + 1] = LETTERS[" "]
    return Emissions(np.where(np.eye(len(LETTERS))[best], 0, -12).astype(np.float16), LETTERS)


def spaced(text):
    return [Span(index + 0.2, index + 0.8, word) for index, word in enumerate(text.split())]


def anchor(transcript, said):
    scores = emissions(spaced(said), len(said.split()) + 1).log_probabilities
    found, agreement = anchor_words(transcript.split(), heard_words(scores, LETTERS), scores, LETTERS)
    return [one and one.start // 100 for one in found], agreement


def test_anchors_step_over_untranscribed_speech_and_skip_unspoken_words():
    assert anchor("one two three four five", "one two three extra words four five")[0] == [0, 1, 2, 5, 6]
    assert anchor("one two three banana four five", "one two three four five")[0] == [0, 1, 2, None, 3, 4]
    assert anchor("the pain started monday", "the pane started monday") == ([0, 1, 2, 3], 0.75)


def test_a_words_last_letter_does_not_settle_on_a_later_sound():
    scores = emissions([Span(0.2, 0.5, "yea"), Span(2.0, 2.1, "h")], 3).log_probabilities
    (found,), _ = anchor_words(["yeah"], heard_words(scores, LETTERS), scores, LETTERS)
    assert found.stop < 70


@pytest.fixture(scope="module")
def aligner():
    return load_aligner(AlignerSettings("en-us", "", 0.2), ENGLISH)


def align(aligner, speech, transcript, anchored=True):
    samples, words = speech
    sound = sound_mask(samples)
    scores = emissions(words, len(samples) / 16000) if anchored else None
    tokens, phones = aligner.align(samples, sound, [word.label for word in transcript], scores)
    return Alignment(len(samples) / 16000, with_remaining_sound(tokens, sound, "unexplained"), phones)


def covered(span, others):
    return sum(max(0, min(span.end, other.end) - max(span.start, other.start)) for other in others) / span.duration


@pytest.mark.parametrize("anchored", [True, False])
def test_words_and_fillers_land_on_their_true_times(aligner, speech, anchored):
    found = align(aligner, speech, speech[1], anchored)
    spans = found.spans("word", "filler", "neutral")
    assert [span.label for span in spans] == [word.label for word in speech[1]]
    assert np.median([abs(span.start - word.start) for span, word in zip(spans, speech[1], strict=True)]) < 0.06
    assert all(covered(word, found.spans("filler")) > 0.7 for word in speech[1] if word.label in ENGLISH.targets)
    assert {(token.phones, token.syllables) for token in found.tokens if token.kind == "filler"} <= {(1, 1), (2, 1)}
    assert 0 < np.median([span.confidence for span in spans]) < 1


def test_without_a_phone_model_the_anchors_are_widened(speech):
    found = align(load_aligner(AlignerSettings("none", "", 0.2), ENGLISH), speech, speech[1])
    fillers = [word for word in speech[1] if word.label in ENGLISH.targets]
    assert np.mean([covered(word, found.spans("filler")) for word in fillers]) > 0.6


def test_fillers_that_the_transcript_lacks_are_unexplained_not_words(aligner, speech):
    found = align(aligner, speech, [word for word in speech[1] if word.label not in ENGLISH.targets])
    missing = [word for word in speech[1] if word.label in ENGLISH.targets]
    assert not found.spans("filler")
    assert np.mean([covered(word, found.spans("unexplained")) for word in missing]) > 0.7


def test_the_half_without_a_transcript_is_unexplained_and_reported(aligner, speech):
    half = speech[1][: len(speech[1]) // 2]
    found = align(aligner, speech, half)
    assert found.spans("word", "filler")[-1].end < half[-1].end + 0.5
    data = DataDir({"a": Utterance("a", "a", words=tuple(word.label for word in half))})
    assert "unexplained and unused" in summarise("train", data, {"a": found}, {})[1]["a"]


def test_a_transcript_of_other_audio_is_refused(aligner, speech):
    with pytest.raises(MismatchError, match="may belong to other audio"):
        align(aligner, speech, spaced("purple elephants dance quietly under frozen volcanoes " * 3))


def test_unknown_words_get_a_pronunciation(aligner):
    assert aligner.lexicon.pronunciations("coughish")[0] == ("K", "AA", "F", "IH", "SH")
    assert aligner.lexicon.counts("x-ray")[1] == 2
    assert aligner.lexicon.pronunciations("呃") == []


def test_marked_fillers_replace_ours_and_words_give_way(aligner):
    tokens = [Token(0, 1, "so", "word"), Token(2, 3, "uh", "filler")]
    found = with_marked_fillers(tokens, [Span(0.7, 1.2, "um")], ENGLISH, aligner.lexicon)
    assert [token[:4] for token in found] == [(0, 0.7, "so", "word"), (0.7, 1.2, "um", "filler")]


def test_frames_of_unexplained_sound_and_silence_have_no_label(tmp_path):
    kinds = ["word", "filler", "unexplained", "neutral"]
    alignment = Alignment(5, [Token(n, n + 1, "um", kind) for n, kind in enumerate(kinds)], [Span(0, 1, "AH")])
    write_alignments(tmp_path, {"a": alignment})
    assert read_alignments(tmp_path) == {"a": alignment}
    assert alignment.frame_labels(np.arange(5) + 0.5, ["uh", "um"]).tolist() == [FLUENT, 1, *[UNLABELLED] * 3]


@pytest.mark.parametrize("gain", [1, 0.01])
def test_sound_is_found_at_any_gain(gain):
    samples = np.random.default_rng(0).normal(0, 0.001, 48000)
    samples[16000:24000] *= 200
    assert runs(sound_mask(gain * samples)).tolist() == [[100, 150]]


def test_alignments_can_be_read_one_at_a_time(tmp_path):
    alignments = {key: Alignment(n, [Token(0, n, "ça", "word")]) for n, key in enumerate(['é"1', "a", "b\\"], 1)}
    write_alignments(tmp_path, alignments)
    assert dict(AlignmentFolder(tmp_path)) == alignments
    assert "c" not in AlignmentFolder(tmp_path)


def test_only_the_middle_of_long_pauses_is_left_out():
    samples = np.random.default_rng(0).normal(0, 0.001, 64000)
    for start in (16000, 27200, 56000):  # pauses of 1, 0.2 and 1.3 s
        samples[start : start + 8000] *= 200
    heard, frames = shorten_pauses(samples, 0.4, 320)
    assert frames.tolist() == [*range(10), *range(40, 120), *range(165, 200)]
    assert np.array_equal(heard, samples.reshape(-1, 320)[frames].ravel())
    assert np.array_equal(shorten_pauses(samples, 0, 320)[0], samples)
    assert shorten_pauses(samples[:100], 0.4, 320)[1].size == 0


def test_the_step_says_why_it_left_an_utterance_out(speech, tmp_path):
    texts = {"good": [word.label for word in speech[1]], "wrong": ["purple", "elephants"] * 9}
    audio = dict.fromkeys(texts, str(RECIPE_ROOT / "egs/demo/corpus/test/john-test01.opus"))
    write_data_dir(tmp_path / "data", DataDir({k: Utterance(k, k, k, words=tuple(texts[k])) for k in texts}, audio))
    (ctc := tmp_path / "ctc").mkdir()
    np.savez(ctc / "0.npz", emissions(speech[1], len(speech[0]) / 16000).log_probabilities)
    (ctc / "letters.json").write_text(json.dumps(LETTERS))
    (ctc / "index").write_text("good 0.npz arr_0\nwrong 0.npz arr_0\n")
    run_step("align", [str(tmp_path / name) for name in ("data", "ctc", "ali")])
    assert (tmp_path / "ali/problems").read_text().startswith("wrong left out: only 0% of the transcript's words")
    assert [token.text for token in read_alignments(tmp_path / "ali")["wrong"].tokens] == ["<unexplained>"]


@pytest.mark.slow
def test_the_real_ctc_model_anchors_the_words(aligner, speech):
    from hemhaw.alignment.ctc_model import CtcModel, letter_ids
    from hemhaw.config import default_options

    name, (samples, words) = default_options("compute_ctc")["model"], speech
    scores = Emissions(CtcModel(name, "auto").log_probabilities(samples, 0.4), letter_ids(name))
    tokens, _ = aligner.align(samples, sound_mask(samples), [word.label for word in words], scores)
    fillers = [token.span for token in tokens if token.kind == "filler"]
    true = [word for word in words if word.label in ENGLISH.targets]
    assert len(fillers) == len(true)
    assert all(covered(filler, true) > 0.7 for filler in fillers)
    # Not all of each: the next word may take a filler's end (see docs/alignment.md).
    assert np.median([covered(word, fillers) for word in true]) > 0.7
