"""Subtitles, transcripts and labels follow the cuts, and otherwise stay as they were saved."""

import json

import pympi
import pytest
from praatio import textgrid

import hemhaw
from hemhaw import Edit, HemhawError
from hemhaw.formats.labels import FORMATS, SUFFIXES, Labelled, labels_text, read_labels
from hemhaw.formats.spans import Span
from media_tools import voice, write

CUTS = [Edit(1.8, 2.6, "cut", "uh"), Edit(4, 7, "cut")]
WORDS = [Span(0.5, 1.5, "We"), Span(2, 2.5, "uh"), Span(3, 4.5, "go"), Span(5, 6, "aside"), Span(8, 9, "on.")]
MOVED = [Span(0.5, 1.5, "We"), Span(2.2, 3.2, "go"), Span(4.2, 5.2, "on.")]


@pytest.fixture
def retime(tmp_path):
    talk = write(tmp_path / "talk.wav", voice([], seconds=10))

    def retimed(name, text, encoding="utf-8", cuts=CUTS):
        (tmp_path / name).write_bytes(text.encode(encoding))
        hemhaw.cut([talk, tmp_path / name], tmp_path / "out", together=True, cuts=cuts, force=True)
        return (tmp_path / "out" / name).read_bytes().decode(encoding)

    return retimed


@pytest.mark.parametrize(("line_end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")])
def test_srt_loses_the_cues_inside_cuts_and_is_numbered_again(retime, caplog, line_end, encoding):
    def srt(*cues):
        blocks = (f"{n}\n00:00:0{start} --> 00:00:0{end}\n{text}\n\n" for n, (start, end, text) in enumerate(cues, 1))
        return "".join(blocks).replace("\n", line_end)

    first = ("0,500", "1,500", "<i>Wé</i>\n12")
    given = srt(
        first,
        ("2,000", "2,500", "Uh,"),
        ("3,000", "4,500", "go"),
        ("5,000", "6,000", "an\naside"),
        ("8,000", "9,000", "on"),
    )
    assert retime("a.srt", given, encoding) == srt(first, ("2,200", "3,200", "go"), ("4,200", "5,200", "on"))
    assert "gone with it: 'an aside'" in caplog.text


@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        (
            "a.vtt",
            "WEBVTT\n\nNOTE 00:03.000\n\nid\n00:03.000 --> 00:09.000 line:0\n<v A>go <00:00:08.000>on\n",
            "WEBVTT\n\nNOTE 00:03.000\n\nid\n00:02.200 --> 00:05.200 line:0\n<v A>go <00:00:04.200>on\n",
        ),
        ("teams.vtt", "WEBVTT\n\n0:0:3.0 --> 0:0:9.50\ngo\n", "WEBVTT\n\n0:00:02.200 --> 0:00:05.700\ngo\n"),
        (
            "a.ass",
            "[Events]\nDialogue: 0,0:00:02.00,0:00:02.50,A,,0,0,0,,uh\n"
            "Dialogue: 0,0:00:08.00,0:00:09.00,A,,0,0,0,,on, on\n",
            "[Events]\nDialogue: 0,0:00:04.20,0:00:05.20,A,,0,0,0,,on, on\n",
        ),
        (
            "a.sbv",
            "0:00:05.000,0:00:06.000\nan\naside\n\n0:00:08.000,0:00:09.000\non\n",
            "0:00:04.200,0:00:05.200\non\n",
        ),
        ("whisper.tsv", "start\tend\ttext\n3000\t9000\tgo on\n", "start\tend\ttext\n2200\t5200\tgo on\n"),
        (
            "a.csv",
            'Notes\nEnd;Start;Label;x\n9;0:08,5;"on; and\non";3\n2,5;2;uh;\n',
            'Notes\nEnd;Start;Label;x\n5.2;0:04,700;"on; and\non";3\n',
        ),
        ("a.txt", "2\t2.5\tuh\n\\\t100\t200\n3\t3\n8\t9\ton\n", "2.2\t2.2\n4.2\t5.2\ton\n"),
        ("two.ctm", "talk 1 8 1 on\nother 1 8 1 on\n", "talk 1 4.2 1 on\nother 1 8 1 on\n"),
        ("mistimed.ctm", "talk 1 2.00 0.20 I\n", "talk 1 1.80 0.00 I\n"),
        (
            "chapters.json",
            '{"chapters": [{"startTime": 8, "title": "On"}]}',
            '{"chapters": [{"startTime": 4.2, "title": "On"}]}',
        ),
        (
            "open.json",
            '{"chunks": [{"timestamp": [8.0, null], "text": "on"}]}',
            '{"chunks": [{"timestamp": [4.2, null], "text": "on"}]}',
        ),
        (
            "cpp.json",
            '{"transcription": [{"timestamps": {"from": "00:00:08,000", "to": "00:00:09,000"}, '
            '"offsets": {"from": 8000, "to": 9000}, "text": "a"}]}',
            '{"transcription": [{"timestamps": {"from": "00:00:04,200", "to": "00:00:05,200"}, '
            '"offsets": {"from": 4200, "to": 5200}, "text": "a"}]}',
        ),
    ],
)
def test_only_the_times_change(retime, name, given, expected):
    assert retime(name, given) == expected
    assert retime(name, given, cuts=[Edit(1, 2, "mute")]) == given


