"""hemhaw insert, with the shipped model."""

import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from hemhaw.api.insert import insert, insert_details
from hemhaw.errors import HemhawError
from hemhaw.insertion.prose import MAX_SENTENCE, read_prose

PROSE = (
    "The council met on Tuesday, and it agreed to repair the old bridge before the winter. Nobody objected!\r\n\r\n"
    "  - We still need a plan for the “naïve” traffic model 🙂\tand a budget.\n"
    "but without any marks it should work as well I think\n"
)


def marked(text):
    """`text` with ^ wherever a filler may go, and | after each sentence."""
    sentences = read_prose(text, ["uh", "um"])
    marks = [(offset, "^") for sentence in sentences for offset in sentence.offsets if offset is not None]
    for offset, mark in sorted([*marks, *((sentence.end, "|") for sentence in sentences)], reverse=True):
        text = text[:offset] + mark + text[offset:]
    return text


def command(*arguments, text=""):
    program = "from hemhaw.cli.main import main; main()"
    return subprocess.run(
        [sys.executable, "-c", program, "insert", *arguments], input=text.encode(), capture_output=True
    )


@pytest.mark.parametrize(
    "expected",
    [
        "^We ^asked ^Dr. J. Smith ^in ^New York.| ^Go!|",
        "^See ^https://a.org/x?y=1.2 ^or ^me@a.org.|",
        "^It ^cost ^$ 1 000 000, ^or ^3.5 million, ^on ^March 3, 2024.|",
        "^Say ^twenty five ^things, ^e.g. apples ^from ^the ^U.S. army.|",
        "^one ^line^|\n^another^|",
        "2. ^First ^item.|\n- ^Next.|",
        "Anna: ^It ^is, um, fine.|",
        '<speak><s>^Call ^<say-as interpret-as="telephone">555 01 23</say-as>.|</s><s>^Bye.|</s></speak>',
        '^It <break time="1 s"/> ^is <prosody rate="a > b">^slow</prosody>.|',
        "^Run ^`ls -l a` ^now.|\n```\nno words here\n```",
        '^"Why?" ^she ^asked.|',
    ],
)
def test_where_fillers_may_go(expected):
    assert marked(re.sub(r"[|^]", "", expected)) == expected


def test_a_very_long_line_is_cut_without_losing_a_word():
    sentences = read_prose("word " * 1234, ["uh"])
    assert max(len(sentence.words) for sentence in sentences) == MAX_SENTENCE
    assert sum(sentence.size for sentence in sentences) == 1234


@pytest.mark.parametrize("options", [{"rate": 20}, {"count": 2}, {"dp": 1}, {"threshold": 0.1, "assume_filler": True}])
def test_the_text_comes_back_unchanged(options):
    result = insert_details(PROSE, **options)
    text = result.text
    for filler in result.fillers:
        assert text[filler.offset :].startswith(filler.inserted)
        text = text[: filler.offset] + text[filler.offset + len(filler.inserted) :]
    assert result.fillers
    assert text == PROSE


@pytest.mark.parametrize("text", ["", " \n\n", "...", "<speak/>", "Um.", "\ud800 %", "<b></b> \ue000"])
def test_text_without_words(text):
    assert insert(text, count=1) == insert(text) == text


def test_ssml_stays_well_formed():
    ssml = '<?xml version="1.0"?>\n<speak>Tom &amp; I saw <sub alias="the web">W W W</sub> today.</speak>'
    root = ElementTree.fromstring(insert(ssml, count=20))
    assert root.text.startswith(("Um... Tom", "Uh... Tom"))
    assert root[0].text == "W W W"


def test_an_opening_filler_takes_dots_before_a_capital_and_gets_no_second():
    assert insert("Yes.\nI'll.", count=1, fillers="um") == "Um... Yes.\nUm, I'll."
    assert insert("Um... Yes.", count=1) == "Um... Yes."


def test_count_is_for_each_sentence():
    assert [filler.sentence for filler in insert_details(PROSE, count=2).fillers] == [0, 0, 1, 1, 2, 2, 3, 3]


def test_more_dp_gives_more_fillers():
    counts = [len(insert_details(PROSE, dp=dp).fillers) for dp in (0, 0.5, 1)]
    assert 0 == counts[0] < counts[1] < counts[2]


def test_rate_and_seed():
    text = PROSE * 20
    words = sum(any(letter.isalpha() for letter in word) for word in text.split())
    assert len(insert_details(text, rate=8).fillers) == pytest.approx(0.08 * words, abs=1)
    assert insert(text, seed=1) == insert(text, seed=1) != insert(text, seed=2)


def test_the_default_is_sparing():
    fillers = [filler for seed in range(10) for filler in insert_details(PROSE * 20, seed=seed).fillers]
    assert {filler.filler for filler in fillers} == {"uh", "um"}
    assert sum(filler.position == 0 for filler in fillers) < 800 / 4  # of the sentences


def test_the_rate_holds_for_a_sentence_at_a_time():
    inserted = sum(len(insert_details(f"I think that we should order about {n} of them.").fillers) for n in range(200))
    assert 40 < inserted < 80


def test_fillers_and_template():
    assert re.search(r"\[hm\] ", insert("so what do we do now?", count=1, fillers="HM", template="[{}]"))


def test_alternatives_are_distinct_and_ranked():
    alternatives = insert_details("We could use a different colour.", count=1, nbest=5).alternatives
    assert len({one.text for one in alternatives}) == 5
    assert all(len(one.text.split()) == 7 for one in alternatives)
    assert sorted((one.probability for one in alternatives), reverse=True) == [one.probability for one in alternatives]


@pytest.mark.parametrize(
    "options",
    [
        {"dp": 2},
        {"dp": float("nan")},
        {"rate": -1},
        {"count": 1.5},
        {"seed": -1},
        {"dp": 0.5, "count": 1},
        {"fillers": "er"},
    ],
)
def test_bad_options_are_named(options):
    with pytest.raises(HemhawError, match=f"--{next(iter(options))}"):
        insert("hello there", **options)


def test_the_command(tmp_path):
    assert command("--count", "1", text=PROSE).stdout.decode() == insert(PROSE, count=1)
    path = tmp_path / "in.txt"
    path.write_bytes(PROSE.encode("utf-16"))
    result = json.loads(command(str(path), "--count", "1", "--format", "json").stdout)
    assert result["text"] == insert(PROSE, count=1)
    assert all(0 < filler["probability"] < 1 for filler in result["fillers"])
    assert b"--force" in command(str(path), "-o", str(path)).stderr


def test_the_shipped_model_needs_no_training_library():
    program = "import sys, hemhaw; hemhaw.insert('so we go', dp=0.5); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "kenlm", "numba", "scipy", "transformers", "sentencepiece"} & set(loaded)
