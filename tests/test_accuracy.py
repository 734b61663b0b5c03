"""Floors for the shipped detector on real speech, from the corpora in the folder that HEMHAW_CORPORA names.

Each lies a little under the figure in the model card. A floor may be raised, and is never lowered to suit a model.
"""

import os
from dataclasses import replace
from pathlib import Path

import pytest

import hemhaw
from hemhaw.audio.utterances import read_utterances
from hemhaw.config import RECIPE_ROOT
from hemhaw.formats.alignment import Alignment, Token, read_alignments
from hemhaw.formats.datadir import read_data_dir
from hemhaw.formats.spans import Span
from hemhaw.scoring.events import EventScorer
from hemhaw.stages.runner import run_step

CORPORA = os.environ.get("HEMHAW_CORPORA", "")
pytestmark = pytest.mark.skipif(not CORPORA, reason="HEMHAW_CORPORA does not name a folder of corpora")


def detected(work, folder, *options):
    """For the test set of a corpus: the times that came with it, and what the detector finds."""
    run_step("prepare_data", [*options, str(Path(CORPORA, folder)), str(work / "data")])
    data, references, found = read_data_dir(work / "data/test"), {}, {}
    for utterance, samples in read_utterances(data, sorted(data.utterances)):
        given = [span for spans in data.labels.values() for span in spans.get(utterance.id, [])]
        tokens = sorted(Token(*span[:3], data.fillers.role(span.label)) for span in given)
        references[utterance.id] = Alignment(len(samples) / 16000, tokens)
        found[utterance.id] = [Span(*filler) for filler in hemhaw.detect(samples)]
    return references, found


def overlap_score(references, found):
    return EventScorer(references, found).score(bootstrap=False)


@pytest.fixture(scope="module")
def interviews(tmp_path_factory):
    _, found = detected(tmp_path_factory.mktemp("osce"), "osce", "--corpus", "osce")
    return read_alignments(RECIPE_ROOT / "egs/osce/conf/labels_test"), found


@pytest.mark.parametrize(("name", "floor"), [("uh", 0.8), ("um", 0.9)])
def test_each_type_is_found_in_interviews(interviews, name, floor):
    references, found = interviews
    of_type = {
        key: replace(one, tokens=[token for token in one.tokens if token.kind != "filler" or token.text == name])
        for key, one in references.items()
    }
    assert EventScorer(of_type, found, "gap").score(bootstrap=False).recall >= floor


def test_the_words_of_interviews_are_spared(interviews):
    score = EventScorer(*interviews, "gap").score(bootstrap=False)
    assert score.f1 >= 0.89
    assert score.word_damage <= 0.07


def test_fillers_are_found_in_a_parliament(tmp_path):
    conf = RECIPE_ROOT / "egs/parlaspeech_hr/conf/prepare_data.conf"
    assert overlap_score(*detected(tmp_path, "parlaspeech_hr", "--config", str(conf))).f1 >= 0.87


def test_fillers_are_found_in_meetings(tmp_path):
    assert overlap_score(*detected(tmp_path, "ami", "--corpus", "ami_excerpts")).f1 >= 0.62


def test_read_speech_gives_few_false_alarms(tmp_path):
    assert overlap_score(*detected(tmp_path, "speechocean762")).false_alarms_per_hour <= 10


@pytest.mark.parametrize(
    ("folder", "group", "most"), [("emogator/amusement", "^[0-9]*", 1), ("sounds/music", "^[^_]*", 0)]
)
def test_held_back_laughs_and_music_are_not_fillers(tmp_path, folder, group, most):
    options = ["--corpus", "sounds", "--test-share", "0.2", "--group", group]
    assert overlap_score(*detected(tmp_path, folder, *options)).false_alarms <= most
