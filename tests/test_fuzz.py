"""Our own parsers, on damaged files. Each must give a result or a HemhawError, and never hang."""

import contextlib
import json
import random
import re
from pathlib import Path

import numpy as np
import pytest

import hemhaw
from hemhaw.config import read_conf
from hemhaw.corpora.annotations import transcript_lines
from hemhaw.corpora.data_tools import find_faults
from hemhaw.corpora.numbers import spell_numbers
from hemhaw.corpora.transcripts import normalise, sentences
from hemhaw.cutting.edits import Edit, Retiming
from hemhaw.errors import HemhawError
from hemhaw.formats.cut_lists import CutList
from hemhaw.formats.datadir import read_data_dir, write_data_dir
from hemhaw.formats.fillers import language_fillers, read_fillers
from hemhaw.formats.labels import FORMATS, SUFFIXES, Labelled, labels_text, read_labels
from hemhaw.formats.labels.audacity import is_label_track
from hemhaw.formats.retiming import retimed_file
from hemhaw.formats.retiming.mover import Mover
from hemhaw.formats.spans import Span
from hemhaw.formats.text import read_text
from hemhaw.formats.transcripts import read_transcript
from hemhaw.formats.transcripts.words import Choice
from hemhaw.insertion.prose import read_prose
from hemhaw.restoring.insertions import plan_insertions

ENGLISH = language_fillers("en")
WORDS = [Span(0.5, 0.9, "We"), Span(0.9, 1.3, "uh"), Span(2.1, 2.7, "café."), Span(4.0, 4.9, "Go on")]
FILLERS = [Span(0.1, 0.4, "um"), Span(1.5, 1.9, "uh"), Span(3.4, 3.8, "um"), Span(5.0, 5.4, "uh")]
TIMED = [{"word": f" {word.label}", "start": word.start, "end": word.end, "probability": 0.5} for word in WORDS]
SEGMENT = {"start": 0, "end": 5, "text": "We", "words": TIMED}
DATA_DIR = {
    "wav.scp": "r1 a.wav\nr2 cat 'b c.wav' |\n",
    "segments": "u1 r1 0 0.5\nu2 r2 0.5 -1\n",
    "text": "u1 uh é\nu2 no\n",
    "utt2spk": "u1 ann\nu2 bob\n",
    "spk2utt": "ann u1\nbob u2\n",
    "words.ctm": "u1 1 0.1 0.2 uh 0.5\n",
}
JUNK = [
    *"\"'-,.:;#<>[]{}()=|/&%$ \t\n\\19aA²٣呃İ\u0301\u00a0\u2028\ufeff\x1b",
    *("", "1e9", "-1", "9" * 400, "nan", "null", "true", "[]", "{}", '""', "\\ud800", "-->", "a.", "1,", "uh "),
]


def labels(path):
    for name, spans in read_labels(path).items():
        assert all(0 <= span.start <= span.end < 1e8 for span in spans)
        labels_text([Labelled(name, spans)], "csv").encode()
    hemhaw.score(path, path)
    listed = CutList(path, filler_labels=["we", "ca", "go"])
    listed.rows(listed.names_for(Path("a.wav")) or listed.unnamed_for([Path("a.wav")]))


def restore(path):
    document = read_transcript(path, Choice("a"))
    plan = plan_insertions([track.words for track in document.layout.tracks], FILLERS, np.full(600, 0.01), ENGLISH)
    path.write_bytes(document.encode(document.text_with(plan.insertions)))
    try:
        read_transcript(path, Choice("a"))
    except HemhawError as error:
        raise AssertionError("what restore writes must open again") from error


def retime(path):
    retiming = Retiming([Edit(0.8, 1.4, "cut"), Edit(2, 3, "cut")])
    path.write_bytes(retimed_file(path, Mover(retiming, retiming.cut_seconds_at, {Path("a.wav"): Path("b.wav")})))
    if path.suffix == ".json":
        json.loads(path.read_bytes())


def data_dir(path):
    for name, text in DATA_DIR.items():
        if name != path.name:
            path.with_name(name).write_text(text, encoding="utf-8")
    find_faults(path.parent, read_audio=False)
    data = read_data_dir(path.parent)
    write_data_dir(path.parent / "copy", data)
    assert read_data_dir(path.parent / "copy").utterances.keys() == data.utterances.keys()