@pytest.mark.parametrize("format", FORMATS)
def test_every_label_format(retime, tmp_path, format):
    retime(name := f"talk{SUFFIXES[format]}", labels_text([Labelled("talk", WORDS, 10, tmp_path / "talk.wav")], format))
    assert read_labels(tmp_path / "out" / name) == {"talk": MOVED}


@pytest.mark.parametrize("indent", [None, 2])
def test_whispers_texts_and_lists_still_agree(retime, indent):
    def whisper(*segments):
        def text(words):
            return "".join(f" {word.label}" for word in words)

        entries = [
            {"start": words[0].start, "end": words[-1].end, "text": text(words)}
            | {"words": [{"word": f" {word.label}", "start": word.start, "end": word.end} for word in words]}
            for words in segments
        ]
        return {"text": text(word for words in segments for word in words), "segments": entries}

    given = json.dumps(whisper(WORDS[:3], WORDS[3:4], WORDS[4:]), indent=indent)
    assert json.loads(retime("a.json", given)) == whisper(MOVED[:2], MOVED[2:])


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
def test_all_the_tiers_of_a_textgrid(retime, tmp_path, form):
    grid = textgrid.Textgrid(0, 10)
    grid.addTier(textgrid.IntervalTier("words", [word[:3] for word in WORDS], 0, 10))
    grid.addTier(textgrid.PointTier("tones", [(1, "H"), (5, "L"), (6, "L"), (8.5, "H")], 0, 10))
    grid.save(str(tmp_path / "made"), form, includeBlankSpaces=True)
    retime("a.TextGrid", (tmp_path / "made").read_text())
    grid = textgrid.openTextgrid(str(tmp_path / "out/a.TextGrid"), includeEmptyIntervals=True, reportingMode="error")
    words = grid.getTier("words").entries
    assert [tuple(word) for word in words if word.label] == [word[:3] for word in MOVED]
    assert [word.start for word in words[1:]] + [grid.maxTimestamp] == [word.end for word in words]
    assert [tuple(point) for point in grid.getTier("tones").entries] == [(1, "H"), (3.2, "L"), (4.7, "H")]


def test_elan_opens_the_cut_recording_and_keeps_dependent_tiers(retime, tmp_path):
    retime("a.eaf", labels_text([Labelled("talk", WORDS, 10, tmp_path / "talk.wav")], "eaf"))
    eaf = pympi.Eaf(str(tmp_path / "out/a.eaf"))
    assert eaf.media_descriptors[0]["MEDIA_URL"] == (tmp_path / "out/talk.wav").as_uri()
    assert [one[3] for one in eaf.get_annotation_data_for_tier("fillers confidence")] == ["We", "go", "on."]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", '{"events": [{"tStartMs": 3000}]}', "found no times"),
        ("a.json", '{"words": [{"start": 3000, "end": 4000, "text": "go"}]}', "not in seconds"),
        ("a.srt", "Hello", "found no subtitles"),
        ("a.ctm", "one 1 8 1 on\ntwo 1 8 1 on\n", "no rows for talk"),
    ],
)
def test_what_cannot_be_retimed_is_refused(retime, name, text, message):
    with pytest.raises(HemhawError, match=message):
        retime(name, text)