def transcript(path):
    is_label_track(path)
    for line in transcript_lines(path):
        sentences(line)
        normalise(spell_numbers(line), ENGLISH)


def prose(path):
    text = read_text(path)
    for sentence in read_prose(text, ["uh"]):
        assert len(sentence.offsets) == len(sentence.words) + 1
        assert 0 <= sentence.start < sentence.end <= len(text)


def written(format):
    return labels_text([Labelled("a", [word._replace(label=word.label[:2]) for word in WORDS], 6.0)], format)


SAMPLES = {
    **{f"labels{SUFFIXES[format]}": (labels, written(format)) for format in FORMATS},
    **{name: (data_dir, text) for name, text in DATA_DIR.items()},
    "a.ctm": (restore, written("ctm")),
    "a.TextGrid": (restore, labels_text([Labelled("a", WORDS, 6.0)], "textgrid").replace('"fillers"', '"words"')),
    "a.srt": (restore, "1\n00:00:00,500 --> 00:00:02,700\n<i>We</i> é.\n\n2\n00:00:04,000 --> 00:00:04,900\nGo on\n"),
    "a.vtt": (restore, "WEBVTT\n\nNOTE\n\n00:00.500 --> 00:02.700 a:b\n<v A>We [x].\n\n00:04.000 --> 00:04.900\n好\n"),
    "a.json": (restore, json.dumps({"text": " We go", "segments": [SEGMENT]})),
    "cpp.json": (restore, json.dumps({"transcription": [{"offsets": {"from": 500, "to": 2700}, "text": " We go."}]})),
    "api.json": (restore, json.dumps({"chunks": [{"timestamp": [0.5, None], "text": " We go."}], "words": TIMED[:2]})),
    "a.conf": (read_conf, '# x\n--a=1  # why\n--b="c # d"\n'),
    "fillers": (read_fillers, "äh filler ähh öh # x\nmhm neutral mm-hm\n"),
    "a.lab": (transcript, "[0:01] Ann: Um, it's $1,200.50 [UH] in the 1990s.\nBob: uh huh, U.S.A. 3rd &-um 5%\n"),
    "a.md": (prose, '# Hi\n1. Dr. Lee paid $ 4.2 <sub a="b">W</sub>, uh, at `x` e.g. No. 5. "Why?" she asked\n'),
}  # fmt: skip
TIMED_FILES = [name for name, (read, _) in SAMPLES.items() if read in (labels, restore)]
SAMPLES |= {f"retimed-{name}": (retime, SAMPLES[name][1]) for name in TIMED_FILES}
SAMPLES["retimed.ass"] = retime, "[Events]\nDialogue: 0,0:00:02.10,0:00:04.50,A,,0,0,0,,{\\i1}We, go\n"
SAMPLES["retimed.sbv"] = retime, "0:00:02.100,0:00:02.700\nWe\n\n0:00:04.000,0:00:04.900\ngo\n"


def damaged(text, rng):
    for _ in range(rng.randint(1, 3)):
        pieces = rng.choice([list, re.compile(r'"[^"]*"|[\w.]+|\W').findall, lambda text: text.splitlines(True)])(text)
        if pieces:
            place = rng.randrange(len(pieces))
            pieces[place : place + rng.choice([0, 1, 1, 1, 3, 999])] = [rng.choice(rng.choice([JUNK, pieces]))]
        text = "".join(pieces)
    return text


def attempt(path, text):
    path.write_text(text, encoding="utf-8")
    with contextlib.suppress(HemhawError):
        SAMPLES[path.name][0](path)


@pytest.mark.parametrize("rounds", [40, pytest.param(1500, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_files(name, rounds, tmp_path):
    read, text = SAMPLES[name]
    (tmp_path / name).write_text(text, encoding="utf-8")
    read(tmp_path / name)
    rng = random.Random(rounds)
    for _ in range(rounds):
        attempt(tmp_path / name, damaged(text, rng))


@pytest.mark.slow
@pytest.mark.parametrize("name", SAMPLES)
def test_long_runs_of_one_character(name, tmp_path):
    """A pattern that backtracks would take minutes over each of these."""
    text, rng = SAMPLES[name][1], random.Random(0)
    for junk in ' 1a."<[':
        for place in rng.sample(range(len(text)), 4):
            attempt(tmp_path / name, text[:place] + junk * 200_000 + text[place:])
